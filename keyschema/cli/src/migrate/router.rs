//! Pipelines commands to the primaries of their slots, following redirects.
//!
//! A cluster client would send WAIT to every primary, and would not say if it had reconnected.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use keyschema::migration::count_replicas;
use redis::{Cmd, Connection, ErrorKind, RedisError, RedisResult, Value};

use crate::server::{Node, Servers, Topology, describe};

pub struct Router<'a> {
    servers: &'a Servers,
    topology: Topology,
    links: HashMap<Node, Link>,
    links_made: u64,
    will_write: bool,
    replicas: Option<u32>,
}

struct Link {
    connection: Connection,
    id: LinkId,
    /// As it was before anything was written.
    replicas: u32,
}

/// One connection. Another to the same node knows nothing of its writes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LinkId(u64);

pub type Reply = (RedisResult<Value>, LinkId);

struct Pending {
    index: usize,
    /// The node that an ASK named.
    asks: Option<u16>,
}

impl<'a> Router<'a> {
    pub fn new(
        servers: &'a Servers,
        topology: Topology,
        will_write: bool,
        replicas: Option<u32>,
    ) -> Self {
        Self {
            servers,
            topology,
            links: HashMap::new(),
            links_made: 0,
            will_write,
            replicas,
        }
    }

    /// A reply for each request, in order. A server's error is an `Err`.
    pub fn run(&mut self, requests: &[(u16, Cmd)]) -> Vec<Reply> {
        let mut replies: Vec<Reply> = requests
            .iter()
            .map(|_| (Ok(Value::Nil), LinkId::default()))
            .collect();
        let mut pending: Vec<_> = (0..requests.len())
            .map(|index| Pending { index, asks: None })
            .collect();
        let deadline = Instant::now() + self.servers.timeout;
        for round in 0.. {
            let is_stale = self.exchange(requests, &pending, &mut replies);
            pending.retain_mut(|request| {
                replies[request.index]
                    .0
                    .as_ref()
                    .is_err_and(|error| self.redirect(error, request))
            });
            if is_stale && let Ok(topology) = self.servers.any_topology(&self.topology) {
                self.topology = topology;
                pending.iter_mut().for_each(|request| request.asks = None);
            }
            if pending.is_empty() || (round > 1 && Instant::now() > deadline) {
                break;
            }
            thread::sleep(Duration::from_millis(round.min(25) * 2));
        }
        replies
    }

    /// Sends to all nodes before it reads from any. Returns whether a connection failed.
    fn exchange(
        &mut self,
        requests: &[(u16, Cmd)],
        pending: &[Pending],
        replies: &mut [Reply],
    ) -> bool {
        let mut batches: HashMap<Node, (Vec<u8>, Vec<&Pending>)> = HashMap::new();
        for request in pending {
            let (slot, command) = &requests[request.index];
            let node = &self.topology.primaries[usize::from(
                request
                    .asks
                    .or(self.topology.owners[usize::from(*slot)])
                    .unwrap_or(0),
            )];
            if !batches.contains_key(node) {
                batches.insert(node.clone(), Default::default());
            }
            let (packed, batch) = batches.get_mut(node).expect("just inserted");
            if request.asks.is_some() {
                redis::cmd("ASKING").write_packed_command(packed);
            }
            command.write_packed_command(packed);
            batch.push(request);
        }
        let send = |(node, (packed, batch)): (Node, (Vec<u8>, _))| {
            let sent = self
                .link(&node)
                .and_then(|link| link.connection.send_packed_command(&packed));
            (node, batch, sent.err())
        };
        let sent: Vec<_> = batches.into_iter().map(send).collect();

        let mut has_failed = false;
        for (node, batch, mut failure) in sent {
            let mut link = self.links.get_mut(&node);
            for request in batch {
                let reply = match (&failure, &mut link) {
                    (None, Some(link)) => link
                        .receive(request.asks.is_some())
                        .inspect_err(|error| failure = Some(error.clone())),
                    _ => Err(failure
                        .clone()
                        .unwrap_or_else(|| (ErrorKind::Client, "not connected").into())),
                };
                replies[request.index] = (
                    reply.and_then(Value::extract_error),
                    link.as_ref().map(|link| link.id).unwrap_or_default(),
                );
            }
            if failure.is_some() {
                self.links.remove(&node);
                has_failed = true;
            }
        }
        has_failed
    }

    /// Whether the request did not run, and is worth sending again.
    fn redirect(&mut self, error: &RedisError, request: &mut Pending) -> bool {
        request.asks = None;
        let Some((address, slot)) = error.redirect_node() else {
            return matches!(error.code(), Some("TRYAGAIN" | "CLUSTERDOWN" | "LOADING"));
        };
        let Some((host, Ok(port))) = address
            .rsplit_once(':')
            .map(|(host, port)| (host, port.parse()))
        else {
            return false;
        };
        let node = self
            .topology
            .index(Node::announced(Some(host), port, &self.servers.seed()));
        match (
            error.code(),
            self.topology.owners.get_mut(usize::from(slot)),
        ) {
            (Some("MOVED"), Some(owner)) => *owner = Some(node),
            _ => request.asks = Some(node),
        }
        true
    }

    fn link(&mut self, node: &Node) -> RedisResult<&mut Link> {
        if !self.links.contains_key(node) {
            let mut connection = self.servers.connect(node)?;
            let replicas = match self.replicas {
                None if self.will_write => count_replicas(None).query(&mut connection)?,
                given => given.unwrap_or(0),
            };
            self.links_made += 1;
            self.links.insert(
                node.clone(),
                Link {
                    connection,
                    id: LinkId(self.links_made),
                    replicas,
                },
            );
        }
        Ok(self.links.get_mut(node).expect("just inserted"))
    }

    /// Whether the replicas have everything that was written over this connection.
    pub fn wait(&mut self, id: LinkId) -> bool {
        let timeout = self.servers.timeout;
        let waited = self
            .links
            .values_mut()
            .find(|link| link.id == id)
            .map(|link| link.wait(timeout));
        if let Some(Err(_)) = waited {
            self.links.retain(|_, link| link.id != id);
        }
        matches!(waited, Some(Ok(true)))
    }

    /// Better to learn of a missing replica before any key is taken from its name.
    pub fn check_replicas(&mut self) -> Result<()> {
        let timeout = self.servers.timeout;
        for node in self.topology.primaries.clone() {
            let is_whole = self
                .link(&node)
                .and_then(|link| link.wait(timeout))
                .map_err(|error| anyhow!("{node}: {}", describe(&error)))?;
            ensure!(
                is_whole,
                "{node}: a replica does not answer, so a failover could lose a moved key; mend it, or lower --replicas"
            );
        }
        Ok(())
    }
}

impl Link {
    fn receive(&mut self, after_asking: bool) -> RedisResult<Value> {
        if after_asking {
            self.connection.recv_response()?;
        }
        self.connection.recv_response()
    }

    fn wait(&mut self, timeout: Duration) -> RedisResult<bool> {
        if self.replicas == 0 {
            return Ok(true);
        }
        // Half, so that the server gives up before the connection does.
        let acknowledged: u32 = redis::cmd("WAIT")
            .arg((self.replicas, timeout.as_millis() as u64 / 2))
            .query(&mut self.connection)?;
        Ok(acknowledged >= self.replicas)
    }
}
