//! The address of one server.

use std::fmt;

use crate::output::printable;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node {
    /// A name, an IP address, or the path of a Unix socket.
    pub host: String,
    /// A Unix socket has none.
    pub port: Option<u16>,
}

impl Node {
    pub fn new(host: &str, port: u16) -> Self {
        Self {
            host: host.to_owned(),
            port: Some(port),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = printable(&self.host);

        match self.port {
            // A node announces port 0 if it does not listen for this kind of connection.
            None | Some(0) => f.write_str(&host),
            Some(port) if host.contains(':') => write!(f, "[{host}]:{port}"),
            Some(port) => write!(f, "{host}:{port}"),
        }
    }
}
