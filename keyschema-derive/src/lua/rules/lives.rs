//! A key with a `#[ttl]` must not be left without an expiry, or with a longer one.

use super::findings::{Findings, Suspicion};
use crate::lua::commands::Command;
use crate::lua::declared::Declared;
use crate::lua::value::{KeySet, Value, Values};

/// They give their first key a new value, which has no expiry.
const REPLACE: &str = "GEOSEARCHSTORE GETSET SDIFFSTORE SINTERSTORE SUNIONSTORE ZDIFFSTORE ZINTERSTORE ZRANGESTORE ZUNIONSTORE";

/// They make their first key if it is missing.
const CREATE: &str = "APPEND BITFIELD DECR DECRBY GEOADD HINCRBY HINCRBYFLOAT HMSET HSET HSETNX INCR INCRBY INCRBYFLOAT JSON.SET \
    LPUSH PFADD PFMERGE RPUSH SADD SETBIT SETNX SETRANGE XADD ZADD ZINCRBY";

/// They make their second.
const CREATE_SECOND: &str = "BLMOVE BRPOPLPUSH LMOVE RPOPLPUSH SMOVE";

/// After these, the key is gone.
const END: &str = "DEL GETDEL RENAME UNLINK";

/// What a command does to the life of one of its keys.
enum Effect<'p> {
    /// With the number, and the milliseconds in its unit, unless it is a point in time.
    Expires(Option<(Value<'p>, f64)>),
    Persists,
    Replaces,
    Creates,
    Reads,
    Ends,
    Nothing,
    /// It has options that are not known.
    Unknown,
}

pub(super) struct Lives {
    read: KeySet,
    given_expiry: KeySet,
    /// These have no expiry unless one follows.
    replaced: Vec<(KeySet, Suspicion)>,
    created: Vec<(KeySet, Suspicion)>,
}

impl Lives {
    pub(super) fn new() -> Self {
        Self {
            read: KeySet::NONE,
            given_expiry: KeySet::NONE,
            replaced: Vec::new(),
            created: Vec::new(),
        }
    }

    /// `keys` are those that the command may have at `position`.
    pub(super) fn check(
        &mut self,
        findings: &mut Findings<'_>,
        command: &Command,
        args: &Values<'_>,
        position: usize,
        keys: KeySet,
        line: usize,
    ) {
        let declared = findings.context.declared;
        let effect = effect(command, args, position);
        let is_of_other_keys = |(earlier, _): &(KeySet, Suspicion)| !earlier.overlaps(keys);

        match effect {
            Effect::Reads => self.read = self.read.union(keys),
            Effect::Ends => {
                self.replaced.retain(is_of_other_keys);
                self.created.retain(is_of_other_keys);
            }
            // Another SET is more likely in another branch than after the first.
            Effect::Expires(_) if !command.name.contains("SET") => {
                self.replaced.retain(is_of_other_keys)
            }
            _ => {}
        }
        if let Effect::Expires(_) = effect {
            self.given_expiry = self.given_expiry.union(keys);
        }

        // Of several keys that it may be, the one with the longest life gives no false alarm.
        let ttls = declared
            .keys_in(keys)
            .filter_map(|(index, key)| Some((index, key.ttl.as_ref()?)));
        let ttls: Vec<_> = ttls.collect();
        let Some(&(index, ttl)) = ttls.iter().max_by_key(|(_, ttl)| ttl.millis) else {
            return;
        };

        let is_harmless = match effect {
            Effect::Expires(Some((amount, unit))) => {
                number(amount, declared).is_none_or(|amount| amount * unit <= ttl.millis as f64)
            }
            Effect::Expires(None) | Effect::Reads | Effect::Ends | Effect::Nothing => true,
            Effect::Persists | Effect::Replaces | Effect::Creates | Effect::Unknown => false,
        };
        if is_harmless {
            return;
        }
        if ttls.len() < keys.len() || findings.position.may_never_run {
            return findings.mark_partial();
        }

        let name = &command.name;
        let key = format!(
            "{}, with `#[ttl = \"{}\"]`",
            declared.describe_key(index),
            ttl.text
        );
        let cure = "give it one with PEXPIRE, and pass the time as `args = [ttl(entry)]`";

        match effect {
            Effect::Unknown => findings.mark_partial(),
            Effect::Persists => {
                findings.report(line, format!("`{name}` takes the expiry away, but {key}; remove the call, or the `#[ttl]`"));
            }
            Effect::Expires(_) => {
                let message = format!(
                    "`{name}` gives a longer life than is declared: {key}; shorten it, or pass `args = [ttl(entry)]`, \
                     which is in milliseconds, to PEXPIRE or PX"
                );
                findings.report(line, message);
            }
            Effect::Replaces => {
                let message = format!(
                    "`{name}` leaves the key with no expiry, and none follows, but {key}; {cure}"
                );
                self.replaced.push((keys, findings.suspect(line, message)));
            }
            Effect::Creates => {
                let message = format!(
                    "`{name}` may create the key, which would never expire, but {key}; {cure}, or write only after \
                     a read has shown that it exists"
                );
                self.created.push((
                    keys,
                    findings
                        .suspect(line, message)
                        .identified_by(format!("created {index}")),
                ));
            }
            _ => {}
        }
    }

    pub(super) fn finish(mut self, findings: &mut Findings<'_>) {
        // What could not be followed may be the very command that gives the expiry.
        if findings.is_partial() {
            return;
        }

        let excused = self.read.union(self.given_expiry);
        self.created.retain(|(keys, _)| !keys.overlaps(excused));

        for (_, suspicion) in self.replaced.into_iter().chain(self.created) {
            findings.confirm(suspicion);
        }
    }
}

fn effect<'p>(command: &Command, args: &Values<'p>, position: usize) -> Effect<'p> {
    const SECOND: f64 = 1_000.0;

    match command.name.as_str() {
        "PERSIST" => Effect::Persists,
        "EXPIRE" | "SETEX" => Effect::Expires(Some((args.get(2), SECOND))),
        "PEXPIRE" | "PSETEX" => Effect::Expires(Some((args.get(2), 1.0))),
        "EXPIREAT" | "PEXPIREAT" | "RESTORE" | "MSETEX" => Effect::Expires(None),
        "SET" => effect_of_options(&args.skip(3), Effect::Replaces),
        "GETEX" => effect_of_options(&args.skip(2), Effect::Reads),
        "MSET" => Effect::Replaces,
        "BITOP" if position == 2 => Effect::Replaces,
        "MSETNX" => Effect::Creates,
        // The new name has the expiry of the old.
        "RENAME" | "RENAMENX" | "COPY" if position == 2 => Effect::Expires(None),
        "ZADD" | "XADD" if has_word(args, 2, "XX") || has_word(args, 2, "NOMKSTREAM") => {
            Effect::Nothing
        }
        _ if position == 1 && command.is_among(REPLACE) => Effect::Replaces,
        _ if position == 1 && command.is_among(CREATE) => Effect::Creates,
        _ if position == 2 && command.is_among(CREATE_SECOND) => Effect::Creates,
        _ if command.is_among(END) => Effect::Ends,
        _ if command.known.is_read_only()
            || command.name.contains("POP")
            || command.is_among(CREATE_SECOND) =>
        {
            Effect::Reads
        }
        _ => Effect::Nothing,
    }
}

