//! One connection to a primary.

use std::time::Duration;

use keyschema::migration::{expected_replicas, scripts};
use redis::{Connection, RedisResult, Value};

pub struct Link {
    connection: Connection,
    pub id: LinkId,
    /// How many must confirm a write. It is counted before anything is written, since after a
    /// failover the number is lower, and the write may be gone.
    replicas: usize,
}

/// Tells connections apart. Another one to the same node knows nothing of this one's writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LinkId(pub u64);

/// What links are made for.
#[derive(Clone, Copy)]
pub enum Purpose {
    Reading,
    /// With the number of replicas to wait for, if it is not all of them.
    Writing(Option<usize>),
}

impl Link {
    pub fn new(mut connection: Connection, id: LinkId, purpose: Purpose) -> RedisResult<Self> {
        let replicas = match purpose {
            Purpose::Reading => 0,
            Purpose::Writing(Some(count)) => count,
            Purpose::Writing(None) => count_replicas(&mut connection)?,
        };

        if let Purpose::Writing(_) = purpose {
            for source in scripts() {
                // A user who may not do this only loses time: each move then sends the source.
                let _ = redis::cmd("SCRIPT")
                    .arg(("LOAD", source))
                    .exec(&mut connection);
            }
        }

        Ok(Self {
            connection,
            id,
            replicas,
        })
    }

    pub fn send(&mut self, packed: &[u8]) -> RedisResult<()> {
        self.connection.send_packed_command(packed)
    }

    /// The next reply. An `Err` means that the connection is of no more use.
    pub fn receive(&mut self) -> RedisResult<Value> {
        match self.connection.recv_response()? {
            // The server closes the connection after this, as for a value that it finds too long.
            Value::ServerError(error) if is_protocol_error(error.details()) => Err(error.into()),
            reply => Ok(reply),
        }
    }

    pub fn info(&mut self, section: &str) -> RedisResult<String> {
        redis::cmd("INFO").arg(section).query(&mut self.connection)
    }

    /// Whether the replicas have everything that was written over this connection.
    pub fn wait(&mut self, timeout: Duration) -> RedisResult<bool> {
        if self.replicas == 0 {
            return Ok(true);
        }

        // Half, so that the server gives up before the connection does.
        let milliseconds = timeout.as_millis() as u64 / 2;
        let confirmations: usize = redis::cmd("WAIT")
            .arg((self.replicas, milliseconds))
            .query(&mut self.connection)?;
        Ok(confirmations >= self.replicas)
    }
}

fn count_replicas(connection: &mut Connection) -> RedisResult<usize> {
    let info: String = redis::cmd("INFO").arg("replication").query(connection)?;
    let nodes = match redis::cmd("CLUSTER").arg("NODES").query(connection) {
        Err(error) if error.to_string().contains("cluster support disabled") => String::new(),
        nodes => nodes?,
    };
    Ok(expected_replicas(&info, &nodes))
}

fn is_protocol_error(details: Option<&str>) -> bool {
    details.is_some_and(|details| details.starts_with("Protocol error"))
}
