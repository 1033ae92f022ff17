-- Says whether the new name holds a value that the old one may be deleted for. It writes, so that a
-- WAIT after it covers that key too.
local new, scratch, journal_of_new = KEYS[1], KEYS[2], KEYS[3]

redis.call('SET', scratch, '')
redis.call('DEL', scratch)
if redis.call('EXISTS', new) == 0 then return 'missing' end

-- After a roll-back, it may be the value that lost the conflict on the way there.
if redis.call('GET', journal_of_new) == 'conflict' then return 'stale' end
return 'exists'
