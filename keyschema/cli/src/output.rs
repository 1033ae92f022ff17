//! Reports, as text for a terminal or as JSON.

use std::fmt::Write as _;
use std::io::{self, Write as _};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// The exit status.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Ok = 0,
    Findings = 1,
    #[serde(rename = "partial")]
    Incomplete = 2,
}

impl Status {
    pub fn of(has_findings: bool, is_partial: bool) -> Self {
        match (is_partial, has_findings) {
            (true, _) => Self::Incomplete,
            (false, true) => Self::Findings,
            (false, false) => Self::Ok,
        }
    }
}

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Colour in `text` is dropped unless it goes to a terminal.
    pub fn print(&self, report: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json {
            serde_json::to_string_pretty(report)? + "\n"
        } else {
            text()
        };
        match anstream::stdout().lock().write_all(text.as_bytes()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

/// A key as text. A backslash, an invisible character or a byte that is not UTF-8 is escaped as
/// `redis-cli` reads it between double quotes.
pub fn shown(key: &[u8]) -> String {
    let mut text = String::new();
    for chunk in key.utf8_chunks() {
        text += &printable(&chunk.valid().replace('\\', "\\\\"));
        chunk
            .invalid()
            .iter()
            .for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    text
}

/// Text that cannot steer a terminal.
pub fn printable(text: &str) -> String {
    let mut safe = String::new();
    for character in text.chars() {
        // Past ASCII, `escape_debug` knows what is invisible, such as marks that reorder text.
        if character.is_control() || (!character.is_ascii() && character.escape_debug().len() > 1) {
            character
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|byte| _ = write!(safe, "\\x{byte:02x}"));
        } else {
            safe.push(character);
        }
    }
    safe
}
