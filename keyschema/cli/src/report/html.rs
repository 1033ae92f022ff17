//! A page with no scripts, that loads nothing.

use std::fmt::Write as _;

use html_escape::encode_safe as escape;

use super::{Page, Table, count, verdict};
use crate::output::Status;

const STYLE: &str = include_str!("page.css");

/// Slots to a row of the map.
const COLUMNS: usize = 256;
/// As many as the style sheet has.
const SHADES: u64 = 6;

pub(super) fn render(page: &Page, status: Status) -> String {
    let (title, class) = (
        page.title,
        if status == Status::Ok { "good" } else { "bad" },
    );
    let mut html = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{STYLE}</style>\n\
         <h1>{title}</h1>\n<p>{} <strong class=\"{class}\">{}</strong></p>\n",
        escape(&page.summary),
        verdict(status),
    );
    page.problems
        .iter()
        .for_each(|problem| _ = writeln!(html, "<p class=\"box bad\">{}</p>", escape(problem)));
    page.warnings
        .iter()
        .for_each(|warning| _ = writeln!(html, "<p class=\"box warning\">{}</p>", escape(warning)));
    if let Some((unit, slots)) = &page.slots {
        map(&mut html, unit, slots);
    }
    page.tables
        .iter()
        .filter(|table| !table.rows.is_empty())
        .for_each(|each| table(&mut html, each));
    html + "</html>\n"
}

fn table(html: &mut String, table: &Table) {
    let grid = table.grid();
    let cells = |tag: &str, cells: &[&str]| {
        cells
            .iter()
            .map(|cell| format!("<{tag}>{}</{tag}>", escape(cell)))
            .collect::<String>()
    };
    let _ = writeln!(
        html,
        "<h2>{}</h2>\n<table>\n<tr><th></th>{}<th></th></tr>",
        table.title,
        cells("th", &grid[0])
    );
    let most = table
        .rows
        .iter()
        .map(|row| row.amount)
        .max()
        .unwrap_or(0)
        .max(1);
    for (row, figures) in table.rows.iter().zip(&grid[1..]) {
        let note = row
            .note
            .as_ref()
            .map(|note| format!("<small>{}</small>", escape(note)))
            .unwrap_or_default();
        let (width, figures, label) = (
            100.0 * row.amount as f64 / most as f64,
            cells("td", figures),
            escape(&row.label),
        );
        let _ = writeln!(
            html,
            "<tr><td><div class=\"bar\" style=\"width:{width:.1}%\"></div></td>{figures}<td>{label}{note}</td></tr>"
        );
    }
    *html += "</table>\n";
}

fn map(html: &mut String, unit: &str, slots: &[u64]) {
    let most = slots.iter().copied().max().unwrap_or(0).max(1);
    // By the square root, so that one hot slot does not turn all the others one shade.
    let shade = |amount: u64| ((amount as f64 / most as f64).sqrt() * SHADES as f64).ceil() as u64;
    let rows = slots.len() / COLUMNS;
    let _ = writeln!(
        html,
        "<h2>Map of the slots</h2>\n<svg viewBox=\"-2 -2 {} {}\" role=\"img\" aria-label=\"{unit} in each slot\">",
        COLUMNS + 4,
        rows + 4
    );
    for level in 1..=SHADES {
        let squares = (0..slots.len())
            .filter(|&slot| shade(slots[slot]) == level)
            .map(|slot| format!("M{} {}h1v1h-1z", slot % COLUMNS, slot / COLUMNS));
        let _ = writeln!(
            html,
            "<path class=\"shade{level}\" d=\"{}\"/>",
            squares.collect::<String>()
        );
    }
    let total = slots.iter().sum();
    let hot = slots
        .iter()
        .enumerate()
        .filter(|(_, amount)| crate::heaviest::outsized(**amount, total, 100).is_some());
    for (slot, amount) in hot {
        let (x, y) = (slot % COLUMNS, slot / COLUMNS);
        let _ = writeln!(
            html,
            "<circle cx=\"{x}.5\" cy=\"{y}.5\" r=\"1.8\"><title>slot {slot}: {amount} {unit}</title></circle>"
        );
    }
    let most = count(most).unwrap_or_default();
    let _ = writeln!(
        html,
        "</svg>\n<p><small>One square for each slot, {COLUMNS} to a row, from slot 0 at the top left. The darkest has \
         {most} {unit}; a ring marks an outsized share.</small></p>"
    );
}
