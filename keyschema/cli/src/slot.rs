//! `keyschema slot`

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use keyschema::{Contract, Prefix, hash_tag};
use serde::Serialize;
use unicode_width::UnicodeWidthStr as _;

use crate::near_miss::{NearMisses, most_similar};
use crate::output::{BAD, GOOD, Output, Status, printable, shown};
use crate::{contract, input};

/// Show each key's slot and hashed part, and why keys do not share one
///
/// The first thing to run on a CROSSSLOT error. Keys that share a slot only by luck are a finding
/// too, as is a key that the contract does not know.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  keyschema slot 'product:{sku:8472}:price' 'promo:{8472}:state'
  redis-cli --scan --pattern 'order:*42*' | keyschema slot --schema docs/keys.json")]
pub struct Arguments {
    /// The keys; without any, one a line from standard input, raw or quoted
    #[arg(value_name = "KEY")]
    keys: Vec<OsString>,

    /// Also show each key's entry and values, by this contract
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,

    /// The environment's prefix, for the structs that have one
    #[arg(long, requires = "schema")]
    prefix: Option<Prefix>,

    /// Has no effect here: keys that you give are always shown
    #[arg(long, hide = true)]
    show_values: bool,
}

#[derive(Serialize)]
struct Report {
    status: Status,
    same_slot: bool,
    same_tag: bool,
    keys: Vec<Row>,
}

#[derive(Default, Serialize)]
struct Row {
    key: String,
    slot: u16,
    tag: Option<String>,
    /// Why it does not go with the others.
    reason: Option<&'static str>,
    explanation: Option<String>,
    entry: Option<String>,
    template: Option<String>,
    values: BTreeMap<&'static str, String>,
    nearest: Option<String>,
    /// What stands before the hashed part, that part, and the rest.
    #[serde(skip)]
    thirds: [String; 3],
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let prefix = arguments.prefix.unwrap_or_default();
    let contract = arguments
        .schema
        .map(|path| contract::load(&path, &prefix))
        .transpose()?;
    let near_misses = contract.as_ref().map(NearMisses::new);
    let mut keys: Vec<Vec<u8>> = arguments
        .keys
        .into_iter()
        .map(OsString::into_encoded_bytes)
        .collect();
    if keys.is_empty() {
        input::for_each_line(Path::new("-"), &indicatif::ProgressBar::hidden(), |line| {
            keys.push(input::listed_key(line).into());
            Ok(())
        })?;
    }
    ensure!(
        !keys.is_empty(),
        "no keys were given, as arguments or on standard input"
    );

    let model = model(&keys);
    let same_tag = keys.iter().all(|key| hashed(key) == hashed(model));
    let mut rows: Vec<Row> = keys.iter().map(|key| Row::new(key)).collect();
    for (row, key) in rows.iter_mut().zip(&keys) {
        if !same_tag {
            (row.reason, row.explanation) = why_apart(key, model).unzip();
        }
        if let (Some(contract), Some(near_misses)) = (&contract, &near_misses) {
            row.identify(key, contract, near_misses);
        }
    }
    let has_unknown = contract.is_some() && rows.iter().any(|row| row.entry.is_none());
    let same_slot = rows.iter().all(|row| row.slot == rows[0].slot);
    let report = Report {
        status: Status::of(!same_tag || has_unknown, false),
        same_slot,
        same_tag,
        keys: rows,
    };
    output.print(&report, || report.text())?;
    Ok(report.status)
}

fn hashed(key: &[u8]) -> &[u8] {
    hash_tag(key).unwrap_or(key)
}

/// The key that the others are compared with: one with the commonest tag, and no further braces.
fn model(keys: &[Vec<u8>]) -> &[u8] {
    let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
    keys.iter()
        .for_each(|key| *counts.entry(hashed(key)).or_default() += 1);
    let has_one_pair = |key: &[u8]| key.iter().filter(|&&byte| byte == b'{').count() == 1;
    keys.iter()
        .rev()
        .max_by_key(|key| {
            (
                hash_tag(key).is_some(),
                counts[hashed(key)],
                has_one_pair(key),
            )
        })
        .map_or(&[], Vec::as_slice)
}

