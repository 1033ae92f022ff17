//! The text of `#[ttl = "30d"]`.

/// Redis keeps a time as a signed number of milliseconds.
const MAX_MILLIS: u64 = i64::MAX as u64;

const MALFORMED: &str =
    "a TTL is a whole number and then `ms`, `s`, `m`, `h` or `d`, as in \"30d\" or \"90m\"";

const ZERO: &str = "a TTL of zero would delete the key at once; give a longer one, or none";

const TOO_LONG: &str =
    "this TTL is longer than Redis can store; leave `#[ttl]` out for a key that never expires";

#[derive(Clone)]
pub(crate) struct Ttl {
    /// As it is declared.
    pub(crate) text: String,
    pub(crate) millis: u64,
}

impl Ttl {
    pub(super) fn parse(text: String) -> Result<Self, &'static str> {
        let unit = text.trim_start_matches(|character: char| character.is_ascii_digit());
        let number = &text[..text.len() - unit.len()];
        if number.is_empty() {
            return Err(MALFORMED);
        }

        let unit_millis = match unit {
            "ms" => 1,
            "s" => 1_000,
            "m" => 60_000,
            "h" => 3_600_000,
            "d" => 86_400_000,
            _ => return Err(MALFORMED),
        };
        let Ok(number) = number.parse::<u64>() else {
            return Err(TOO_LONG);
        };

        match number.saturating_mul(unit_millis) {
            0 => Err(ZERO),
            millis @ ..=MAX_MILLIS => Ok(Self { text, millis }),
            _ => Err(TOO_LONG),
        }
    }
}
