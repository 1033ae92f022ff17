//! A real cluster of three primaries, with the means to reshard it and fail it over.

use std::collections::{BTreeSet, HashMap};
use std::thread;
use std::time::{Duration, Instant};

use keyschema::SLOT_COUNT;
use redis::cluster::{ClusterClient, ClusterConnection};

use crate::Server;

/// A running cluster. Dropping it stops every node.
pub struct Cluster {
    /// In the order of their first slots.
    pub primaries: Vec<Server>,
    /// One for each primary, in the same order, or none.
    pub replicas: Vec<Server>,
}

impl Cluster {
    /// Three primaries, with a third of the slots each.
    pub fn start() -> Self {
        Self::with(false, &[])
    }

    /// As `start`, with a replica for each primary.
    pub fn with_replicas() -> Self {
        Self::with(true, &[])
    }

    /// `settings` are each node's extra arguments.
    pub fn with(replicas: bool, settings: &[&str]) -> Self {
        // An idle replica must hear from its primary soon, or it is not listed and cannot take over.
        let settings = [
            &[
                "--repl-ping-replica-period",
                "1",
                "--cluster-allow-replica-migration",
                "no",
            ],
            settings,
        ]
        .concat();
        let nodes = |count| {
            (0..count)
                .map(|_| Server::cluster_node(&settings))
                .collect()
        };
        let cluster = Self {
            primaries: nodes(3),
            replicas: nodes(if replicas { 3 } else { 0 }),
        };
        for (index, primary) in cluster.primaries.iter().enumerate() {
            let [first, end] = [index, index + 1].map(|third| third * usize::from(SLOT_COUNT) / 3);
            primary.run::<()>(&format!("CLUSTER ADDSLOTSRANGE {first} {}", end - 1));
        }
        for (index, node) in cluster.nodes().enumerate() {
            node.run::<()>(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
        }
        for (index, node) in cluster.nodes().enumerate() {
            cluster
                .nodes()
                .take(index)
                .for_each(|other| node.meet(other));
        }
        let ids: Vec<String> = cluster.nodes().map(Server::id).collect();
        wait_for("the nodes to meet", || {
            cluster
                .views()
                .all(|view| ids.iter().all(|id| view.contains(id)))
        });
        for (replica, id) in cluster.replicas.iter().zip(&ids) {
            replica.run::<()>(&format!("CLUSTER REPLICATE {id}"));
        }
        wait_for("the replicas to sync", || {
            cluster
                .replicas
                .iter()
                .all(|replica| replica.info("replication", "master_link_status") == "up")
                && cluster
                    .views()
                    .all(|view| view.matches("slave").count() == cluster.replicas.len())
        });
        cluster.wait_until_ok();
        cluster
    }

    /// Adds a node that owns no slots.
    pub fn meet(&self, newcomer: &Server) {
        self.nodes().for_each(|node| newcomer.meet(node));
        let id = newcomer.id();
        wait_for("the newcomer", || {
            self.views().all(|view| view.contains(&id))
                && newcomer
                    .run::<String>("CLUSTER INFO")
                    .contains("cluster_state:ok")
        });
    }

    /// The primaries, and then the replicas.
    pub fn nodes(&self) -> impl Iterator<Item = &Server> {
        self.primaries.iter().chain(&self.replicas)
    }

    fn views(&self) -> impl Iterator<Item = String> {
        self.nodes().map(|node| node.run("CLUSTER NODES"))
    }

    fn wait_until_ok(&self) {
        wait_for("the cluster to be up", || {
            self.nodes().all(|node| {
                node.run::<String>("CLUSTER INFO")
                    .contains("cluster_state:ok")
            })
        });
    }

    /// Waits until every node has the same view of each primary's epoch and slots.
    fn wait_until_agreed(&self) {
        let claims = |view: String| {
            let primaries = view
                .lines()
                .map(|line| line.split(' ').collect::<Vec<_>>())
                .filter(|fields| fields.len() > 8);
            primaries
                .map(|fields| {
                    [&fields[..1], &fields[6..7], &fields[8..]]
                        .concat()
                        .join(" ")
                })
                .collect::<BTreeSet<_>>()
        };
        wait_for("the nodes to agree", || {
            self.views().map(claims).collect::<BTreeSet<_>>().len() == 1
        });
    }

    /// The address of one node.
    pub fn url(&self) -> String {
        self.primaries[0].url()
    }

    /// A client that retries promptly, and for long enough to outlast a failover.
    pub fn client(&self) -> ClusterClient {
        patient_client(self.nodes().map(Server::url)).unwrap()
    }

    /// A connection of `client`.
    pub fn connect(&self) -> ClusterConnection {
        self.client().get_connection().unwrap()
    }

    /// The index of the primary that owns `slot`.
    pub fn owner(&self, slot: u16) -> usize {
        self.owners()[usize::from(slot)]
    }

    /// The same for every slot, as each primary says of itself.
    pub fn owners(&self) -> Vec<usize> {
        let mut owners = vec![usize::MAX; SLOT_COUNT.into()];
        for (index, primary) in self.primaries.iter().enumerate() {
            let view: String = primary.run("CLUSTER NODES");
            let own = view
                .lines()
                .find(|line| line.contains("myself"))
                .unwrap()
                .split(' ')
                .skip(8);
            for range in own.filter(|range| !range.starts_with('[')) {
                let (first, last) = range.split_once('-').unwrap_or((range, range));
                owners[first.parse::<usize>().unwrap()..=last.parse().unwrap()].fill(index);
            }
        }
        owners
    }

    /// Moves each slot to the primary after its owner. Keys go `at_once` at a time, so that clients
    /// meet slots that are half moved.
    pub fn move_slots(&self, slots: impl IntoIterator<Item = u16>, at_once: usize) {
        let (owners, mut by_owner) = (self.owners(), [const { BTreeSet::new() }; 3]);
        for slot in slots {
            by_owner[owners[usize::from(slot)]].insert(slot);
        }
        // A target that has not heard of its source's latest epoch can lose a slot it has just
        // been given, so the direction changes only once all agree.
        for (from, slots) in by_owner.into_iter().enumerate() {
            self.move_from(from, slots, at_once);
            self.wait_until_agreed();
        }
    }

    fn move_from(&self, from: usize, slots: BTreeSet<u16>, at_once: usize) {
        let ids: Vec<String> = self.primaries.iter().map(Server::id).collect();
        let mut connections: Vec<_> = self.primaries.iter().map(Server::connect).collect();
        let (to, other) = ((from + 1) % 3, (from + 2) % 3);
        for slot in slots {
            let set_slot = |state: &str, node: usize| {
                redis::cmd("CLUSTER")
                    .arg(("SETSLOT", slot, state, &ids[node]))
                    .take()
            };
            set_slot("IMPORTING", from)
                .exec(&mut connections[to])
                .unwrap();
            set_slot("MIGRATING", to)
                .exec(&mut connections[from])
                .unwrap();
            loop {
                let list = redis::cmd("CLUSTER")
                    .arg(("GETKEYSINSLOT", slot, at_once))
                    .take();
                let keys: Vec<Vec<u8>> = list.query(&mut connections[from]).unwrap();
                if keys.is_empty() {
                    break;
                }
                let target = (
                    "127.0.0.1",
                    self.primaries[to].port(),
                    "",
                    0,
                    10_000,
                    "KEYS",
                );
                redis::cmd("MIGRATE")
                    .arg(target)
                    .arg(keys)
                    .exec(&mut connections[from])
                    .unwrap();
                thread::sleep(Duration::from_millis(2));
            }
            for node in [to, from, other] {
                set_slot("NODE", to).exec(&mut connections[node]).unwrap();
            }
        }
    }

    /// Kills a primary and has its replica take over, which then stands in its place in `primaries`.
    ///
    /// Later entries of `replicas` move up.
    pub fn fail_over(&mut self, primary: usize) {
        let port = self.primaries[primary].port().to_string();
        let follows = |replica: &Server| replica.info("replication", "master_port") == port;
        let replica = self.replicas.iter().position(follows).unwrap();
        self.primaries[primary] = self.replicas.remove(replica);
        let promoted = &self.primaries[primary];
        promoted.run::<()>("CLUSTER FAILOVER TAKEOVER");
        let id = promoted.id();
        wait_for("the takeover", || {
            self.views().all(|view| {
                view.lines()
                    .any(|line| line.starts_with(&id) && line.contains("master"))
            })
        });
        self.wait_until_ok();
    }

    /// How often the primaries have run a command, by their own statistics.
    pub fn calls(&self, command: &str) -> u64 {
        self.total("commandstats", &format!("cmdstat_{command}"), "calls")
    }

    /// How often the primaries have given an error, such as `CROSSSLOT`.
    pub fn errors(&self, error: &str) -> u64 {
        self.total("errorstats", &format!("errorstat_{error}"), "count")
    }

    fn total(&self, section: &str, name: &str, field: &str) -> u64 {
        let of = |primary: &Server| {
            let line = primary.info(section, name);
            let fields: HashMap<_, _> = line
                .split(',')
                .filter_map(|pair| pair.split_once('='))
                .collect();
            fields.get(field).map_or(0, |count| count.parse().unwrap())
        };
        self.primaries.iter().map(of).sum()
    }
}

/// By default redis-rs waits over a second to retry, which a half-moved slot asks for all the time.
pub fn patient_client(urls: impl IntoIterator<Item = String>) -> redis::RedisResult<ClusterClient> {
    let tcp = redis::io::tcp::TcpSettings::default().set_nodelay(true);
    ClusterClient::builder(urls)
        .tcp_settings(tcp)
        .retries(200)
        .min_retry_wait(1)
        .retry_wait_formula(40, 1)
        .build()
}

/// Polls until `is_done`, for at most a minute.
#[track_caller]
pub fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !is_done() {
        assert!(Instant::now() < deadline, "timed out waiting for {what}");
        thread::sleep(Duration::from_millis(20));
    }
}
