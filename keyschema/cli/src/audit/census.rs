//! Counts keys as they come, in memory that does not grow with their number.

use std::collections::BTreeMap;

use keyschema::contract::Entry;
use keyschema::migration::SideKey;
use keyschema::{Contract, SLOT_COUNT, hash_tag};

use super::fault::Fault;
use crate::facts::{Expiry, Facts};
use crate::heaviest::{Heaviest, Weighed, Weight};
use crate::inspect::Inspection;
use crate::mask::{Mask, MaskedTag, Sample};
use crate::near_miss::Mistake;
use crate::report::SlotMap;
use crate::rules::{Class, Rules};
use crate::unknown::UnknownKeys;

#[derive(Default)]
pub struct Census {
    pub total: Weight,
    pub ignored: u64,
    pub receipts: u64,
    /// By the position of the entry.
    pub entries: Vec<EntryCount>,
    /// Each with the first key that had it.
    pub faults: BTreeMap<Fault, Weighed<Sample>>,
    /// By the position of the near miss.
    pub retired: BTreeMap<usize, Weight>,
    pub unknown: UnknownKeys,
    pub tags: Heaviest<MaskedTag>,
    pub slots: Vec<Weight>,
    pub inspection: Inspection,
    pub warnings: Vec<String>,
}

#[derive(Clone, Default)]
pub struct EntryCount {
    pub weight: Weight,
    pub largest: Option<LargestKey>,
}

#[derive(Clone)]
pub struct LargestKey {
    pub bytes: u64,
    pub slot: u16,
    pub name: Sample,
}

/// A key that is being counted.
#[derive(Clone, Copy)]
struct StoredKey<'a> {
    name: &'a [u8],
    slot: u16,
    bytes: u64,
}

impl Census {
    pub fn new(contract: &Contract) -> Self {
        Self {
            entries: vec![EntryCount::default(); contract.entries().len()],
            slots: vec![Weight::default(); SLOT_COUNT.into()],
            ..Self::default()
        }
    }

    pub fn record(&mut self, name: &[u8], class: Class, facts: &Facts, rules: &Rules<'_>) {
        let mask = &rules.mask;
        let key = StoredKey {
            name,
            slot: keyschema::slot(name),
            bytes: facts.bytes.unwrap_or(0),
        };

        match class {
            Class::Ignored => {
                self.ignored += 1;
                return;
            }
            Class::Known(entry) => {
                self.check_type(key, entry, facts, mask);
                self.check_expiry(key, entry, facts, mask);
                self.entries[entry.position()].add(key, mask);
                self.add_tag(key, Some(entry), mask);
            }
            Class::Unknown => {
                match rules.near_misses.likeliest(name) {
                    Some(near) if near.mistake == Mistake::Retired => {
                        self.retired
                            .entry(near.position)
                            .or_default()
                            .add(key.bytes);
                    }
                    Some(near) => self.add_fault(key, Fault::NearMiss(near.position), mask),
                    None => self.unknown.add_stored(name, facts, mask),
                }
                self.add_tag(key, None, mask);
            }
            // The tag of a side key only puts it in a slot, so it is not counted.
            Class::Side(SideKey::Stash) => self.add_fault(key, Fault::UnfinishedMove, mask),
            Class::Side(SideKey::Journal) => {}
            Class::Side(_) => self.receipts += 1,
        }

        self.total.add(key.bytes);
        self.slots[usize::from(key.slot)].add(key.bytes);
    }

    pub fn slot_map(&self) -> SlotMap {
        SlotMap {
            unit: "keys",
            amounts: self.slots.iter().map(|weight| weight.count).collect(),
        }
    }

    fn check_type(&mut self, key: StoredKey<'_>, entry: Entry, facts: &Facts, mask: &Mask) {
        if let Some(found) = &facts.redis_type
            && let Some(declared) = entry.redis_type()
            && declared.type_reply() != Some(found)
        {
            let fault = Fault::WrongType {
                entry: entry.position(),
                found: found.clone(),
            };
            self.add_fault(key, fault, mask);
        }
    }

    fn check_expiry(&mut self, key: StoredKey<'_>, entry: Entry, facts: &Facts, mask: &Mask) {
        let Some(expiry) = facts.expiry else { return };
        let Some(longest) = entry.declared().ttl_ms else {
            return;
        };

        let entry = entry.position();
        match expiry {
            Expiry::Never => self.add_fault(key, Fault::MissingTtl { entry }, mask),
            Expiry::InMilliseconds(left) if left > longest => {
                self.add_fault(key, Fault::TtlTooLong { entry }, mask);
            }
            Expiry::InMilliseconds(_) => {}
        }
    }

    fn add_fault(&mut self, key: StoredKey<'_>, fault: Fault, mask: &Mask) {
        let first = || Weighed::new(mask.sample(key.name));
        let counted = self.faults.entry(fault).or_insert_with(first);
        counted.weight.add(key.bytes);
    }

    fn add_tag(&mut self, key: StoredKey<'_>, owner: Option<Entry>, mask: &Mask) {
        if let Some(tag) = hash_tag(key.name) {
            self.tags
                .add(tag, key.bytes, || mask.tag(tag, key.slot, owner));
        }
    }
}

impl EntryCount {
    fn add(&mut self, key: StoredKey<'_>, mask: &Mask) {
        self.weight.add(key.bytes);

        let most_bytes = self.largest.as_ref().map_or(0, |largest| largest.bytes);
        if key.bytes > most_bytes {
            self.largest = Some(LargestKey {
                bytes: key.bytes,
                slot: key.slot,
                name: mask.sample(key.name),
            });
        }
    }
}
