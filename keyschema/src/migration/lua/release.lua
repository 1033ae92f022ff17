-- Ends a move in the old slot: deletes the stash if it was installed, and else puts it back.
-- Replies with what it did, and with whether the old name was taken.
local old, journal, stash = KEYS[1], KEYS[2], KEYS[3]
local entry, verdict = ARGV[1], ARGV[2]

-- WAIT covers only this connection's writes, so every way out writes something.
local found = redis.call('GET', journal)
redis.call('SET', journal, found or entry, 'KEEPTTL')
if found and found ~= entry then return { 'over', 0 } end

-- A stash that has lost its journal, to eviction, is still released.
local is_taken = redis.call('EXISTS', old)
if verdict == 'installed' then
  redis.call('UNLINK', journal, stash)
  return { found and 'released' or 'over', is_taken }
end

if redis.call('EXISTS', stash) == 0 then
  redis.call('DEL', journal)
  return { 'over', is_taken }
end

if is_taken == 1 then
  if not found then redis.call('DEL', journal) end
  return { 'stuck', is_taken }
end

-- Whoever has just found the old name missing reads the journal next, and must find something.
redis.call('RENAME', stash, old)
if verdict == 'conflict' then
  redis.call('SET', journal, 'conflict')
else
  redis.call('SET', journal, 'returned', 'EX', '60')
end
return { 'released', is_taken }
