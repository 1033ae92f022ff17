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
    /// A node that does not know its own host means the one that we `reached` the cluster by.
    pub fn announced(host: Option<&str>, port: u16, reached: &Self) -> Self {
        let host = match host {
            None | Some("" | "?") => &reached.host,
            Some(host) => host,
        };

        Self {
            host: host.to_owned(),
            port: Some(port),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.host))?;
        match self.port {
            // A node announces port 0 if it does not listen for this kind of connection.
            None | Some(0) => Ok(()),
            Some(port) => write!(f, ":{port}"),
        }
    }
}
