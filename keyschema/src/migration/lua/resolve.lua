-- Acts on an old key that is in conflict with its new name. Replies 0 if things have changed since
-- the mover looked.
local old, journal = KEYS[1], KEYS[2]
local action = ARGV[1]

local found = redis.call('GET', journal)
if found and found ~= 'conflict' and found ~= 'returned' then return 0 end
local has_old = redis.call('EXISTS', old) == 1

if action == 'mark' and has_old then
  redis.call('SET', journal, 'conflict')
elseif action == 'delete' and has_old then
  redis.call('UNLINK', old, journal)
elseif action == 'unmark' or (action == 'tidy' and not has_old) then
  redis.call('DEL', journal)
else
  return 0
end
return 1
