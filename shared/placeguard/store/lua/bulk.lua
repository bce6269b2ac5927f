-- One command for many fields costs half as much as one for each. `unpack` has a limit, though.
local function bulk(command, key, arguments)
  local replies = {}
  for first = 1, #arguments, 4000 do
    local reply = redis.call(command, key, unpack(arguments, first, math.min(first + 3999, #arguments)))
    if #arguments <= 4000 then return reply end
    for index = 1, type(reply) == 'table' and #reply or 0 do replies[first + index - 1] = reply[index] end
  end
  return replies
end
