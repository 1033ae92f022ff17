-- Helpers for several scripts.
local function take(key, amount)
  return redis.call('DECRBY', key, amount)
end