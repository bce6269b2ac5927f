-- ARGV: the keys of windows, users and places, 8 bytes each, then a user's and a place's totals
-- when nothing is known. Replies with three strings of values.
local function read(name, keys, unknown)
  local fields = {}
  for index = 1, #keys / 8 do fields[index] = string.sub(keys, 8 * index - 7, 8 * index) end
  local found = bulk('HMGET', KEYS[1] .. name, fields)
  for index = 1, #fields do found[index] = found[index] or unknown end
  return table.concat(found)
end

return {
  read('windows', ARGV[1], '\0\0\0\0\0\0\0\0'),
  read('users', ARGV[2], ARGV[4]),
  read('places', ARGV[3], ARGV[5]),
}
