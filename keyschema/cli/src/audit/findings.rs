//! From the counts to a report.

use std::cmp::Reverse;

use serde::Serialize;

use super::census::{Census, Fault, Rules};
use crate::contract;
use crate::heaviest::{Weight, outsized};
use crate::mask::show;
use crate::output::{Status, printable};
use crate::report::{Page, Row, Table, bytes, count, percent, share};

const SHAPES: usize = 50;
const HEAVIEST: usize = 10;

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    partial: bool,
    problems: Vec<String>,
    #[serde(flatten)]
    total: Amount,
    ignored: u64,
    vanished: u64,
    migration_receipts: u64,
    findings: Vec<Finding>,
    warnings: Vec<String>,
    templates: Vec<Template>,
    primaries: Vec<Primary>,
    tags: Vec<Heavy>,
    /// No tag's number of keys is short by more than this.
    tag_undercount: u64,
    slots_in_use: usize,
    slots: Vec<Heavy>,
}

#[derive(Clone, Copy, Serialize)]
struct Amount {
    keys: u64,
    bytes: Option<u64>,
}

#[derive(Serialize)]
struct Finding {
    kind: &'static str,
    #[serde(flatten)]
    amount: Amount,
    /// A template, or the shape of keys that have none.
    subject: String,
    message: String,
    example: Option<String>,
}

#[derive(Serialize)]
struct Template {
    entry: String,
    template: String,
    #[serde(flatten)]
    amount: Amount,
    largest_bytes: Option<u64>,
    largest_slot: Option<u16>,
    largest_key: Option<String>,
}

#[derive(Serialize)]
struct Primary {
    address: String,
    slots: usize,
    #[serde(flatten)]
    amount: Amount,
}

/// A tag, or a slot.
#[derive(Serialize)]
struct Heavy {
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<String>,
    slot: u16,
    #[serde(flatten)]
    amount: Amount,
}

impl Report {
    pub fn new(census: &Census, rules: &Rules<'_>) -> Self {
        let mask = &rules.mask;
        let amount = |weight: Weight| Amount {
            keys: weight.count,
            bytes: census.has_memory.then_some(weight.bytes),
        };

        let faults = census.faults.iter().map(|(fault, (weight, sample))| {
            let (kind, subject, message) = explain(fault, rules);
            Finding {
                kind,
                amount: amount(*weight),
                subject,
                message,
                example: show(sample),
            }
        });
        let strays =
            census
                .strays
                .rows(SHAPES, mask)
                .into_iter()
                .map(|(subject, weight, example)| Finding {
                    kind: "unknown",
                    amount: amount(weight),
                    subject,
                    message: "matches no entry".to_owned(),
                    example,
                });
        let findings: Vec<_> = faults.chain(strays).collect();

        let mut templates: Vec<_> = rules
            .contract
            .entries()
            .iter()
            .zip(&census.templates)
            .map(|(&entry, counted)| Template {
                entry: contract::name(entry),
                template: contract::template(entry),
                amount: amount(counted.weight),
                largest_bytes: counted.largest.as_ref().map(|(bytes, ..)| *bytes),
                largest_slot: counted.largest.as_ref().map(|(_, slot, _)| *slot),
                largest_key: counted.largest.as_ref().and_then(|(.., key)| show(key)),
            })
            .collect();
        templates.sort_by_key(|template| Reverse((template.amount.bytes, template.amount.keys)));

        let tags = heaviest(census.tags.sorted(|tag| tag.slot), census.total);
        let tags: Vec<_> = tags
            .map(|(weight, tag)| Heavy {
                tag: Some(mask.tag_name(tag)),
                slot: tag.slot,
                amount: amount(weight),
            })
            .collect();
        let in_use: Vec<_> = census
            .slots
            .iter()
            .copied()
            .zip(0..)
            .filter(|(weight, _)| weight.count > 0)
            .collect();
        let slots_in_use = in_use.len();
        let slots: Vec<_> = heaviest(in_use, census.total)
            .map(|(weight, slot)| Heavy {
                tag: None,
                slot,
                amount: amount(weight),
            })
            .collect();

        // A slot that is heavy because of one tag needs no warning of its own.
        let warned: Vec<_> = tags
            .iter()
            .filter_map(|tag| Some((tag.slot, tag.warning(census.total)?)))
            .collect();
        let others = slots
            .iter()
            .filter(|slot| warned.iter().all(|(hot, _)| *hot != slot.slot))
            .filter_map(|slot| slot.warning(census.total));
        let warnings = warned
            .iter()
            .map(|(_, warning)| warning.clone())
            .chain(others)
            .collect();

        let primaries = census.primaries.iter().map(|primary| Primary {
            address: primary.address.clone(),
            slots: primary.slots,
            amount: amount(primary.weight),
        });
        Self {
            status: Status::of(!findings.is_empty())
                .with_problems(&Vec::from_iter(census.problems.clone())),
            partial: !census.problems.is_empty(),
            problems: census.problems.iter().cloned().collect(),
            total: amount(census.total),
            ignored: census.ignored,
            vanished: census.vanished,
            migration_receipts: census.receipts,
            findings,
            warnings,
            templates,
            primaries: primaries.collect(),
            tags,
            tag_undercount: census.tags.undercount,
            slots_in_use,
            slots,
        }
    }

