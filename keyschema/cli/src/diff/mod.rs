//! `keyschema diff`

mod pairing;
mod report;
mod rules;
mod takeover;

use std::path::PathBuf;

use anyhow::Result;
use keyschema::{Contract, Prefix};

use self::pairing::{NewEntries, Origin, Pairing};
use self::report::Report;
use crate::contract;
use crate::output::{Output, Status};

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

pub fn run(arguments: &Arguments, output: &Output) -> Result<Status> {
    let old = contract::load(&arguments.old, &Prefix::default())?;
    let new = contract::load(&arguments.new, &Prefix::default())?;

    let report = compare(&old, &new);
    output.print(&report, || report.to_string())?;
    Ok(report.status)
}

fn compare(old: &Contract, new: &Contract) -> Report {
    let new_entries = NewEntries::new(new);
    let mut findings = Vec::new();
    let mut renames = Vec::new();

    for &entry in old.entries() {
        match new_entries.pair(entry) {
            Pairing::Removed => findings.push(rules::removed(entry)),
            Pairing::SameNameOnly(new_entry) => findings.push(rules::changed(entry, new_entry)),
            Pairing::SameTemplate(pair) => {
                let mut breaks = rules::check(&pair);

                // A takeover matters only for keys that the entry could otherwise still read.
                if breaks.is_empty() {
                    breaks = takeover::find(&pair, old, new);
                    if pair.origin != Origin::CurrentName {
                        renames.push(rules::renamed(&pair));
                    }
                }
                findings.append(&mut breaks);
            }
        }
    }

    Report::new(findings, renames)
}
