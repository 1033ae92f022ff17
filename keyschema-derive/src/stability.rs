//! Judges by its name whether a value may be in a hash tag. A `u64` says nothing by its type.

use crate::names;

// The manual lists these words; a test keeps it in step.
const TIME: &[&str] = &[
    "at",
    "time",
    "timestamp",
    "ts",
    "date",
    "datetime",
    "day",
    "hour",
    "minute",
    "week",
    "month",
    "year",
    "epoch",
    "window",
    "now",
    "today",
    "created",
    "updated",
    "modified",
    "expires",
    "expiry",
    "deadline",
];
const STATE: &[&str] = &["status", "state", "phase"];
const CHANCE: &[&str] = &["nonce", "random", "rand", "salt"];
const UNITS: &[&str] = &[
    "s",
    "sec",
    "secs",
    "seconds",
    "ms",
    "millis",
    "milliseconds",
    "us",
    "micros",
    "ns",
    "nanos",
    "utc",
    "unix",
];

/// What would go wrong in Redis with `name` in a tag, if it looks unstable.
pub(crate) fn objection(name: &str) -> Option<String> {
    let words = names::words(name);
    let word = words
        .iter()
        .map(String::as_str)
        .rfind(|word| !UNITS.contains(word))?;
    let (what, harm) = if TIME.contains(&word) {
        (
            "a timestamp",
            "all keys of one moment would crowd onto one node",
        )
    } else if STATE.contains(&word) {
        (
            "a state",
            "the keys would be lost on another node whenever it changes",
        )
    } else if CHANCE.contains(&word) {
        (
            "a random value",
            "related keys would land on different nodes",
        )
    } else {
        return None;
    };
    Some(format!(
        "`{name}` looks like {what}, not a stable ID: Redis Cluster picks a key's node from the \
         text in braces, so {harm}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_their_last_word_less_a_unit() {
        for name in [
            "created_at",
            "created_at_ms",
            "ts",
            "EpochSecs",
            "order_status",
            "nonce",
            "TimeUTC",
        ] {
            assert!(objection(name).is_some(), "{name}");
        }
        for name in [
            "format",
            "candidate",
            "state_id",
            "token",
            "session",
            "UserId",
            "0",
            "_",
            "s",
        ] {
            assert_eq!(objection(name), None, "{name}");
        }
    }

    #[test]
    fn the_manual_lists_every_word() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/compile-errors.md");
        let manual = std::fs::read_to_string(path).unwrap();
        for list in [TIME, STATE, CHANCE, UNITS] {
            assert!(
                manual.contains(&format!("| `{}` |", list.join("`, `"))),
                "{list:?}"
            );
        }
    }
}
