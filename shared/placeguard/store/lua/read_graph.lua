-- ARGV: where to read from, as ZRANGEBYLEX takes it, and how many ties.
-- Replies with where to go on ('' at the end), and the keys of the ties that stand, joined.
local ties, keys = redis.call('ZRANGEBYLEX', KEYS[1] .. 'ties', ARGV[1], '+', 'LIMIT', 0, ARGV[2]), {}
for _, tie in ipairs(ties) do
  if string.sub(tie, -1) == '0' then keys[#keys + 1] = string.sub(tie, -17, -2) end
end
return {#ties == tonumber(ARGV[2]) and '(' .. ties[#ties] or '', table.concat(keys)}
