-- ARGV: a time, then for each tie its follower, its followee and their keys.
-- Removes the ties dated at or before that time.
local shard, last = KEYS[1], 2 * tonumber(ARGV[1]) + 1
for i = 2, #ARGV, 3 do
  local follower, followee, keys = ARGV[i], ARGV[i + 1], ARGV[i + 2]
  local held = tonumber(redis.call('HGET', shard .. 'follows:' .. follower, followee))
  if held and held <= last then
    redis.call('HDEL', shard .. 'follows:' .. follower, followee)
    redis.call('ZREM', shard .. 'ties', followee .. '\255' .. follower .. '\255' .. keys .. held % 2)
    redis.call('INCR', shard .. 'tie-changes')
  end
end
