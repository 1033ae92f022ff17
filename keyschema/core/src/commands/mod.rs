//! Where each command has its keys, and which type they must have.
//!
//! The test `command_table` writes `table.txt` from real servers. Its head explains the format.

mod key_spec;

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use self::key_spec::KeySpec;
pub use self::key_spec::{Arguments, KeyPositions};
use crate::redis_type::RedisType;

static TABLE: LazyLock<HashMap<&str, Command>> = LazyLock::new(|| {
    let lines = include_str!("table.txt").lines().chain(JSON_ROWS.lines());
    let rows = lines.filter(|line| !line.starts_with('#'));
    let commands = rows.filter_map(Command::parse);
    commands.map(|command| (command.name, command)).collect()
});

/// A server without the JSON module does not list its commands. The last row stands for all others.
const JSON_ROWS: &str = "\
JSON.MGET json -3 readonly 1:range,-2,1,0
JSON.MSET json -4 write 1:range,-1,3,0
JSON.GET json -2 readonly 1:range,0,1,0
JSON.SET json -4 write 1:range,0,1,0
JSON.* json -2 1:range,0,1,0";

/// What servers say of one command, or of one subcommand.
///
/// ```
/// use keyschema_core::{Arguments, Command, RedisType};
///
/// let words = ["MSET", "a", "1", "b", "2"];
/// let arguments = Arguments {
///     len: words.len(),
///     has_more: false,
///     word: &|position| Some((*words.get(position)?).into()),
/// };
///
/// let mset = Command::find("MSET", None).unwrap();
/// assert_eq!(mset.key_type(), Some(RedisType::String));
/// assert!(mset.keys(arguments).flatten().flatten().eq([1, 3]));
/// ```
#[derive(Debug)]
pub struct Command {
    name: &'static str,
    key_type: Option<RedisType>,
    /// With its name. A negative one is a minimum.
    arity: isize,
    is_read_only: bool,
    is_write: bool,
    is_refused_in_scripts: bool,
    /// `None` stands for keys that the server cannot describe.
    specs: Vec<Option<KeySpec>>,
}

impl Command {
    /// Looks up a command by its name, in upper case, and by its first argument, in any case.
    pub fn find(name: &str, first_argument: Option<&str>) -> Option<&'static Self> {
        if let Some(command) = TABLE.get(name) {
            return Some(command);
        }

        if name.starts_with("JSON.") && name != "JSON.DEBUG" {
            return TABLE.get("JSON.*");
        }

        let subcommand = first_argument?.to_uppercase();
        TABLE.get(format!("{name}|{subcommand}").as_str())
    }

    /// The name of each command and subcommand that servers have, in no order.
    pub fn names() -> impl Iterator<Item = &'static str> {
        TABLE.keys().copied()
    }

    /// `GET`, or `XINFO|STREAM` for a subcommand.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The second word of its name, such as `STREAM` of `XINFO STREAM`.
    pub fn subcommand(&self) -> Option<&'static str> {
        let (_, subcommand) = self.name.split_once('|')?;
        Some(subcommand)
    }

    /// The type that its keys must have. With `None`, it takes keys of any type.
    pub fn key_type(&self) -> Option<RedisType> {
        self.key_type
    }

    /// Whether servers flag it as one that only reads keys.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether a script with the flag `no-writes` may not call it.
    pub fn is_write(&self) -> bool {
        // Servers do not show the flag that makes these count as writes.
        self.is_write || matches!(self.name, "PFCOUNT" | "PUBLISH" | "SPUBLISH")
    }

    /// Whether no server lets a script call it.
    pub fn is_refused_in_scripts(&self) -> bool {
        self.is_refused_in_scripts
    }

    /// How many words a call may have, with the command's name, on any server.
    pub fn arity(&self) -> RangeInclusive<usize> {
        let least = self.arity.unsigned_abs();
        least..=if self.arity < 0 { usize::MAX } else { least }
    }

    /// Where it has sharded channels among `len` words. Those have a slot, as keys do.
    pub fn sharded_channels(&self, len: usize) -> Range<usize> {
        match self.name {
            "SPUBLISH" => 1..len.min(2),
            "SSUBSCRIBE" | "SUNSUBSCRIBE" => 1..len,
            _ => 0..0,
        }
    }

    /// Whether the number of its keys depends on the arguments.
    pub fn takes_many_keys(&self) -> bool {
        self.specs.iter().flatten().any(KeySpec::is_open_ended)
    }

    /// The positions of each run of keys among the arguments, or `None` for a run that cannot be
    /// found from what is known.
    pub fn keys(&self, arguments: Arguments<'_, '_>) -> impl Iterator<Item = Option<KeyPositions>> {
        let specs = self.specs.iter();
        specs.map(move |spec| spec.as_ref()?.locate(arguments))
    }

    fn parse(row: &'static str) -> Option<Self> {
        let mut fields = row.split_whitespace().peekable();
        Some(Self {
            name: fields.next()?,
            key_type: RedisType::from_name(fields.next()?),
            arity: fields.next()?.parse().ok()?,
            is_read_only: fields.next_if_eq(&"readonly").is_some(),
            is_write: fields.next_if_eq(&"write").is_some(),
            is_refused_in_scripts: fields.next_if_eq(&"noscript").is_some(),
            specs: fields.map(KeySpec::parse).collect(),
        })
    }
}
