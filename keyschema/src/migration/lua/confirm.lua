-- Replies whether the new name exists. It writes, so that a WAIT after it covers that key too.
local new, scratch = KEYS[1], KEYS[2]

redis.call('SET', scratch, '')
redis.call('DEL', scratch)
return redis.call('EXISTS', new)
