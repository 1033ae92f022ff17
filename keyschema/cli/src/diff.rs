//! `keyschema diff`

use std::collections::HashMap;
use std::fmt::Write as _;
use std::path::PathBuf;
use std::ptr;

use anyhow::Result;
use keyschema::contract::{Entry, Schema};
use keyschema::{Contract, Prefix, RedisType};
use keyschema_core::{Overlap, Piece, Shape, Template, join, skeleton, values};
use serde::Serialize;

use crate::contract;
use crate::output::{BAD, GOOD, Output, Status, printable};

/// List the changes between two contracts that would strand or misread stored keys
///
/// Entries are paired by their templates, so renaming a Rust item is no finding.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  git show main:docs/keys.json | keyschema diff - docs/keys.json")]
pub struct Arguments {
    /// The contract that the stored keys were written under, or - for standard input
    old: PathBuf,
    /// The contract that is to replace it
    new: PathBuf,
}

#[derive(Serialize)]
struct Report {
    status: Status,
    findings: Vec<Change>,
    /// Declared with `#[was]`, and so no findings.
    renames: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    rule: &'static str,
    entry: String,
    template: String,
    message: String,
}

/// A template of the new contract, under which an old entry's keys are still known.
#[derive(Clone)]
struct Heir {
    id: Entry,
    pieces: Vec<Piece<String>>,
    is_earlier_name: bool,
}

struct Comparison {
    old: Contract,
    new: Contract,
    report: Report,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let [old, new] =
        [&arguments.old, &arguments.new].map(|path| contract::load(path, &Prefix::default()));
    let report = Report {
        status: Status::Ok,
        findings: Vec::new(),
        renames: Vec::new(),
    };
    let mut report = Comparison {
        old: old?,
        new: new?,
        report,
    }
    .run();
    report.status = Status::of(!report.findings.is_empty(), false);
    output.print(&report, || report.text())?;
    Ok(report.status)
}

impl Comparison {
    fn run(mut self) -> Report {
        let mut heirs: HashMap<_, Vec<Heir>> = HashMap::new();
        for &id in self.new.entries() {
            let earlier = id
                .declared()
                .was
                .iter()
                .map(|old| (Template::flat(old.after).flatten(), true));
            for (pieces, is_earlier_name) in
                [(id.pieces().flatten(), false)].into_iter().chain(earlier)
            {
                for pieces in [pieces.clone(), fields_written_out(&pieces)] {
                    heirs.entry(skeleton(&pieces)).or_default().push(Heir {
                        id,
                        pieces,
                        is_earlier_name,
                    });
                }
            }
        }
        let namesakes: HashMap<String, Entry> = self
            .new
            .entries()
            .iter()
            .copied()
            .map(|id| (contract::name(id), id))
            .collect();

        for id in self.old.entries().to_vec() {
            let pieces = id.pieces().flatten();
            let forms = [fields_written_out(&pieces), pieces];
            let candidates = forms.iter().flat_map(|form| {
                heirs
                    .get(&skeleton(form))
                    .into_iter()
                    .flatten()
                    .map(move |heir| (form, heir))
            });
            // If the name lives on with another template, whoever has the old one is no heir.
            let namesake = namesakes.get(&contract::name(id)).copied();
            let best = candidates.min_by_key(|(form, heir)| {
                (
                    Some(heir.id) != namesake,
                    narrowed(form, &heir.pieces).is_some(),
                )
            });
            match best.filter(|(_, heir)| {
                namesake.is_none_or(|namesake| contract::name(namesake) == contract::name(heir.id))
            }) {
                Some((form, heir)) => self.compare(id, form, heir),
                None => self.strand(id, namesake),
            }
        }
        self.report
    }

    fn change(&self, rule: &'static str, id: Entry, message: String) -> Change {
        Change {
            rule,
            entry: contract::name(id),
            template: contract::template(id),
            message: printable(&message),
        }
    }

    fn find(&mut self, rule: &'static str, id: Entry, message: String) {
        self.report.findings.push(self.change(rule, id, message));
    }

    fn strand(&mut self, id: Entry, namesake: Option<Entry>) {
        let cure = format!("#[was = {:?}]", id.template());
        let Some(namesake) = namesake else {
            let message = format!(
                "no entry has this template any more, so stored keys are stranded; delete them first, or add {cure} to the entry that replaces it"
            );
            return self.find("entry_removed", id, message);
        };
        let same_tag =
            skeleton(id.schema().layout().tag) == skeleton(namesake.schema().layout().tag);
        let (rule, what) = if same_tag {
            ("template_changed", "template")
        } else {
            ("tag_changed", "tag")
        };
        let now = contract::template(namesake);
        self.find(
            rule,
            id,
            format!(
                "the {what} changed, to {now}, so stored keys are stranded; add {cure} and migrate"
            ),
        );
    }

