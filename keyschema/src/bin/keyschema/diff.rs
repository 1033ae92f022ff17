//! `keyschema diff`

use std::collections::HashMap;
use std::fmt::Write as _;
use std::path::PathBuf;

use anyhow::Result;
use keyschema::__private::{Piece, Shape, Template};
use keyschema::Prefix;
use serde::Serialize;

use crate::output::{BAD, GOOD, Output, Status, printable};
use crate::schema::{Id, Schemas, flat, joined, names};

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
    id: Id,
    pieces: Vec<Piece>,
    is_earlier_name: bool,
}

struct Comparison {
    old: Schemas,
    new: Schemas,
    report: Report,
}

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let [old, new] =
        [&arguments.old, &arguments.new].map(|path| Schemas::load(path, &Prefix::default()));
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
        for id in self.new.ids() {
            let (layout, entry) = (&self.new.layouts[id.schema], self.new.entry(id));
            let earlier = entry.was.iter().map(|old| (old.after.to_vec(), true));
            for (pieces, is_earlier_name) in
                [(flat(layout, entry), false)].into_iter().chain(earlier)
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
        let namesakes: HashMap<String, Id> =
            self.new.ids().map(|id| (self.new.name(id), id)).collect();
        let templates: Vec<_> = self
            .new
            .ids()
            .map(|id| {
                (
                    id,
                    Template::new(&self.new.layouts[id.schema], id.entry, ""),
                )
            })
            .collect();

        for id in self.old.ids().collect::<Vec<_>>() {
            let pieces = flat(&self.old.layouts[id.schema], self.old.entry(id));
            let forms = [fields_written_out(&pieces), pieces];
            let candidates = forms.iter().flat_map(|form| {
                heirs
                    .get(&skeleton(form))
                    .into_iter()
                    .flatten()
                    .map(move |heir| (form, heir))
            });
            // If the name lives on with another template, whoever has the old one is no heir.
            let namesake = namesakes.get(&self.old.name(id)).copied();
            let best = candidates.min_by_key(|(form, heir)| {
                (
                    Some(heir.id) != namesake,
                    narrowed(form, &heir.pieces).is_some(),
                )
            });
            match best.filter(|(_, heir)| {
                namesake.is_none_or(|namesake| self.new.name(namesake) == self.new.name(heir.id))
            }) {
                Some((form, heir)) => self.compare(id, form, heir, &templates),
                None => self.strand(id, namesake),
            }
        }
        self.report
    }

    fn change(&self, rule: &'static str, id: Id, message: String) -> Change {
        Change {
            rule,
            entry: self.old.name(id),
            template: self.old.template(id),
            message: printable(&message),
        }
    }

    fn find(&mut self, rule: &'static str, id: Id, message: String) {
        self.report.findings.push(self.change(rule, id, message));
    }

    fn strand(&mut self, id: Id, namesake: Option<Id>) {
        let cure = format!("#[was = {:?}]", self.old.key(id).template);
        let Some(namesake) = namesake else {
            let message = format!(
                "no entry has this template any more, so stored keys are stranded; delete them first, or add {cure} to the entry that replaces it"
            );
            return self.find("entry_removed", id, message);
        };
        let same_tag = skeleton(self.old.layouts[id.schema].tag)
            == skeleton(self.new.layouts[namesake.schema].tag);
        let (rule, what) = if same_tag {
            ("template_changed", "template")
        } else {
            ("tag_changed", "tag")
        };
        let now = self.new.template(namesake);
        self.find(
            rule,
            id,
            format!(
                "the {what} changed, to {now}, so stored keys are stranded; add {cure} and migrate"
            ),
        );
    }

    fn compare(&mut self, id: Id, pieces: &[Piece], heir: &Heir, templates: &[(Id, Template)]) {
        let findings_before = self.report.findings.len();
        if self.old.contract.schemas[id.schema].prefixed
            != self.new.contract.schemas[heir.id.schema].prefixed
        {
            self.find("prefix_changed", id, "its struct gained or lost a prefix, which strands stored keys unless that prefix is empty".into());
        }
        if let (Some(old), Some(new)) = (
            &self.old.key(id).redis_type,
            &self.new.key(heir.id).redis_type,
        ) && old != new
        {
            self.find("type_changed", id, format!("the type changed from {old} to {new}, so commands on stored keys would fail with WRONGTYPE; give the new type a new name"));
        }
        let (old_names, new_names): (Vec<_>, Vec<_>) =
            (names(pieces).collect(), names(&heir.pieces).collect());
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
                self.new.template(heir.id)
            );
            self.report
                .renames
                .push(self.change("renamed", id, message));
        }
        self.takeovers(id, heir, templates);
    }

    /// Reports each new entry that would claim keys which `id` has stored.
    fn takeovers(&mut self, id: Id, heir: &Heir, templates: &[(Id, Template)]) {
        let old = Template::new(&self.old.layouts[id.schema], id.entry, "");
        let is_channel = |key: &keyschema::__private::contract::Key| {
            key.redis_type.as_deref() == Some("channel")
        };
        for (rival, template) in templates.iter().filter(|(rival, _)| *rival != heir.id) {
            let Some(Ok(key)) = old.common_key(template) else {
                continue;
            };
            let owner = |schemas: &Schemas, schema: usize| schemas.layouts[schema].owner(&key);
            let is_taken = match owner(&self.new, rival.schema) {
                Some(entry) => entry == rival.entry,
                // A tie, so the key now belongs to neither.
                None => rival.schema == heir.id.schema,
            };
            let was_shared = (0..self.old.layouts.len())
                .any(|schema| schema != id.schema && owner(&self.old, schema).is_some());
            let same_namespace = is_channel(self.old.key(id)) == is_channel(self.new.key(*rival));
            if is_taken
                && same_namespace
                && !was_shared
                && owner(&self.old, id.schema) == Some(id.entry)
            {
                let (name, template) = (self.new.name(*rival), self.new.template(*rival));
                self.find("keys_taken_over", id, format!("{name}, {template}, takes over stored keys such as {key}; give it a word that these cannot have"));
            }
        }
    }
}

