//! Asks a node for the topology.

use std::collections::HashMap;
use std::net::IpAddr;

use anyhow::{Result, anyhow, bail};
use redis::{Connection, RedisError, Value, from_redis_value_ref};

use super::connect::Servers;
use super::error::{describe_at, is_refusal};
use super::info::info;
use super::node::Node;
use super::topology::Topology;

/// One item of the reply to CLUSTER SLOTS.
struct SlotRange {
    first: usize,
    last: usize,
    primary: Announced,
}

/// What the cluster says of a primary.
struct Announced {
    id: String,
    /// `None` stands for the host of the node that was asked.
    host: Option<String>,
    port: u16,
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

    /// Whether a slot is on its way. Only the two primaries that it is between know of that.
    pub fn has_moving_slot(&self, topology: &Topology) -> bool {
        let ask = |_, node: &Node| {
            let mut connection = self.connect(node).ok()?;
            let nodes = redis::cmd("CLUSTER").arg("NODES").query(&mut connection);
            nodes.ok()
        };
        let tells_of_one = |nodes: String| nodes.contains("->-") || nodes.contains("-<-");

        topology.is_cluster
            && topology
                .side_by_side(ask)
                .into_iter()
                .flatten()
                .any(tells_of_one)
    }

    /// As `node` sees it.
    pub fn topology(&self, node: &Node) -> Result<Topology> {
        let failure = |error| anyhow!(describe_at(node, &error));
        let mut connection = self.connect(node).map_err(failure)?;

        let reply = match redis::cmd("CLUSTER").arg("SLOTS").query(&mut connection) {
            Ok(reply) => reply,
            Err(error) => return self.without_slots(node, &mut connection, &error),
        };
        let ranges =
            slot_ranges(reply).map_err(|_| anyhow!("{node}: cannot read CLUSTER SLOTS"))?;
        let uses_names = ranges.iter().any(|range| range.primary.has_name());

        let mut topology = Topology::of_cluster();
        for range in ranges {
            let primary = self.add(&mut topology, range.primary, node)?;
            topology.assign(range.first..=range.last, primary);
        }

        // A new primary holds the keys of its first slot before it owns that slot.
        let nodes = redis::cmd("CLUSTER")
            .arg("NODES")
            .query::<String>(&mut connection);
        topology.may_lack_new_primaries = nodes.is_err();

        let nodes = nodes.unwrap_or_default();
        let mut lines: Vec<&str> = nodes.lines().collect();
        lines.sort_unstable();
        for line in lines {
            if let Some(primary) = primary_without_slots(line, uses_names) {
                self.add(&mut topology, primary, node)?;
            }
        }

        Ok(topology)
    }

    /// For a server that has answered CLUSTER SLOTS with `error`.
    fn without_slots(
        &self,
        node: &Node,
        connection: &mut Connection,
        error: &RedisError,
    ) -> Result<Topology> {
        let single = Topology::single(node.clone());
        let cause = describe_at(node, error);

        if error.to_string().contains("cluster support disabled") {
            return Ok(single);
        }
        if !is_refusal(error) {
            bail!(cause);
        }

        match info(connection, "cluster").and_then(|info| info.get::<u8>("cluster_enabled")) {
            Some(0) => Ok(single),
            Some(_) => bail!("{cause}; it is in a cluster, whose other nodes cannot be found"),
            None if self.is_single => Ok(Topology {
                may_be_cluster: true,
                ..single
            }),
            None => bail!("{cause}; if this one address leads to all keys, add --single"),
        }
    }

    /// Gives the primary's place in the topology. `asked` is the node that has announced it.
    fn add(&self, topology: &mut Topology, primary: Announced, asked: &Node) -> Result<u16> {
        let node = self.node_at(primary.host.as_deref().unwrap_or(&asked.host), primary.port);

        let known_id = topology
            .ids
            .entry(node.clone())
            .or_insert(primary.id.clone());
        if *known_id != primary.id {
            bail!("several primaries have the address {node}, so not all of them can be reached");
        }
        Ok(topology.index(node))
    }
}

impl Announced {
    fn has_name(&self) -> bool {
        let is_name = |host: &String| host.parse::<IpAddr>().is_err();
        self.host.as_ref().is_some_and(is_name)
    }
}

/// Reads the reply to CLUSTER SLOTS, and puts it in the order of the slots.
fn slot_ranges(reply: Vec<Vec<Value>>) -> Result<Vec<SlotRange>> {
    let mut ranges = Vec::new();

    for item in reply {
        if let [first, last, Value::Array(primary), ..] = &item[..] {
            ranges.push(SlotRange {
                first: from_redis_value_ref(first)?,
                last: from_redis_value_ref(last)?,
                primary: announced(primary)?,
            });
        }
    }

    ranges.sort_by_key(|range| range.first);
    Ok(ranges)
}

/// Reads a node's endpoint, port, ID and further addresses. Old servers leave out the last two.
fn announced(fields: &[Value]) -> Result<Announced> {
    let field = |index| fields.get(index).unwrap_or(&Value::Nil);
    let endpoint: Option<String> = from_redis_value_ref(field(0))?;
    let id: Option<String> = from_redis_value_ref(field(2))?;
    let mut others: HashMap<String, String> = from_redis_value_ref(field(3)).unwrap_or_default();

    // A node that is to announce a name, and has none, is `?`. It need not be the one that was asked.
    let host = match endpoint.as_deref() {
        Some("?") => others.remove("ip"),
        _ => endpoint,
    };

    Ok(Announced {
        id: id.unwrap_or_default(),
        host: host.filter(|host| !host.is_empty()),
        port: from_redis_value_ref(field(1))?,
    })
}

/// The node of a line of CLUSTER NODES, if it is a working primary that owns no slot.
fn primary_without_slots(line: &str, uses_names: bool) -> Option<Announced> {
    // Slots follow the state of the link. Those in brackets are only on their way.
    let fields = line.split(' ').take_while(|field| !field.starts_with('['));
    let fields: Vec<&str> = fields.collect();
    let [id, address, flags, _, _, _, _, link] = fields[..] else {
        return None;
    };
    if !matches!(flags, "master" | "myself,master") || link != "connected" {
        return None;
    }

    // `IP:PORT@BUS_PORT,NAME`
    let (ip, port) = address.split('@').next()?.rsplit_once(':')?;
    let name = address.split(',').nth(1).filter(|_| uses_names);
    let host = name.into_iter().chain([ip]).find(|host| !host.is_empty());

    Some(Announced {
        id: id.to_owned(),
        host: host.map(str::to_owned),
        port: port.parse().ok()?,
    })
}
