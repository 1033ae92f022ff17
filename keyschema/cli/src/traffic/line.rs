//! A line of MONITOR, and the keys in it.

use std::borrow::Cow;
use std::ops::Range;

use keyschema_core::{Arguments, Command};

use crate::quoted::unquote;

/// The argument that marks the tool's own PING.
pub const HEARTBEAT: &str = "keyschema-traffic";

/// `1798898837.373904 [0 127.0.0.1:57076] "set" "k" ""`. Its buffers are kept from line to line.
#[derive(Default)]
pub struct Line {
    /// In seconds since 1970.
    pub time: f64,
    pub is_in_script: bool,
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
        self.words.parse(words)?;

        self.key_positions.clear();
        if !self.is_in_script {
            self.words.find_keys(&mut self.key_positions);
        }
        Some(())
    }

    pub fn is_heartbeat(&self) -> bool {
        self.words.get(1) == Some(HEARTBEAT.as_bytes())
    }

    /// Empty for a command in a script, since the call of the script has named its keys.
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        let positions = self.key_positions.iter();
        positions.filter_map(|&position| self.words.get(position))
    }
}

impl Words {
    /// Reads one or more quoted strings, each after a space.
    fn parse(&mut self, mut text: &[u8]) -> Option<()> {
        self.bytes.clear();
        self.ranges.clear();

        while !text.is_empty() {
            let start = self.bytes.len();
            text = unquote(text.strip_prefix(b" ")?, &mut self.bytes)?;
            self.ranges.push(start..self.bytes.len());
        }

        let name = self.ranges.first()?.clone();
        self.bytes[name].make_ascii_uppercase();
        Some(())
    }

    fn find_keys(&self, positions: &mut Vec<usize>) {
        let Some(command) = self.command() else {
            // An unknown command, such as a module's, most likely has one key first.
            positions.push(1);
            return;
        };

        let arguments = Arguments {
            len: self.ranges.len(),
            has_more: false,
            word: &|position| self.text(position).map(Cow::Borrowed),
        };
        for run in command.keys(arguments).flatten() {
            positions.extend(run);
        }
    }

    fn command(&self) -> Option<&'static Command> {
        Command::find(self.text(0)?, self.text(1))
    }

    fn get(&self, position: usize) -> Option<&[u8]> {
        let range = self.ranges.get(position)?;
        Some(&self.bytes[range.clone()])
    }

    fn text(&self, position: usize) -> Option<&str> {
        str::from_utf8(self.get(position)?).ok()
    }
}
