-- Gives a token its verdict, which is then the same for every mover that holds it.
-- Without a dump, the mover has failed to install it, and asks that nobody does.
local new, receipt, refusal = KEYS[1], KEYS[2], KEYS[3]
local entry, deadline, keep_seconds, expiry, dump = ARGV[1], tonumber(ARGV[2]), ARGV[3], ARGV[4], ARGV[5]

local installed = redis.call('GET', receipt)
if installed == entry then
  -- WAIT covers only this connection's writes, so a replay must write too.
  redis.call('SET', receipt, entry, 'KEEPTTL')
  return { 'installed' }
end

local verdict = redis.call('GET', refusal)
if not verdict then
  if not dump then
    verdict = 'failed'
  elseif tonumber(redis.call('TIME')[1]) > deadline then
    -- The receipt may have come and gone since this mover made its claim.
    return { 'stale' }
  elseif installed or redis.call('EXISTS', new) == 1 then
    verdict = 'conflict'
  else
    redis.call('RESTORE', new, expiry, dump, 'ABSTTL')
    redis.call('SET', receipt, entry)
    return { 'installed' }
  end
end
redis.call('SET', refusal, verdict, 'EX', keep_seconds)
return { verdict, installed, redis.call('EXISTS', new) }
