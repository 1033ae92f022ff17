//! What counts as a mistake, and the message for each.

use std::collections::HashSet;

use crate::lua::commands::Command;
use crate::lua::declared::Declared;
use crate::lua::report::{Mistake, Outcome};
use crate::lua::value::{Origin, Table, Value, Values};

pub(super) struct Findings<'p> {
    declared: &'p Declared,
    is_partial: bool,
    mistakes: Vec<Mistake>,
    /// Identifies the mistakes so far, so that one that is met at many calls is reported once.
    reported: HashSet<String>,
    /// These wait for the end, since a TYPE anywhere in the script excuses its key.
    wrong_types: Vec<WrongType>,
    /// The keys whose TYPE the script asks for. `None` may be any of them.
    asked_types: HashSet<Option<usize>>,
}

struct WrongType {
    /// Its index in KEYS, from zero.
    key: usize,
    mistake: Mistake,
}

/// Whether a command must suit the declared types of its keys.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyTypes {
    Checked,
    Ignored,
}

impl<'p> Findings<'p> {
    pub(super) fn new(declared: &'p Declared) -> Self {
        Self {
            declared,
            is_partial: false,
            mistakes: Vec::new(),
            reported: HashSet::new(),
            wrong_types: Vec::new(),
            asked_types: HashSet::new(),
        }
    }

    /// Notes that some command or key could not be followed.
    pub(super) fn mark_partial(&mut self) {
        self.is_partial = true;
    }

    pub(super) fn finish(mut self) -> Outcome {
        let may_ask_any = self.asked_types.contains(&None);
        for WrongType { key, mistake } in self.wrong_types {
            let is_excused = may_ask_any || self.asked_types.contains(&Some(key));
            if !is_excused {
                self.mistakes.push(mistake);
            }
        }

        self.mistakes.sort_by_key(|mistake| mistake.line);
        Outcome {
            mistakes: self.mistakes,
            is_partial: self.is_partial,
        }
    }

    /// Checks that the script is given `table[index]`. If so, gives the index counted from zero.
    pub(super) fn check_index(&mut self, table: Table, index: f64, line: usize) -> Option<usize> {
        let count = self.declared.count(table);
        let is_within_end = index <= count as f64 || self.declared.has_more(table);
        if index >= 1.0 && is_within_end {
            return Some(index as usize - 1);
        }

        let message = missing_element(table, index, count);
        if self.reported.insert(message.clone()) {
            self.mistakes.push(Mistake { line, message });
        }
        None
    }

    /// Checks one `redis.call`, and gives its reply.
    pub(super) fn check_command(
        &mut self,
        args: &Values<'_>,
        types: KeyTypes,
        line: usize,
    ) -> Value<'static> {
        let reply = Value::Foreign(Origin::Reply { line });
        let Some(command) = Command::find(args) else {
            self.mark_partial();
            return reply;
        };

        let positions = command.positions(args);
        if positions.is_partial {
            self.mark_partial();
        }

        for position in positions.keys {
            match args.get(position) {
                Value::Key(key) if command.name == "TYPE" => {
                    self.asked_types.insert(key);
                }
                Value::Key(Some(key)) if types == KeyTypes::Checked => {
                    self.check_type(&command, key, position, line);
                }
                value => self.check_origin(&command, value, line),
            }
        }

        // A reply that names one of the command's own keys may be used as a key.
        if command.replies_with_key() {
            return Value::Unknown;
        }
        reply
    }

    /// Checks the key at `index` of KEYS, which the command takes at `position` of its arguments.
    fn check_type(&mut self, command: &Command, index: usize, position: usize, line: usize) {
        let Some(key) = self.declared.keys.get(index) else {
            return;
        };
        let Some(found) = key.redis_type else { return };
        let Some(wanted) = command.objects_to(found, position) else {
            return;
        };

        let message = format!(
            "`{command}` is for a {wanted}, but `KEYS[{number}]` is `{name}`, a {found}, \
             so it would fail with WRONGTYPE or destroy the value; \
             use a command for a {found}, or correct the order of `keys` or the entry's type",
            command = command.name,
            number = index + 1,
            name = key.name,
        );
        if self.reported.insert(message.clone()) {
            self.wrong_types.push(WrongType {
                key: index,
                mistake: Mistake { line, message },
            });
        }
    }

    /// Checks that a value which the command takes as a key is from KEYS, or has a prefix.
    fn check_origin(&mut self, command: &Command, key: Value<'_>, line: usize) {
        if key.is_key() {
            return;
        }
        // An empty string stands for no key, in MIGRATE and in helpers that skip it.
        if key == Value::Text("") {
            self.mark_partial();
            return;
        }

        match key.foreign_origin() {
            Some(origin) => self.report_foreign_key(command, origin, line),
            None => self.mark_partial(),
        }
    }

    fn report_foreign_key(&mut self, command: &Command, origin: Origin, line: usize) {
        let (problem, origin_line) = match origin {
            Origin::Argument { line } => ("comes from ARGV", line),
            // A literal has no line of its own, so it takes the command's.
            Origin::Literal => ("is a literal", line),
            Origin::Concatenation { line } => ("is built by concatenation", line),
            Origin::Reply { line } => ("comes from a command's reply", line),
        };

        // One change cures every use of the value, so only its first use is reported.
        let is_first_use = self.reported.insert(format!("{problem} {origin_line}"));
        if !is_first_use {
            return;
        }

        let place = if origin_line == line {
            String::new()
        } else {
            format!(" on line {origin_line}")
        };
        let message = format!(
            "the key of `{command}` {problem}{place}, \
             but Redis Cluster routes a script by its KEYS alone, \
             so this can pass on one node and fail, half applied, on a cluster; {cure}",
            command = command.name,
            cure = cure_for_foreign_key(origin),
        );
        self.mistakes.push(Mistake { line, message });
    }
}

fn missing_element(table: Table, index: f64, count: usize) -> String {
    let (name, cure) = match table {
        Table::Keys => ("KEYS", "add the key to `keys = [..]`"),
        Table::Argv => ("ARGV", "add a parameter for it"),
    };

    let reason = if index < 1.0 {
        format!("Lua counts from one; the first is `{name}[1]`")
    } else {
        format!("the script is given {count} in {name}; {cure}")
    };
    format!("`{name}[{index}]` is always nil, since {reason}")
}

fn cure_for_foreign_key(origin: Origin) -> &'static str {
    match origin {
        Origin::Argument { .. } | Origin::Literal => {
            "list its entry in `keys = [..]`, or take it as a `&Key` parameter, \
             and read it from KEYS"
        }
        Origin::Concatenation { .. } => {
            "pass the whole key in KEYS, or, if only the script knows the ID, \
             start it with an argument declared as `args = [prefix(entry)]`"
        }
        Origin::Reply { .. } => {
            "read it first and pass it in KEYS, or store an ID and build the key \
             from an argument declared as `args = [prefix(entry)]`"
        }
    }
}
