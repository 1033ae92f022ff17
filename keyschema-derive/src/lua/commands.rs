//! Where each command's keys are, and which type they must have.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::value::{Value, Values};
use crate::key_specs::{Row, Spec, rows};

static TABLE: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| rows().collect());

/// A server without the module does not list its commands; all but a few take one key first.
static JSON: LazyLock<Row> = LazyLock::new(|| Row {
    redis_type: "json",
    specs: vec![Spec::parse("1:range,0,1,0")],
});

pub(super) struct Command {
    pub(super) name: String,
    row: &'static Row,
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
            if name
                .strip_prefix("JSON.")
                .is_some_and(|verb| !["MGET", "MSET", "DEBUG"].contains(&verb))
            {
                return Some(Self { name, row: &JSON });
            }
            name = format!("{name}|{}", word(1)?);
        }
        let row = TABLE.get(name.as_str())?;
        Some(Self {
            name: name.replace('|', " "),
            row,
        })
    }

    /// The type that the command is for, if a key of type `declared` is wrong at `position`.
    pub(super) fn objects_to(&self, declared: &str, position: usize) -> Option<&'static str> {
        let reads_sets = ["ZUNION", "ZINTER", "ZDIFF"]
            .iter()
            .any(|start| self.name.starts_with(start));
        match (self.row.redis_type, declared) {
            ("any", "channel") => Some("stored key"),
            ("any", _) => None,
            ("zset", "set") if reads_sets && position > 1 => None,
            (wanted, _) => (wanted != declared).then_some(wanted),
        }
    }

    /// Whether its reply says which of the keys that it was given had something.
    pub(super) fn replies_with_key(&self) -> bool {
        self.name.ends_with("MPOP")
            || [
                "XREAD",
                "XREADGROUP",
                "BLPOP",
                "BRPOP",
                "BZPOPMIN",
                "BZPOPMAX",
            ]
            .contains(&self.name.as_str())
    }

    pub(super) fn positions(&self, args: &Values<'_>) -> Positions {
        let mut positions = Positions::default();
        let word = |index| match args.get(index) {
            Value::Text(text) => Some(text.into()),
            Value::Number(number) => Some(number.to_string().into()),
            _ => None,
        };
        for spec in &self.row.specs {
            match spec
                .as_ref()
                .and_then(|spec| spec.locate(args.iter().count(), args.more.is_some(), word))
            {
                Some(keys) => positions.keys.extend(keys),
                None => positions.is_partial = true,
            }
        }
        // Past its first value, nothing is known of where an `unpack` puts its own.
        let takes_many = self.row.specs.iter().flatten().any(Spec::is_open_ended);
        positions.is_partial |= args
            .more
            .is_some_and(|more| takes_many && !matches!(more, Value::Key(_)));
        positions
    }
}
