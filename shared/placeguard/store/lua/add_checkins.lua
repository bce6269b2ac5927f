-- Stores and counts the check-ins that are new. ARGV: regions, head, columns.
-- Returns the old heads, the rows that were not added, and those of them that should replace a
-- stored repeat, since of two positions the smaller stands. Returns nil if the regions differ.
if call('GET', shard .. 'regions') ~= ARGV[1] then return false end

local users, places, times, lats, lons, cells, pseudonyms = unpack(cmsgpack.unpack(ARGV[3]))
local any_deleted = call('EXISTS', shard .. 'deletions') == 1
local pack, skipped, smaller = struct.pack, {}, {}

for row = 1, #users do
  local user, lat, lon = users[row], lats[row], lons[row]
  local key, field = shard .. 'c:' .. user, pack('>I6', times[row]) .. places[row]
  if times[row] <= horizon(pseudonyms[row])
    or any_deleted and call('HEXISTS', key, deletion_mark(pseudonyms[row], field)) == 1 then
    skipped[#skipped + 1] = row - 1
  elseif call('HSETNX', key, field, pack('>dd', lat, lon) .. cells[row]) == 1 then
    count(user, field, cells[row], '1')
  else
    skipped[#skipped + 1] = row - 1
    local old_lat, old_lon = struct.unpack('>dd', call('HGET', key, field))
    if lat < old_lat or lat == old_lat and lon < old_lon then smaller[#smaller + 1] = row - 1 end
  end
end
return {move_heads(ARGV[2]), skipped, smaller}
