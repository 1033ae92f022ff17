//! From what was seen to a report.

use std::cmp::Reverse;

use keyschema::{Contract, SLOT_COUNT};
use serde::Serialize;

use super::Seen;
use super::counters::SlotCounters;
use crate::contract;
use crate::heaviest::outsized;
use crate::mask::Mask;
use crate::output::Status;
use crate::report::{Page, Row, Table, bytes, count, percent, share};

const HOTTEST: usize = 10;

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    partial: bool,
    problems: Vec<String>,
    seconds: f64,
    requests: u64,
    /// The only finding.
    crossslot: u64,
    warnings: Vec<String>,
    primaries: Vec<Primary>,
    slots: Vec<Slot>,
    #[serde(flatten)]
    monitored: Option<Monitored>,
}

#[derive(Serialize)]
struct Primary {
    address: String,
    requests: u64,
    cpu_seconds: f64,
    crossslot: u64,
    moved: u64,
    ask: u64,
}

#[derive(Serialize)]
struct Slot {
    slot: u16,
    keys: u64,
    cpu_microseconds: Option<u64>,
    network_bytes: Option<u64>,
}

#[derive(Serialize)]
struct Monitored {
    monitored_requests: u64,
    without_keys: u64,
    commands_in_scripts: u64,
    templates: Vec<Template>,
    tags: Vec<Tag>,
    /// No tag's number of requests is short by more than this.
    tag_undercount: u64,
}

#[derive(Serialize)]
struct Template {
    /// Nothing for keys that match none, which have their shape as `template`.
    entry: Option<String>,
    template: String,
    requests: u64,
}

#[derive(Serialize)]
struct Tag {
    tag: String,
    slot: u16,
    requests: u64,
    peak_per_second: u64,
}

impl Report {
    pub(super) fn new(seen: &Seen<'_>, contract: &Contract, mask: &Mask) -> Self {
        let primaries: Vec<_> = (seen.primaries.iter())
            .map(|(address, counters)| {
                let [crossslot, moved, ask] = counters.errors;
                Primary {
                    address: address.clone(),
                    requests: counters.requests,
                    cpu_seconds: counters.cpu_seconds,
                    crossslot,
                    moved,
                    ask,
                }
            })
            .collect();
        let mut slots: Vec<_> = slot_counters(seen)
            .filter(|(_, counters)| counters.keys > 0 || counters.cpu_microseconds > Some(0))
            .map(
                |(
                    slot,
                    SlotCounters {
                        keys,
                        cpu_microseconds,
                        network_bytes,
                    },
                )| Slot {
                    slot,
                    keys,
                    cpu_microseconds,
                    network_bytes,
                },
            )
            .collect();
        slots.sort_by_key(|slot| (Reverse((slot.cpu_microseconds, slot.keys)), slot.slot));
        slots.truncate(HOTTEST);

        let monitored = seen.requests.as_ref().map(|requests| {
            let known = contract.entries().iter().map(|&entry| Template {
                entry: Some(contract::name(entry)),
                template: contract::template(entry),
                requests: requests.templates[entry.position()].0,
            });
            let strays = requests
                .strays
                .rows(20, mask)
                .into_iter()
                .map(|(template, weight, _)| Template {
                    entry: None,
                    template,
                    requests: weight.count,
                });
            let mut templates: Vec<_> = known
                .chain(strays)
                .filter(|template| template.requests > 0)
                .collect();
            templates.sort_by_key(|template| Reverse(template.requests));
            let tags = requests
                .tags
                .sorted(|hot| hot.tag.slot)
                .into_iter()
                .take(HOTTEST);
            Monitored {
                monitored_requests: requests.total,
                without_keys: requests.keyless,
                commands_in_scripts: requests.in_scripts,
                templates,
                tags: tags
                    .map(|(weight, hot)| Tag {
                        tag: mask.tag_name(&hot.tag),
                        slot: hot.tag.slot,
                        requests: weight.count,
                        peak_per_second: hot.peak,
                    })
                    .collect(),
                tag_undercount: requests.tags.undercount,
            }
        });

        let counted: Option<u64> = primaries
            .iter()
            .map(|primary| primary.requests)
            .reduce(|a, b| a + b);
        let crossslot = primaries.iter().map(|primary| primary.crossslot).sum();
        let mut report = Self {
            status: Status::of(crossslot > 0).with_problems(&seen.problems),
            partial: !seen.problems.is_empty(),
            problems: seen.problems.clone(),
            seconds: seen.seconds,
            requests: counted
                .or(seen.requests.as_ref().map(|requests| requests.total))
                .unwrap_or(0),
            crossslot,
            warnings: Vec::new(),
            primaries,
            slots,
            monitored,
        };
        report.warnings = report.warnings();
        report
    }

