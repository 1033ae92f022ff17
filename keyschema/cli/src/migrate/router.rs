//! Pipelines commands to the primaries of their slots, following redirects.
//!
//! A cluster client would send WAIT to every primary, and would not say if it had reconnected.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};
use std::{mem, thread};

use keyschema::migration::Request;
use redis::{RedisError, RedisResult, Value};

use super::link::{Link, LinkId, Purpose};
use crate::server::{Node, Servers, Topology};

pub struct Router<'a> {
    servers: &'a Servers,
    pub topology: Topology,
    purpose: Purpose,
    links: HashMap<Node, Link>,
    links_made: u64,
    /// A connection has failed, or a redirect has not said where to go.
    is_topology_stale: bool,
}

pub struct Reply {
    /// A server's error is an `Err`.
    pub value: RedisResult<Value>,
    /// The connection that it came over.
    pub link: Option<LinkId>,
}

/// A request that is still to be sent.
#[derive(Clone, Copy)]
struct Pending {
    index: usize,
    /// The primary that an ASK has named.
    asks: Option<u16>,
}

/// What goes to one primary in one round trip.
#[derive(Clone, Default)]
struct Pipeline {
    packed: Vec<u8>,
    requests: Vec<Pending>,
}

impl<'a> Router<'a> {
    pub fn new(servers: &'a Servers, topology: Topology, purpose: Purpose) -> Self {
        Self {
            servers,
            topology,
            purpose,
            links: HashMap::new(),
            links_made: 0,
            is_topology_stale: false,
        }
    }

    /// The index of the primary that is thought to have `slot`.
    pub fn owner(&self, slot: u16) -> usize {
        self.topology.owners[usize::from(slot)].map_or(0, usize::from)
    }

    /// A reply for each request, in order.
    pub fn run(&mut self, requests: &[Request]) -> Vec<Reply> {
        let unanswered = |_| Reply {
            value: Ok(Value::Nil),
            link: None,
        };
        let mut replies: Vec<Reply> = requests.iter().map(unanswered).collect();

        let unsent = |index| Pending { index, asks: None };
        let mut pending: Vec<Pending> = (0..requests.len()).map(unsent).collect();

        let deadline = Instant::now() + self.servers.timeout;
        for round in 0.. {
            self.exchange(requests, &pending, &mut replies);
            pending.retain_mut(|request| match &replies[request.index].value {
                Ok(_) => false,
                Err(error) => self.redirect(error, request),
            });

            if mem::take(&mut self.is_topology_stale)
                && let Ok(topology) = self.servers.any_topology(&self.topology)
            {
                self.topology = topology;
                for request in &mut pending {
                    request.asks = None;
                }
            }

            // A MOVED and then an ASK are followed however long they took.
            if pending.is_empty() || (round > 1 && Instant::now() > deadline) {
                break;
            }
            thread::sleep(Duration::from_millis(round.min(25) * 2));
        }

        replies
    }

    /// Runs `task` on the connection to `node`, and drops that connection if it fails.
    pub fn with_link<T>(
        &mut self,
        node: &Node,
        task: impl FnOnce(&mut Link) -> RedisResult<T>,
    ) -> RedisResult<T> {
        let outcome = self.link(node).and_then(task);
        if outcome.is_err() {
            self.links.remove(node);
        }
        outcome
    }

    /// Whether the replicas have everything that was written over this connection.
    pub fn wait(&mut self, id: LinkId) -> bool {
        let Some((node, _)) = self.links.iter().find(|(_, link)| link.id == id) else {
            return false;
        };

        let timeout = self.servers.timeout;
        let waited = self.with_link(&node.clone(), |link| link.wait(timeout));
        waited.unwrap_or(false)
    }

    /// Sends to all primaries before it reads from any.
    fn exchange(&mut self, requests: &[Request], pending: &[Pending], replies: &mut [Reply]) {
        let mut pipelines = vec![Pipeline::default(); self.topology.primaries.len()];
        for &request in pending {
            let Request { slot, command, .. } = &requests[request.index];
            let primary = request.asks.map_or(self.owner(*slot), usize::from);

            let pipeline = &mut pipelines[primary];
            if request.asks.is_some() {
                redis::cmd("ASKING").write_packed_command(&mut pipeline.packed);
            }
            command.write_packed_command(&mut pipeline.packed);
            pipeline.requests.push(request);
        }

        let mut sent = Vec::new();
        for (node, pipeline) in self.topology.primaries.clone().into_iter().zip(pipelines) {
            if !pipeline.requests.is_empty() {
                let outcome = self.with_link(&node, |link| link.send(&pipeline.packed));
                sent.push((node, pipeline.requests, outcome));
            }
        }

        for (node, requests, outcome) in sent {
            let mut unanswered = &requests[..];
            let receive_all = |link: &mut Link| receive(link, &mut unanswered, replies);

            if let Err(error) = outcome.and_then(|()| self.with_link(&node, receive_all)) {
                self.is_topology_stale = true;
                for request in unanswered {
                    replies[request.index].value = Err(error.clone());
                }
            }
        }
    }

    /// Whether the request did not run, and is worth sending again.
    fn redirect(&mut self, error: &RedisError, request: &mut Pending) -> bool {
        request.asks = None;

        let Some((address, slot)) = error.redirect_node() else {
            return matches!(error.code(), Some("TRYAGAIN" | "CLUSTERDOWN" | "LOADING"));
        };
        let Some((host, port)) = address.rsplit_once(':') else {
            return false;
        };
        let Ok(port) = port.parse() else {
            return false;
        };

        let primary = match host {
            "" | "?" => self.topology.index_by_port(port),
            host => Some(self.topology.index(self.servers.node_at(host, port))),
        };
        let Some(primary) = primary else {
            self.is_topology_stale = true;
            return true;
        };

        match self.topology.owners.get_mut(usize::from(slot)) {
            Some(owner) if error.code() == Some("MOVED") => *owner = Some(primary),
            _ => request.asks = Some(primary),
        }
        true
    }

    fn link(&mut self, node: &Node) -> RedisResult<&mut Link> {
        Ok(match self.links.entry(node.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                self.links_made += 1;
                let connection = self.servers.connect(node)?;
                entry.insert(Link::new(
                    connection,
                    LinkId(self.links_made),
                    self.purpose,
                    self.topology.is_cluster,
                )?)
            }
        })
    }
}

/// Reads the replies to `requests`. If it fails, that is left with those that have none.
fn receive(link: &mut Link, requests: &mut &[Pending], replies: &mut [Reply]) -> RedisResult<()> {
    while let [request, rest @ ..] = *requests {
        if request.asks.is_some() {
            link.receive()?;
        }

        replies[request.index] = Reply {
            value: link.receive()?.extract_error(),
            link: Some(link.id),
        };
        *requests = rest;
    }
    Ok(())
}
