-- Ends a move in the old slot. Returns 1 if something has written the old name again.
local old, journal, stash = KEYS[1], KEYS[2], KEYS[3]
local entry, puts_back = ARGV[1], ARGV[2] == '1'

if redis.call('GET', journal) ~= entry then return 0 end
local came_back = redis.call('EXISTS', old)
if puts_back and redis.call('EXISTS', stash) == 1 then
  -- There is nowhere to put it, so it stays in the stash.
  if came_back == 1 then return 1 end
  redis.call('RENAME', stash, old)
end
redis.call('UNLINK', stash, journal)
return came_back
