//! Numbers as a person reads them. Those that give an `Option` fill a cell of a table.

use std::time::Duration;

use indicatif::{HumanBytes, HumanCount};

pub fn with_commas(number: u64) -> String {
    HumanCount(number).to_string()
}

pub fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.0005 {
        return "<0.1%".to_owned();
    }
    format!("{:.1}%", 100.0 * share)
}

pub fn count(count: u64) -> Option<String> {
    Some(with_commas(count))
}

pub fn bytes(bytes: Option<u64>) -> Option<String> {
    bytes.map(|bytes| HumanBytes(bytes).to_string())
}

pub fn share(part: u64, total: u64) -> Option<String> {
    Some(percent(part as f64 / total.max(1) as f64))
}

/// In the largest unit that keeps it exact, as `#[ttl]` is written.
pub fn duration(duration: Duration) -> String {
    const UNITS: [(u128, &str); 4] = [
        (86_400_000, "day"),
        (3_600_000, "hour"),
        (60_000, "minute"),
        (1_000, "second"),
    ];

    let milliseconds = duration.as_millis();
    let exact = UNITS
        .into_iter()
        .find(|(size, _)| milliseconds.is_multiple_of(*size));
    let (size, unit) = exact.unwrap_or((1, "millisecond"));

    match milliseconds / size {
        1 => format!("1 {unit}"),
        number => format!("{number} {unit}s"),
    }
}
