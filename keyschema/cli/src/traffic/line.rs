//! A line of MONITOR, and the keys in it.

use std::borrow::Cow;
use std::ops::Range;

use keyschema_core::{Arguments, Command};

use crate::input::MAX_LINE_BYTES;
use crate::quoted::unquote;

/// The argument that marks the tool's own PING.
pub const HEARTBEAT: &str = "keyschema-traffic";

/// With these, an application drains or ends a key that has an old name.
const WRITES_THAT_ADD_NOTHING: [&str; 21] = [
    "DEL",
    "UNLINK",
    "WATCH",
    "GETDEL",
    "GETEX",
    "EXPIRE",
    "EXPIREAT",
    "PEXPIRE",
    "PEXPIREAT",
    "HDEL",
    "LPOP",
    "RPOP",
    "BLPOP",
    "BRPOP",
    "LREM",
    "SPOP",
    "SREM",
    "ZPOPMIN",
    "ZPOPMAX",
    "ZREM",
    "XDEL",
];

/// `1798898837.373904 [0 127.0.0.1:57076] "set" "k" ""`. Its buffers are kept from line to line.
#[derive(Default)]
pub struct Line {
    /// In seconds since 1970.
    pub time: f64,
    pub is_in_script: bool,
    /// The line was over the limit, so it lacks its last arguments.
    pub is_cut_off: bool,
    /// `None` if the table does not know it.
    pub command: Option<&'static Command>,
    words: Words,
    /// Which of the words are keys.
    key_positions: Vec<usize>,
}

/// A command's name, in upper case, and its arguments.
#[derive(Default)]
struct Words {
    /// All the words, end to end.
    bytes: Vec<u8>,
    ranges: Vec<Range<usize>>,
}

impl Line {
    /// Replaces this line with `text`. It gives `None` if that is no line of MONITOR.
    pub fn parse(&mut self, text: &[u8]) -> Option<()> {
        self.is_cut_off = text.len() >= MAX_LINE_BYTES;
        let text = text.trim_ascii();

        let (time, rest) = text.split_at(memchr::memchr(b' ', text)?);
        let time: f64 = str::from_utf8(time).ok()?.parse().ok()?;
        if !time.is_finite() {
            return None;
        }

        // An IPv6 client has brackets of its own, so the first `]` may not be the end.
        let bracket = rest.windows(3).position(|window| window == b"] \"")?;
        let (client, words) = rest.split_at(bracket + 1);

        self.time = time;
        self.is_in_script = client.ends_with(b" lua]");
        self.words.parse(words, self.is_cut_off)?;
        self.command = Command::find(self.words.text(0).unwrap_or_default(), self.words.text(1));

        self.key_positions.clear();
        if let Some(command) = self.command {
            self.words.find_keys(command, &mut self.key_positions);
        }
        Some(())
    }

    pub fn is_heartbeat(&self) -> bool {
        self.words.text(0) == Some("PING") && self.words.text(1) == Some(HEARTBEAT)
    }

    /// Whether it may leave a value under one of its keys.
    pub fn may_store(&self) -> bool {
        let name = self.words.text(0).unwrap_or_default();
        let stores_nothing = WRITES_THAT_ADD_NOTHING.contains(&name);
        !stores_nothing && !self.command.is_some_and(Command::is_read_only)
    }

    /// Empty for a command that the table does not know.
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        let positions = self.key_positions.iter();
        positions.filter_map(|&position| self.words.get(position))
    }

    pub fn first_argument(&self) -> Option<&[u8]> {
        self.words.get(1)
    }
}

impl Words {
    /// Reads one or more quoted strings, each after a space.
    fn parse(&mut self, mut text: &[u8], is_cut_off: bool) -> Option<()> {
        self.bytes.clear();
        self.ranges.clear();

        while !text.is_empty() {
            let start = self.bytes.len();
            text = match unquote(text.strip_prefix(b" ")?, &mut self.bytes) {
                Some(rest) => rest,
                None if is_cut_off => break,
                None => return None,
            };
            self.ranges.push(start..self.bytes.len());
        }

        let name = self.ranges.first()?.clone();
        self.bytes[name].make_ascii_uppercase();
        Some(())
    }

    fn find_keys(&self, command: &Command, positions: &mut Vec<usize>) {
        // This is how MIGRATE says that its keys come last. Servers cannot describe that.
        if self.text(0) == Some("MIGRATE") && self.text(3) == Some("") {
            let is_keyword = |&position: &usize| {
                self.get(position)
                    .is_some_and(|word| word.eq_ignore_ascii_case(b"KEYS"))
            };
            let options = (6..self.ranges.len()).skip_while(|position| !is_keyword(position));
            positions.extend(options.skip(1));
            return;
        }

        let arguments = Arguments {
            len: self.ranges.len(),
            has_more: false,
            word: &|position| self.text(position).map(Cow::Borrowed),
        };
        for run in command.keys(arguments).flatten() {
            positions.extend(run);
        }
    }

    fn get(&self, position: usize) -> Option<&[u8]> {
        let range = self.ranges.get(position)?;
        Some(&self.bytes[range.clone()])
    }

    fn text(&self, position: usize) -> Option<&str> {
        str::from_utf8(self.get(position)?).ok()
    }
}
