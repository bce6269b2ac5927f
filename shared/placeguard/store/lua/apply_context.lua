-- Follows dated.lua. ARGV: seven for each event, starting with its kind and its time.
-- Retention does not apply: an old follow or total is still today's.

-- Doubles: a value for each field, then the time of each. `update` in totals.py is the same rule.
local function set_totals(hash, key, time, values, unknown)
  local format = '<' .. string.rep('d', #values / 8)
  local new = {struct.unpack(format, values)}
  local held = {struct.unpack(format .. format, redis.call('HGET', hash, key) or unknown)}
  local fields = #values / 8
  for i = 1, fields do
    local value, since = new[i], held[fields + i]
    if value == value and (time > since or (time == since and value > held[i])) then
      held[i], held[fields + i] = value, time
    end
  end
  redis.call('HSET', hash, key, struct.pack(format .. format, unpack(held, 1, 2 * fields)))
end

local function set_name(key, time, name)
  local hash, named = shard .. 'place-names', struct.pack('<d', time) .. name
  local held = redis.call('HGET', hash, key)
  local since = held and struct.unpack('<d', held) or -1
  if time > since or (time == since and redis.sha1hex(named) > redis.sha1hex(held)) then
    redis.call('HSET', hash, key, named)
  end
end

-- The state is twice the time, plus one for an unfollow, so the larger state stands.
local function set_tie(follower, followee, keys, state)
  local hash = shard .. 'follows:' .. follower
  local tie = followee .. '\255' .. follower .. '\255' .. keys
  local held = tonumber(redis.call('HGET', hash, followee))
  if held and held >= state then return end
  redis.call('HSET', hash, followee, string.format('%.0f', state))
  if held and held % 2 == state % 2 then return end
  if held then redis.call('ZREM', shard .. 'ties', tie .. held % 2) end
  redis.call('ZADD', shard .. 'ties', '0', tie .. state % 2)
  redis.call('INCR', shard .. 'tie-changes')
end

for i = 1, #ARGV, 7 do
  local kind, time, a, b, c, d, e = ARGV[i], tonumber(ARGV[i + 1]), unpack(ARGV, i + 2, i + 6)
  if kind == 'user' then
    if not erased(d, time) then set_totals(shard .. 'users', a, time, b, c) end
  elseif kind == 'place' then
    set_totals(shard .. 'places', a, time, b, c)
    if d ~= '' then set_name(a, time, d) end
  elseif not (erased(c, time) or erased(d, time)) then
    set_tie(a, b, e, 2 * time + (kind == 'unfollow' and 1 or 0))
  end
end
