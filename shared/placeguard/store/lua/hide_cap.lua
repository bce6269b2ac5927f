-- ARGV: the cap, the length of its window, then tips' pseudonyms. Replies with whether each may be
-- hidden. A tip that asks again within the window is counted once. The clock is Redis's, so that
-- workers agree.
local hides, cap, window = KEYS[1] .. 'tips', tonumber(ARGV[1]), tonumber(ARGV[2])
local now = 1000 * redis.call('TIME')[1]
redis.call('ZREMRANGEBYSCORE', hides, '-inf', now - window)
local count, granted = redis.call('ZCARD', hides), {}
for i = 3, #ARGV do
  if count < cap then count = count + redis.call('ZADD', hides, 'NX', now, ARGV[i]) end
  granted[i - 2] = redis.call('ZSCORE', hides, ARGV[i]) and 1 or 0
end
redis.call('PEXPIRE', hides, window)
return granted
