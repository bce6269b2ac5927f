-- A shard's check-ins, and the histograms that always equal their sum.
--
--   c:<user>        time (6 bytes) .. place  ->  lat, lon (8 bytes each) .. cells
--                   time (6 bytes) .. hash   ->  '', marking a deleted check-in
--   h:<user>        cell .. place            ->  count
--   users:<region>  the users who may have check-ins in the region
--   heads           region -> head (see updates.py)
--
-- A cell is a region's number (3 digits) and a time slot (1 digit).
local call, sub = redis.call, string.sub
local touched = {}

local function count(user, field, cells, step)
  for at = 1, #cells, 4 do
    local key, region = shard .. 'h:' .. user, sub(cells, at, at + 2)
    local bin = sub(cells, at, at + 3) .. sub(field, 7)
    local total = call('HINCRBY', key, bin, step)
    if total == 0 then
      call('HDEL', key, bin)
    elseif total == 1 and step == '1' then
      call('SADD', shard .. 'users:' .. region, user)
    end
    touched[region] = true
  end
end

local function regions_in_use()
  return tonumber(sub(call('GET', shard .. 'regions') or '0', 1, 4))
end

local function leave_regions_if_gone(user)
  if call('EXISTS', shard .. 'h:' .. user) == 0 then
    for region = 0, regions_in_use() - 1 do
      call('SREM', shard .. 'users:' .. string.format('%03d', region), user)
    end
  end
end

local function deletion_mark(pseudonym, field)
  return sub(field, 1, 6) .. sub(redis.sha1hex(pseudonym .. field), 1, 20)
end

-- Gives each touched region the new head, and returns region, old head, region, old head, ...
local function move_heads(head)
  local previous = {}
  for region in pairs(touched) do
    previous[#previous + 1] = region
    previous[#previous + 1] = call('HGET', shard .. 'heads', region) or ''
    call('HSET', shard .. 'heads', region, head)
  end
  return previous
end
