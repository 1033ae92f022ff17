//! Files and standard input, as lines.

use std::fs::File;
use std::io::{self, BufRead as _, BufReader, Read};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

/// A MONITOR line holds the values too, so this is generous for a key.
const MAX_LINE_BYTES: u64 = 64 << 20;

const BUFFER_BYTES: usize = 64 << 10;

/// Opens a file, or standard input for `-`. A byte order mark decides the encoding; without one,
/// bytes are taken as they are.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| cannot_read(path))?)
    };

    let decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(source);
    Ok(decoder)
}

/// Calls `each` with every line that is not blank, without its end.
pub fn for_each_line(
    path: &Path,
    bar: &ProgressBar,
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    bar.set_length(path.metadata().map_or(0, |metadata| metadata.len()));
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, bar.wrap_read(open(path)?));

    let mut number = 0_u64;
    let mut take_line = |line: &[u8]| {
        number += 1;
        pass_on(line, &mut each).with_context(|| format!("{}, line {number}", path.display()))
    };

    let mut last_line = Vec::new();
    loop {
        // Whole lines are taken straight from the buffer.
        let buffer = reader.fill_buf().with_context(|| cannot_read(path))?;
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', buffer) {
            take_line(&buffer[start..end])?;
            start = end + 1;
        }
        reader.consume(start);

        // Only the line that runs past the buffer's end is copied.
        last_line.clear();
        let mut limited = reader.by_ref().take(MAX_LINE_BYTES);
        limited
            .read_until(b'\n', &mut last_line)
            .with_context(|| cannot_read(path))?;
        if last_line.is_empty() {
            return Ok(());
        }
        take_line(last_line.strip_suffix(b"\n").unwrap_or(&last_line))?;
    }
}

/// Gives `each` the line without a carriage return, unless it is blank.
#[inline]
fn pass_on(line: &[u8], each: &mut impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    ensure!(
        (line.len() as u64) < MAX_LINE_BYTES,
        "the line is over the limit of 64 MiB"
    );

    let line = line.strip_suffix(b"\r").unwrap_or(line);
    if line.trim_ascii_start().is_empty() {
        return Ok(());
    }
    each(line)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}
