//! Which primaries there are, and which slots they own.

use std::fmt;

use anyhow::{Result, anyhow};
use keyschema::SLOT_COUNT;
use redis::{RedisError, Value};

use super::{Servers, describe};
use crate::output::printable;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    pub host: String,
    pub port: u16,
}

#[derive(Clone, PartialEq)]
pub struct Topology {
    /// In the order of their first slots.
    pub primaries: Vec<Node>,
    /// For each slot, an index into `primaries`.
    pub owners: Vec<Option<u16>>,
}

impl Servers {
    /// As the first node that answers sees it.
    pub fn any_topology(&self, known: &Topology) -> Result<Topology> {
        known
            .primaries
            .iter()
            .fold(self.topology(&self.seed()), |found, node| {
                found.or_else(|_| self.topology(node))
            })
    }

    /// As `node` sees it.
    pub fn topology(&self, node: &Node) -> Result<Topology> {
        let failure = |error: RedisError| anyhow!("{node}: {}", describe(&error));
        let mut connection = self.connect(node).map_err(failure)?;
        let mut ranges: Vec<Vec<Value>> =
            match redis::cmd("CLUSTER").arg("SLOTS").query(&mut connection) {
                Err(error) if error.to_string().contains("cluster support disabled") => {
                    return Ok(Topology::single(node.clone()));
                }
                ranges => ranges.map_err(failure)?,
            };
        ranges.sort_by_key(|range| {
            if let Some(Value::Int(first)) = range.first() {
                *first
            } else {
                0
            }
        });

        let mut topology = Topology {
            primaries: Vec::new(),
            owners: vec![None; SLOT_COUNT.into()],
        };
        for range in ranges {
            let [
                Value::Int(first),
                Value::Int(last),
                Value::Array(primary),
                ..,
            ] = &range[..]
            else {
                continue;
            };
            let (host, port): (Option<String>, u16) =
                redis::from_redis_value(Value::Array(primary.iter().take(2).cloned().collect()))?;
            let owner = topology.index(Node::announced(host.as_deref(), port, node));
            topology
                .owners
                .iter_mut()
                .take(*last as usize + 1)
                .skip(*first as usize)
                .for_each(|slot| *slot = Some(owner));
        }
        // A new primary holds the keys of its first slot before it owns it, and only this lists it.
        let nodes: String = redis::cmd("CLUSTER")
            .arg("NODES")
            .query(&mut connection)
            .unwrap_or_default();
        let mut empty: Vec<Node> = nodes
            .lines()
            .filter_map(|line| empty_primary(line, node))
            .collect();
        empty.sort();
        empty.into_iter().for_each(|node| _ = topology.index(node));
        Ok(topology)
    }
}

/// The node of a line of CLUSTER NODES, if it is a working primary that owns no slot.
fn empty_primary(line: &str, reached: &Node) -> Option<Node> {
    let fields: Vec<&str> = line
        .split(' ')
        .take_while(|field| !field.starts_with('['))
        .collect();
    let [
        _,
        address,
        "master" | "myself,master",
        _,
        _,
        _,
        _,
        "connected",
    ] = fields[..]
    else {
        return None;
    };
    let (host, port) = address.split('@').next()?.rsplit_once(':')?;
    Some(Node::announced(Some(host), port.parse().ok()?, reached))
}

impl Node {
    /// A node that does not know its own address means the one that we `reached` the cluster by.
    pub fn announced(host: Option<&str>, port: u16, reached: &Self) -> Self {
        Self {
            host: host
                .filter(|host| !["", "?"].contains(host))
                .unwrap_or(&reached.host)
                .to_owned(),
            port,
        }
    }
}

impl Topology {
    fn single(node: Node) -> Self {
        Self {
            primaries: vec![node],
            owners: vec![Some(0); SLOT_COUNT.into()],
        }
    }

    /// Adds the node if it is new.
    pub fn index(&mut self, node: Node) -> u16 {
        self.primaries
            .iter()
            .position(|known| *known == node)
            .unwrap_or_else(|| {
                self.primaries.push(node);
                self.primaries.len() - 1
            }) as u16
    }

    pub fn slot_count(&self, primary: usize) -> usize {
        self.owners
            .iter()
            .filter(|owner| **owner == Some(primary as u16))
            .count()
    }

    /// Why a walk over the primaries would not see everything.
    pub fn gaps(&self) -> Option<String> {
        let unserved = self.owners.iter().filter(|owner| owner.is_none()).count();
        (unserved > 0).then(|| format!("{unserved} slots have no primary"))
    }

    /// Runs `job` for every primary at once.
    pub fn side_by_side<T: Send>(&self, job: impl Fn(usize, &Node) -> T + Sync) -> Vec<T> {
        std::thread::scope(|scope| {
            let job = &job;
            let threads: Vec<_> = self
                .primaries
                .iter()
                .enumerate()
                .map(|(index, node)| scope.spawn(move || job(index, node)))
                .collect();
            threads
                .into_iter()
                .map(|thread| {
                    thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.host))?;
        if self.port == 0 {
            Ok(())
        } else {
            write!(f, ":{}", self.port)
        }
    }
}
