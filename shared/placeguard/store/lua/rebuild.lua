-- The steps of recounting a shard for other regions. ARGV: regions, step, and the step's data.
-- Returns nil if another worker has since changed the regions again.
local regions, step = ARGV[1], ARGV[2]
local current = call('GET', shard .. 'regions') == regions

if step == 'begin' then
  if not current then
    for region = 0, regions_in_use() - 1 do
      call('UNLINK', shard .. 'users:' .. string.format('%03d', region))
    end
    call('DEL', shard .. 'built', shard .. 'heads')
    call('SET', shard .. 'regions', regions)
  end
elseif not current then
  return false
elseif step == 'recount' then
  for _, row in ipairs(cmsgpack.unpack(ARGV[3])) do
    local user, time, place, lat, lon, cells = unpack(row)
    local key, field = shard .. 'c:' .. user, struct.pack('>I6', time) .. place
    local value, position = call('HGET', key, field), struct.pack('>dd', lat, lon)
    if value and sub(value, 1, 16) == position then
      call('HSET', key, field, position .. cells)
      count(user, field, sub(value, 17), '-1')
      count(user, field, cells, '1')
      for at = 1, #cells, 4 do call('SADD', shard .. 'users:' .. sub(cells, at, at + 2), user) end
    end
  end
elseif call('GET', shard .. 'built') ~= regions then
  for region = 0, regions_in_use() - 1 do touched[string.format('%03d', region)] = true end
  move_heads(ARGV[3])
  call('SET', shard .. 'built', regions)
end
return 1
