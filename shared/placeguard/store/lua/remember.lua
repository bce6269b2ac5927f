-- Follows dated.lua. Makes the changes of `change` in moderation/behaviour/windows.py, which
-- describes an entry. Merging here, workers that share a window never undo each other's entries.
-- ARGV: a window's capacity, and the changes: a window's key, whether to forget (int64), the
-- author's pseudonym and an entry.
local windows, capacity, changes = shard .. 'windows', tonumber(ARGV[1]), ARGV[2]
local sub, unpack = string.sub, struct.unpack

-- An entry's size, its time, and the part of its tip's key that orders entries of one time.
local function header(data, at)
  local words, time, tie = unpack('<I4xxxxi8I4', data, at)
  return 48 + 4 * (words + words % 2), time, tie
end

local function change(window, entry, forget)
  local _, time, tie = header(entry, 1)
  local at, count, later = 1, 0, nil
  while at <= #window do
    local size, held_time, held_tie = header(window, at)
    if held_tie == tie and sub(window, at + 16, at + 31) == sub(entry, 17, 32) then
      if held_time > time or (held_time == time and not forget) then return nil end
      window = sub(window, 1, at - 1) .. sub(window, at + size)
    else
      if not later and (held_time > time or (held_time == time and held_tie > tie)) then
        later = at
      end
      at, count = at + size, count + 1
    end
  end
  if forget then return window end
  if later then
    window = sub(window, 1, later - 1) .. entry .. sub(window, later)
  else
    window = window .. entry
  end
  return count < capacity and window or sub(window, header(window, 1) + 1)
end

local at = 1
while at <= #changes do
  local key, forget = sub(changes, at, at + 7), string.byte(changes, at + 8) == 1
  local size, time = header(changes, at + 48)
  if forget or not gone(any_erased and sub(changes, at + 16, at + 47), time) then
    local entry = sub(changes, at + 48, at + 47 + size)
    if forget or redis.call('HSETNX', windows, key, entry) == 0 then
      local window = change(redis.call('HGET', windows, key) or '', entry, forget)
      if window == '' then
        redis.call('HDEL', windows, key)
      elseif window then
        redis.call('HSET', windows, key, window)
      end
    end
  end
  at = at + 48 + size
end
