//! From the counts to a report. These structs are its JSON.

use std::cmp::Reverse;

use serde::Serialize;

use super::census::Census;
use super::rules::Rules;
use crate::contract;
use crate::heaviest::{MIN_TELLING_COUNT, Weight, outsized};
use crate::mask::show;
use crate::output::Status;
use crate::report::percent;

const MAX_UNKNOWN_SHAPES: usize = 50;
const MAX_HEAVIEST: usize = 10;

/// With less memory than this, a large share is no sign of anything.
const MIN_TELLING_BYTES: u64 = 1 << 20;

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    pub partial: bool,
    pub problems: Vec<String>,
    #[serde(flatten)]
    pub total: Amount,
    pub ignored: u64,
    pub vanished: u64,
    pub migration_receipts: u64,
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    pub templates: Vec<EntryUsage>,
    pub primaries: Vec<PrimaryUsage>,
    pub tags: Vec<SlotUsage>,
    /// No tag's number of keys is short by more than this.
    pub tag_undercount: u64,
    pub slots_in_use: usize,
    pub slots: Vec<SlotUsage>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Amount {
    pub keys: u64,
    /// `None` if no server told any size, as with a saved list.
    pub bytes: Option<u64>,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: &'static str,
    #[serde(flatten)]
    pub amount: Amount,
    /// A template, or the shape of keys that have none.
    pub subject: String,
    pub message: String,
    pub example: Option<String>,
}

#[derive(Serialize)]
pub struct EntryUsage {
    pub entry: String,
    pub template: String,
    #[serde(flatten)]
    pub amount: Amount,
    pub largest_bytes: Option<u64>,
    pub largest_slot: Option<u16>,
    pub largest_key: Option<String>,
}

#[derive(Serialize)]
pub struct PrimaryUsage {
    pub address: String,
    pub slots: usize,
    #[serde(flatten)]
    pub amount: Amount,
}

/// What a slot holds, or one tag in it.
#[derive(Serialize)]
pub struct SlotUsage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    pub slot: u16,
    #[serde(flatten)]
    pub amount: Amount,
}

impl Report {
    pub fn new(census: &Census, rules: &Rules<'_>) -> Self {
        let problems: Vec<String> = census.problems.iter().cloned().collect();
        let findings = findings(census, rules);
        let tags = heaviest_tags(census);
        let slots = heaviest_slots(census);

        Self {
            status: Status::of(!findings.is_empty()).with_problems(&problems),
            partial: !problems.is_empty(),
            problems,
            total: Amount::new(census.total, census),
            ignored: census.ignored,
            vanished: census.vanished,
            migration_receipts: census.receipts,
            findings,
            warnings: warnings(&tags, &slots, census.total),
            templates: entries(census, rules),
            primaries: primaries(census),
            tags,
            tag_undercount: census.tags.undercount,
            slots_in_use: census.slots.iter().filter(|slot| slot.count > 0).count(),
            slots,
        }
    }
}

impl Amount {
    fn new(weight: Weight, census: &Census) -> Self {
        Self {
            keys: weight.count,
            bytes: census.has_memory.then_some(weight.bytes),
        }
    }
}

impl SlotUsage {
    pub fn name(&self) -> String {
        match &self.tag {
            Some(tag) => format!("{tag}, in slot {}", self.slot),
            None => format!("slot {}", self.slot),
        }
    }

    fn warning(&self, total: Weight) -> Option<String> {
        let bytes = self.amount.bytes.unwrap_or(0);

        let mut shares = Vec::new();
        if let Some(share) = outsized(self.amount.keys, total.count, MIN_TELLING_COUNT) {
            shares.push(format!("{} of the keys", percent(share)));
        }
        if let Some(share) = outsized(bytes, total.bytes, MIN_TELLING_BYTES) {
            shares.push(format!("{} of the memory", percent(share)));
        }
        if shares.is_empty() {
            return None;
        }

        let name = self.name();
        let shares = shares.join(" and ");
        Some(format!(
            "{name} holds {shares}, which no resharding can spread"
        ))
    }
}

