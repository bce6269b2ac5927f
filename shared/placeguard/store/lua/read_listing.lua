-- ARGV: listings' names (all of one length, joined) and that length, the position to read after,
-- the width of a position, the most members to return and to look at in each listing, then words
-- that a member must all contain.
-- Replies, for each listing, with the position where it stopped ('' at its end), then with the
-- positions found, joined.
local length, width = tonumber(ARGV[2]), tonumber(ARGV[4])
local limit, budget = tonumber(ARGV[5]), tonumber(ARGV[6])
local first, last, found, reply = length + 1, length + width, {}, {}

local function read(name)
  local after, full = ARGV[3] == '' and name or name .. ARGV[3] .. '\255', #found + limit
  local members = redis.call('ZRANGEBYLEX', KEYS[1] .. 'listings',
    '[' .. after, '(' .. name .. '\255', 'LIMIT', 0, budget)
  for index, member in ipairs(members) do
    local word = 7
    while ARGV[word] and string.find(member, ARGV[word], last + 1, true) do word = word + 1 end
    if not ARGV[word] then found[#found + 1] = string.sub(member, first, last) end
    if #found == full or index == budget then return string.sub(member, first, last) end
  end
  return ''
end

for at = 1, #ARGV[1], length do
  reply[#reply + 1] = read(string.sub(ARGV[1], at, at + length - 1))
end
reply[#reply + 1] = table.concat(found)
return reply
