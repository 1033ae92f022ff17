//! From the URL and the options to a connection.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context as _, Result, anyhow};
use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, IntoConnectionInfo as _,
    RedisResult, TlsCertificates,
};

use super::node::Node;

pub const URL_HELP: &str = "Any node of a cluster, or a single server: \
    redis[s]://[USER[:PASSWORD]@]HOST[:PORT]. The password may be in KEYSCHEMA_PASSWORD instead";

#[derive(clap::Args)]
#[command(next_help_heading = "Connection")]
#[group(id = "connection")]
pub struct Arguments {
    /// How long to wait for a connection or a reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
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
    /// The node that the URL names, with the user, the password and the TLS settings.
    seed: ConnectionInfo,
    pub timeout: Duration,
}

impl Servers {
    pub fn new(url: &str, arguments: &Arguments) -> Result<Self> {
        // The library's own message could quote the URL, and so the password.
        let seed = url
            .into_connection_info()
            .map_err(|_| anyhow!("--url must look like redis://HOST:PORT, or rediss:// for TLS"))?;

        let tcp = seed.tcp_settings().clone().set_nodelay(true);
        let seed = with_password(seed.set_tcp_settings(tcp));
        let seed = with_certificates(seed, arguments)?;

        Ok(Self {
            seed,
            timeout: Duration::from_secs(arguments.timeout.into()),
        })
    }

    /// The node that the URL names.
    pub fn seed(&self) -> Node {
        match self.seed.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => Node {
                host: host.clone(),
                port: Some(*port),
            },
            socket => Node {
                host: socket.to_string(),
                port: None,
            },
        }
    }

    pub fn connect(&self, node: &Node) -> RedisResult<Connection> {
        let mut address = self.seed.addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
            &mut address
            && let Some(node_port) = node.port
        {
            host.clone_from(&node.host);
            *port = node_port;
        }

        let client = Client::open(self.seed.clone().set_addr(address))?;
        let connection = client.get_connection_with_timeout(self.timeout)?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }
}

/// Takes the password from the environment, unless the URL has one.
fn with_password(info: ConnectionInfo) -> ConnectionInfo {
    let settings = info.redis_settings();
    if settings.password().is_some() {
        return info;
    }

    let password = match env::var("KEYSCHEMA_PASSWORD") {
        Ok(password) => password,
        // Without some password the client would not log in, and so act as the default user.
        Err(_) if settings.username().is_some() => String::new(),
        Err(_) => return info,
    };

    let settings = settings.clone().set_password(password);
    info.set_redis_settings(settings)
}

fn with_certificates(info: ConnectionInfo, arguments: &Arguments) -> Result<ConnectionInfo> {
    let client_tls = match (&arguments.cert, &arguments.key) {
        (Some(cert), Some(key)) => Some(ClientTlsConfig {
            client_cert: read(cert)?,
            client_key: read(key)?,
        }),
        _ => None,
    };
    let root_cert = arguments.cacert.as_deref().map(read).transpose()?;
    if client_tls.is_none() && root_cert.is_none() {
        return Ok(info);
    }

    let certificates = TlsCertificates {
        client_tls,
        root_cert,
    };
    let client =
        Client::build_with_tls(info, certificates).context("cannot use the certificates")?;
    Ok(client.get_connection_info().clone())
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
