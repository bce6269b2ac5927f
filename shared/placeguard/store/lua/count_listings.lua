-- ARGV: listings' names. Replies with the size of each, then with the first member of the last.
local listings, reply = KEYS[1] .. 'listings', {}
for index, name in ipairs(ARGV) do
  reply[index] = redis.call('ZLEXCOUNT', listings, '[' .. name, '(' .. name .. '\255')
end
local name = ARGV[#ARGV]
local first = redis.call('ZRANGEBYLEX', listings, '[' .. name, '(' .. name .. '\255', 'LIMIT', 0, 1)
reply[#ARGV + 1] = first[1] or ''
return reply