    pub fn page(&self, census: &Census) -> Page {
        let row = |amount: Amount, last: Option<String>, label: String| {
            Row::new(
                amount.keys,
                [
                    share(amount.keys, self.total.keys),
                    bytes(amount.bytes),
                    last,
                ],
                label,
            )
        };
        let table = |title, last, rows: Vec<Row>| Table {
            title,
            heads: vec!["keys", "share", "memory", last],
            rows,
        };
        let example =
            |key: &Option<String>, what: &str| key.as_ref().map(|key| format!("{what} {key}"));

        let findings = self.findings.iter().map(|finding| {
            let note = [
                Some(finding.message.clone()),
                example(&finding.example, "such as"),
            ]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>();
            Row {
                note: Some(note.join("; ")),
                ..row(finding.amount, None, finding.subject.clone())
            }
        });
        let templates = self
            .templates
            .iter()
            .filter(|template| template.amount.keys > 0)
            .map(|template| {
                let label = format!("{}  {}", template.template, template.entry);
                Row {
                    note: example(&template.largest_key, "the largest is"),
                    ..row(template.amount, bytes(template.largest_bytes), label)
                }
            });
        let primaries = self.primaries.iter().map(|primary| {
            row(
                primary.amount,
                count(primary.slots as u64),
                primary.address.clone(),
            )
        });
        let heavy = |all: &[Heavy]| {
            all.iter()
                .map(|heavy| row(heavy.amount, None, heavy.name()))
                .collect()
        };

        let figure = |number| count(number).unwrap_or_default();
        let memory = bytes(self.total.bytes)
            .map(|bytes| format!(", {bytes},"))
            .unwrap_or_default();
        let mut summary = format!(
            "{} keys{memory} in {} slots.",
            figure(self.total.keys),
            figure(self.slots_in_use as u64)
        );
        for (number, what) in [
            (self.ignored, "Ignored"),
            (self.vanished, "Gone during the scan"),
            (self.migration_receipts, "Receipts of a migration"),
        ] {
            summary.extend((number > 0).then(|| format!(" {what}: {}.", figure(number))));
        }
        Page {
            title: "Key audit",
            summary,
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
            tables: vec![
                table("Findings", "", findings.collect()),
                table("Templates", "largest", templates.collect()),
                table("Primaries", "slots", primaries.collect()),
                table("Heaviest tags", "", heavy(&self.tags)),
                table("Heaviest slots", "", heavy(&self.slots)),
            ],
            slots: Some((
                "keys",
                census.slots.iter().map(|weight| weight.count).collect(),
            )),
        }
    }
}

/// By the larger of their two shares, of keys and of memory.
fn heaviest<T>(mut all: Vec<(Weight, T)>, total: Weight) -> impl Iterator<Item = (Weight, T)> {
    let share = |weight: &Weight| {
        (weight.count as f64 / total.count.max(1) as f64)
            .max(weight.bytes as f64 / total.bytes.max(1) as f64)
    };
    all.sort_by(|a, b| share(&b.0).total_cmp(&share(&a.0)));
    all.into_iter().take(HEAVIEST)
}

impl Heavy {
    fn name(&self) -> String {
        self.tag
            .as_ref()
            .map_or(format!("slot {}", self.slot), |tag| {
                format!("{tag}, in slot {}", self.slot)
            })
    }

    fn warning(&self, total: Weight) -> Option<String> {
        let keys = outsized(self.amount.keys, total.count, 100)
            .map(|share| format!("{} of the keys", percent(share)));
        let memory = outsized(self.amount.bytes.unwrap_or(0), total.bytes, 1 << 20)
            .map(|share| format!("{} of the memory", percent(share)));
        let shares: Vec<String> = [keys, memory].into_iter().flatten().collect();
        (!shares.is_empty()).then(|| {
            format!(
                "{} holds {}, which no resharding can spread",
                self.name(),
                shares.join(" and ")
            )
        })
    }
}

/// The kind, the subject and the message.
fn explain(fault: &Fault, rules: &Rules<'_>) -> (&'static str, String, String) {
    let entry = |position: usize| rules.contract.entries()[position];
    let ttl = |id| indicatif::HumanDuration(entry(id).ttl().unwrap_or_default());
    match fault {
        Fault::WrongType(id, found) => {
            let declared = entry(*id)
                .redis_type()
                .map_or("", |declared| declared.name());
            (
                "wrong_type",
                contract::template(entry(*id)),
                format!(
                    "wrong type: {}, where {} is a {declared}",
                    printable(found),
                    contract::name(entry(*id))
                ),
            )
        }
        Fault::MissingTtl(id) => (
            "missing_ttl",
            contract::template(entry(*id)),
            format!(
                "missing TTL: {} lives at most {}",
                contract::name(entry(*id)),
                ttl(*id)
            ),
        ),
        Fault::LongTtl(id) => (
            "ttl_too_long",
            contract::template(entry(*id)),
            format!(
                "TTL too long: {} lives at most {}",
                contract::name(entry(*id)),
                ttl(*id)
            ),
        ),
        Fault::Near(index) => {
            let near = rules.near_misses.get(*index);
            (near.mistake.name(), near.template(), near.explain())
        }
        Fault::UnfinishedMove => (
            "unfinished_migration",
            "keyschema:move:{<n>}:stash:<old name>".to_owned(),
            "a move is under way or was cut short; run `keyschema migrate --apply` to finish it"
                .to_owned(),
        ),
    }
}
