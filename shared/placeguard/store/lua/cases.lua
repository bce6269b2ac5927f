-- Follows dated.lua. A stored case is a stamp (8 bytes, new with every write), the time of its
-- oldest version (a double), whether its tip has come (a byte), then what only Python reads.
local cases, listings = shard .. 'cases', shard .. 'listings'
local erased_tips = shard .. 'erased-tips'

-- The time up to which the tip was erased or expired, and the revisions that it had used.
local function tombstone(tip)
  local found = (any_erased or cutoff >= 0) and redis.call('HGET', erased_tips, tip)
  if not found then return nil end
  local time, revisions = string.match(found, '(%S+) (%S+)')
  return tonumber(time), tonumber(revisions)
end

-- `author` is a pseudonym, zeros for a tip without one, or dashes for an event only about a tip.
local function refused(tip, author, time, stored)
  local erased_at = tombstone(tip)
  if erased_at and time <= erased_at then return true end
  if author == '--------------------------------' then return not stored and (erased_at or time <= cutoff) end
  return gone(author, time)
end

local function unchanged(stored, stamp)
  return (stored and string.sub(stored, 1, 8) or '\0\0\0\0\0\0\0\0') == stamp
end
