-- Reads one page of each user's check-ins. ARGV: rows of (user, cursor).
-- Returns the columns user, place, time, lat, lon and cells, and the rows that have more to read.
local users, places, times, lats, lons, cells, more = {}, {}, {}, {}, {}, {}, {}
local sub, unpack_bytes, size = string.sub, struct.unpack, 0

for _, row in ipairs(cmsgpack.unpack(ARGV[1])) do
  if size < 20000 then
    local page = redis.call('HSCAN', KEYS[1] .. 'c:' .. row[1], row[2], 'COUNT', 5000)
    local entries = page[2]
    for at = 1, #entries, 2 do
      local field, value = entries[at], entries[at + 1]
      if value ~= '' then
        size = size + 1
        users[size], places[size], cells[size] = row[1], sub(field, 7), sub(value, 17)
        times[size] = unpack_bytes('>I6', field)
        lats[size], lons[size] = unpack_bytes('>dd', value)
      end
    end
    if page[1] ~= '0' then more[#more + 1] = {row[1], page[1]} end
  else
    more[#more + 1] = row
  end
end
return cmsgpack.pack({users, places, times, lats, lons, cells, more})
