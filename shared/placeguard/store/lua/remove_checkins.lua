-- Removes check-ins. ARGV: head, how, rows. Each row is user, pseudonym and then, by `how`:
--   'delete'   time, place: remove it, and mark it so that it stays removed
--   'replace'  time, place: remove it
--   'purge'    cursor: remove one page of what lies behind the user's horizon
-- Returns the old heads, (user, field, value) of each removed check-in, and each purge's cursor.
local how, removed, cursors = ARGV[2], {}, {}

local function remove(user, field, value)
  call('HDEL', shard .. 'c:' .. user, field)
  if value ~= '' then
    count(user, field, sub(value, 17), '-1')
    removed[#removed + 1] = {user, field, value}
  end
end

for index, row in ipairs(cmsgpack.unpack(ARGV[3])) do
  local user, pseudonym, before = row[1], row[2], #removed
  local key, limit = shard .. 'c:' .. user, horizon(pseudonym)
  if how ~= 'purge' then
    local field = struct.pack('>I6', row[3]) .. row[4]
    if how == 'delete' and row[3] > limit then
      call('HSET', key, deletion_mark(pseudonym, field), '')
      call('SET', shard .. 'deletions', '1')
    end
    local value = call('HGET', key, field)
    if value then remove(user, field, value) end
  elseif #removed < 500 then
    local page = call('HSCAN', key, row[3], 'COUNT', 500)
    for at = 1, #page[2], 2 do
      local field = page[2][at]
      if struct.unpack('>I6', field) <= limit then remove(user, field, page[2][at + 1]) end
    end
    cursors[index] = page[1] ~= '0' and page[1]
  else
    cursors[index] = row[3]
  end
  if #removed > before then leave_regions_if_gone(user) end
end
return {move_heads(ARGV[1]), removed, cursors}
