-- ARGV: a user's key and a time. Clears each total that is dated at or before it.
local hash, time = KEYS[1] .. 'users', tonumber(ARGV[2])
local stored = redis.call('HGET', hash, ARGV[1])
if not stored then return end
local format, fields, kept = '<' .. string.rep('d', #stored / 8), #stored / 16, false
local held = {struct.unpack(format, stored)}
for i = 1, fields do
  if held[fields + i] <= time then held[i], held[fields + i] = 0 / 0, -1 else kept = true end
end
if kept then
  redis.call('HSET', hash, ARGV[1], struct.pack(format, unpack(held, 1, 2 * fields)))
else
  redis.call('HDEL', hash, ARGV[1])
end
