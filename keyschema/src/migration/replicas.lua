-- How many replicas this node should have. In a cluster that includes any that are cut off, since
-- one of those can still be promoted.
local nodes = redis.pcall('CLUSTER', 'NODES')
if type(nodes) == 'string' then
  local own = nodes:match('(%x+) %S+ myself')
  return select(2, nodes:gsub('slave%S* ' .. own, ''))
elseif not nodes.err:find('cluster support disabled') then
  return nodes
end
return tonumber(redis.call('INFO', 'replication'):match('connected_slaves:(%d+)'))
