//! A saved list of keys, as `redis-cli --scan` or KEYS prints it.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use crate::input::{self, MAX_LINE_BYTES};
use crate::quoted::unquote;

pub struct Listed<'a> {
    pub key: &'a [u8],
    pub is_quoted: bool,
}

/// Calls `each` with every key. It is an error if there is none, or if the file is something else.
pub fn for_each_key(
    path: &Path,
    bar: &ProgressBar,
    mut each: impl FnMut(Listed<'_>) -> Result<()>,
) -> Result<()> {
    let name = input::name(path);
    let mut is_first = true;
    let mut unquoted = Vec::new();

    input::for_each_line(path, bar, |line| {
        if is_first && let Some(kind) = other_kind_of_file(line) {
            bail!("{name} looks like {kind}; save one key to a line, with `redis-cli --scan`");
        }
        is_first = false;

        ensure!(
            line.len() < MAX_LINE_BYTES,
            "{name} has a line that is over the limit of 64 MiB"
        );
        each(key_in(line, &mut unquoted))
    })?;

    ensure!(!is_first, "{name} has no keys");
    Ok(())
}

/// A key is quoted on a terminal, and raw in a pipe.
#[inline]
fn key_in<'a>(line: &'a [u8], unquoted: &'a mut Vec<u8>) -> Listed<'a> {
    let raw = Listed {
        key: line,
        is_quoted: false,
    };
    if line.trim_ascii_end().last() != Some(&b'"') {
        return raw;
    }

    // KEYS numbers its lines, as in `1) "key"`.
    let text = line.trim_ascii();
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let quoted = text[digits..].strip_prefix(b") ").unwrap_or(text);

    unquoted.clear();
    match unquote(quoted, unquoted) {
        Some([]) => Listed {
            key: unquoted,
            is_quoted: true,
        },
        _ => raw,
    }
}

/// Going by its first line.
fn other_kind_of_file(line: &[u8]) -> Option<&'static str> {
    let line = line.trim_ascii();
    let starts_with_any = |starts: &[&str]| {
        starts
            .iter()
            .any(|start| line.starts_with(start.as_bytes()))
    };
    let after_string = unquote(line, &mut Vec::new());

    if matches!(line, b"[" | b"[]" | b"{") || starts_with_any(&["[\"", "[ \"", "{\""]) {
        Some("JSON")
    } else if after_string.is_some_and(|rest| rest.starts_with(b",")) {
        Some("CSV")
    } else if starts_with_any(&["(empty ", "(error) ", "ERROR: ", "SCAN error: ", "NOAUTH "]) {
        Some("a message from redis-cli")
    } else if line.starts_with(b"\0") || line.get(1) == Some(&0) {
        Some("UTF-16 without a byte order mark")
    } else {
        None
    }
}
