//! Connections to single nodes. A cluster connection cannot SCAN, and hides which node did what.

mod connect;
mod discover;
mod error;
mod node;
mod scan;
mod topology;

pub use self::connect::{Arguments, Servers, URL_HELP};
pub use self::error::{describe, describe_at};
pub use self::node::Node;
pub use self::scan::Scan;
pub use self::topology::Topology;
