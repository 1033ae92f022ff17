//! From what was observed to a report. These structs are its JSON.

use std::cmp::Reverse;

use serde::Serialize;

use super::observed::{Observed, PrimaryCounters};
use super::requests::Requests;
use crate::contract;
use crate::heaviest::{MIN_TELLING_COUNT, outsized};
use crate::output::Status;
use crate::report::percent;

const MAX_UNKNOWN_SHAPES: usize = 20;
const MAX_HOTTEST: usize = 10;

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    pub partial: bool,
    pub problems: Vec<String>,
    pub seconds: f64,
    pub requests: u64,
    /// The only finding.
    pub crossslot: u64,
    pub warnings: Vec<String>,
    pub primaries: Vec<PrimaryLoad>,
    pub slots: Vec<SlotLoad>,
    #[serde(flatten)]
    pub monitored: Option<Monitored>,
}

#[derive(Serialize)]
pub struct PrimaryLoad {
    pub address: String,
    pub requests: u64,
    pub cpu_seconds: f64,
    pub crossslot: u64,
    pub moved: u64,
    pub ask: u64,
}

#[derive(Serialize)]
pub struct SlotLoad {
    pub slot: u16,
    pub keys: u64,
    pub cpu_microseconds: Option<u64>,
    pub network_bytes: Option<u64>,
}

/// What only MONITOR can tell.
#[derive(Serialize)]
pub struct Monitored {
    pub monitored_requests: u64,
    pub without_keys: u64,
    pub commands_in_scripts: u64,
    pub templates: Vec<TemplateLoad>,
    pub tags: Vec<TagLoad>,
    /// No tag's number of requests is short by more than this.
    pub tag_undercount: u64,
}

#[derive(Serialize)]
pub struct TemplateLoad {
    /// `None` for unknown keys, which have their shape as `template`.
    pub entry: Option<String>,
    pub template: String,
    pub requests: u64,
}

#[derive(Serialize)]
pub struct TagLoad {
    pub tag: String,
    pub slot: u16,
    pub requests: u64,
    pub peak_per_second: u64,
}

impl Report {
    pub fn new(observed: &Observed<'_>) -> Self {
        let primaries: Vec<_> = observed.primaries.iter().map(PrimaryLoad::new).collect();
        let monitored = observed.requests.as_ref().map(Monitored::new);

        let crossslot = primaries.iter().map(|primary| primary.crossslot).sum();
        let requests = match &monitored {
            // A log has no counters of the servers.
            Some(monitored) if primaries.is_empty() => monitored.monitored_requests,
            _ => primaries.iter().map(|primary| primary.requests).sum(),
        };

        let mut report = Self {
            status: Status::of(crossslot > 0).with_problems(&observed.problems),
            partial: !observed.problems.is_empty(),
            problems: observed.problems.clone(),
            seconds: observed.seconds,
            requests,
            crossslot,
            warnings: Vec::new(),
            primaries,
            slots: hottest_slots(observed),
            monitored,
        };
        report.warn_of_crossslot();
        report.warn_of_busy_primaries();
        report.warn_of_hot_tags();
        report
    }

    fn warn_of_crossslot(&mut self) {
        if self.crossslot > 0 {
            self.warnings.push(format!(
                "{} requests were refused with CROSSSLOT; `keyschema slot` explains their keys",
                self.crossslot
            ));
        }
    }

    fn warn_of_busy_primaries(&mut self) {
        for primary in &self.primaries {
            let others = self.primaries.len() as u64 - 1;
            let requests_of_others = self.requests - primary.requests;
            let is_over_twice_average = primary.requests * others > 2 * requests_of_others;

            if primary.requests >= MIN_TELLING_COUNT && is_over_twice_average {
                self.warnings.push(format!(
                    "{} serves over twice as many requests as the other primaries do on average",
                    primary.address
                ));
            }
        }
    }

    fn warn_of_hot_tags(&mut self) {
        let Some(monitored) = &self.monitored else {
            return;
        };

        let total = monitored.monitored_requests;
        for tag in &monitored.tags {
            if let Some(share) = outsized(tag.requests, total, MIN_TELLING_COUNT) {
                self.warnings.push(format!(
                    "{}, gets {} of the requests, which no resharding can spread",
                    tag.name(),
                    percent(share)
                ));
            }
        }
    }
}

impl PrimaryLoad {
    fn new(PrimaryCounters { address, counters }: &PrimaryCounters) -> Self {
        Self {
            address: address.clone(),
            requests: counters.requests,
            cpu_seconds: counters.cpu_seconds,
            crossslot: counters.crossslot,
            moved: counters.moved,
            ask: counters.ask,
        }
    }
}

impl Monitored {
    fn new(requests: &Requests<'_>) -> Self {
        Self {
            monitored_requests: requests.total,
            without_keys: requests.without_keys,
            commands_in_scripts: requests.in_scripts,
            templates: templates(requests),
            tags: hottest_tags(requests),
            tag_undercount: requests.tags.undercount,
        }
    }
}

impl TagLoad {
    pub fn name(&self) -> String {
        format!("{}, in slot {}", self.tag, self.slot)
    }
}

/// The most CPU time first, where the servers count that, and then the most keys.
fn hottest_slots(observed: &Observed<'_>) -> Vec<SlotLoad> {
    let mut slots = Vec::new();

    for (&slot, counters) in observed.slot_counters() {
        if counters.keys > 0 || counters.cpu_microseconds.unwrap_or(0) > 0 {
            slots.push(SlotLoad {
                slot,
                keys: counters.keys,
                cpu_microseconds: counters.cpu_microseconds,
                network_bytes: counters.network_bytes,
            });
        }
    }

    slots.sort_by_key(|load| (Reverse((load.cpu_microseconds, load.keys)), load.slot));
    slots.truncate(MAX_HOTTEST);
    slots
}

/// The entries and the shapes of unknown keys that had requests, the most first.
fn templates(requests: &Requests<'_>) -> Vec<TemplateLoad> {
    let mut templates = Vec::new();

    for (&entry, counted) in requests.contract.entries().iter().zip(&requests.entries) {
        if counted.requests > 0 {
            templates.push(TemplateLoad {
                entry: Some(contract::name(entry)),
                template: contract::template(entry),
                requests: counted.requests,
            });
        }
    }

    for group in requests.unknown.groups(MAX_UNKNOWN_SHAPES, requests.mask) {
        templates.push(TemplateLoad {
            entry: None,
            template: group.shape,
            requests: group.weight.count,
        });
    }

    templates.sort_by_key(|template| Reverse(template.requests));
    templates
}

fn hottest_tags(requests: &Requests<'_>) -> Vec<TagLoad> {
    let mut tags = requests.tags.sorted(|counted| counted.tag.slot);
    tags.truncate(MAX_HOTTEST);

    let tags = tags.into_iter().map(|hot| TagLoad {
        tag: hot.item.tag.name(),
        slot: hot.item.tag.slot,
        requests: hot.weight.count,
        peak_per_second: hot.item.peak,
    });
    tags.collect()
}
