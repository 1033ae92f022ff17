//! The report as a summary and tables.

use super::census::Census;
use super::report::{Amount, Report, SlotUsage};
use crate::report::{Page, Row, SlotMap, Table, bytes, count, share, with_commas};

impl Report {
    pub fn page(&self, census: &Census) -> Page {
        let slot_map = SlotMap {
            unit: "keys",
            amounts: census.slots.iter().map(|weight| weight.count).collect(),
        };

        Page {
            title: "Key audit",
            summary: self.summary(),
            problems: self.problems.clone(),
            warnings: self.warnings.clone(),
            tables: vec![
                self.findings_table(),
                self.templates_table(),
                self.primaries_table(),
                self.heaviest_table("Heaviest tags", &self.tags),
                self.heaviest_table("Heaviest slots", &self.slots),
            ],
            slot_map: Some(slot_map),
        }
    }

    fn summary(&self) -> String {
        let keys = with_commas(self.total.keys);
        let slots = with_commas(self.slots_in_use as u64);
        let mut summary = match bytes(self.total.bytes) {
            Some(memory) => format!("{keys} keys, {memory}, in {slots} slots."),
            None => format!("{keys} keys in {slots} slots."),
        };

        for (label, number) in [
            ("Ignored", self.ignored),
            ("Gone during the scan", self.vanished),
            ("Left over from a migration", self.migration_receipts),
        ] {
            if number > 0 {
                summary += &format!(" {label}: {}.", with_commas(number));
            }
        }

        summary
    }

    fn findings_table(&self) -> Table {
        let mut table = table("Findings");

        for finding in &self.findings {
            let mut row = self.row(finding.amount, finding.subject.clone());
            row.note = Some(match &finding.example {
                Some(key) => format!("{}; such as {key}", finding.message),
                None => finding.message.clone(),
            });
            table.rows.push(row);
        }

        table
    }

    fn templates_table(&self) -> Table {
        let mut table = table("Templates");
        table.heads.push("largest");

        for usage in self.templates.iter().filter(|usage| usage.amount.keys > 0) {
            let mut row = self.row(usage.amount, format!("{}  {}", usage.template, usage.entry));
            row.figures.push(bytes(usage.largest_bytes));
            if let Some(key) = &usage.largest_key {
                row.note = Some(format!("the largest is {key}"));
            }
            table.rows.push(row);
        }

        table
    }

    fn primaries_table(&self) -> Table {
        let mut table = table("Primaries");
        table.heads.push("slots");

        for primary in &self.primaries {
            let mut row = self.row(primary.amount, primary.address.clone());
            row.figures.push(count(primary.slots as u64));
            table.rows.push(row);
        }

        table
    }

    fn heaviest_table(&self, title: &'static str, heaviest: &[SlotUsage]) -> Table {
        let mut table = table(title);
        for usage in heaviest {
            table.rows.push(self.row(usage.amount, usage.name()));
        }
        table
    }

    /// A row with the figures that every table has.
    fn row(&self, amount: Amount, label: String) -> Row {
        let figures = [share(amount.keys, self.total.keys), bytes(amount.bytes)];
        Row::new(amount.keys, figures, label)
    }
}

/// An empty table with the columns that every table has.
fn table(title: &'static str) -> Table {
    Table {
        title,
        heads: vec!["keys", "share", "memory"],
        rows: Vec::new(),
    }
}
