local key, limit, life, renews, name = KEYS[1], ARGV[1], ARGV[2], ARGV[3] == '1', ARGV[4]
if not redis.acl_check_cmd('PEXPIRE', key, life) then
  return redis.error_reply('NOPERM this user may not run PEXPIRE')
end

local function run(first)
  return redis.pcall(name, key, unpack(ARGV, first, math.min(#ARGV, first + 999)))
end

local length = name == 'LTRIM' and redis.pcall('LLEN', key)
local reply = run(5)
local failed = type(reply) == 'table' and reply.err
for first = 1005, failed and 0 or #ARGV, 1000 do reply = reply + run(first) end

if failed or reply == 0 and name ~= 'HINCRBY' or length and length == redis.call('LLEN', key) then
  if limit ~= '' then redis.call('PEXPIRE', key, limit, 'LT') end
  return reply
end

if renews then redis.call('PEXPIRE', key, life) else redis.call('PEXPIRE', key, life, 'LT') end
return name == 'HINCRBY' and redis.call('HGET', key, ARGV[5]) or reply
