//! SCAN.

use indicatif::ProgressBar;
use redis::{Connection, RedisResult};

/// Walks over all the keys of one node.
pub struct Scan {
    /// `None` once the walk is over.
    cursor: Option<u64>,
}

impl Scan {
    /// Adds the node's number of keys to the length of `bar`.
    pub fn start(connection: &mut Connection, bar: &ProgressBar) -> Self {
        // Only the bar needs DBSIZE, so a user who may not run it can still scan.
        let key_count = redis::cmd("DBSIZE").query(connection).unwrap_or(0);
        bar.inc_length(key_count);

        Self { cursor: Some(0) }
    }

    /// The next batch, of about `count` keys. A key may come twice.
    pub fn next(
        &mut self,
        connection: &mut Connection,
        count: usize,
    ) -> RedisResult<Option<Vec<Vec<u8>>>> {
        let Some(cursor) = self.cursor else {
            return Ok(None);
        };

        let (next, keys): (u64, _) = redis::cmd("SCAN")
            .arg((cursor, "COUNT", count))
            .query(connection)?;
        self.cursor = if next == 0 { None } else { Some(next) };
        Ok(Some(keys))
    }
}
