//! What the walk knows at one point of a script, and the ways in which it stops knowing.

use std::collections::HashSet;
use std::mem;

use super::rules::Findings;
use crate::lua::declared::Declared;
use crate::lua::program::{FunctionId, Program, VariableId};
use crate::lua::value::{Origin, Table, Value};

pub(super) struct State<'p> {
    pub(super) declared: &'p Declared,
    /// The value of each local, by its `VariableId`.
    pub(super) variables: Vec<Value<'p>>,
    pub(super) changes: Changes,
    pub(super) findings: Findings<'p>,
    /// The functions that have gone where they cannot be followed.
    escaped: HashSet<FunctionId>,
    /// Those of `escaped` that are yet to be checked on their own.
    pub(super) unchecked: Vec<FunctionId>,
}

/// What a script does, at any point, to the tables whose elements are followed.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Changes {
    keys: Change,
    argv: Change,
    /// The replies and decoded arguments that it writes to.
    written: HashSet<Origin>,
}

/// From the change that leaves the most known to the one that leaves the least.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    #[default]
    None,
    /// The elements are still the table's own, but their indexes are not known.
    Reordered,
    /// An element may be anything.
    Written,
}

impl Changes {
    pub(super) fn to(&self, table: Table) -> Change {
        match table {
            Table::Keys => self.keys,
            Table::Argv => self.argv,
        }
    }

    pub(super) fn writes_to(&self, origin: Origin) -> bool {
        self.written.contains(&origin)
    }
}

impl<'p> State<'p> {
    pub(super) fn new(program: &Program, declared: &'p Declared, changes: Changes) -> Self {
        Self {
            declared,
            variables: vec![Value::Unknown; program.variables.len()],
            changes,
            findings: Findings::new(declared),
            escaped: HashSet::new(),
            unchecked: Vec::new(),
        }
    }

    pub(super) fn load(&self, variables: &[VariableId]) -> Vec<Value<'p>> {
        variables.iter().map(|&id| self.variables[id]).collect()
    }

    pub(super) fn store(&mut self, variables: &[VariableId], values: &[Value<'p>]) {
        for (&id, &value) in variables.iter().zip(values) {
            self.variables[id] = value;
        }
    }

    /// Notes that `value` has gone where it cannot be followed. That matters only if it can be
    /// used to call Redis.
    pub(super) fn escape(&mut self, value: Value<'p>) {
        match value {
            Value::Function(function) => {
                self.findings.mark_partial();
                let is_new = self.escaped.insert(function);
                if is_new {
                    self.unchecked.push(function);
                }
            }
            Value::Global("redis") | Value::Library("redis", "call") => {
                self.findings.mark_partial();
            }
            _ => {}
        }
    }

    /// What is known of a value that is `a` or `b`. If they differ, both escape.
    pub(super) fn merge(&mut self, a: Value<'p>, b: Value<'p>) -> Value<'p> {
        if a != b {
            self.escape(a);
            self.escape(b);
        }
        a.either(b)
    }

    /// Makes each of `variables` unknown. What it held escapes.
    pub(super) fn forget(&mut self, variables: &[VariableId]) {
        for &id in variables {
            let value = mem::replace(&mut self.variables[id], Value::Unknown);
            self.escape(value);
        }
    }

    /// Makes each variable that holds a value from `origin` unknown.
    pub(super) fn forget_origin(&mut self, origin: Origin) {
        for value in &mut self.variables {
            if *value == Value::Foreign(origin) {
                *value = Value::Unknown;
            }
        }
    }

    pub(super) fn note_change(&mut self, table: Value<'p>, change: Change) {
        match table {
            Value::Table(Table::Keys) => self.changes.keys = self.changes.keys.max(change),
            Value::Table(Table::Argv) => self.changes.argv = self.changes.argv.max(change),
            // A reply that the script adds to may hold anything, even one of KEYS.
            Value::Foreign(origin) if change == Change::Written => {
                self.changes.written.insert(origin);
                self.forget_origin(origin);
            }
            _ => {}
        }
    }

    /// `KEYS[index]` or `ARGV[index]`, where `index` counts from one.
    pub(super) fn element(&mut self, table: Table, index: f64, line: usize) -> Value<'p> {
        if self.changes.to(table) != Change::None {
            return self.any_element(table, line);
        }
        let Some(position) = self.findings.check_index(table, index, line) else {
            return Value::Unknown;
        };

        match table {
            Table::Keys => Value::Key(Some(position)),
            Table::Argv if self.declared.is_prefix(position) => Value::Prefixed,
            Table::Argv => Value::Foreign(Origin::Argument { line }),
        }
    }

    /// An element of KEYS or ARGV whose index is not known.
    pub(super) fn any_element(&self, table: Table, line: usize) -> Value<'p> {
        if self.changes.to(table) == Change::Written {
            return Value::Unknown;
        }

        match table {
            Table::Keys => Value::Key(None),
            Table::Argv if self.declared.takes_prefix() => Value::Unknown,
            Table::Argv => Value::Foreign(Origin::Argument { line }),
        }
    }
}
