-- ARGV: a moderator, a lease's length in milliseconds, then tips' pseudonyms, best first.
-- Leases the first tip that nobody else holds, or the one that the moderator holds already, and
-- ends their other lease. Replies with that tip's index, or with nothing if all are taken.
-- Asking for no tip only ends the lease.
local moderator, leases = ARGV[1], KEYS[1] .. 'tip:'
local own = KEYS[1] .. 'moderator:' .. moderator
local held, chosen = redis.call('GET', own), nil
for i = 3, #ARGV do
  if ARGV[i] == held or not (chosen or redis.call('GET', leases .. ARGV[i])) then chosen = i end
end
if held and (chosen or #ARGV == 2) and redis.call('GET', leases .. held) == moderator then
  redis.call('DEL', own, leases .. held)
end
if not chosen then return false end
redis.call('SET', leases .. ARGV[chosen], moderator, 'PX', ARGV[2])
redis.call('SET', own, ARGV[chosen], 'PX', ARGV[2])
return chosen - 3