fn findings(census: &Census, rules: &Rules<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();

    for (fault, counted) in &census.faults {
        findings.push(Finding {
            kind: fault.kind(rules),
            amount: Amount::new(counted.weight, census),
            subject: fault.template(rules),
            message: fault.message(rules),
            example: show(&counted.item),
        });
    }

    for group in census.unknown.groups(MAX_UNKNOWN_SHAPES, &rules.mask) {
        findings.push(Finding {
            kind: "unknown",
            amount: Amount::new(group.weight, census),
            subject: group.shape,
            message: "matches no entry".to_owned(),
            example: group.example,
        });
    }

    findings
}

/// The most memory first, and then the most keys.
fn entries(census: &Census, rules: &Rules<'_>) -> Vec<EntryUsage> {
    let mut entries = Vec::new();

    for (&entry, counted) in rules.contract.entries().iter().zip(&census.entries) {
        let largest = counted.largest.as_ref();
        entries.push(EntryUsage {
            entry: contract::name(entry),
            template: contract::template(entry),
            amount: Amount::new(counted.weight, census),
            largest_bytes: largest.map(|key| key.bytes),
            largest_slot: largest.map(|key| key.slot),
            largest_key: largest.and_then(|key| show(&key.name)),
        });
    }

    entries.sort_by_key(|entry| Reverse((entry.amount.bytes, entry.amount.keys)));
    entries
}

fn primaries(census: &Census) -> Vec<PrimaryUsage> {
    let primaries = census.primaries.iter().map(|primary| PrimaryUsage {
        address: primary.address.clone(),
        slots: primary.slots,
        amount: Amount::new(primary.weight, census),
    });
    primaries.collect()
}

fn heaviest_tags(census: &Census) -> Vec<SlotUsage> {
    let mut tags = census.tags.sorted(|tag| tag.slot);
    keep_heaviest(&mut tags, |tag| tag.weight, census.total);

    let tags = tags.into_iter().map(|tag| SlotUsage {
        tag: Some(tag.item.name()),
        slot: tag.item.slot,
        amount: Amount::new(tag.weight, census),
    });
    tags.collect()
}

fn heaviest_slots(census: &Census) -> Vec<SlotUsage> {
    let weight = |slot: &u16| census.slots[usize::from(*slot)];

    let mut slots: Vec<u16> = (0..keyschema::SLOT_COUNT).collect();
    slots.retain(|slot| weight(slot).count > 0);
    keep_heaviest(&mut slots, weight, census.total);

    let slots = slots.into_iter().map(|slot| SlotUsage {
        tag: None,
        slot,
        amount: Amount::new(weight(&slot), census),
    });
    slots.collect()
}

/// Sorts by the larger of each item's two shares, of keys and of memory, and keeps the first few.
fn keep_heaviest<T>(items: &mut Vec<T>, weight: impl Fn(&T) -> Weight, total: Weight) {
    let share = |item: &T| {
        let weight = weight(item);
        let of_keys = weight.count as f64 / total.count.max(1) as f64;
        let of_memory = weight.bytes as f64 / total.bytes.max(1) as f64;
        of_keys.max(of_memory)
    };

    items.sort_by(|a, b| share(b).total_cmp(&share(a)));
    items.truncate(MAX_HEAVIEST);
}

fn warnings(tags: &[SlotUsage], slots: &[SlotUsage], total: Weight) -> Vec<String> {
    let mut warnings = Vec::new();

    let mut slots_of_heavy_tags = Vec::new();
    for tag in tags {
        if let Some(warning) = tag.warning(total) {
            warnings.push(warning);
            slots_of_heavy_tags.push(tag.slot);
        }
    }

    for slot in slots {
        // A slot that is heavy because of one tag needs no warning of its own.
        if !slots_of_heavy_tags.contains(&slot.slot)
            && let Some(warning) = slot.warning(total)
        {
            warnings.push(warning);
        }
    }

    warnings
}
