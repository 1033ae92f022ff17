//! A page as text for a terminal.

use std::fmt::{self, Write as _};

use super::page::{Grid, Page, Table, verdict};
use crate::output::{BAD, BOLD, GOOD, Status};

impl Page {
    pub fn text(&self, status: Status) -> String {
        let mut text = String::new();
        write_page(&mut text, self, status).expect("writing to a string cannot fail");
        text
    }
}

fn write_page(text: &mut String, page: &Page, status: Status) -> fmt::Result {
    writeln!(text, "{}\n", page.summary)?;

    for table in page.tables_with_rows() {
        write_table(text, table)?;
        writeln!(text)?;
    }

    for warning in &page.warnings {
        writeln!(text, "{BOLD}Warning:{BOLD:#} {warning}")?;
    }
    for problem in &page.problems {
        writeln!(text, "{BAD}Problem:{BAD:#} {problem}")?;
    }

    let style = if status == Status::Ok { GOOD } else { BAD };
    writeln!(text, "{style}{}{style:#}", verdict(status))
}

fn write_table(text: &mut String, table: &Table) -> fmt::Result {
    let grid = table.grid();
    let widths = column_widths(&grid);

    writeln!(text, "{BOLD}{}{BOLD:#}", table.title)?;
    writeln!(text, "{}", right_aligned(&grid.heads, &widths))?;

    for (row, cells) in table.rows.iter().zip(&grid.rows) {
        let figures = right_aligned(cells, &widths);
        writeln!(text, "{figures}  {}", row.label)?;

        if let Some(note) = &row.note {
            let indent = " ".repeat(figures.len());
            for line in note.lines() {
                writeln!(text, "{indent}    {line}")?;
            }
        }
    }
    Ok(())
}

fn column_widths(grid: &Grid<'_>) -> Vec<usize> {
    let mut widths: Vec<usize> = grid.heads.iter().map(|head| head.len()).collect();
    for cells in &grid.rows {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.len().max(*width);
        }
    }
    widths
}

fn right_aligned(cells: &[&str], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line += &format!("  {cell:>width$}");
    }
    line
}
