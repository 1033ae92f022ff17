//! Files and standard input, as lines.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead as _, BufReader, Read};
use std::path::Path;

use anyhow::{Context as _, Result, anyhow};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

/// A MONITOR line holds the values too, so this is generous for a key.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Opens a file, or standard input for `-`. A byte order mark decides the encoding; without one,
/// bytes are taken as they are.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?)
    };
    Ok(DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source))
}

/// Calls `each` with every line that is not blank, without its end.
pub fn for_each_line(
    path: &Path,
    bar: &ProgressBar,
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    bar.set_length(path.metadata().map_or(0, |metadata| metadata.len()));
    let mut reader = BufReader::with_capacity(1 << 16, bar.wrap_read(open(path)?));
    let (mut number, mut straddler) = (0, Vec::new());
    let mut take_line = |line: &[u8]| {
        number += 1;
        let outcome = match line.strip_suffix(b"\r").unwrap_or(line) {
            _ if line.len() as u64 == MAX_LINE_BYTES => {
                Err(anyhow!("the line is over the limit of 64 MiB"))
            }
            text if text.trim_ascii_start().is_empty() => Ok(()),
            text => each(text),
        };
        outcome.with_context(|| format!("{}, line {number}", path.display()))
    };
    let unreadable = || format!("cannot read {}", path.display());
    loop {
        // Whole lines are taken straight from the buffer; only the one at its end is copied.
        let (buffer, mut start) = (reader.fill_buf().with_context(unreadable)?, 0);
        for end in memchr::memchr_iter(b'\n', buffer) {
            take_line(&buffer[start..end])?;
            start = end + 1;
        }
        reader.consume(start);
        straddler.clear();
        if reader
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut straddler)
            .with_context(unreadable)?
            == 0
        {
            return Ok(());
        }
        take_line(straddler.strip_suffix(b"\n").unwrap_or(&straddler))?;
    }
}

/// A line of `redis-cli --scan`, which is quoted on a terminal and raw in a pipe.
pub fn listed_key(line: &[u8]) -> Cow<'_, [u8]> {
    if line.trim_ascii_end().last() != Some(&b'"') {
        return Cow::Borrowed(line);
    }
    // KEYS numbers its lines.
    let (mut key, text) = (Vec::new(), line.trim_ascii());
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match unquote(text[digits..].strip_prefix(b") ").unwrap_or(text), &mut key) {
        Some([]) => Cow::Owned(key),
        _ => Cow::Borrowed(line),
    }
}

/// Appends the string that Redis has quoted at the start of `text`, and returns what follows it.
pub fn unquote<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    let mut rest = text.strip_prefix(b"\"")?;
    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(b'"', b'\\', rest)?);
        out.extend_from_slice(plain);
        let (byte, after) = match special {
            [b'"', after @ ..] => return Some(after),
            [_, b'x', high, low, after @ ..] => {
                let digit = |byte: &u8| char::from(*byte).to_digit(16);
                ((digit(high)? * 16 + digit(low)?) as u8, after)
            }
            [_, letter, after @ ..] => (
                b"\"\\\n\r\t\x07\x08"[memchr::memchr(*letter, b"\"\\nrtab")?],
                after,
            ),
            _ => return None,
        };
        out.push(byte);
        rest = after;
    }
}
