//! Asks a node for the topology.

use anyhow::{Result, anyhow};
use redis::{Connection, Value};

use super::connect::Servers;
use super::error::describe_at;
use super::node::Node;
use super::topology::Topology;

/// One item of the reply to CLUSTER SLOTS.
struct SlotRange {
    first: usize,
    last: usize,
    primary: Node,
}

impl Servers {
    /// As the first node that answers sees it: the seed, or else one of the `known` primaries.
    pub fn any_topology(&self, known: &Topology) -> Result<Topology> {
        let mut outcome = self.topology(&self.seed());
        for node in &known.primaries {
            if outcome.is_ok() {
                break;
            }
            outcome = self.topology(node);
        }
        outcome
    }

    /// As `node` sees it.
    pub fn topology(&self, node: &Node) -> Result<Topology> {
        let failure = |error| anyhow!(describe_at(node, &error));
        let mut connection = self.connect(node).map_err(failure)?;

        let reply = match redis::cmd("CLUSTER").arg("SLOTS").query(&mut connection) {
            Ok(reply) => reply,
            Err(error) if error.to_string().contains("cluster support disabled") => {
                return Ok(Topology::single(node.clone()));
            }
            Err(error) => return Err(failure(error)),
        };

        let mut topology = Topology::empty();
        for range in slot_ranges(reply, node)? {
            topology.assign(range.first..=range.last, range.primary);
        }

        // A new primary holds the keys of its first slot before it owns that slot.
        for primary in primaries_without_slots(&mut connection, node) {
            topology.index(primary);
        }

        Ok(topology)
    }
}

/// Reads the reply to CLUSTER SLOTS, and puts it in the order of the slots.
fn slot_ranges(reply: Vec<Vec<Value>>, reached: &Node) -> Result<Vec<SlotRange>> {
    let mut ranges = Vec::new();

    for item in reply {
        let [
            Value::Int(first),
            Value::Int(last),
            Value::Array(primary),
            ..,
        ] = &item[..]
        else {
            continue;
        };
        let address = Value::Array(primary.iter().take(2).cloned().collect());
        let (host, port): (Option<String>, u16) = redis::from_redis_value(address)?;

        ranges.push(SlotRange {
            first: *first as usize,
            last: *last as usize,
            primary: Node::announced(host.as_deref(), port, reached),
        });
    }

    ranges.sort_by_key(|range| range.first);
    Ok(ranges)
}

/// Only CLUSTER NODES lists these. A user who may not run it gets none, and no error.
fn primaries_without_slots(connection: &mut Connection, reached: &Node) -> Vec<Node> {
    let reply = redis::cmd("CLUSTER").arg("NODES").query(connection);
    let reply: String = reply.unwrap_or_default();

    let mut primaries: Vec<Node> = reply
        .lines()
        .filter_map(|line| primary_without_slots(line, reached))
        .collect();
    primaries.sort();
    primaries
}

/// The node of a line of CLUSTER NODES, if it is a working primary that owns no slot.
fn primary_without_slots(line: &str, reached: &Node) -> Option<Node> {
    // Slots follow the state of the link. Those in brackets are only on their way.
    let fields = line.split(' ').take_while(|field| !field.starts_with('['));
    let fields: Vec<&str> = fields.collect();
    let [_id, address, flags, _, _, _, _, link] = fields[..] else {
        return None;
    };
    if !matches!(flags, "master" | "myself,master") || link != "connected" {
        return None;
    }

    // `HOST:PORT@BUS_PORT`
    let (host, port) = address.split('@').next()?.rsplit_once(':')?;
    Some(Node::announced(Some(host), port.parse().ok()?, reached))
}
