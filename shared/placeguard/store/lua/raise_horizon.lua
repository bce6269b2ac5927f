-- Moves the retention cutoff (ARGV: time) or a user's tombstone (ARGV: time, pseudonym), never back.
-- Returns the cutoff.
local time, pseudonym = tonumber(ARGV[1]), ARGV[2]
if pseudonym then
  if time > (tonumber(redis.call('HGET', shard .. 'erased', pseudonym)) or -1) then
    redis.call('HSET', shard .. 'erased', pseudonym, ARGV[1])
  end
elseif time > cutoff then
  redis.call('SET', shard .. 'cutoff', ARGV[1])
  return time
end
return cutoff
