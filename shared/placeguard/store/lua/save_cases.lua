-- ARGV: the cases, joined. Each is its key, the stamp that was read, what `refused` asks for, the
-- numbers of members to unlist and to list, then the case and those members, behind their lengths.
-- Replies with the keys of the cases that have changed or been erased since they were read.
local data, at, missed, written, unlisted, listed = ARGV[1], 1, {}, {}, {}, {}
while at <= #data do
  local key, stamp, tip, author, time, removals, additions, case, member
  key, stamp, tip, author, time, removals, additions, case, at =
    struct.unpack('<c16c8c32c32dI4I4I4c0', data, at)
  local stored = redis.call('HGET', cases, key)
  local fresh = unchanged(stored, stamp) and not refused(tip, author, time, stored)
  if fresh then
    written[#written + 1] = key
    written[#written + 1] = case
  else
    missed[#missed + 1] = key
  end
  for index = 1, removals + additions do
    member, at = struct.unpack('<I4c0', data, at)
    if fresh and index <= removals then
      unlisted[#unlisted + 1] = member
    elseif fresh then
      listed[#listed + 1] = '0'
      listed[#listed + 1] = member
    end
  end
end
bulk('HSET', cases, written)
bulk('ZREM', listings, unlisted)
bulk('ZADD', listings, listed)
return missed
