//! A report as a person reads it: in a terminal, or as a web page.

mod html;

use std::fmt::Write as _;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use indicatif::{HumanBytes, HumanCount};
use serde::Serialize;

use crate::output::{BAD, BOLD, GOOD, Output, Status};

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Arguments {
    /// Also write the report as one self-contained web page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Show keys and tags as they are; they may hold secrets
    #[arg(long)]
    pub show_values: bool,
}

/// All of its text is printable already.
#[derive(Default)]
pub struct Page {
    pub title: &'static str,
    pub summary: String,
    /// Why the report is partial.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
    pub tables: Vec<Table>,
    /// What is counted, and how much of it each slot has.
    pub slots: Option<(&'static str, Vec<u64>)>,
}

/// Columns of figures, and then a label.
pub struct Table {
    pub title: &'static str,
    pub heads: Vec<&'static str>,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The first figure, for the length of a bar.
    pub amount: u64,
    /// A column that has none in any row is left out.
    pub figures: Vec<Option<String>>,
    pub label: String,
    pub note: Option<String>,
}

impl Row {
    pub fn new(
        amount: u64,
        figures: impl IntoIterator<Item = Option<String>>,
        label: impl Into<String>,
    ) -> Self {
        Self {
            amount,
            figures: [count(amount)].into_iter().chain(figures).collect(),
            label: label.into(),
            note: None,
        }
    }
}

pub fn count(count: u64) -> Option<String> {
    Some(HumanCount(count).to_string())
}

pub fn bytes(bytes: Option<u64>) -> Option<String> {
    bytes.map(|bytes| HumanBytes(bytes).to_string())
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

pub fn share(part: u64, total: u64) -> Option<String> {
    Some(percent(part as f64 / total.max(1) as f64))
}

impl Arguments {
    pub fn publish(
        &self,
        report: &impl Serialize,
        page: &Page,
        status: Status,
        output: &Output,
    ) -> Result<Status> {
        output.print(report, || page.text(status))?;
        if let Some(path) = &self.html {
            fs::write(path, html::render(page, status))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(status)
    }
}

impl Table {
    /// The heads and then each row's figures, without the empty columns.
    fn grid(&self) -> Vec<Vec<&str>> {
        let used: Vec<usize> = (0..self.heads.len())
            .filter(|&column| self.rows.iter().any(|row| row.figures[column].is_some()))
            .collect();
        let rows = self.rows.iter().map(|row| {
            used.iter()
                .map(|&column| row.figures[column].as_deref().unwrap_or(""))
                .collect()
        });
        [used.iter().map(|&column| self.heads[column]).collect()]
            .into_iter()
            .chain(rows)
            .collect()
    }
}

fn verdict(status: Status) -> &'static str {
    match status {
        Status::Ok => "No findings.",
        Status::Findings => "There are findings.",
        Status::Incomplete => "PARTIAL: the job was not done in full.",
    }
}

impl Page {
    pub fn text(&self, status: Status) -> String {
        let mut text = format!("{}\n", self.summary);
        for table in self.tables.iter().filter(|table| !table.rows.is_empty()) {
            let grid = table.grid();
            let widths: Vec<usize> = (0..grid[0].len())
                .map(|column| grid.iter().map(|row| row[column].len()).max().unwrap_or(0))
                .collect();
            let line = |cells: &[&str]| {
                cells
                    .iter()
                    .zip(&widths)
                    .map(|(cell, width)| format!("  {cell:>width$}"))
                    .collect::<String>()
            };
            let _ = writeln!(text, "\n{BOLD}{}{BOLD:#}\n{}", table.title, line(&grid[0]));
            for (row, cells) in table.rows.iter().zip(&grid[1..]) {
                let figures = line(cells);
                let _ = writeln!(text, "{figures}  {}", row.label);
                if let Some(note) = &row.note {
                    let _ = writeln!(text, "{:1$}    {note}", "", figures.len());
                }
            }
        }
        text.push('\n');
        self.warnings
            .iter()
            .for_each(|warning| _ = writeln!(text, "{BOLD}Warning:{BOLD:#} {warning}"));
        self.problems
            .iter()
            .for_each(|problem| _ = writeln!(text, "{BAD}Problem:{BAD:#} {problem}"));
        let style = if status == Status::Ok { GOOD } else { BAD };
        text + &format!("{style}{}{style:#}\n", verdict(status))
    }
}
