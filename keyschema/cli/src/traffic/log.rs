//! Reads what `redis-cli monitor` has saved.

use std::path::Path;

use anyhow::{Result, ensure};

use super::line::Line;
use super::observed::Observed;
use super::requests::Requests;
use crate::coverage::Coverage;
use crate::input;
use crate::progress::Progress;

pub fn read<'a>(
    path: &Path,
    mut requests: Requests<'a>,
    mut coverage: Coverage,
) -> Result<Observed<'a>> {
    let progress = Progress::new("bytes", None);
    let mut line = Line::default();
    let mut bad_lines = 0_u64;
    let mut is_last_bad = false;

    input::for_each_line(path, &progress.bar, |text| {
        is_last_bad = false;
        match line.parse(text) {
            Some(()) => requests.record(&line),
            // The reply to MONITOR itself.
            None if text.trim_ascii() == b"OK" => {}
            None => {
                bad_lines += 1;
                is_last_bad = true;
            }
        }
        Ok(())
    })?;

    let path = input::name(path);
    ensure!(
        bad_lines == 0 || requests.has_lines(),
        "{path} is no MONITOR log: no line starts with a time and a client"
    );
    ensure!(requests.total > 0, "{path} has no requests");

    // The last line is often cut short by whatever ended the recording.
    if is_last_bad {
        bad_lines -= 1;
    }

    let mut problems = Vec::new();
    if bad_lines > 0 {
        problems.push(format!(
            "{bad_lines} lines of {path} are not MONITOR output"
        ));
    }

    coverage.file = Some(path);
    coverage.note_unknown("CROSSSLOT: a log has no request that was refused");

    Ok(Observed {
        coverage,
        seconds: requests.seconds(),
        primaries: Vec::new(),
        requests: Some(requests),
        problems,
    })
}
