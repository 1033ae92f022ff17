//! Counts monitored requests by template and by tag.

use keyschema::{Contract, SLOT_COUNT};

use super::monitor::{HEARTBEAT, Line};
use crate::heaviest::Heaviest;
use crate::mask::{Mask, Strays, Tag};

pub struct Requests<'a> {
    contract: &'a Contract,
    mask: &'a Mask,
    line: Line,
    span: Option<(f64, f64)>,
    pub total: u64,
    pub keyless: u64,
    /// Counted apart, since the call of the script is the request.
    pub in_scripts: u64,
    /// For each entry: its requests, and the last of them, so that each counts once.
    pub templates: Vec<(u64, u64)>,
    pub strays: Strays,
    pub tags: Heaviest<HotTag>,
    pub slots: Vec<u64>,
}

pub struct HotTag {
    pub tag: Tag,
    pub peak: u64,
    second: u64,
    in_second: u64,
}

impl<'a> Requests<'a> {
    pub fn new(contract: &'a Contract, mask: &'a Mask) -> Self {
        Self {
            contract,
            mask,
            line: Line::default(),
            span: None,
            total: 0,
            keyless: 0,
            in_scripts: 0,
            templates: vec![(0, 0); contract.entries().len()],
            strays: Strays::default(),
            tags: Heaviest::default(),
            slots: vec![0; SLOT_COUNT.into()],
        }
    }

    pub fn has_lines(&self) -> bool {
        self.span.is_some()
    }

    pub fn seconds(&self) -> f64 {
        self.span.map_or(0.0, |(first, last)| last - first)
    }

    /// Returns whether the line could be read.
    pub fn record(&mut self, line: &[u8]) -> bool {
        let line = line.trim_ascii();
        if self.line.parse(line).is_none() {
            return line == b"OK";
        }
        let (line, mask) = (&self.line, self.mask);
        let (first, last) = self.span.unwrap_or((line.time, line.time));
        self.span = Some((first.min(line.time), last.max(line.time)));
        self.in_scripts += u64::from(line.is_in_script);
        if line.is_in_script || line.arg(1) == Some(HEARTBEAT.as_bytes()) {
            return true;
        }

        self.total += 1;
        let mut places = Vec::new();
        for key in line.keys() {
            let owner = self.contract.owner(key);
            match owner.map(|entry| &mut self.templates[entry.position()]) {
                Some((count, last)) if *last != self.total => {
                    (*count, *last) = (*count + 1, self.total)
                }
                Some(_) => {}
                None => self.strays.add(key, 0, mask),
            }
            places.push((keyschema::slot(key), keyschema::hash_tag(key), owner));
        }
        self.keyless += u64::from(places.is_empty());
        places.sort_by_key(|&(slot, tag, _)| (slot, tag));
        places.dedup_by_key(|&mut (slot, tag, _)| (slot, tag));
        for (slot, tag, owner) in places {
            self.slots[usize::from(slot)] += 1;
            if let Some(tag) = tag {
                let hot = self.tags.add(tag, 0, || HotTag {
                    tag: mask.tag(tag, slot, owner),
                    peak: 0,
                    second: 0,
                    in_second: 0,
                });
                let second = line.time as u64;
                hot.in_second = if hot.second == second {
                    hot.in_second + 1
                } else {
                    1
                };
                (hot.second, hot.peak) = (second, hot.peak.max(hot.in_second));
            }
        }
        true
    }
}
