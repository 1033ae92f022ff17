//! Connections to single nodes. A cluster connection cannot SCAN, and hides which node did what.

mod scan;
mod topology;

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context as _, Result, anyhow};
use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, IntoConnectionInfo as _,
    RedisError, TlsCertificates,
};

pub use self::scan::Scan;
pub use self::topology::{Node, Topology};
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
        let client_tls =
            read(&arguments.cert)?
                .zip(read(&arguments.key)?)
                .map(|(client_cert, client_key)| ClientTlsConfig {
                    client_cert,
                    client_key,
                });
        let root_cert = read(&arguments.cacert)?;
        if client_tls.is_some() || root_cert.is_some() {
            let client = Client::build_with_tls(
                seed,
                TlsCertificates {
                    client_tls,
                    root_cert,
                },
            )
            .context("cannot use the certificates")?;
            seed = client.get_connection_info().clone();
        }
        Ok(Self {
            seed,
            timeout: Duration::from_secs(arguments.timeout.into()),
        })
    }

    pub fn seed(&self) -> Node {
        match self.seed.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => Node {
                host: host.clone(),
                port: *port,
            },
            socket => Node {
                host: socket.to_string(),
                port: 0,
            },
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