/// The literal text, with `None` for each value.
fn skeleton(pieces: &[Piece]) -> Vec<Option<&'static str>> {
    pieces
        .iter()
        .map(|piece| {
            if let Piece::Literal(text) = piece {
                Some(*text)
            } else {
                None
            }
        })
        .collect()
}

fn fields_written_out(pieces: &[Piece]) -> Vec<Piece> {
    joined(pieces.iter().flat_map(|piece| match piece {
        Piece::Value(_, Shape::Composite(fields)) => fields_written_out(fields),
        other => vec![*other],
    }))
}

/// The first value that has spellings in `old` which it has not in `new`.
fn narrowed(old: &[Piece], new: &[Piece]) -> Option<&'static str> {
    old.iter().zip(new).find_map(|pair| match pair {
        (Piece::Value(name, old), Piece::Value(_, new)) if !covers(new, old) => Some(*name),
        _ => None,
    })
}

fn covers(new: &Shape, old: &Shape) -> bool {
    // Bounds are canonical decimals of one sign, so the longer is the farther from zero.
    let reaches = |a: &str, b: &str| (a.len(), a) >= (b.len(), b);
    match (new, old) {
        (Shape::Integer(new), Shape::Integer(old)) => {
            reaches(new.min, old.min)
                && reaches(new.max, old.max)
                && new.allows_zero >= old.allows_zero
        }
        (Shape::Words(new), Shape::Words(old)) => old.iter().all(|word| new.contains(word)),
        (Shape::Composite(new), Shape::Composite(old)) => {
            skeleton(new) == skeleton(old) && narrowed(old, new).is_none()
        }
        // The same value would no longer be encoded, and so give another key.
        (Shape::Text, Shape::Escaped) => false,
        (Shape::Text, _) | (Shape::Ip, Shape::Ipv4 | Shape::Ipv6) => true,
        _ => new == old,
    }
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
