//! What can be wrong with a key that is, or nearly is, of an entry.

use keyschema::RedisType;
use keyschema::contract::Entry;

use crate::contract;
use crate::output::printable;
use crate::report::duration;
use crate::rules::Rules;

/// Entries and near misses are given by their positions, so that a report lists faults by kind and
/// then in the order of the contract.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WrongType { entry: usize, found: String },
    MissingTtl { entry: usize },
    TtlTooLong { entry: usize },
    NearMiss(usize),
    UnfinishedMove,
}

impl Fault {
    /// The name in reports and in the manual.
    pub fn kind(&self, rules: &Rules<'_>) -> &'static str {
        match *self {
            Self::WrongType { .. } => "wrong_type",
            Self::MissingTtl { .. } => "missing_ttl",
            Self::TtlTooLong { .. } => "ttl_too_long",
            Self::NearMiss(near) => rules.near_misses.get(near).mistake.name(),
            Self::UnfinishedMove => "unfinished_migration",
        }
    }

    /// The template of the keys that have it.
    pub fn template(&self, rules: &Rules<'_>) -> String {
        match *self {
            Self::WrongType { entry, .. }
            | Self::MissingTtl { entry }
            | Self::TtlTooLong { entry } => contract::template(rules.contract.entries()[entry]),
            Self::NearMiss(near) => rules.near_misses.get(near).template(),
            Self::UnfinishedMove => "keyschema:move:{<n>}:stash:<old name>".to_owned(),
        }
    }

    pub fn message(&self, rules: &Rules<'_>) -> String {
        let entries = rules.contract.entries();

        match *self {
            Self::WrongType { entry, ref found } => {
                let declared = declared_type(entries[entry]);
                format!("wrong type: {}, where {declared}", printable(found))
            }
            Self::MissingTtl { entry } => format!("missing TTL: {}", declared_ttl(entries[entry])),
            Self::TtlTooLong { entry } => format!("TTL too long: {}", declared_ttl(entries[entry])),
            Self::NearMiss(near) => rules.near_misses.get(near).explain(),
            Self::UnfinishedMove => "a move is under way or was cut short".to_owned(),
        }
    }

    pub fn cure(&self, rules: &Rules<'_>) -> &'static str {
        match *self {
            Self::WrongType { .. } => {
                "Find the code that writes the other type, and give it a name of its own."
            }
            Self::MissingTtl { .. } => {
                "Set the expiry with each write, since a plain SET removes it. Then EXPIRE these keys."
            }
            Self::TtlTooLong { .. } => "Shorten the expiry where it is set, or raise the #[ttl].",
            Self::NearMiss(near) => rules.near_misses.get(near).mistake.cure(),
            Self::UnfinishedMove => "Run `keyschema migrate --apply`.",
        }
    }
}

fn declared_type(entry: Entry) -> String {
    let redis_type = entry.redis_type().map_or("", RedisType::name);
    format!("{} is a {redis_type}", contract::name(entry))
}

fn declared_ttl(entry: Entry) -> String {
    let ttl = duration(entry.ttl().unwrap_or_default());
    format!("{} lives at most {ttl}", contract::name(entry))
}
