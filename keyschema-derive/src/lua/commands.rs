//! The command that a script calls: where its keys are, and which type they must have.

use keyschema_core::{Arguments, RedisType};

use super::value::{Value, Values};

/// Besides the commands that end in `MPOP`.
const REPLIES_WITH_KEY: [&str; 6] = [
    "XREAD",
    "XREADGROUP",
    "BLPOP",
    "BRPOP",
    "BZPOPMIN",
    "BZPOPMAX",
];

/// With their variants, such as `ZUNIONSTORE`, these take plain sets as sources too.
const ALSO_READS_SETS: [&str; 3] = ["ZUNION", "ZINTER", "ZDIFF"];

pub(super) struct Command {
    /// In upper case, with any subcommand.
    pub(super) name: String,
    known: &'static keyschema_core::Command,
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
        let word = |position| match args.get(position) {
            Value::Text(text) => Some(text),
            _ => None,
        };

        let mut name = word(0)?.to_uppercase();
        let known = keyschema_core::Command::find(&name, word(1))?;
        if let Some(subcommand) = known.subcommand() {
            name = format!("{name} {subcommand}");
        }

        Some(Self { name, known })
    }

    /// What the command is for, if a key of the type `declared` is wrong at `position`.
    pub(super) fn objects_to(&self, declared: RedisType, position: usize) -> Option<&'static str> {
        let Some(wanted) = self.known.key_type() else {
            return (declared == RedisType::Channel).then_some("stored key");
        };

        let reads_sets = ALSO_READS_SETS
            .iter()
            .any(|start| self.name.starts_with(start));
        let is_source_set = reads_sets && declared == RedisType::Set && position > 1;
        (wanted != declared && !is_source_set).then_some(wanted.name())
    }

    /// Whether its reply says which of the keys that it was given had something.
    pub(super) fn replies_with_key(&self) -> bool {
        self.name.ends_with("MPOP") || REPLIES_WITH_KEY.contains(&self.name.as_str())
    }

    pub(super) fn positions(&self, args: &Values<'_>) -> Positions {
        let arguments = Arguments {
            len: args.iter().count(),
            has_more: args.more.is_some(),
            word: &|position| match args.get(position) {
                Value::Text(text) => Some(text.into()),
                Value::Number(number) => Some(number.to_string().into()),
                _ => None,
            },
        };

        let mut positions = Positions::default();
        for run in self.known.keys(arguments) {
            match run {
                Some(keys) => positions.keys.extend(keys),
                None => positions.is_partial = true,
            }
        }

        // Past its first value, nothing is known of where an `unpack` puts its own.
        let unpacks_other_values = args.more.is_some_and(|more| !matches!(more, Value::Key(_)));
        if unpacks_other_values && self.known.takes_many_keys() {
            positions.is_partial = true;
        }
        positions
    }
}
