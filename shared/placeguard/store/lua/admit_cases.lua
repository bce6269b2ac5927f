-- ARGV: the events, joined: the tip's key and pseudonym, the author and the time.
-- Replies with pairs of an event's index and: its stored case, the revisions of an erased tip
-- that the event revives, or -1 if the event is refused. An event that starts a case has no pair.
local reply, at = {}, 1
for index = 0, #ARGV[1] / 88 - 1 do
  local key, tip, author, time
  key, tip, author, time, at = struct.unpack('<c16c32c32d', ARGV[1], at)
  local found = redis.call('HGET', cases, key)
  if refused(tip, author, time, found) then
    -- The erasure could not know of a tip that came after it, nor of verdicts that waited for it.
    if erased(author, time) and not (found and string.byte(found, 17) == 1) then
      redis.call('HSETNX', erased_tips, tip, redis.call('HGET', shard .. 'erased', author) .. ' 0')
      redis.call('HDEL', cases, key)
    end
    found = -1
  elseif not found then
    found = select(2, tombstone(tip))
  end
  if found then
    reply[#reply + 1] = index
    reply[#reply + 1] = found
  end
end
return reply
