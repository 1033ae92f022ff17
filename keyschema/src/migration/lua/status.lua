-- What this primary knows of its replicas and its memory. The key only brings the script to the right
-- node. A command that is denied gives an empty text.
local function text(...)
  local reply = redis.pcall(...)
  return type(reply) == 'string' and reply or ''
end

local info = text('INFO', 'replication', 'memory', 'cluster')
local is_cluster = info:find('cluster_enabled:1', 1, true)
return { info, is_cluster and text('CLUSTER', 'NODES') or '' }
