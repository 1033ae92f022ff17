-- Takes the old key out of reach, or joins a move of it that has begun.
-- With an empty entry, it may only join.
local old, journal, stash = KEYS[1], KEYS[2], KEYS[3]
local entry, wanted_type = ARGV[1], ARGV[2]

local found = redis.call('GET', journal)
if found == 'conflict' then return { 'changed' } end
local has_begun = found and found ~= 'returned'

local source = old
if redis.call('EXISTS', stash) == 1 then
  if not has_begun then return { 'stuck' } end
  source, entry = stash, found
else
  -- A journal without a stash: the value has expired.
  if has_begun then redis.call('DEL', journal) end

  local old_type = redis.call('TYPE', old).ok
  local is_ours = old_type ~= 'none' and (wanted_type == '' or old_type == wanted_type)
  if entry == '' or not is_ours then return { 'changed' } end
end

-- All reads come first, so that one that is denied leaves the key where it is.
local dump = redis.call('DUMP', source)
local expiry = math.max(redis.call('PEXPIRETIME', source), 0)

-- A mover that joins writes too, since WAIT covers only its own connection's writes.
redis.call('SET', journal, entry)
if source == old then redis.call('RENAME', old, stash) end

-- Lua would round so large a number, so the mover has to ask for it.
if expiry >= 2 ^ 53 then return { 'claimed', entry, dump } end
return { 'claimed', entry, dump, expiry }
