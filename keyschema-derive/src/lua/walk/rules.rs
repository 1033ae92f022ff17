//! What counts as a mistake, and how it is put.

use std::collections::HashSet;

use crate::lua::commands::Command;
use crate::lua::declared::Declared;
use crate::lua::report::{Mistake, Outcome};
use crate::lua::value::{Source, Table, Value, Values};

#[derive(Default)]
pub(super) struct Findings {
    pub(super) is_partial: bool,
    mistakes: Vec<Mistake>,
    /// One mistake that is met at many calls is reported once.
    reported: HashSet<String>,
    /// Each with its key, which is excused if the script asks for its TYPE.
    wrong_types: Vec<(usize, Mistake)>,
    asked_types: HashSet<Option<usize>>,
}

impl Findings {
    pub(super) fn finish(mut self) -> Outcome {
        let is_asked =
            |key| self.asked_types.contains(&Some(key)) || self.asked_types.contains(&None);
        self.mistakes.extend(
            self.wrong_types
                .into_iter()
                .filter(|(key, _)| !is_asked(*key))
                .map(|(_, mistake)| mistake),
        );
        self.mistakes.sort_by_key(|mistake| mistake.line);
        Outcome {
            mistakes: self.mistakes,
            is_partial: self.is_partial,
        }
    }

    /// `index` counted from zero, if the script is given that many.
    pub(super) fn position(
        &mut self,
        declared: &Declared,
        table: Table,
        index: f64,
        line: usize,
    ) -> Option<usize> {
        let (name, count, has_more, cure) = match table {
            Table::Keys => (
                "KEYS",
                declared.keys.len(),
                declared.has_more_keys,
                "add the key to `keys = [..]`",
            ),
            Table::Argv => (
                "ARGV",
                declared.args.len(),
                declared.has_more_args,
                "add a parameter for it",
            ),
        };
        if index >= 1.0 && (has_more || index <= count as f64) {
            return Some(index as usize - 1);
        }
        let message = if index < 1.0 {
            format!(
                "`{name}[{index}]` is always nil, since Lua counts from one; the first is `{name}[1]`"
            )
        } else {
            format!(
                "`{name}[{index}]` is always nil, since the script is given {count} in {name}; {cure}"
            )
        };
        if self.reported.insert(message.clone()) {
            self.mistakes.push(Mistake { line, message });
        }
        None
    }

    /// Checks one `redis.call`, and gives its reply.
    pub(super) fn command(
        &mut self,
        declared: &Declared,
        args: &Values<'_>,
        line: usize,
        may_be_generic: bool,
    ) -> Value<'static> {
        let reply = Value::Foreign(Source::Reply, line);
        let Some(command) = Command::find(args) else {
            self.is_partial = true;
            return reply;
        };
        let positions = command.positions(args);
        self.is_partial |= positions.is_partial;
        for position in positions.keys {
            match args.get(position) {
                Value::Key(key) if command.name == "TYPE" => drop(self.asked_types.insert(key)),
                Value::Key(Some(key)) if !may_be_generic => {
                    self.check_type(declared, &command, key, position, line)
                }
                Value::Key(_) | Value::Prefixed => {}
                // It stands for no key, in MIGRATE and in helpers that skip it.
                Value::Text("") => self.is_partial = true,
                value => match value.foreign() {
                    Some(origin) => self.foreign_key(&command, origin, line),
                    None => self.is_partial = true,
                },
            }
        }
        if command.replies_with_key() {
            Value::Unknown
        } else {
            reply
        }
    }

    fn check_type(
        &mut self,
        declared: &Declared,
        command: &Command,
        index: usize,
        position: usize,
        line: usize,
    ) {
        let Some(key) = declared.keys.get(index) else {
            return;
        };
        let Some(found) = key.redis_type else { return };
        let Some(wanted) = command.objects_to(found, position) else {
            return;
        };
        let (command, number, name) = (&command.name, index + 1, &key.name);
        let message = format!(
            "`{command}` is for a {wanted}, but `KEYS[{number}]` is `{name}`, a {found}, so it would fail with \
             WRONGTYPE or destroy the value; use a command for a {found}, or correct the order of `keys` or the entry's type"
        );
        if self.reported.insert(message.clone()) {
            self.wrong_types.push((index, Mistake { line, message }));
        }
    }

    fn foreign_key(&mut self, command: &Command, (source, origin): (Source, usize), line: usize) {
        let origin = if origin == 0 { line } else { origin };
        let listed = "list its entry in `keys = [..]`, or take it as a `&Key` parameter, and read it from KEYS";
        let (what, cure) = match source {
            Source::Argument => ("comes from ARGV", listed),
            Source::Literal => ("is a literal", listed),
            Source::Concatenation => (
                "is built by concatenation",
                "pass the whole key in KEYS, or, if only the script knows the ID, start it with an argument declared as `args = [prefix(entry)]`",
            ),
            Source::Reply => (
                "comes from a command's reply",
                "read it first and pass it in KEYS, or store an ID and build the key from an argument declared as `args = [prefix(entry)]`",
            ),
        };
        if self.reported.insert(format!("{what} {origin}")) {
            let place = if origin == line {
                String::new()
            } else {
                format!(" on line {origin}")
            };
            let message = format!(
                "the key of `{}` {what}{place}, but Redis Cluster routes a script by its KEYS alone, so this can \
                 pass on one node and fail, half applied, on a cluster; {cure}",
                command.name,
            );
            self.mistakes.push(Mistake { line, message });
        }
    }
}
