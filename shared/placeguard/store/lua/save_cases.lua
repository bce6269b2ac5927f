-- ARGV: for each case, its key, the stamp that was read, the new case, what `refused` asks for,
-- then the members to unlist and those to list, each behind their number.
-- Replies with the keys of the cases that have changed or been erased since they were read.
local missed, i = {}, 1
while i <= #ARGV do
  local key, stored = ARGV[i], redis.call('HGET', cases, ARGV[i])
  local fresh = unchanged(stored, ARGV[i + 1])
    and not refused(ARGV[i + 3], ARGV[i + 4], tonumber(ARGV[i + 5]), stored)
  if fresh then redis.call('HSET', cases, key, ARGV[i + 2]) else missed[#missed + 1] = key end
  i = unlist(i + 6, fresh)
  local last = i + ARGV[i]
  for member = i + 1, fresh and last or i do redis.call('ZADD', listings, '0', ARGV[member]) end
  i = last + 1
end
return missed
