//! Reads what `redis-cli monitor` has saved.

use std::path::Path;

use anyhow::{Result, ensure};

use super::assembler::Assembler;
use super::line::Line;
use super::request::Request;
use crate::input;
use crate::progress::Progress;

/// Calls `each` with every request. If some lines could not be read, it gives a sentence on that.
pub fn read_log(path: &Path, mut each: impl FnMut(&Request)) -> Result<Option<String>> {
    let mut has_requests = false;
    let mut pass_on = |request: &Request| {
        has_requests = true;
        each(request);
    };

    let progress = Progress::new("bytes", None);
    let mut assembler = Assembler::default();
    let mut line = Line::default();
    let mut bad_lines = 0_u64;
    let mut is_last_bad = false;

    input::for_each_line(path, &progress.bar, |text| {
        is_last_bad = false;
        match line.parse(text) {
            Some(()) => assembler.push(&line, &mut pass_on),
            // The reply to MONITOR itself.
            None if text.trim_ascii() == b"OK" => {}
            None => {
                bad_lines += 1;
                is_last_bad = true;
            }
        }
        Ok(())
    })?;
    assembler.finish(&mut pass_on);

    let path = input::name(path);
    ensure!(
        bad_lines == 0 || has_requests,
        "{path} is no MONITOR log: no line starts with a time and a client"
    );
    ensure!(has_requests, "{path} has no requests");

    // The last line is often cut short by whatever ended the recording.
    if is_last_bad {
        bad_lines -= 1;
    }
    Ok((bad_lines > 0).then(|| format!("{bad_lines} lines of {path} are not MONITOR output")))
}