    fn compare(&mut self, id: Entry, pieces: &[Piece<String>], heir: &Heir) {
        let findings_before = self.report.findings.len();
        if id.schema().is_prefixed() != heir.id.schema().is_prefixed() {
            self.find("prefix_changed", id, "its struct gained or lost a prefix, which strands stored keys unless that prefix is empty".into());
        }
        if let (Some(old), Some(new)) = (id.redis_type(), heir.id.redis_type())
            && old != new
        {
            self.find("type_changed", id, format!("the type changed from {old} to {new}, so commands on stored keys would fail with WRONGTYPE; give the new type a new name"));
        }
        let (old_names, new_names): (Vec<_>, Vec<_>) = (
            values(pieces).map(|(name, _)| name).collect(),
            values(&heir.pieces).map(|(name, _)| name).collect(),
        );
        if let Some(name) = narrowed(pieces, &heir.pieces) {
            self.find("value_narrowed", id, format!("the type of `{name}` was narrowed or is spelled differently, so some stored keys could no longer be built or read"));
        } else if old_names
            .iter()
            .zip(&new_names)
            .any(|(old, new)| old != new && new_names.contains(old) && old_names.contains(new))
        {
            self.find(
                "values_reordered",
                id,
                "its values changed places, so stored keys would be read with each other's values"
                    .into(),
            );
        }
        if self.report.findings.len() > findings_before {
            return;
        }
        if heir.is_earlier_name {
            let message = format!(
                "is now {}; run `keyschema migrate`",
                contract::template(heir.id)
            );
            self.report
                .renames
                .push(self.change("renamed", id, message));
        }
        self.takeovers(id, heir);
    }

    /// Reports each new entry that would claim keys which `id` has stored.
    fn takeovers(&mut self, id: Entry, heir: &Heir) {
        let is_channel = |entry: Entry| entry.redis_type() == Some(RedisType::Channel);
        for rival in self.new.entries().to_vec() {
            if rival == heir.id {
                continue;
            }
            let Overlap::Found(key) = id.pieces().overlap(rival.pieces()) else {
                continue;
            };
            let key = key.as_str();
            let has_owner = |schema: &Schema| schema.layout().owner(key).is_some();
            let is_taken = if has_owner(rival.schema()) {
                owns(rival, key)
            } else {
                // A tie, so the key now belongs to neither.
                ptr::eq(rival.schema(), heir.id.schema())
            };
            let was_shared = self
                .old
                .schemas()
                .iter()
                .any(|schema| !ptr::eq(schema, id.schema()) && has_owner(schema));
            if is_taken && is_channel(id) == is_channel(rival) && !was_shared && owns(id, key) {
                let (name, template) = (contract::name(rival), contract::template(rival));
                self.find("keys_taken_over", id, format!("{name}, {template}, takes over stored keys such as {key}; give it a word that these cannot have"));
            }
        }
    }
}

/// Whether the key is the entry's, among the entries of its own struct.
fn owns(entry: Entry, key: &str) -> bool {
    let layout = entry.schema().layout();
    layout
        .owner(key)
        .is_some_and(|index| ptr::eq(&layout.entries[index], entry.declared()))
}

fn fields_written_out(pieces: &[Piece<String>]) -> Vec<Piece<String>> {
    join(pieces.iter().flat_map(|piece| match piece {
        Piece::Value(_, Shape::Composite(fields)) => {
            fields_written_out(&join(fields.iter().copied()))
        }
        other => vec![other.clone()],
    }))
}

/// The first value that has spellings in `old` which it has not in `new`.
fn narrowed<'a>(old: &'a [Piece<String>], new: &[Piece<String>]) -> Option<&'a str> {
    old.iter().zip(new).find_map(|pair| match pair {
        (Piece::Value(name, old), Piece::Value(_, new)) if !new.covers(old) => Some(name.as_str()),
        _ => None,
    })
}

impl Report {
    fn text(&self) -> String {
        let mut text = String::new();
        for (change, style) in self
            .findings
            .iter()
            .map(|change| (change, BAD))
            .chain(self.renames.iter().map(|change| (change, GOOD)))
        {
            let Change {
                rule,
                entry,
                template,
                message,
            } = change;
            let _ = writeln!(
                text,
                "{style}{rule}{style:#}  {entry}, {template}\n  {message}"
            );
        }
        if self.findings.is_empty() {
            let _ = writeln!(
                text,
                "{GOOD}No change strands or misreads stored keys.{GOOD:#}"
            );
        }
        text
    }
}