/// For SET and GETEX.
fn effect_of_options<'p>(options: &Values<'p>, without_any: Effect<'p>) -> Effect<'p> {
    let has = |word| (0..options.known.len()).any(|position| has_word(options, position, word));
    let after = |word| {
        (0..options.known.len())
            .find(|&position| has_word(options, position, word))
            .map(|position| options.get(position + 1))
    };

    if let Some(seconds) = after("EX") {
        Effect::Expires(Some((seconds, 1_000.0)))
    } else if let Some(milliseconds) = after("PX") {
        Effect::Expires(Some((milliseconds, 1.0)))
    } else if has("PERSIST") {
        Effect::Persists
    } else if has("KEEPTTL") {
        if has("XX") {
            Effect::Nothing
        } else {
            Effect::Creates
        }
    } else if has("EXAT") || has("PXAT") {
        Effect::Expires(None)
    } else if options
        .iter()
        .any(|option| !matches!(option, Value::Text(_)))
    {
        Effect::Unknown
    } else {
        without_any
    }
}

fn has_word(args: &Values<'_>, position: usize, word: &str) -> bool {
    matches!(args.get(position), Value::Text(text) if text.eq_ignore_ascii_case(word))
}

fn number(value: Value<'_>, declared: &Declared) -> Option<f64> {
    match value {
        Value::Number(number) => Some(number),
        Value::Text(text) => text.parse().ok(),
        _ => declared.number_in(value),
    }
}
