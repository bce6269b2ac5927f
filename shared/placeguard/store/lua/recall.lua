-- ARGV: the keys of windows, users and places, 8 bytes each, then a user's and a place's totals
-- when nothing is known. Replies with three strings of values, a window being behind its length.
local function read(name, keys, unknown)
  local hash, found = KEYS[1] .. name, {}
  for at = 1, #keys, 8 do
    local value = redis.call('HGET', hash, string.sub(keys, at, at + 7))
    if value and name == 'windows' then found[#found + 1] = struct.pack('<i8', #value / 8) end
    found[#found + 1] = value or unknown
  end
  return table.concat(found)
end

return {
  read('windows', ARGV[1], struct.pack('<i8', 0)),
  read('users', ARGV[2], ARGV[4]),
  read('places', ARGV[3], ARGV[5]),
}
