//! Counts keys as they come, in memory that does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};

use keyschema::contract::Entry;
use keyschema::migration::SideKey;
use keyschema::{Contract, SLOT_COUNT};

use crate::heaviest::{Heaviest, Weight};
use crate::mask::{Mask, Sample, Strays, Tag};
use crate::near_miss::NearMisses;

pub struct Rules<'a> {
    pub contract: &'a Contract,
    pub near_misses: NearMisses,
    pub mask: Mask,
    pub ignore: &'a [glob::Pattern],
}

#[derive(Clone, Copy)]
pub enum Class {
    Ignored,
    Known(Entry),
    Side(SideKey),
    Stray,
}

/// What a server has said of a key.
#[derive(Default)]
pub struct Facts {
    pub bytes: Option<u64>,
    pub redis_type: Option<String>,
    pub pttl: Option<i64>,
}

/// What is wrong with a key that is, or nearly is, of an entry.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WrongType(usize, String),
    MissingTtl(usize),
    LongTtl(usize),
    /// An index into the contract's near misses.
    Near(usize),
    UnfinishedMove,
}

#[derive(Clone, Default)]
pub struct TemplateCount {
    pub weight: Weight,
    /// Its bytes, its slot and its name.
    pub largest: Option<(u64, u16, Sample)>,
}

pub struct PrimaryCount {
    pub address: String,
    pub slots: usize,
    pub weight: Weight,
}

#[derive(Default)]
pub struct Census {
    pub total: Weight,
    pub has_memory: bool,
    pub ignored: u64,
    /// They were gone, or had moved, by the time we asked.
    pub vanished: u64,
    pub receipts: u64,
    pub templates: Vec<TemplateCount>,
    pub faults: BTreeMap<Fault, (Weight, Sample)>,
    pub strays: Strays,
    pub tags: Heaviest<Tag>,
    pub slots: Vec<Weight>,
    pub primaries: Vec<PrimaryCount>,
    pub problems: BTreeSet<String>,
}

impl Rules<'_> {
    pub fn classify(&self, key: &[u8]) -> Class {
        if self
            .ignore
            .iter()
            .any(|pattern| pattern.matches(&String::from_utf8_lossy(key)))
        {
            Class::Ignored
        } else if let Some((side, _)) = SideKey::read(key) {
            Class::Side(side)
        } else {
            self.contract.owner(key).map_or(Class::Stray, Class::Known)
        }
    }
}

impl Census {
    pub fn new(contract: &Contract) -> Self {
        Self {
            templates: vec![TemplateCount::default(); contract.entries().len()],
            slots: vec![Weight::default(); SLOT_COUNT.into()],
            ..Self::default()
        }
    }

    pub fn record(&mut self, key: &[u8], class: Class, facts: &Facts, rules: &Rules<'_>) {
        let (mask, slot, bytes) = (&rules.mask, keyschema::slot(key), facts.bytes.unwrap_or(0));
        let mut fault = |fault| {
            self.faults
                .entry(fault)
                .or_insert_with(|| (Weight::default(), mask.sample(key)))
                .0
                .add(bytes)
        };
        let mut owner = None;
        match class {
            Class::Ignored => return self.ignored += 1,
            Class::Side(SideKey::Stash) => fault(Fault::UnfinishedMove),
            Class::Side(SideKey::Journal) => {}
            Class::Side(SideKey::Receipt | SideKey::Refusal) => self.receipts += 1,
            Class::Stray => match rules.near_misses.likeliest(key) {
                Some(near) => fault(Fault::Near(near.position)),
                None => self.strays.add(key, bytes, mask),
            },
            Class::Known(entry) => {
                owner = Some(entry);
                let id = entry.position();
                if let (Some(declared), Some(found)) = (entry.redis_type(), &facts.redis_type)
                    && declared.type_reply() != Some(found)
                {
                    fault(Fault::WrongType(id, found.clone()));
                }
                match (entry.declared().ttl_ms, facts.pttl) {
                    (Some(_), Some(-1)) => fault(Fault::MissingTtl(id)),
                    (Some(longest), Some(left)) if left > 0 && left as u64 > longest => {
                        fault(Fault::LongTtl(id))
                    }
                    _ => {}
                }
                let template = &mut self.templates[id];
                template.weight.add(bytes);
                if bytes
                    > template
                        .largest
                        .as_ref()
                        .map_or(0, |(largest, ..)| *largest)
                {
                    template.largest = Some((bytes, slot, mask.sample(key)));
                }
            }
        }
        self.has_memory |= facts.bytes.is_some();
        self.total.add(bytes);
        self.slots[usize::from(slot)].add(bytes);
        if let (Some(tag), false) = (keyschema::hash_tag(key), matches!(class, Class::Side(_))) {
            self.tags.add(tag, bytes, || mask.tag(tag, slot, owner));
        }
    }
}
