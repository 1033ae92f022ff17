local key, limit, life, renews, name = KEYS[1], ARGV[1], ARGV[2], ARGV[3] == '1', ARGV[4]
if limit ~= '' then redis.call('PEXPIRE', key, limit, 'LT') end

local function run(first)
  return redis.call(name, key, unpack(ARGV, first, math.min(#ARGV, first + 999)))
end

local length = name == 'LTRIM' and redis.call('LLEN', key)
local reply = run(5)
for first = 1005, #ARGV, 1000 do reply = reply + run(first) end
if name == 'HINCRBY' then reply = redis.call('HGET', key, ARGV[5]) end

if reply == 0 or (length and length == redis.call('LLEN', key)) then return reply end
if renews then redis.call('PEXPIRE', key, life) else redis.call('PEXPIRE', key, life, 'LT') end
return reply
