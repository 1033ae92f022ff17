//! The changes, as JSON and as text.

use std::fmt;

use anstyle::Style;
use keyschema::contract::Entry;
use serde::Serialize;

use crate::contract;
use crate::output::{BAD, GOOD, Status, printable};

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
    findings: Vec<Change>,
    /// Declared with `#[was]`, and so no findings.
    renames: Vec<Change>,
}

/// What happened to one entry of the old contract.
#[derive(Serialize)]
pub struct Change {
    rule: Rule,
    entry: String,
    template: String,
    message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(into = "&str")]
pub enum Rule {
    TemplateChanged,
    TagChanged,
    EntryRemoved,
    PrefixChanged,
    TypeChanged,
    ValueNarrowed,
    ValuesReordered,
    KeysTakenOver,
    Renamed,
}

impl Report {
    pub fn new(findings: Vec<Change>, renames: Vec<Change>) -> Self {
        Self {
            status: Status::of(!findings.is_empty()),
            findings,
            renames,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for finding in &self.findings {
            finding.write(f, BAD)?;
        }
        for rename in &self.renames {
            rename.write(f, GOOD)?;
        }

        if self.findings.is_empty() {
            writeln!(
                f,
                "{GOOD}No change strands or misreads stored keys.{GOOD:#}"
            )?;
        }
        Ok(())
    }
}

impl Change {
    pub fn new(rule: Rule, old: Entry, message: &str) -> Self {
        Self {
            rule,
            entry: contract::name(old),
            template: contract::template(old),
            message: printable(message),
        }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, style: Style) -> fmt::Result {
        let rule: &str = self.rule.into();
        writeln!(
            f,
            "{style}{rule}{style:#}  {}, {}",
            self.entry, self.template
        )?;
        writeln!(f, "  {}", self.message)
    }
}

/// The name in reports and in the manual.
impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        match rule {
            Rule::TemplateChanged => "template_changed",
            Rule::TagChanged => "tag_changed",
            Rule::EntryRemoved => "entry_removed",
            Rule::PrefixChanged => "prefix_changed",
            Rule::TypeChanged => "type_changed",
            Rule::ValueNarrowed => "value_narrowed",
            Rule::ValuesReordered => "values_reordered",
            Rule::KeysTakenOver => "keys_taken_over",
            Rule::Renamed => "renamed",
        }
    }
}
