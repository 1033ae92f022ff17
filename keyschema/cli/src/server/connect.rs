//! From the URL and the options to a connection.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context as _, Result};
use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, ErrorKind, RedisError,
    RedisResult, TlsCertificates,
};

use super::node::Node;
use super::url::Url;
use crate::input::cannot_read;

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

    /// Reach every node at the URL's host, with the port that the node announces
    #[arg(long)]
    same_host: bool,

    /// If the server does not tell whether it is in a cluster, take it that it has all keys
    #[arg(long)]
    single: bool,
}

/// How to reach any node of one deployment.
pub struct Servers {
    /// The node that the URL names, with the user, the password and the TLS settings.
    seed: ConnectionInfo,
    password_variable: Option<&'static str>,
    uses_same_host: bool,
    pub(super) names_database: bool,
    pub(super) is_single: bool,
    pub timeout: Duration,
}

impl Servers {
    pub fn new(url: &str, arguments: &Arguments) -> Result<Self> {
        let url = Url::parse(url)?;
        let tcp = url.info.tcp_settings().clone().set_nodelay(true);

        Ok(Self {
            seed: with_certificates(url.info.set_tcp_settings(tcp), arguments)?,
            password_variable: url.password_variable,
            uses_same_host: arguments.same_host,
            names_database: url.names_database,
            is_single: arguments.single,
            timeout: Duration::from_secs(arguments.timeout.into()),
        })
    }

    pub fn database(&self) -> i64 {
        self.seed.redis_settings().db()
    }

    /// Where to reach the node that announces this address.
    pub fn node_at(&self, host: &str, port: u16) -> Node {
        if self.uses_same_host {
            Node::new(&self.seed().host, port)
        } else {
            Node::new(host, port)
        }
    }

    /// The node that the URL names.
    pub fn seed(&self) -> Node {
        match self.seed.addr() {
            ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } => {
                Node::new(host, *port)
            }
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
        let connection = client.get_connection_with_timeout(self.timeout);
        let connection = connection.map_err(|error| self.with_hint(error, node))?;
        connection.set_read_timeout(Some(self.timeout))?;
        connection.set_write_timeout(Some(self.timeout))?;
        Ok(connection)
    }

    fn with_hint(&self, error: RedisError, node: &Node) -> RedisError {
        let text = error.to_string();
        let is_for_other_name =
            text.contains("not valid for name") || text.contains("NotValidForName");

        let message = match self.password_variable {
            Some(variable) if error.kind() == ErrorKind::AuthenticationFailed => {
                format!("the server refuses the user, or the password in {variable}")
            }
            _ if is_for_other_name && node.host != self.seed().host => String::from(
                "its certificate does not name this address; if all nodes share the URL's host, \
                 add --same-host",
            ),
            _ if text.contains("UnknownIssuer") => String::from(
                "its certificate is from an authority that is not trusted; name that with --cacert",
            ),
            _ => return error,
        };
        io::Error::other(message).into()
    }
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
    fs::read(path).with_context(|| cannot_read(path))
}
