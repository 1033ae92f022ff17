//! Counts monitored requests by entry, by tag and by slot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use keyschema::contract::Entry;
use keyschema::{SLOT_COUNT, hash_tag};

use super::line::Line;
use crate::heaviest::Heaviest;
use crate::mask::{MaskedTag, Sample};
use crate::near_miss::Mistake;
use crate::rules::{Class, Rules};
use crate::unknown::UnknownKeys;

pub struct Requests<'a> {
    pub rules: &'a Rules<'a>,
    /// From the earliest line to the latest.
    times: Option<RangeInclusive<f64>>,
    pub total: u64,
    pub without_keys: u64,
    /// Counted apart, since the call of the script is the request.
    pub in_scripts: u64,
    /// With a command that the table does not know, and a first argument that is no known key.
    pub with_unknown_commands: u64,
    pub cut_off: u64,
    pub of_migrations: u64,
    /// `--ignore` matches all their keys.
    pub ignored: u64,
    /// With some key that it does not match.
    pub checked: u64,
    /// By the position of the entry.
    pub entries: Vec<Count>,
    pub misnamed: BTreeMap<Misnaming, Misnamed>,
    pub unknown: UnknownKeys,
    pub tags: Heaviest<TagCount>,
    pub slots: Vec<u64>,
}

#[derive(Clone, Default)]
pub struct Count {
    pub requests: u64,
    /// The number of the last request that was counted, so that one with many keys counts once.
    last_request: Option<u64>,
}

/// A way in which requests get an entry's name wrong.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Misnaming {
    /// The position of the near miss.
    pub near_miss: usize,
    /// They only read or delete an earlier name, as `adopt` and the manual's recipes do.
    pub is_expected: bool,
}

pub struct Misnamed {
    pub count: Count,
    pub example: Sample,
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
    pub fn new(rules: &'a Rules<'a>) -> Self {
        Self {
            rules,
            times: None,
            total: 0,
            without_keys: 0,
            in_scripts: 0,
            with_unknown_commands: 0,
            cut_off: 0,
            of_migrations: 0,
            ignored: 0,
            checked: 0,
            entries: vec![Count::default(); rules.contract.entries().len()],
            misnamed: BTreeMap::new(),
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

    /// Why it would mean nothing that no name is wrong.
    pub fn doubt(&self) -> Option<&'static str> {
        let is_some_known = self.entries.iter().any(|entry| entry.requests > 0);

        if self.checked == 0 && self.ignored > 0 {
            Some("--ignore matches every key, so none was checked")
        } else if self.checked > 0 && !is_some_known && self.misnamed.is_empty() {
            Some("no request has a key of the contract, or nearly one; check --prefix and --schema")
        } else {
            None
        }
    }

    pub fn record(&mut self, line: &Line) {
        self.times = Some(match &self.times {
            Some(times) => times.start().min(line.time)..=times.end().max(line.time),
            None => line.time..=line.time,
        });

        if line.is_heartbeat() {
            return;
        }

        let keys = self.classified_keys(line);
        let is_of_migration = keys
            .iter()
            .any(|(_, class)| matches!(class, Class::Side(_)));

        if line.is_in_script {
            self.in_scripts += 1;
        } else {
            self.total += 1;
            self.cut_off += u64::from(line.is_cut_off);
        }

        if is_of_migration {
            self.of_migrations += u64::from(!line.is_in_script);
        } else if line.is_in_script {
            // Its call has named the script's keys, but it may have built others.
            self.take_misnamed(&keys, line);
        } else {
            self.record_request(&keys, line);
        }
    }

    fn classified_keys<'k>(&self, line: &'k Line) -> Vec<(&'k [u8], Class)> {
        let with_class = |key| (key, self.rules.classify(key));
        if line.command.is_some() {
            return line.keys().map(with_class).collect();
        }

        // Most commands of modules have a key first, but some have the name of an index there.
        let first = line.first_argument().map(with_class);
        Vec::from_iter(first.filter(|(_, class)| matches!(class, Class::Known(_))))
    }

    /// Counts the keys that are near misses, and returns the other unknown ones.
    fn take_misnamed<'k>(&mut self, keys: &[(&'k [u8], Class)], line: &Line) -> Vec<&'k [u8]> {
        let mut others = Vec::new();

        for &(key, _) in keys
            .iter()
            .filter(|(_, class)| matches!(class, Class::Unknown))
        {
            let Some(near) = self.rules.near_misses.likeliest(key) else {
                others.push(key);
                continue;
            };

            let misnaming = Misnaming {
                near_miss: near.position,
                is_expected: matches!(near.mistake, Mistake::EarlierName | Mistake::Retired)
                    && !line.may_store(),
            };
            let misnamed = self.misnamed.entry(misnaming).or_insert_with(|| Misnamed {
                count: Count::default(),
                example: self.rules.mask.sample(key),
            });
            misnamed.count.add(self.total);
        }
        others
    }

    fn record_request(&mut self, keys: &[(&[u8], Class)], line: &Line) {
        if keys.is_empty() {
            match line.command {
                Some(_) => self.without_keys += 1,
                None => self.with_unknown_commands += 1,
            }
            return;
        }

        if keys
            .iter()
            .all(|(_, class)| matches!(class, Class::Ignored))
        {
            self.ignored += 1;
            return;
        }
        self.checked += 1;

        let unknown = self.take_misnamed(keys, line);
        self.unknown.add_request(&unknown, &self.rules.mask);

        let mut targets = Vec::new();
        for &(key, class) in keys {
            let owner = match class {
                Class::Ignored => continue,
                Class::Known(entry) => Some(entry),
                Class::Side(_) | Class::Unknown => None,
            };
            if let Some(entry) = owner {
                self.entries[entry.position()].add(self.total);
            }

            targets.push(Target {
                slot: keyschema::slot(key),
                tag: hash_tag(key),
                owner,
            });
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
            let first = || TagCount::new(self.rules.mask.tag(tag, target.slot, target.owner));
            self.tags.add(tag, 0, first).add(second);
        }
    }
}

impl Count {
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
