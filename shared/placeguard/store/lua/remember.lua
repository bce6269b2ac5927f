-- Follows dated.lua. Makes the changes of `change` in moderation/behaviour/windows.py, which
-- describes an entry. Merging here, workers that share a window never undo each other's entries.
-- A window starts with its length in int64s (4 bytes), its number of entries and the size of its
-- last (2 bytes each).
-- ARGV: a window's capacity, each change's window (8 bytes), and the changes: whether to forget
-- (int64), the author's pseudonym and an entry.
local windows, capacity, changes = shard .. 'windows', tonumber(ARGV[1]), ARGV[3]
local sub, pack, read = string.sub, struct.pack, struct.unpack

-- An entry's size, its time, and the part of its tip's key that orders entries of one time.
local function header(data, at)
  local words, time, tie = read('<I4xxxxi8I4', data, at)
  return 48 + 4 * (words + words % 2), time, tie
end

local function merge(window, entry, forget)
  local _, time, tie = header(entry, 1)
  local entries, at, place = {}, 9, 1
  while at <= #window do
    local size, held_time, held_tie = header(window, at)
    if held_tie == tie and sub(window, at + 16, at + 31) == sub(entry, 17, 32) then
      if held_time > time or (held_time == time and not forget) then return window end
    else
      entries[#entries + 1] = sub(window, at, at + size - 1)
      if held_time < time or (held_time == time and held_tie <= tie) then place = #entries + 1 end
    end
    at = at + size
  end
  if not forget then table.insert(entries, place, entry) end
  if #entries > capacity then table.remove(entries, 1) end
  if #entries == 0 then return '' end
  local body = table.concat(entries)
  return pack('<I4I2I2', #body / 8, #entries, #entries[#entries]) .. body
end

-- The usual case, a new tip that is its window's latest, needs no walk through the entries.
local function add(window, entry, time)
  if window == '' then return pack('<I4I2I2', #entry / 8, 1, #entry) .. entry end
  local count, last = read('<I2I2', window, 5)
  if time <= read('<i8', window, #window - last + 9) or string.find(window, sub(entry, 17, 32), 1, true) then
    return merge(window, entry, false)
  end
  local dropped = count < capacity and 0 or header(window, 9)
  local length = (#window - 8 - dropped + #entry) / 8
  return pack('<I4I2I2', length, math.min(count + 1, capacity), #entry) .. sub(window, 9 + dropped) .. entry
end

local keys, written, emptied, at, window = {}, {}, {}, 1, nil
for index = 1, #ARGV[2] / 8 do keys[index] = sub(ARGV[2], 8 * index - 7, 8 * index) end
local stored = bulk('HMGET', windows, keys)

-- A window's changes are next to one another.
for index, key in ipairs(keys) do
  window = window or stored[index] or ''
  local size, time = header(changes, at + 40)
  local entry = sub(changes, at + 40, at + 39 + size)
  if string.byte(changes, at) == 1 then
    window = merge(window, entry, true)
  elseif not gone(any_erased and sub(changes, at + 8, at + 39), time) then
    window = add(window, entry, time)
  end
  at = at + 40 + size
  if key ~= keys[index + 1] then
    if window == '' then
      emptied[#emptied + 1] = key
    elseif window ~= stored[index] then
      written[#written + 1] = key
      written[#written + 1] = window
    end
    window = nil
  end
end
bulk('HSET', windows, written)
bulk('HDEL', windows, emptied)
