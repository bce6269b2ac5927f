-- What a shard no longer accepts, for scripts that store something dated.
local shard = KEYS[1]
local cutoff = tonumber(redis.call('GET', shard .. 'cutoff')) or -1
local any_erased = redis.call('EXISTS', shard .. 'erased') == 1

-- Whatever is dated at or before this time was erased or has expired; -1 if nothing was.
local function horizon(pseudonym)
  local erased = any_erased and tonumber(redis.call('HGET', shard .. 'erased', pseudonym))
  return erased and math.max(erased, cutoff) or cutoff
end
