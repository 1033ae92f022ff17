//! Finds out which of a server's numbered databases have keys.

use std::collections::BTreeSet;

use redis::{Connection, RedisResult, Value};

use super::info::info;

/// No server is likely to have more. It ends the search at a proxy that accepts any number.
const MAX_PROBED: i64 = 1_024;

/// `None` if the user may not find out. It may leave the connection in another database.
pub fn with_keys(connection: &mut Connection) -> Option<BTreeSet<i64>> {
    let Some(keyspace) = info(connection, "keyspace") else {
        return probe(connection).ok();
    };

    // `db3:keys=12,expires=0,avg_ttl=0`
    let number = |field: &String| field.strip_prefix("db")?.parse().ok();
    Some(keyspace.keys().filter_map(number).collect())
}

fn probe(connection: &mut Connection) -> RedisResult<BTreeSet<i64>> {
    let mut found = BTreeSet::new();

    for database in 0..MAX_PROBED {
        match redis::cmd("SELECT").arg(database).exec(connection) {
            // The number is out of range, or this kind of server has only one database.
            Err(error) if error.code() == Some("ERR") => break,
            selected => selected?,
        }

        let (cursor, keys): (u64, Vec<Value>) = redis::cmd("SCAN").arg(0).query(connection)?;
        if cursor != 0 || !keys.is_empty() {
            found.insert(database);
        }
    }
    Ok(found)
}
