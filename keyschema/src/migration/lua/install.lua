-- Gives a token its verdict, which is then the same for every mover that holds the token.
-- With a dump it tries to install that. With a proposal it records that. With neither it only asks.
local new, movers, verdict_key, journal_of_new = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local old, proposal, nonce, expiry, dump = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]

local function install()
  -- The fence. Without its nonce, the move may be over, and the application may have deleted the key.
  local nonces = redis.call('GET', movers) or ''
  if not nonces:find(nonce, 1, true) then return nil end

  if redis.call('EXISTS', new) == 1 then return 'conflict' end
  redis.call('RESTORE', new, expiry, dump, 'ABSTTL')

  -- On the way back, this name may still have the mark of a value that it held before.
  if redis.call('GET', journal_of_new) == 'conflict' then redis.call('DEL', journal_of_new) end
  return 'installed'
end

local verdict = redis.call('GET', verdict_key)
if not verdict then
  local word = proposal ~= '' and proposal or dump and install()
  if not word then return 'undecided' end
  verdict = word .. ' ' .. old
end

-- Even a verdict that stood already is written, since WAIT covers only this connection's writes.
redis.call('SET', verdict_key, verdict)
return verdict:match('%a+')
