-- ARGV: for each case, its key, the stamp that was read, the tip's pseudonym, its tombstone or '',
-- its closing queue record or '', then the members to unlist behind their number.
-- A case that has changed since it was read stays. Replies with the keys of those.
local missed, i = {}, 1
while i <= #ARGV do
  local key = ARGV[i]
  local fresh = unchanged(redis.call('HGET', cases, key), ARGV[i + 1])
  if fresh then
    redis.call('HDEL', cases, key)
    if ARGV[i + 3] ~= '' then redis.call('HSET', erased_tips, ARGV[i + 2], ARGV[i + 3]) end
    if ARGV[i + 4] ~= '' then redis.call('SADD', shard .. 'closing', ARGV[i + 4]) end
  else
    missed[#missed + 1] = key
  end
  local last = i + 5 + ARGV[i + 5]
  for member = i + 6, fresh and last or 0 do redis.call('ZREM', listings, ARGV[member]) end
  i = last + 1
end
return missed
