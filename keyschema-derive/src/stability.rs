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

/// One way in which a value can be unfit for a tag.
struct Instability {
    words: &'static [&'static str],
    looks_like: &'static str,
    harm: &'static str,
}

const INSTABILITIES: &[Instability] = &[
    Instability {
        words: TIME,
        looks_like: "a timestamp",
        harm: "all keys of one moment would crowd onto one node",
    },
    Instability {
        words: STATE,
        looks_like: "a state",
        harm: "the keys would be lost on another node whenever it changes",
    },
    Instability {
        words: CHANCE,
        looks_like: "a random value",
        harm: "related keys would land on different nodes",
    },
];

/// What would go wrong in Redis with `name` in a tag, if it looks unstable.
pub(crate) fn objection(name: &str) -> Option<String> {
    let word = last_word_before_units(name)?;

    for instability in INSTABILITIES {
        if instability.words.contains(&word.as_str()) {
            return Some(format!(
                "`{name}` looks like {}, not a stable ID: Redis Cluster picks a key's node from \
                 the text in braces, so {}",
                instability.looks_like, instability.harm,
            ));
        }
    }
    None
}

fn last_word_before_units(name: &str) -> Option<String> {
    let mut words = names::words(name);
    while let Some(word) = words.pop() {
        if !UNITS.contains(&word.as_str()) {
            return Some(word);
        }
    }
    None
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
