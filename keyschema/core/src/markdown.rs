//! Markdown in which users' text stays text, for rustdoc and for the catalog's page.
//!
//! ```
//! use keyschema_core::markdown::{code, row, text};
//!
//! assert_eq!(row(&[text("<b>"), code("a|b")]), "| \\<b\\> | `a\\|b` |\n");
//! ```

/// A code span that shows `plain` as it is.
pub fn code(plain: &str) -> String {
    let mut visible = String::new();
    for character in plain.chars() {
        if character.is_control() {
            visible.extend(character.escape_debug());
        } else {
            visible.push(character);
        }
    }

    // The fence must be longer than any run of backticks inside it.
    let runs = plain.split(|character| character != '`');
    let longest_run = runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);

    // Markdown takes one space off each end, so padding protects a backtick or a space there.
    let needs_padding = longest_run > 0 || plain.starts_with(' ');
    let padding = if needs_padding { " " } else { "" };
    format!("{fence}{padding}{visible}{padding}{fence}")
}

/// A code span for each item, with commas between them.
pub fn code_list(items: impl IntoIterator<Item: AsRef<str>>) -> String {
    let spans: Vec<String> = items.into_iter().map(|item| code(item.as_ref())).collect();
    spans.join(", ")
}

/// An earlier name, with what its template does not show.
pub fn earlier_name(template: &str, is_unprefixed: bool, is_unescaped: bool) -> String {
    let note = match (is_unprefixed, is_unescaped) {
        (false, false) => "",
        (true, false) => " without the prefix",
        (false, true) => " with unescaped text",
        (true, true) => " without the prefix and with unescaped text",
    };
    code(template) + note
}

/// One line that shows `plain` as it is. It has few backslashes, since people read the source too.
pub fn text(plain: &str) -> String {
    let plain = plain.trim();

    // `- a` and `1. a` would start a list, and `=` would make the line above a heading.
    let marker = plain.find(|character: char| !character.is_ascii_digit());
    escape(plain, &|index, character| {
        let starts_block = Some(index) == marker && "-+.)=".contains(character);
        starts_block || "\\`*_[]<>&#~$".contains(character)
    })
}

/// One line of rustdoc that shows `plain` as it is, but for its `code spans`.
///
/// It escapes all punctuation, since rustdoc also curls quotes and warns of bare URLs.
pub fn rustdoc(plain: &str) -> String {
    // `|` means nothing outside a table, and `row` escapes it inside one.
    let is_special = |_, character: char| character.is_ascii_punctuation() && character != '|';

    let plain = plain.trim();
    let has_spans = plain.matches('`').count().is_multiple_of(2) && !plain.contains("``");
    if !has_spans {
        return escape(plain, &is_special);
    }

    let mut line = String::new();
    for (index, run) in plain.split('`').enumerate() {
        if index.is_multiple_of(2) {
            line += &escape(run, &is_special);
        } else {
            line += &code(run);
        }
    }
    line
}

/// The first two lines of a table.
pub fn table_head(headings: &[&str]) -> String {
    format!("{}{}|\n", row(headings), "|---".repeat(headings.len()))
}

/// One line of a table, from cells that are Markdown already.
pub fn row(cells: &[impl AsRef<str>]) -> String {
    let mut line = String::from("|");
    for cell in cells {
        // In a table, `|` needs its backslash even in code.
        line += &format!(" {} |", cell.as_ref().replace('|', "\\|"));
    }
    line + "\n"
}

fn escape(plain: &str, is_special: &dyn Fn(usize, char) -> bool) -> String {
    let mut escaped = String::new();
    for (index, character) in plain.char_indices() {
        if is_special(index, character) {
            escaped.push('\\');
        }
        if character.is_control() {
            escaped.push(' ');
        } else {
            escaped.push(character);
        }
    }
    escaped
}
