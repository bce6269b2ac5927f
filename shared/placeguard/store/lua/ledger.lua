-- Moves a shard's record of source offsets. ARGV: group, server, rows of (partition, from, to).
-- An offset moves only if the shard holds `from` and is still on the server that took the writes.
-- Returns the server and, for each row, the offset that the shard now holds (-1 for none).
local key = KEYS[1] .. 'offsets:' .. ARGV[1]
local server = string.match(redis.call('INFO', 'server'), 'run_id:(%w+)')
local held = {}
for index, row in ipairs(cmsgpack.unpack(ARGV[3])) do
  local offset = tonumber(redis.call('HGET', key, row[1])) or -1
  if server == ARGV[2] and offset >= row[2] and offset < row[3] then
    offset = row[3]
    redis.call('HSET', key, row[1], string.format('%d', offset))
  end
  held[index] = offset
end
return {server, held}
