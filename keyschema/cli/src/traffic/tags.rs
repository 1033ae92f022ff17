//! Finds the hottest tags. A key without a tag is hashed whole, so it counts as one.

use keyschema::contract::Entry;
use keyschema::hash_tag;
use serde::Serialize;

use crate::contract;
use crate::heaviest::{Heaviest, Weight};
use crate::mask::{Mask, MaskedTag};
use crate::output::shown;
use crate::ranking::rank;
use crate::reason::hashed_part;
use crate::rules::Class;
use crate::unknown::shape_of;

/// Enough of a key without a tag to recognise it by.
const MAX_KEPT_BYTES: usize = 200;

#[derive(Default)]
pub struct Tags(Heaviest<Counted>);

struct Counted {
    hashed: Hashed,
    slot: u16,
    /// The most requests in one second of the clock.
    peak: u64,
    current_second: u64,
    in_current_second: u64,
}

enum Hashed {
    Tag(MaskedTag),
    Key {
        start: Box<[u8]>,
        owner: Option<Entry>,
    },
}

/// This struct is its JSON.
#[derive(Serialize)]
pub struct TagLoad {
    pub tag: String,
    pub slot: u16,
    pub requests: u64,
    pub peak_per_second: u64,
    #[serde(skip)]
    pub stands_out: bool,
}

impl Tags {
    pub fn add(&mut self, key: &[u8], slot: u16, class: Class, second: u64, mask: &Mask) {
        let first = || Counted {
            hashed: Hashed::new(key, slot, class, mask),
            slot,
            peak: 0,
            current_second: second,
            in_current_second: 0,
        };
        self.0.add(hashed_part(key), 0, first).add(second);
    }

    pub fn undercount(&self) -> u64 {
        self.0.undercount
    }

    pub fn hottest(&self, requests: u64, mask: &Mask) -> Vec<TagLoad> {
        let total = Weight {
            count: requests,
            bytes: 0,
        };
        let mut ranked = rank(self.0.weights(|counted| counted.slot), total);
        ranked.retain(|hot| hot.stands_out || matches!(hot.item.hashed, Hashed::Tag(_)));

        let loads = ranked.into_iter().map(|hot| TagLoad {
            tag: hot.item.hashed.name(mask),
            slot: hot.item.slot,
            requests: hot.weight.count,
            peak_per_second: hot.item.peak,
            stands_out: hot.stands_out,
        });
        loads.collect()
    }
}

impl Counted {
    fn add(&mut self, second: u64) {
        if second != self.current_second {
            self.current_second = second;
            self.in_current_second = 0;
        }

        self.in_current_second += 1;
        self.peak = self.peak.max(self.in_current_second);
    }
}

impl Hashed {
    fn new(key: &[u8], slot: u16, class: Class, mask: &Mask) -> Self {
        let owner = match class {
            Class::Known(entry) => Some(entry),
            _ => None,
        };

        match hash_tag(key) {
            Some(tag) => Self::Tag(mask.tag(tag, slot, owner)),
            None => Self::Key {
                start: key[..key.len().min(MAX_KEPT_BYTES)].into(),
                owner,
            },
        }
    }

    fn name(&self, mask: &Mask) -> String {
        match self {
            Self::Tag(tag) => tag.name(),
            Self::Key { start, .. } if mask.show_values => format!("the key {}", shown(start)),
            Self::Key {
                owner: Some(entry), ..
            } => format!(
                "one key {} of {}",
                contract::template(*entry),
                contract::name(*entry)
            ),
            Self::Key { start, .. } => format!("one key {}", shown(&shape_of(start, mask))),
        }
    }
}

impl TagLoad {
    pub fn name(&self) -> String {
        format!("{} in slot {}", self.tag, self.slot)
    }
}
