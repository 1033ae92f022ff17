//! SCAN.

use redis::Connection;

/// Walks over all the keys of one node.
pub struct Scan {
    cursor: Option<u64>,
    count: usize,
}

impl Scan {
    /// Adds the node's keys to the length of `bar`. A user who may not ask for that loses nothing else.
    pub fn start(connection: &mut Connection, bar: &indicatif::ProgressBar, count: usize) -> Self {
        bar.inc_length(redis::cmd("DBSIZE").query(connection).unwrap_or(0));
        Self {
            cursor: Some(0),
            count,
        }
    }

    /// A key may come twice.
    pub fn next(
        &mut self,
        connection: &mut Connection,
    ) -> redis::RedisResult<Option<Vec<Vec<u8>>>> {
        let Some(cursor) = self.cursor else {
            return Ok(None);
        };
        let (next, keys): (u64, _) = redis::cmd("SCAN")
            .arg((cursor, "COUNT", self.count))
            .query(connection)?;
        self.cursor = (next != 0).then_some(next);
        Ok(Some(keys))
    }
}
