//! Counts monitored requests by entry, by tag and by slot.

use std::ops::RangeInclusive;

use keyschema::contract::Entry;
use keyschema::{Contract, SLOT_COUNT, hash_tag};

use super::line::Line;
use crate::heaviest::Heaviest;
use crate::mask::{Mask, MaskedTag};
use crate::unknown::UnknownKeys;

pub struct Requests<'a> {
    pub contract: &'a Contract,
    pub mask: &'a Mask,
    /// From the earliest line to the latest.
    times: Option<RangeInclusive<f64>>,
    pub total: u64,
    pub without_keys: u64,
    /// Counted apart, since the call of the script is the request.
    pub in_scripts: u64,
    /// By the position of the entry.
    pub entries: Vec<EntryCount>,
    pub unknown: UnknownKeys,
    pub tags: Heaviest<TagCount>,
    pub slots: Vec<u64>,
}

#[derive(Clone, Default)]
pub struct EntryCount {
    pub requests: u64,
    /// The number of the last request that was counted, so that one with many keys counts once.
    last_request: Option<u64>,
}

pub struct TagCount {
    pub tag: MaskedTag,
    /// The most requests in one second of the clock.
    pub peak: u64,
    current_second: u64,
    in_current_second: u64,
}

/// Where one key of a request goes.
struct Target<'k> {
    slot: u16,
    tag: Option<&'k [u8]>,
    owner: Option<Entry>,
}

impl<'a> Requests<'a> {
    pub fn new(contract: &'a Contract, mask: &'a Mask) -> Self {
        Self {
            contract,
            mask,
            times: None,
            total: 0,
            without_keys: 0,
            in_scripts: 0,
            entries: vec![EntryCount::default(); contract.entries().len()],
            unknown: UnknownKeys::default(),
            tags: Heaviest::default(),
            slots: vec![0; SLOT_COUNT.into()],
        }
    }

    pub fn has_lines(&self) -> bool {
        self.times.is_some()
    }

    pub fn seconds(&self) -> f64 {
        match &self.times {
            Some(times) => times.end() - times.start(),
            None => 0.0,
        }
    }

    pub fn record(&mut self, line: &Line) {
        self.times = Some(match &self.times {
            Some(times) => times.start().min(line.time)..=times.end().max(line.time),
            None => line.time..=line.time,
        });

        if line.is_in_script {
            self.in_scripts += 1;
        } else if !line.is_heartbeat() {
            self.record_request(line);
        }
    }

    fn record_request(&mut self, line: &Line) {
        self.total += 1;

        let mut targets = Vec::new();
        for key in line.keys() {
            let owner = self.contract.owner(key);
            match owner {
                Some(entry) => self.entries[entry.position()].add(self.total),
                None => self.unknown.add(key, 0, self.mask),
            }
            targets.push(Target {
                slot: keyschema::slot(key),
                tag: hash_tag(key),
                owner,
            });
        }
        if targets.is_empty() {
            self.without_keys += 1;
        }

        // A request counts once for a tag, however many of its keys have that tag.
        targets.sort_by_key(|target| (target.slot, target.tag));
        targets.dedup_by_key(|target| (target.slot, target.tag));
        for target in &targets {
            self.record_target(target, line.time as u64);
        }
    }

    fn record_target(&mut self, target: &Target<'_>, second: u64) {
        self.slots[usize::from(target.slot)] += 1;

        if let Some(tag) = target.tag {
            let first = || TagCount::new(self.mask.tag(tag, target.slot, target.owner));
            self.tags.add(tag, 0, first).add(second);
        }
    }
}

impl EntryCount {
    fn add(&mut self, request: u64) {
        if self.last_request != Some(request) {
            self.last_request = Some(request);
            self.requests += 1;
        }
    }
}

impl TagCount {
    fn new(tag: MaskedTag) -> Self {
        Self {
            tag,
            peak: 0,
            current_second: 0,
            in_current_second: 0,
        }
    }

    fn add(&mut self, second: u64) {
        if second != self.current_second {
            self.current_second = second;
            self.in_current_second = 0;
        }

        self.in_current_second += 1;
        self.peak = self.peak.max(self.in_current_second);
    }
}
