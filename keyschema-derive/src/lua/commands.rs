//! Where each command's keys are, and which type they must have.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::value::{Value, Values};

/// Made from real servers by the test `command_table`; its head explains the format.
static TABLE: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("commands.txt").lines().filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| line.split_once(' ')).collect()
});

pub(super) struct Command {
    pub(super) name: String,
    redis_type: &'static str,
    specs: &'static str,
}

/// The keys of one call, as positions in its arguments, where the command's name is at zero.
#[derive(Default)]
pub(super) struct Positions {
    pub(super) keys: Vec<usize>,
    /// Others may be keys too.
    pub(super) is_partial: bool,
}

impl Command {
    pub(super) fn find(args: &Values<'_>) -> Option<Self> {
        let word = |index| match args.get(index) {
            Value::Text(text) => Some(text.to_uppercase()),
            _ => None,
        };
        let mut name = word(0)?;
        if !TABLE.contains_key(name.as_str()) {
            // A server without the module does not list these; all but a few take one key first.
            if name
                .strip_prefix("JSON.")
                .is_some_and(|verb| !["MGET", "MSET", "DEBUG"].contains(&verb))
            {
                return Some(Self { name, redis_type: "json", specs: "1:range,0,1,0" });
            }
            name = format!("{name}|{}", word(1)?);
        }
        let row = TABLE.get(name.as_str())?;
        let (redis_type, specs) = row.split_once(' ').unwrap_or((row, ""));
        Some(Self { name: name.replace('|', " "), redis_type, specs })
    }

    /// The type that the command is for, if a key of type `declared` is wrong at `position`.
    pub(super) fn objects_to(&self, declared: &str, position: usize) -> Option<&'static str> {
        let reads_sets =
            ["ZUNION", "ZINTER", "ZDIFF"].iter().any(|start| self.name.starts_with(start));
        match (self.redis_type, declared) {
            ("any", "channel") => Some("stored key"),
            ("any", _) => None,
            ("zset", "set") if reads_sets && position > 1 => None,
            (wanted, _) => (wanted != declared).then_some(wanted),
        }
    }

    /// Whether its reply says which of the keys that it was given had something.
    pub(super) fn replies_with_key(&self) -> bool {
        self.name.ends_with("MPOP")
            || ["XREAD", "XREADGROUP", "BLPOP", "BRPOP", "BZPOPMIN", "BZPOPMAX"]
                .contains(&self.name.as_str())
    }

    pub(super) fn positions(&self, args: &Values<'_>) -> Positions {
        let mut positions = Positions::default();
        for spec in self.specs.split_whitespace() {
            match locate(spec, args) {
                Some(keys) => positions.keys.extend(keys),
                None => positions.is_partial = true,
            }
        }
        // Past its first value, nothing is known of where an `unpack` puts its own.
        let takes_many = self.specs.contains("range,-") || self.specs.contains("keynum");
        positions.is_partial |=
            args.more.is_some_and(|more| takes_many && !matches!(more, Value::Key(_)));
        positions
    }
}

/// Follows one key specification, as the documentation of `COMMAND` describes them.
fn locate(spec: &str, args: &Values<'_>) -> Option<Vec<usize>> {
    let len = args.iter().count();
    let (begin, find) = spec.split_once(':')?;
    let first = match begin.split_once('@') {
        None => begin.parse().ok()?,
        Some((keyword, from)) => {
            let is_keyword = |index: &usize| matches!(args.get(*index), Value::Text(text) if text.eq_ignore_ascii_case(keyword));
            match (from.parse().ok()?..len).find(is_keyword) {
                Some(index) => index + 1,
                None => return args.more.is_none().then(Vec::new),
            }
        }
    };
    let (kind, numbers) = find.split_once(',')?;
    let numbers: Vec<isize> = numbers.split(',').filter_map(|number| number.parse().ok()).collect();
    let (first, end, step) = match (kind, &numbers[..]) {
        ("range", &[last @ (0..), step, _]) => (first, first + last as usize + 1, step),
        ("range", &[_, _, (2..)]) if args.more.is_some() => return None,
        ("range", &[_, step, share @ (2..)]) => {
            (first, first + len.saturating_sub(first) / share as usize, step)
        }
        ("range", &[last, step, _]) => (first, (len + 1).saturating_add_signed(last), step),
        ("keynum", &[count_at, first_key, step]) => {
            let count = match args.get(first + count_at as usize) {
                Value::Number(count) => count as usize,
                Value::Text(count) => count.parse().ok()?,
                _ => return None,
            };
            let first = first + first_key as usize;
            (first, first.saturating_add(count.saturating_mul(step as usize)), step)
        }
        _ => return None,
    };
    Some((first..end.min(len)).step_by(step.max(1) as usize).collect())
}
