//! What a cluster would make of a request that one server has run.

use crate::monitor::{KeyUse, Request, Source};
use crate::reason::hashed_part;

/// Cluster clients such as redis-rs send these to each slot by itself.
const SPLIT_BY_CLIENTS: [&str; 9] = [
    "DEL",
    "EXISTS",
    "JSON.MGET",
    "JSON.MSET",
    "MGET",
    "MSET",
    "TOUCH",
    "UNLINK",
    "WATCH",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Hazard {
    Refused,
    Split,
    UndeclaredKey,
    UnguardedWatch,
    Luck,
}

impl Hazard {
    /// `keys` are those of the request's that surely have a slot.
    pub fn of(request: &Request, keys: &[KeyUse<&[u8]>]) -> Option<Self> {
        let has = |source| keys.iter().any(|used| used.source == source);

        // With no key to go by, a client sends a script to any node.
        if has(Source::InScript) && !has(Source::Named) {
            return Some(Self::UndeclaredKey);
        }
        if !request.has_several_tags() || all_equal(keys.iter().map(|used| hashed_part(used.key))) {
            return None;
        }

        let cross_slots = |sources: &[Source]| {
            let chosen = keys.iter().filter(|used| sources.contains(&used.source));
            !all_equal(chosen.map(|used| keyschema::slot(used.key)))
        };
        let is_split =
            request.is_one_command() && SPLIT_BY_CLIENTS.contains(&request.name().as_str());

        Some(
            if is_split && cross_slots(&[Source::Named, Source::Watched]) {
                Self::Split
            } else if cross_slots(&[Source::Named]) {
                Self::Refused
            } else if cross_slots(&[Source::Named, Source::InScript]) {
                Self::UndeclaredKey
            } else if cross_slots(&[Source::Named, Source::Watched]) {
                Self::UnguardedWatch
            } else {
                Self::Luck
            },
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Split => "split",
            Self::UndeclaredKey => "undeclared_key",
            Self::UnguardedWatch => "unguarded_watch",
            Self::Luck => "same_slot_by_luck",
        }
    }

    pub fn outcome(self) -> &'static str {
        match self {
            Self::Refused => "a cluster refuses this with CROSSSLOT",
            Self::Split => {
                "clients split this silently, so that it is not atomic; others get CROSSSLOT"
            }
            Self::UndeclaredKey => {
                "the script uses a key that is not in KEYS, and fails halfway if another node has it"
            }
            Self::UnguardedWatch => {
                "the WATCH is in another slot, where it does not guard the transaction"
            }
            Self::Luck => "the keys are in one slot only by luck, and with other IDs would not be",
        }
    }

    pub fn cure(self) -> &'static str {
        match self {
            Self::Refused | Self::UnguardedWatch | Self::Luck => {
                "Give the keys one tag, or send a request for each. `keyschema infer --log` proposes tags."
            }
            Self::Split => {
                "If it must be atomic, give the keys one tag. If not, use a client that splits it."
            }
            Self::UndeclaredKey => "Pass each key in KEYS, and give them all one tag.",
        }
    }
}

fn all_equal<T: PartialEq>(mut items: impl Iterator<Item = T>) -> bool {
    let first = items.next();
    items.all(|item| Some(item) == first)
}
