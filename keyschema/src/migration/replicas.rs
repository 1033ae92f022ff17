//! What a primary says of its replicas and its memory.

use redis::InfoDict;

/// How many replicas a primary should have, from its `INFO replication` and its `CLUSTER NODES`.
///
/// In a cluster that includes any that are cut off, since one of those can still be promoted.
/// Outside a cluster, pass an empty `nodes`; only the replicas that are connected are known then.
///
/// ```
/// use keyschema::migration::expected_replicas;
///
/// let nodes = "\
///     a1 127.0.0.1:7000@17000 myself,master - 0 0 1 connected 0-16383\n\
///     b2 127.0.0.1:7001@17001 slave,fail a1 0 0 1 disconnected\n";
///
/// assert_eq!(expected_replicas("connected_slaves:0", nodes), 1);
/// assert_eq!(expected_replicas("connected_slaves:2", ""), 2);
/// ```
pub fn expected_replicas(info: &str, nodes: &str) -> usize {
    let nodes: Vec<Node<'_>> = nodes.lines().filter_map(Node::parse).collect();

    match nodes.iter().find(|node| node.flags.contains("myself")) {
        Some(myself) => nodes
            .iter()
            .filter(|node| node.primary == myself.id)
            .count(),
        None => InfoDict::new(info).get("connected_slaves").unwrap_or(0),
    }
}

/// The start of a line of CLUSTER NODES.
struct Node<'a> {
    id: &'a str,
    flags: &'a str,
    primary: &'a str,
}

impl<'a> Node<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split(' ');
        let id = fields.next()?;
        let _address = fields.next()?;

        Some(Self {
            id,
            flags: fields.next()?,
            primary: fields.next()?,
        })
    }
}

/// A primary at one moment.
pub(super) struct Primary {
    /// Names its stream of writes. After a failover the stream has another name.
    pub(super) stream: String,
    /// How much it has written to that stream.
    pub(super) offset: u64,
    pub(super) replicas: usize,
    /// How much of the stream every replica has confirmed, unless one is missing or silent.
    pub(super) confirmed: Option<u64>,
    /// `None` if it never evicts.
    eviction: Option<Eviction>,
}

struct Eviction {
    policy: String,
    limit: u64,
    room: u64,
}

/// A replica reports once a second, so after this many seconds it has fallen silent. A primary can
/// report a lag of -1, since it reads two clocks.
const MAX_LAG: i64 = 2;

impl Primary {
    /// Gives `None` if the user may not run INFO.
    pub(super) fn parse(info: &str, nodes: &str) -> Option<Self> {
        let replicas = expected_replicas(info, nodes);
        let info = InfoDict::new(info);
        let offset = info.get("master_repl_offset")?;

        let mut offsets: Vec<u64> = Vec::new();
        for index in 0..info.get("connected_slaves")? {
            offsets.extend(confirmed_offset(&info, index));
        }
        let are_all_there = offsets.len() >= replicas;
        let confirmed = offsets.into_iter().min().unwrap_or(offset);

        Some(Self {
            stream: info.get("master_replid")?,
            offset,
            replicas,
            confirmed: are_all_there.then_some(confirmed),
            eviction: Eviction::parse(&info),
        })
    }

    /// Whether it may evict such a key at any time.
    pub(super) fn may_evict(&self, has_expiry: bool) -> bool {
        self.eviction
            .as_ref()
            .is_some_and(|eviction| has_expiry || eviction.policy.starts_with("allkeys"))
    }

    /// Whether less than a tenth of its memory is free.
    pub(super) fn is_close_to_evicting(&self) -> bool {
        self.eviction
            .as_ref()
            .is_some_and(|eviction| eviction.room < eviction.limit / 10)
    }

    /// A cache at its limit evicts for every write, so it is let do that for a hundredth of its size.
    pub(super) fn has_room_for(&self, bytes: u64) -> bool {
        self.eviction
            .as_ref()
            .is_none_or(|eviction| bytes <= eviction.room.max(eviction.limit / 100))
    }
}

impl Eviction {
    fn parse(info: &InfoDict) -> Option<Self> {
        let policy: String = info.get("maxmemory_policy")?;
        let limit: u64 = info.get("maxmemory")?;
        let room = limit.saturating_sub(info.get("used_memory")?);

        (limit > 0 && policy != "noeviction").then_some(Self {
            policy,
            limit,
            room,
        })
    }
}

/// Reads `slave0:ip=10.0.0.2,port=7001,state=online,offset=1234,lag=0`.
fn confirmed_offset(info: &InfoDict, index: usize) -> Option<u64> {
    let line: String = info.get(&format!("slave{index}"))?;
    let field = |name: &str| {
        let mut fields = line.split(',').filter_map(|field| field.split_once('='));
        let (_, value) = fields.find(|(found, _)| *found == name)?;
        Some(value)
    };

    if field("state")? != "online" || field("lag")?.parse::<i64>().ok()? > MAX_LAG {
        return None;
    }
    field("offset")?.parse().ok()
}
