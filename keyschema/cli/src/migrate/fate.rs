//! What became of a key, and what the operator can do about it.

use serde::Serialize;

/// In a dry run, it is what would happen. Reports list them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Moved,
    Dropped,
    Conflict,
    Outranked,
    NewDeleted,
    Stashed,
    WrongType,
    Ambiguous,
    HoldsSeparator,
    Unbuildable,
    Unescaped,
    Unprefixed,
    Large,
    NoRoom,
    CameBack,
    Unfinished,
    Failed,
}

impl Fate {
    /// Whether the key still needs something done.
    pub fn is_left(self) -> bool {
        !matches!(self, Self::Moved | Self::Dropped)
    }

    pub fn is_conflict(self) -> bool {
        matches!(self, Self::Conflict | Self::Outranked)
    }

    pub fn explain(self, is_applied: bool) -> &'static str {
        match self {
            Self::Moved if is_applied => "moved",
            Self::Moved => "would be moved",
            Self::Dropped if is_applied => "deleted in favour of the new name",
            Self::Dropped => "would be deleted in favour of the new name",
            Self::Conflict => {
                "left: a conflict, since both names exist. If the new values are the right ones, \
                 add --on-conflict keep-new"
            }
            Self::Outranked => {
                "left: the same key is also stored under a name that is declared first, which wins"
            }
            Self::NewDeleted => {
                "left: the new name was written and then deleted, so this value may be stale. \
                 Choose with --on-deleted"
            }
            Self::Stashed => {
                "left: the old name was written during its move, and the earlier value is in \
                 keyschema:move:{N}:stash:OLD. Delete one of the two, and run again"
            }
            Self::WrongType => "left: of another type than the entry, so not ours",
            Self::Ambiguous => {
                "left: also fits another earlier name. With --loose, the more exact name wins"
            }
            Self::HoldsSeparator => {
                "left: a text value holds the separator next to it, so it may not be ours. If all \
                 such keys are, add --loose"
            }
            Self::Unbuildable => "left: the current template refuses its values",
            Self::Unescaped => {
                "left: would fit if its text were escaped. If the value has only now become \
                 `Escaped`, declare #[was(\"..\", unescaped)]"
            }
            Self::Unprefixed => {
                "left: would fit with the prefix. If the struct has only now gained it, declare \
                 #[was(\"..\", unprefixed)]"
            }
            Self::Large => {
                "left: over 16 MiB, so moving it would stall a server. Add --move-large at a quiet \
                 time"
            }
            Self::NoRoom => {
                "left: a server lacks the memory for a second copy. Raise maxmemory, or add \
                 --allow-eviction if this is a cache that may lose keys"
            }
            Self::CameBack => "written again under the old name",
            Self::Unfinished if is_applied => "in its stash; run again to finish the move",
            Self::Unfinished => "in its stash, in the middle of a move that --apply would finish",
            Self::Failed => "not finished; see the problems below",
        }
    }
}