fn why_apart(key: &[u8], model: &[u8]) -> Option<(&'static str, String)> {
    let (tag, wanted) = match (hash_tag(key), hash_tag(model)) {
        (_, Some(wanted)) if hashed(key) == wanted => return None,
        (Some(tag), Some(wanted)) => (tag, wanted),
        _ => {
            let (reason, what) = match key.iter().position(|&byte| byte == b'{') {
                None => ("no_tag", "it has no tag"),
                Some(open) if key.get(open + 1) == Some(&b'}') => (
                    "empty_tag",
                    "its first braces are empty, {}, and later ones do not count",
                ),
                Some(_) => (
                    "unclosed_brace",
                    "its brace is never closed, which makes no tag",
                ),
            };
            return Some((reason, format!("{what}, so the whole key is hashed")));
        }
    };
    let (found, expected) = (shown(tag), shown(wanted));
    let words = |tag| -> Vec<&[u8]> {
        <[u8]>::split(tag, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).collect()
    };
    Some(
        if memchr::memmem::find(key, &[b"{", wanted, b"}"].concat()).is_some() {
            (
                "earlier_brace",
                format!(
                    "an earlier brace makes {{{found}}} the tag, and {{{expected}}} is ignored"
                ),
            )
        } else if words(tag).last() == words(wanted).last()
            || words(tag).starts_with(&words(wanted))
            || words(wanted).starts_with(&words(tag))
        {
            (
                "different_label",
                format!(
                    "{{{found}}} has a different label than {{{expected}}}; all the text in the braces is hashed"
                ),
            )
        } else {
            (
                "different_tag",
                format!("{{{found}}} is a different tag than {{{expected}}}"),
            )
        },
    )
}

impl Row {
    fn new(key: &[u8]) -> Self {
        let tag = hash_tag(key);
        let start = tag
            .and_then(|_| key.iter().position(|&byte| byte == b'{'))
            .map_or(0, |open| open + 1);
        let thirds = [
            &key[..start],
            hashed(key),
            &key[start + hashed(key).len()..],
        ]
        .map(shown);
        Self {
            key: shown(key),
            slot: keyschema::slot(key),
            tag: tag.map(shown),
            thirds,
            ..Self::default()
        }
    }

    fn identify(&mut self, key: &[u8], contract: &Contract, near_misses: &NearMisses) {
        if let Some(reading) = contract.read(key) {
            self.entry = Some(contract::name(reading.entry()));
            self.template = Some(contract::template(reading.entry()));
            for (name, value) in reading.values() {
                self.values.insert(name, shown(value.as_bytes()));
            }
        } else if let Some(near) = near_misses.likeliest(key) {
            self.nearest = Some(near.explain());
        } else {
            self.nearest = most_similar(contract, key).map(contract::name_and_template);
        }
    }
}

impl Report {
    fn text(&self) -> String {
        let mut text = String::new();
        for row in &self.keys {
            let ([before, hashed, after], style) =
                (&row.thirds, if row.reason.is_some() { BAD } else { GOOD });
            let _ = writeln!(
                text,
                "slot {:>5}  {before}{style}{hashed}{style:#}{after}",
                row.slot
            );
            let why = row
                .explanation
                .as_ref()
                .map(|why| format!(" {why}"))
                .unwrap_or_default();
            let _ = writeln!(
                text,
                "{}{style}{}{why}{style:#}",
                " ".repeat(12 + before.width()),
                "^".repeat(hashed.width())
            );
            if let (Some(entry), Some(template)) = (&row.entry, &row.template) {
                let values: String = row
                    .values
                    .iter()
                    .map(|(name, value)| format!(", {} = {value}", printable(name)))
                    .collect();
                let _ = writeln!(text, "{:12}{entry}, {template}{values}", "");
            } else if let Some(nearest) = &row.nearest {
                let _ = writeln!(
                    text,
                    "{:12}{BAD}matches no entry{BAD:#}; the nearest is {nearest}",
                    ""
                );
            }
        }
        let slot = self.keys[0].slot;
        let _ = match (self.same_tag, self.same_slot) {
            _ if self.keys.len() == 1 => Ok(()),
            (true, _) => {
                writeln!(
                    text,
                    "{GOOD}All keys share a hash tag, and slot {slot}.{GOOD:#}"
                )
            }
            (false, true) => writeln!(
                text,
                "{BAD}The keys are in slot {slot} only by luck:{BAD:#} with other IDs they would give CROSSSLOT."
            ),
            (false, false) => writeln!(
                text,
                "{BAD}The keys are in different slots:{BAD:#} one command with all of them gives CROSSSLOT."
            ),
        };
        text
    }
}
