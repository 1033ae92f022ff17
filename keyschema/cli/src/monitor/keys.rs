//! Which arguments of a command have a slot.

use std::borrow::Cow;
use std::ops::Range;

use keyschema_core::{Arguments, Command};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Key,
    /// It has a slot as a key does, but nothing is stored under it.
    ShardedChannel,
    /// The first argument of a command that is not known. Most modules have a key there, but some
    /// have the name of an index.
    Guess,
}

/// A command's name, in upper case, and its arguments.
#[derive(Default)]
pub struct Words {
    /// All the words, end to end.
    pub bytes: Vec<u8>,
    pub ranges: Vec<Range<usize>>,
}

impl Words {
    pub fn get(&self, position: usize) -> Option<&[u8]> {
        let range = self.ranges.get(position)?;
        Some(&self.bytes[range.clone()])
    }

    pub fn text(&self, position: usize) -> Option<&str> {
        str::from_utf8(self.get(position)?).ok()
    }

    pub fn is_keyword(&self, position: usize, keyword: &str) -> bool {
        self.text(position)
            .is_some_and(|word| word.eq_ignore_ascii_case(keyword))
    }

    /// Appends the positions of the arguments that have a slot, and says what they are.
    pub fn find_keys(&self, command: Option<&Command>, positions: &mut Vec<usize>) -> Role {
        let Some(command) = command else {
            positions.push(1);
            return Role::Guess;
        };

        let channels = command.sharded_channels(self.ranges.len());
        if !channels.is_empty() {
            positions.extend(channels);
            return Role::ShardedChannel;
        }

        match command.name() {
            // Servers cannot describe these.
            "SORT" | "SORT_RO" => self.keys_of_sort(positions),
            "MIGRATE" if self.text(3) == Some("") => self.keys_of_migrate(positions),
            _ => self.described_keys(command, positions),
        }
        Role::Key
    }

    fn described_keys(&self, command: &Command, positions: &mut Vec<usize>) {
        let arguments = Arguments {
            len: self.ranges.len(),
            has_more: false,
            word: &|position| self.text(position).map(Cow::Borrowed),
        };
        for run in command.keys(arguments).flatten() {
            positions.extend(run);
        }
    }

    fn keys_of_migrate(&self, positions: &mut Vec<usize>) {
        let options = 6..self.ranges.len();
        let keys = options.skip_while(|&position| !self.is_keyword(position, "KEYS"));
        positions.extend(keys.skip(1));
    }

    /// A pattern after BY or GET stands for the keys that it reads, and has their tag.
    fn keys_of_sort(&self, positions: &mut Vec<usize>) {
        positions.push(1);

        let mut option = 2;
        while let Some(value) = self.get(option + 1) {
            let is_store = self.is_keyword(option, "STORE");
            let takes_pattern = self.is_keyword(option, "BY") || self.is_keyword(option, "GET");

            if is_store || (takes_pattern && value.contains(&b'*')) {
                positions.push(option + 1);
            }
            option += if is_store || takes_pattern { 2 } else { 1 };
        }
    }
}
