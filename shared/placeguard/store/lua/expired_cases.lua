-- ARGV: a scan's cursor and the cutoff. Replies with the next cursor and the keys that expired.
local page = redis.call('HSCAN', KEYS[1] .. 'cases', ARGV[1], 'COUNT', 1000)
local cutoff, found, expired = tonumber(ARGV[2]), page[2], {}
for i = 1, #found, 2 do
  if struct.unpack('<d', found[i + 1], 9) <= cutoff then expired[#expired + 1] = found[i] end
end
return {page[1], expired}
