//! The command line of `keyschema migrate`.

use std::num::NonZeroU32;

use keyschema::contract::Entry;
use keyschema::migration::{self, Options};

use crate::{contract, rules, server};

/// Move keys from their #[was] names to their current ones
///
/// Without --apply it writes nothing. With it, it never overwrites, keeps types and expiries, and
/// stays within each server's memory. Ctrl-C ends it after the batch that is under way. Nothing may
/// write the old names meanwhile.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  keyschema migrate --schema docs/keys.json --url redis://127.0.0.1:7000
  keyschema migrate --schema docs/keys.json --url redis://127.0.0.1:7000 --apply --rate 5000")]
pub struct Arguments {
    #[command(flatten)]
    pub(super) contract: contract::Arguments,

    #[arg(long, help = server::URL_HELP)]
    pub(super) url: String,

    /// Really move the keys
    #[arg(long)]
    pub(super) apply: bool,

    /// What to do where both names exist
    #[arg(long, value_enum, default_value = "keep-both")]
    on_conflict: OnConflict,

    /// What to do where both names existed, and the new one has since been deleted
    #[arg(long, value_enum, default_value = "keep-old")]
    on_deleted: OnDeleted,

    /// After a roll-back, trust the keys that had lost a conflict on the way there
    #[arg(long)]
    pub(super) forget_conflicts: bool,

    /// Also move keys that may be another entry's or another service's
    #[arg(long)]
    pub(super) loose: bool,

    /// Also move values over 16 MiB, although each stalls a server
    #[arg(long)]
    pub(super) move_large: bool,

    /// If a server refuses MEMORY USAGE, take each value to be small. A large one could then stall
    /// it, or make it evict
    #[arg(long)]
    pub(super) assume_small: bool,

    /// This is a cache that may lose keys: go on even if that makes a server evict some
    #[arg(long)]
    pub(super) allow_eviction: bool,

    /// Move no more than this many keys a second
    #[arg(long, value_name = "KEYS")]
    pub(super) rate: Option<NonZeroU32>,

    /// Wait for this many replicas, in place of all that each primary should have
    #[arg(long, value_name = "COUNT")]
    pub(super) replicas: Option<usize>,

    #[command(flatten)]
    pub(super) rules: rules::Arguments,

    #[command(flatten)]
    pub(super) connection: server::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnConflict {
    /// Leave each value under its own name
    KeepBoth,
    /// Delete the old one, for applications that wrote both
    KeepNew,
}

#[derive(Clone, Copy, clap::ValueEnum)]
#[expect(clippy::enum_variant_names, reason = "these are the option's values")]
enum OnDeleted {
    /// Leave the old value under its old name
    KeepOld,
    /// Delete the old value too
    DeleteOld,
    /// Move the old value after all
    MoveOld,
}

impl Arguments {
    pub(super) fn options(&self, entry: Entry) -> Options {
        Options {
            redis_type: entry.redis_type(),
            on_conflict: match self.on_conflict {
                OnConflict::KeepBoth => migration::OnConflict::Leave,
                OnConflict::KeepNew => migration::OnConflict::DeleteOld,
            },
            on_deleted: match self.on_deleted {
                OnDeleted::KeepOld => migration::OnDeleted::Leave,
                OnDeleted::DeleteOld => migration::OnDeleted::DeleteOld,
                OnDeleted::MoveOld => migration::OnDeleted::MoveOld,
            },
            is_urgent: false,
        }
    }
}
