//! Files and standard input, as lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Component, Path};

use anyhow::{Context as _, Result, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use indicatif::ProgressBar;

use crate::output::printable;

/// A MONITOR line holds the values too, so this is generous for a key.
pub const MAX_LINE_BYTES: usize = 64 << 20;

const BUFFER_BYTES: usize = 64 << 10;

/// How files start that would otherwise pass for a list of unknown keys.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"BZh91AY", "compressed with bzip2"),
    (b"PK\x03\x04", "a zip archive"),
    (b"REDIS00", "an RDB snapshot"),
];

/// Opens a file, or standard input for `-`. A byte order mark decides the encoding; without one,
/// bytes are taken as they are.
pub fn open(path: &Path, bar: &ProgressBar) -> Result<impl BufRead + use<>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(|| cannot_read(path))?)
    };
    bar.set_length(path.metadata().map_or(0, |metadata| metadata.len()));

    let mut decoder = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bar.wrap_read(source));

    let mut start = Vec::new();
    let head = decoder.by_ref().take(8).read_to_end(&mut start);
    head.with_context(|| cannot_read(path))?;
    if let Some((_, kind)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
        bail!(
            "{} is {kind}, and the tool reads only plain text",
            name(path)
        );
    }

    let whole = io::Cursor::new(start).chain(decoder);
    Ok(BufReader::with_capacity(BUFFER_BYTES, whole))
}

/// Calls `each` with every line that is not blank, without its end, which may be LF, CRLF or CR.
///
/// A line is cut off at [`MAX_LINE_BYTES`].
pub fn for_each_line(
    path: &Path,
    bar: &ProgressBar,
    mut each: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut reader = open(path, bar)?;
    let mut pass_on = |line: &[u8]| {
        if line.trim_ascii_start().is_empty() {
            return Ok(());
        }
        each(line)
    };

    // Only a line that runs past the end of the buffer is copied.
    let mut unfinished = Vec::new();
    loop {
        let buffer = reader.fill_buf().with_context(|| cannot_read(path))?;
        if buffer.is_empty() {
            return pass_on(&unfinished);
        }

        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', buffer) {
            if unfinished.is_empty() {
                pass_on(&buffer[start..end])?;
            } else {
                extend_up_to_limit(&mut unfinished, &buffer[start..end]);
                pass_on(&unfinished)?;
                unfinished.clear();
            }
            start = end + 1;
        }
        extend_up_to_limit(&mut unfinished, &buffer[start..]);

        let len = buffer.len();
        reader.consume(len);
    }
}

fn extend_up_to_limit(line: &mut Vec<u8>, more: &[u8]) {
    let room = MAX_LINE_BYTES - line.len();
    line.extend_from_slice(&more[..more.len().min(room)]);
}

/// What messages call a file. A URL or a key that was given in its place is not repeated.
pub fn name(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_drive = |part: &Component<'_>| matches!(part, Component::Prefix(_));
    let mut parts = path.components().filter(|part| !is_drive(part));
    let is_like_secret = parts.any(|part| {
        part.as_os_str()
            .to_string_lossy()
            .contains(['@', '{', '=', ':'])
    });

    if text == "-" {
        "standard input".to_owned()
    } else if is_like_secret && !path.exists() {
        "the file, whose name looks like a URL or a key".to_owned()
    } else {
        printable(&text)
    }
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}
