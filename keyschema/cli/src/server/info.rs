//! INFO, where the tool can do without it.

use redis::{Connection, InfoDict};

/// `None` if the server does not give it. Some hosted ones do not, and some users may not ask.
pub fn info(connection: &mut Connection, section: &str) -> Option<InfoDict> {
    redis::cmd("INFO").arg(section).query(connection).ok()
}