    fn warnings(&self) -> Vec<String> {
        let refused = (self.crossslot > 0).then(|| {
            format!(
                "{} requests were refused with CROSSSLOT; `keyschema slot` explains their keys",
                self.crossslot
            )
        });
        let others = (self.primaries.len() as u64).saturating_sub(1);
        let busy = self.primaries.iter().filter(|primary| {
            primary.requests >= 100
                && primary.requests * others > 2 * (self.requests - primary.requests)
        });
        let busy = busy.map(|primary| {
            format!(
                "{} serves over twice as many requests as the other primaries do on average",
                primary.address
            )
        });
        let hot = self.monitored.iter().flat_map(|monitored| {
            monitored.tags.iter().filter_map(|Tag { tag, slot, requests, .. }| {
                let share = percent(outsized(*requests, monitored.monitored_requests, 100)?);
                Some(format!("{tag}, in slot {slot}, gets {share} of the requests, which no resharding can spread"))
            })
        });
        refused.into_iter().chain(busy).chain(hot).collect()
    }

    pub(super) fn page(&self, seen: &Seen<'_>) -> Page {
        let primaries = self.primaries.iter().map(|primary| {
            let cpu = Some(percent(primary.cpu_seconds / self.seconds));
            let figures = [
                share(primary.requests, self.requests),
                cpu,
                count(primary.crossslot),
                count(primary.moved),
                count(primary.ask),
            ];
            Row::new(primary.requests, figures, &primary.address)
        });
        let slots = self.slots.iter().map(|slot| {
            let figures = [
                slot.cpu_microseconds.and_then(count),
                bytes(slot.network_bytes),
            ];
            Row {
                amount: slot.cpu_microseconds.unwrap_or(slot.keys),
                ..Row::new(slot.keys, figures, format!("slot {}", slot.slot))
            }
        });
        let mut tables = vec![Table {
            title: "Primaries",
            heads: vec!["requests", "share", "CPU", "CROSSSLOT", "MOVED", "ASK"],
            rows: primaries.collect(),
        }];
        if let Some(Monitored {
            monitored_requests: total,
            templates,
            tags,
            ..
        }) = &self.monitored
        {
            let templates = templates.iter().map(
                |Template {
                     entry,
                     template,
                     requests,
                 }| {
                    Row::new(
                        *requests,
                        [share(*requests, *total)],
                        format!(
                            "{template}  {}",
                            entry.as_deref().unwrap_or("(matches no entry)")
                        ),
                    )
                },
            );
            let tags = tags.iter().map(|tag| {
                Row::new(
                    tag.requests,
                    [share(tag.requests, *total), count(tag.peak_per_second)],
                    format!("{}, in slot {}", tag.tag, tag.slot),
                )
            });
            tables.push(Table {
                title: "Templates",
                heads: vec!["requests", "share"],
                rows: templates.collect(),
            });
            tables.push(Table {
                title: "Hottest tags",
                heads: vec!["requests", "share", "peak/s"],
                rows: tags.collect(),
            });
        }
        tables.push(Table {
            title: "Slots, by the servers' statistics",
            heads: vec!["keys", "CPU us", "network"],
            rows: slots.collect(),
        });

        let has_cpu = self
            .slots
            .iter()
            .any(|slot| slot.cpu_microseconds.is_some());
        let mut from_servers = vec![0; SLOT_COUNT.into()];
        for (slot, counters) in slot_counters(seen) {
            from_servers[usize::from(slot % SLOT_COUNT)] +=
                counters.cpu_microseconds.unwrap_or(counters.keys);
        }
        let from_servers = (!self.slots.is_empty()).then_some((
            if has_cpu {
                "microseconds of CPU"
            } else {
                "keys"
            },
            from_servers,
        ));
        Page {
            title: "Key traffic",
            summary: format!(
                "{} requests in {:.1} seconds.",
                count(self.requests).unwrap_or_default(),
                self.seconds
            ),
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
            tables,
            slots: seen
                .requests
                .as_ref()
                .map(|requests| ("requests", requests.slots.clone()))
                .or(from_servers),
        }
    }
}

fn slot_counters(seen: &Seen<'_>) -> impl Iterator<Item = (u16, SlotCounters)> {
    seen.primaries
        .iter()
        .flat_map(|(_, counters)| &counters.slots)
        .map(|(slot, counters)| (*slot, *counters))
}
