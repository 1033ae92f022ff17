//! Connections to single nodes. A cluster connection cannot SCAN, and hides which node did what.

mod connect;
mod databases;
mod discover;
mod error;
mod info;
mod node;
mod scan;
mod survey;
mod topology;
mod url;

pub use self::connect::{Arguments, Servers};
pub use self::error::{describe, describe_at, is_refusal};
pub use self::node::Node;
pub use self::scan::Scan;
pub use self::survey::Role;
pub use self::topology::Topology;
pub use self::url::URL_HELP;
