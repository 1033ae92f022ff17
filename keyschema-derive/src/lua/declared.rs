//! What a script's declaration says that every call passes.

use keyschema_core::RedisType;

use super::value::Table;

/// What a script is given.
#[derive(Default)]
pub(crate) struct Declared {
    pub(crate) keys: Vec<DeclaredKey>,
    /// KEYS ends with a slice, of any length.
    pub(crate) has_more_keys: bool,
    /// For each of ARGV, whether it is a `prefix(..)`.
    pub(crate) args: Vec<bool>,
    /// ARGV ends with a slice, of any length.
    pub(crate) has_more_args: bool,
}

pub(crate) struct DeclaredKey {
    pub(crate) name: String,
    pub(crate) redis_type: Option<RedisType>,
}

impl Declared {
    /// How many elements `table` has in every call.
    pub(super) fn count(&self, table: Table) -> usize {
        match table {
            Table::Keys => self.keys.len(),
            Table::Argv => self.args.len(),
        }
    }

    pub(super) fn has_more(&self, table: Table) -> bool {
        match table {
            Table::Keys => self.has_more_keys,
            Table::Argv => self.has_more_args,
        }
    }

    /// Whether the argument at `position`, counted from zero, is a `prefix(..)`.
    pub(super) fn is_prefix(&self, position: usize) -> bool {
        self.args.get(position) == Some(&true)
    }

    pub(super) fn takes_prefix(&self) -> bool {
        self.args.contains(&true)
    }
}
