//! What a cluster has to run on one node: a command, a script, or a transaction with its WATCH.

use std::ops::Range;

use super::keys::Role;
use super::line::Line;
use crate::reason::hashed_part;

/// Past either of these, a request keeps only a key that shows that it is on several slots.
const MAX_KEYS: usize = 100_000;
const MAX_KEY_BYTES: usize = 16 << 20;

/// This many commands are enough to recognise a transaction by.
const MAX_NAMES: usize = 4;

#[derive(Default)]
pub struct Request {
    /// That of its first line, in seconds since 1970.
    pub time: f64,
    /// The highest that it uses.
    pub database: u32,
    pub is_transaction: bool,
    /// Clients on a Unix socket all have one address, so their lines cannot be told apart.
    pub is_from_socket: bool,
    pub has_unknown_command: bool,
    pub commands_in_scripts: u64,
    /// Not all of its keys are here.
    pub is_cut_off: bool,
    line_count: u64,
    /// The first few different commands that name keys.
    names: Vec<&'static str>,
    /// All its keys, end to end.
    bytes: Vec<u8>,
    keys: Vec<KeyUse<Range<usize>>>,
    has_several_tags: bool,
}

#[derive(Clone, Copy)]
pub struct KeyUse<Key> {
    pub key: Key,
    pub source: Source,
    pub role: Role,
    pub may_store: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// An argument of a command, or one of a script's KEYS.
    Named,
    Watched,
    /// A script has used it, whether or not it is one of its KEYS.
    InScript,
}

impl Request {
    pub fn is_empty(&self) -> bool {
        self.line_count == 0
    }

    pub fn is_one_command(&self) -> bool {
        self.line_count == 1
    }

    /// Keeps its buffers.
    pub fn clear(&mut self) {
        let Self {
            mut names,
            mut bytes,
            mut keys,
            ..
        } = std::mem::take(self);
        names.clear();
        bytes.clear();
        keys.clear();
        *self = Self {
            names,
            bytes,
            keys,
            ..Self::default()
        };
    }

    pub fn add(&mut self, line: &Line) {
        if self.is_empty() {
            self.time = line.time;
            self.is_from_socket = line.client.starts_with(b"unix:");
        }
        self.line_count += 1;
        self.is_transaction |= line.name() == "MULTI";
        self.is_cut_off |= line.is_cut_off;
        self.has_unknown_command |= line.command.is_none();
        self.commands_in_scripts += u64::from(line.is_in_script());
        self.database = self.database.max(line.other_database().unwrap_or(0));

        let source = match line.name() {
            _ if line.is_in_script() => Source::InScript,
            "WATCH" => Source::Watched,
            _ => Source::Named,
        };
        let may_store = line.may_store();

        for (key, role) in line.keys() {
            self.add_key(KeyUse {
                key,
                source,
                role,
                may_store,
            });

            // A connection may select a database and never use it, and channels have none.
            if role == Role::Key {
                self.database = self.database.max(line.database);
            }
        }

        let is_telling = line.keys().next().is_some() || !self.is_transaction;
        if is_telling && !line.is_in_script() {
            self.add_name(line.name());
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = KeyUse<&[u8]>> {
        self.keys
            .iter()
            .map(|stored| stored.with_key(&self.bytes[stored.key.clone()]))
    }

    /// Whether Redis hashes different text for some of its keys.
    pub fn has_several_tags(&self) -> bool {
        self.has_several_tags
    }

    /// `MGET`, or `MULTI (WATCH, GET, SET)`.
    pub fn name(&self) -> String {
        if self.is_transaction {
            format!("MULTI ({})", self.names.join(", "))
        } else {
            self.names.first().copied().unwrap_or_default().to_owned()
        }
    }

    fn add_name(&mut self, name: &'static str) {
        if self.names.len() < MAX_NAMES && !name.is_empty() && !self.names.contains(&name) {
            self.names.push(name);
        }
    }

    fn add_key(&mut self, used: KeyUse<&[u8]>) {
        let differs = |first: KeyUse<&[u8]>| hashed_part(first.key) != hashed_part(used.key);
        let is_first_to_differ = !self.has_several_tags && self.keys().next().is_some_and(differs);
        self.has_several_tags |= is_first_to_differ;

        let is_full = self.keys.len() >= MAX_KEYS || self.bytes.len() >= MAX_KEY_BYTES;
        if is_full && !is_first_to_differ {
            self.is_cut_off = true;
            return;
        }

        let start = self.bytes.len();
        self.bytes.extend_from_slice(used.key);
        self.keys.push(used.with_key(start..self.bytes.len()));
    }
}

impl<Key> KeyUse<Key> {
    fn with_key<Other>(&self, key: Other) -> KeyUse<Other> {
        KeyUse {
            key,
            source: self.source,
            role: self.role,
            may_store: self.may_store,
        }
    }
}
