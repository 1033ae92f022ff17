//! Each key with its slot, as JSON and as text.

use std::collections::BTreeMap;
use std::fmt;

use keyschema::{Contract, hash_tag};
use serde::Serialize;
use unicode_width::UnicodeWidthStr as _;

use crate::contract;
use crate::near_miss::{NearMisses, most_similar};
use crate::output::{BAD, GOOD, Status, printable, shown};
use crate::reason::{Reason, expected_tag, first_brace, hashed_part};

/// As wide as `slot 16383  `, which stands before each key.
const INDENT: &str = "            ";

#[derive(Serialize)]
pub struct Report {
    pub status: Status,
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
    reason: Option<Reason>,
    explanation: Option<String>,
    entry: Option<String>,
    template: Option<String>,
    values: BTreeMap<&'static str, String>,
    nearest: Option<String>,
    #[serde(skip)]
    sections: Sections,
}

/// A key, cut around the part that Redis hashes.
#[derive(Default)]
struct Sections {
    before: String,
    hashed: String,
    after: String,
}

impl Report {
    /// There must be at least one key.
    pub fn new(keys: &[Vec<u8>], contract: Option<&Contract>) -> Self {
        let mut rows: Vec<Row> = keys.iter().map(|key| Row::new(key)).collect();
        let same_slot = rows.iter().all(|row| row.slot == rows[0].slot);

        let first_hashed = hashed_part(&keys[0]);
        let same_tag = keys.iter().all(|key| hashed_part(key) == first_hashed);
        if !same_tag {
            let expected = expected_tag(&Vec::from_iter(keys.iter().map(Vec::as_slice)));
            for (row, key) in rows.iter_mut().zip(keys) {
                row.compare(key, expected);
            }
        }

        if let Some(contract) = contract {
            let near_misses = NearMisses::new(contract);
            for (row, key) in rows.iter_mut().zip(keys) {
                row.identify(key, contract, &near_misses);
            }
        }
        let has_unknown = contract.is_some() && rows.iter().any(|row| row.entry.is_none());

        Self {
            status: Status::of(!same_tag || has_unknown),
            same_slot,
            same_tag,
            keys: rows,
        }
    }

    fn write_verdict(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slot = self.keys[0].slot;

        if self.same_tag {
            writeln!(
                f,
                "{GOOD}All keys share a hash tag, and slot {slot}.{GOOD:#}"
            )
        } else if self.same_slot {
            writeln!(
                f,
                "{BAD}The keys are in slot {slot} only by luck:{BAD:#} with other IDs they would \
                 give CROSSSLOT."
            )
        } else {
            writeln!(
                f,
                "{BAD}The keys are in different slots:{BAD:#} one command with all of them gives \
                 CROSSSLOT."
            )
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for row in &self.keys {
            row.write_key(f)?;
            row.write_entry(f)?;
        }

        if self.keys.len() > 1 {
            self.write_verdict(f)?;
        }
        Ok(())
    }
}

impl Row {
    fn new(key: &[u8]) -> Self {
        Self {
            key: shown(key),
            slot: keyschema::slot(key),
            tag: hash_tag(key).map(shown),
            sections: Sections::new(key),
            ..Self::default()
        }
    }

    fn compare(&mut self, key: &[u8], expected_tag: Option<&[u8]>) {
        self.reason = Reason::of(key, expected_tag);
        self.explanation = self.reason.map(|reason| reason.explain(key, expected_tag));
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

    /// The key, and a line that points at its hashed part.
    fn write_key(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Sections {
            before,
            hashed,
            after,
        } = &self.sections;
        let slot = self.slot;
        let style = if self.reason.is_some() { BAD } else { GOOD };
        writeln!(f, "slot {slot:>5}  {before}{style}{hashed}{style:#}{after}")?;

        let gap = " ".repeat(before.width());
        let carets = "^".repeat(hashed.width());
        write!(f, "{INDENT}{gap}{style}{carets}")?;
        if let Some(explanation) = &self.explanation {
            write!(f, " {explanation}")?;
        }
        writeln!(f, "{style:#}")
    }

    /// What the contract says of the key, if there is one.
    fn write_entry(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(entry), Some(template)) = (&self.entry, &self.template) {
            write!(f, "{INDENT}{entry}, {template}")?;
            for (name, value) in &self.values {
                write!(f, ", {} = {value}", printable(name))?;
            }
            writeln!(f)?;
        } else if let Some(nearest) = &self.nearest {
            writeln!(
                f,
                "{INDENT}{BAD}matches no entry{BAD:#}; the nearest is {nearest}"
            )?;
        }
        Ok(())
    }
}

impl Sections {
    fn new(key: &[u8]) -> Self {
        let start = match first_brace(key) {
            Some(open) if hash_tag(key).is_some() => open + 1,
            _ => 0,
        };
        let end = start + hashed_part(key).len();

        Self {
            before: shown(&key[..start]),
            hashed: shown(&key[start..end]),
            after: shown(&key[end..]),
        }
    }
}
