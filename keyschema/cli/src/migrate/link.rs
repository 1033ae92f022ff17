//! One connection to a primary.

use std::time::Duration;

use keyschema::migration::{SideKey, expected_replicas, scripts};
use redis::{Connection, RedisResult, Value};

use crate::server::is_refusal;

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
    pub fn new(
        mut connection: Connection,
        id: LinkId,
        purpose: Purpose,
        is_cluster: bool,
    ) -> RedisResult<Self> {
        let replicas = match purpose {
            Purpose::Reading => 0,
            Purpose::Writing(Some(count)) => count,
            Purpose::Writing(None) => count_replicas(&mut connection, is_cluster)?,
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
        info(&mut self.connection, section)
    }

    /// Whether the replicas confirm a write now. Without one, WAIT would not ask them.
    pub fn test_replicas(&mut self, own_slot: Option<u16>, timeout: Duration) -> RedisResult<bool> {
        if let Some(slot) = own_slot.filter(|_| self.replicas > 0) {
            let scratch = SideKey::Movers.name(slot, "");
            let mut write = redis::pipe();
            write.set(&scratch, "").del(&scratch);

            // A server that refuses writes is reported by the first move.
            let _ = write.exec(&mut self.connection);
        }
        self.wait(timeout)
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

/// It is empty if the server refuses INFO.
fn info(connection: &mut Connection, section: &str) -> RedisResult<String> {
    match redis::cmd("INFO").arg(section).query(connection) {
        Err(error) if is_refusal(&error) => Ok(String::new()),
        reply => reply,
    }
}

fn count_replicas(connection: &mut Connection, is_cluster: bool) -> RedisResult<usize> {
    if is_cluster {
        let nodes: String = redis::cmd("CLUSTER").arg("NODES").query(connection)?;
        Ok(expected_replicas("", &nodes))
    } else {
        let info: String = redis::cmd("INFO").arg("replication").query(connection)?;
        Ok(expected_replicas(&info, ""))
    }
}

fn is_protocol_error(details: Option<&str>) -> bool {
    details.is_some_and(|details| details.starts_with("Protocol error"))
}
