//! Numbers as a person reads them. Those that give an `Option` fill a cell of a table.

use indicatif::{HumanBytes, HumanCount};

pub fn with_commas(number: u64) -> String {
    HumanCount(number).to_string()
}

pub fn percent(share: f64) -> String {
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
