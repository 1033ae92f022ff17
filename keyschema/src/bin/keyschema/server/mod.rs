//! Connections to single nodes. A cluster connection cannot SCAN, and hides which node did what.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt, fs};

use anyhow::{Context as _, Result, anyhow};
use keyschema::SLOT_COUNT;
use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, IntoConnectionInfo as _,
    RedisError, TlsCertificates, Value,
};

use crate::output::printable;

pub const URL_HELP: &str = "Any node of a cluster, or a single server: redis[s]://[USER[:PASSWORD]@]HOST[:PORT]. \
    The password may be in KEYSCHEMA_PASSWORD instead";

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
#[group(id = "connection")]
pub struct Arguments {
    /// How long to wait for a connection or a reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// Trust this PEM certificate, in place of the system's
    #[arg(long, value_name = "FILE")]
    cacert: Option<PathBuf>,

    /// The client's PEM certificate, for servers that ask for one
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,

    /// The private key of --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
}

/// How to reach any node of one deployment.
pub struct Servers {
    /// With the user, the password and the TLS settings.
    seed: ConnectionInfo,
    pub timeout: Duration,
}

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
    pub fn new(url: &str, arguments: &Arguments) -> Result<Self> {
        // The library's own message could quote the URL, and so the password.
        let mut seed = url
            .into_connection_info()
            .map_err(|_| anyhow!("--url must look like redis://HOST:PORT, or rediss:// for TLS"))?;
        // Without some password the client would not log in, and so act as the default user.
        let password = env::var("KEYSCHEMA_PASSWORD")
            .ok()
            .or_else(|| seed.redis_settings().username().map(|_| String::new()));
        if let (None, Some(password)) = (seed.redis_settings().password(), password) {
            let settings = seed.redis_settings().clone().set_password(password);
            seed = seed.set_redis_settings(settings);
        }
        let tcp = seed.tcp_settings().clone().set_nodelay(true);
        seed = seed.set_tcp_settings(tcp);

        let read = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| {
                    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
                })
                .transpose()
        };
        let client_tls = read(&arguments.cert)?
            .zip(read(&arguments.key)?)
            .map(|(client_cert, client_key)| ClientTlsConfig { client_cert, client_key });
        let root_cert = read(&arguments.cacert)?;
        if client_tls.is_some() || root_cert.is_some() {
            let client = Client::build_with_tls(seed, TlsCertificates { client_tls, root_cert })
                .context("cannot use the certificates")?;
            seed = client.get_connection_info().clone();
        }
        Ok(Self { seed, timeout: Duration::from_secs(arguments.timeout.into()) })
    }

    pub fn seed(&self) -> Node {
        match self.seed.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                Node { host: host.clone(), port: *port }
            }
            socket => Node { host: socket.to_string(), port: 0 },
        }
    }

    pub fn connect(&self, node: &Node) -> redis::RedisResult<Connection> {
        let mut address = self.seed.addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
            &mut address
        {
            (*host, *port) = (node.host.clone(), node.port);
        }
        let connection = Client::open(self.seed.clone().set_addr(address))?
            .get_connection_with_timeout(self.timeout)?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }

    /// As the first node that answers sees it.
    pub fn any_topology(&self, known: &Topology) -> Result<Topology> {
        known
            .primaries
            .iter()
            .fold(self.topology(&self.seed()), |found, node| found.or_else(|_| self.topology(node)))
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
        ranges.sort_by_key(
            |range| if let Some(Value::Int(first)) = range.first() { *first } else { 0 },
        );

        let mut topology =
            Topology { primaries: Vec::new(), owners: vec![None; SLOT_COUNT.into()] };
        for range in ranges {
            let [Value::Int(first), Value::Int(last), Value::Array(primary), ..] = &range[..]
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
        let nodes: String =
            redis::cmd("CLUSTER").arg("NODES").query(&mut connection).unwrap_or_default();
        let mut empty: Vec<Node> =
            nodes.lines().filter_map(|line| empty_primary(line, node)).collect();
        empty.sort();
        empty.into_iter().for_each(|node| _ = topology.index(node));
        Ok(topology)
    }
}

/// The node of a line of CLUSTER NODES, if it is a working primary that owns no slot.
fn empty_primary(line: &str, reached: &Node) -> Option<Node> {
    let fields: Vec<&str> = line.split(' ').take_while(|field| !field.starts_with('[')).collect();
    let [_, address, "master" | "myself,master", _, _, _, _, "connected"] = fields[..] else {
        return None;
    };
    let (host, port) = address.split('@').next()?.rsplit_once(':')?;
    Some(Node::announced(Some(host), port.parse().ok()?, reached))
}

impl Node {
    /// A node that does not know its own address means the one that we `reached` the cluster by.
    pub fn announced(host: Option<&str>, port: u16, reached: &Self) -> Self {
        Self {
            host: host.filter(|host| !["", "?"].contains(host)).unwrap_or(&reached.host).to_owned(),
            port,
        }
    }
}

impl Topology {
    fn single(node: Node) -> Self {
        Self { primaries: vec![node], owners: vec![Some(0); SLOT_COUNT.into()] }
    }

    /// Adds the node if it is new.
    pub fn index(&mut self, node: Node) -> u16 {
        self.primaries.iter().position(|known| *known == node).unwrap_or_else(|| {
            self.primaries.push(node);
            self.primaries.len() - 1
        }) as u16
    }

    pub fn slot_count(&self, primary: usize) -> usize {
        self.owners.iter().filter(|owner| **owner == Some(primary as u16)).count()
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
                    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        })
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.host))?;
        if self.port == 0 { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

/// An error without the keys or arguments that a server may quote in it.
pub fn describe(error: &RedisError) -> String {
    let text = error.to_string();
    match error.code() {
        Some("NOPERM") if !text.ends_with("command") => {
            "NOPERM: this user may not access some keys".to_owned()
        }
        _ if error.is_timeout() => "timed out".to_owned(),
        _ => printable(text.split(", with args").next().unwrap_or_default()),
    }
}

/// Walks over all the keys of one node.
pub struct Scan {
    cursor: Option<u64>,
    count: usize,
}

impl Scan {
    /// Adds the node's keys to the length of `bar`. A user who may not ask for that loses nothing else.
    pub fn start(connection: &mut Connection, bar: &indicatif::ProgressBar, count: usize) -> Self {
        bar.inc_length(redis::cmd("DBSIZE").query(connection).unwrap_or(0));
        Self { cursor: Some(0), count }
    }

    /// A key may come twice.
    pub fn next(
        &mut self,
        connection: &mut Connection,
    ) -> redis::RedisResult<Option<Vec<Vec<u8>>>> {
        let Some(cursor) = self.cursor else { return Ok(None) };
        let (next, keys): (u64, _) =
            redis::cmd("SCAN").arg((cursor, "COUNT", self.count)).query(connection)?;
        self.cursor = (next != 0).then_some(next);
        Ok(Some(keys))
    }
}
