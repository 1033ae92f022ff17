//! What an audit judges keys by.

use keyschema::Contract;
use keyschema::contract::Entry;
use keyschema::migration::SideKey;

use crate::mask::Mask;
use crate::near_miss::NearMisses;

pub struct Rules<'a> {
    pub contract: &'a Contract,
    pub near_misses: NearMisses,
    pub mask: Mask,
    pub ignore: &'a [glob::Pattern],
}

/// What a key is, by its name alone.
#[derive(Clone, Copy)]
pub enum Class {
    Ignored,
    Known(Entry),
    /// One of the keys in which a migration records a move.
    Side(SideKey),
    Unknown,
}

impl Rules<'_> {
    pub fn classify(&self, key: &[u8]) -> Class {
        if self.is_ignored(key) {
            Class::Ignored
        } else if let Some((side, _)) = SideKey::read(key) {
            Class::Side(side)
        } else if let Some(entry) = self.contract.owner(key) {
            Class::Known(entry)
        } else {
            Class::Unknown
        }
    }

    fn is_ignored(&self, key: &[u8]) -> bool {
        let matches = |pattern: &glob::Pattern| pattern.matches(&String::from_utf8_lossy(key));
        self.ignore.iter().any(matches)
    }
}
