-- Admits a request if fewer than `limit` were admitted in the last `window` milliseconds.
local log, sequence = KEYS[1], KEYS[2]
local limit, window = tonumber(ARGV[1]), tonumber(ARGV[2])

-- The server's clock, so that callers need not agree on the time.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

redis.call('ZREMRANGEBYSCORE', log, '-inf', now - window)
if redis.call('ZCARD', log) >= limit then
  return 0
end
redis.call('ZADD', log, now, redis.call('INCR', sequence))
for _, key in ipairs(KEYS) do
  redis.call('PEXPIRE', key, window)
end
return 1
