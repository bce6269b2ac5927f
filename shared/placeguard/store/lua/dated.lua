-- Follows horizon.lua. A tip without a time is dated -1: retention cannot judge it here, and any
-- erasure of its author covers it.
local function erased(pseudonym, time)
  local at = any_erased and tonumber(redis.call('HGET', shard .. 'erased', pseudonym))
  return at and time <= at
end

local function gone(pseudonym, time)
  if time < 0 then return erased(pseudonym, time) end
  return time <= horizon(pseudonym)
end
