-- What this primary knows of its replicas. The key only brings the script to the right node.
-- A command that is denied, or that needs a cluster, gives an empty text.
local function text(...)
  local reply = redis.pcall(...)
  return type(reply) == 'string' and reply or ''
end

return { text('INFO', 'replication', 'memory'), text('CLUSTER', 'NODES') }
