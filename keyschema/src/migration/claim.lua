-- Takes the old key out of reach, or joins a move of it that has begun.
local old, journal, stash = KEYS[1], KEYS[2], KEYS[3]
local entry, wanted_type, most_bytes = ARGV[1], ARGV[2], tonumber(ARGV[3])

local source, begun = old, redis.call('GET', journal)
if begun and redis.call('EXISTS', stash) == 1 then
  source, entry = stash, begun
else
  -- A journal without a stash: the value has expired.
  if begun then redis.call('DEL', journal) end
  local found = redis.call('TYPE', old).ok
  -- An entry with no new name may only join a move.
  if found == 'none' or entry:find(' ') == #entry then return { 'absent' } end
  if wanted_type ~= '' and found ~= wanted_type then return { 'wrong type' } end
end

-- All reads come first, so that one that is denied leaves the key where it is.
local dump, expiry = redis.call('DUMP', source), redis.call('PEXPIRETIME', source)
local now = redis.call('TIME')[1]
if #dump > most_bytes then return { 'large', #dump } end
if source == old then
  redis.call('SET', journal, entry)
  redis.call('RENAME', old, stash)
end
return { 'claimed', entry, dump, math.max(expiry, 0), now }
