//! What a report holds, whichever way it is shown.

use super::figures::count;
use crate::output::Status;

/// All of its text is safe to print already.
#[derive(Default)]
pub struct Page {
    pub title: &'static str,
    pub summary: String,
    /// Why the report is partial.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    pub tables: Vec<Table>,
    /// Only the web page shows it.
    pub slot_map: Option<SlotMap>,
}

/// Columns of figures, and then a label.
pub struct Table {
    pub title: &'static str,
    pub heads: Vec<&'static str>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// For the length of a bar.
    pub amount: u64,
    /// One for each head. A column that has no figure in any row is left out.
    pub figures: Vec<Option<String>>,
    pub label: String,
    pub note: Option<String>,
}

/// How much of something each slot has.
pub struct SlotMap {
    /// What is counted, such as `keys`.
    pub unit: &'static str,
    pub amounts: Vec<u64>,
}

/// The heads and figures of a table, without its empty columns.
pub(super) struct Grid<'a> {
    pub heads: Vec<&'a str>,
    pub rows: Vec<Vec<&'a str>>,
}

impl Page {
    pub(super) fn tables_with_rows(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }
}

impl Table {
    pub(super) fn grid(&self) -> Grid<'_> {
        let mut grid = Grid {
            heads: Vec::new(),
            rows: vec![Vec::new(); self.rows.len()],
        };

        for (column, head) in self.heads.iter().enumerate() {
            if self.rows.iter().all(|row| row.figures[column].is_none()) {
                continue;
            }

            grid.heads.push(head);
            for (cells, row) in grid.rows.iter_mut().zip(&self.rows) {
                cells.push(row.figures[column].as_deref().unwrap_or_default());
            }
        }

        grid
    }
}

impl Row {
    /// A row with `amount` as its first figure.
    pub fn new(
        amount: u64,
        other_figures: impl IntoIterator<Item = Option<String>>,
        label: impl Into<String>,
    ) -> Self {
        let mut figures = vec![count(amount)];
        figures.extend(other_figures);

        Self {
            amount,
            figures,
            label: label.into(),
            note: None,
        }
    }
}

pub(super) fn verdict(status: Status) -> &'static str {
    match status {
        Status::Ok => "No findings.",
        Status::Findings => "There are findings.",
        Status::Incomplete => "PARTIAL: the job was not done in full.",
    }
}
