//! What calling a local function or one of Lua's own does to values.

use std::mem;

use super::{Change, Frame, Walk};
use crate::lua::value::{Iterated, Source, Table, Value, Values};

/// Real helpers stay far below this; it keeps the walk's own stack bounded.
const MAX_CALL_DEPTH: usize = 16;

impl<'p> Walk<'p> {
    pub(super) fn call(
        &mut self,
        function: Value<'p>,
        args: &Values<'p>,
        line: usize,
    ) -> Values<'p> {
        let first = args.get(0);
        let one = match function {
            Value::Function(function) if self.may_enter(function) => {
                return self.enter(function, args);
            }
            Value::Library("redis", "call") => {
                // A helper may serve keys of several types, and choose the command for each.
                let may_be_generic = !self.entered.is_empty() && self.frame.is_conditional;
                self.findings
                    .command(self.declared, args, line, may_be_generic)
            }
            Value::Library("pcall", "") if !args.known.is_empty() => {
                let mut results = self.call(first, &args.skip(1), line);
                results.known.insert(0, Value::Unknown);
                return results;
            }
            Value::Library("unpack", "") => return self.unpack(args, line),
            Value::Library("ipairs" | "pairs", "") => match first {
                Value::Table(table) => Value::Iterator(Iterated::Table(table)),
                Value::Foreign(source, line) => Value::Iterator(Iterated::Foreign(source, line)),
                _ => Value::Unknown,
            },
            Value::Library("tostring", "")
                if !matches!(first, Value::Nil | Value::Bool(_) | Value::Number(_)) =>
            {
                first
            }
            Value::Library("assert", "") => return args.clone(),
            Value::Library("type", "") => match first {
                Value::Nil => Value::Text("nil"),
                Value::Bool(_) => Value::Text("boolean"),
                Value::Number(_) => Value::Text("number"),
                Value::Text(_) => Value::Text("string"),
                _ => {
                    self.lose(first);
                    Value::Unknown
                }
            },
            Value::Library("string", "lower" | "upper" | "sub" | "match")
            | Value::Library("redis", "sha1hex")
                if matches!(first, Value::Foreign(Source::Argument | Source::Reply, _)) =>
            {
                let more = (function == Value::Library("string", "match")).then_some(first);
                return Values {
                    known: vec![first],
                    more,
                };
            }
            Value::Library("tonumber", "")
            | Value::Library("cjson", "decode")
            | Value::Library("cmsgpack", "unpack")
                if matches!(first, Value::Foreign(..)) =>
            {
                return Values {
                    known: vec![first],
                    more: (function == Value::Library("cmsgpack", "unpack")).then_some(first),
                };
            }
            Value::Library("string", "format") => match first {
                Value::Text("%s") => args.get(1),
                Value::Text(format) if format.starts_with("%s") => {
                    self.concatenation(args.get(1), line)
                }
                // One of several formats, or one with escapes.
                Value::Foreign(Source::Literal, _) => self.concatenation(Value::Unknown, line),
                _ => self.concatenation(first, line),
            },
            Value::Library("table", "concat") => self.concatenation(Value::Unknown, line),
            Value::Library("table", "remove") => {
                self.change(first, Change::Reordered);
                match first {
                    Value::Table(table) => self.element(table, None, line),
                    Value::Foreign(..) => first,
                    _ => Value::Unknown,
                }
            }
            _ => {
                match function {
                    Value::Library("table", "sort") => self.change(first, Change::Reordered),
                    Value::Library("table", "insert") | Value::Library("rawset", "") => {
                        self.change(first, Change::Written)
                    }
                    _ => {}
                }
                args.iter()
                    .chain([function])
                    .for_each(|value| self.lose(value));
                return Values::UNKNOWN;
            }
        };
        Values::one(one)
    }

    fn unpack(&mut self, args: &Values<'p>, line: usize) -> Values<'p> {
        let table = match args.get(0) {
            Value::Table(table) => table,
            inside @ Value::Foreign(..) => {
                return Values {
                    known: Vec::new(),
                    more: Some(inside),
                };
            }
            _ => return Values::UNKNOWN,
        };
        let (count, has_more) = match table {
            Table::Keys => (self.declared.keys.len(), self.declared.has_more_keys),
            Table::Argv => (self.declared.args.len(), self.declared.has_more_args),
        };
        if args.iter().count() > 1 || self.changes[table as usize] != Change::None {
            return Values {
                known: Vec::new(),
                more: Some(self.element(table, None, line)),
            };
        }
        let mut element = |index: usize| self.element(table, Some(index as f64), line);
        Values {
            known: (1..=count).map(&mut element).collect(),
            more: has_more.then(|| element(count + 1)),
        }
    }

    fn may_enter(&self, function: usize) -> bool {
        self.fuel > 0 && self.entered.len() < MAX_CALL_DEPTH && !self.entered.contains(&function)
    }

    pub(super) fn enter(&mut self, index: usize, args: &Values<'p>) -> Values<'p> {
        let function = &self.program.functions[index];
        for (position, &param) in function.params.iter().enumerate() {
            self.variables[param] = args.get(position);
        }
        let varargs = args.skip(function.params.len());
        let is_conditional = !self.entered.is_empty() && self.frame.is_conditional;
        let caller = mem::replace(
            &mut self.frame,
            Frame {
                varargs,
                returned: None,
                is_conditional,
            },
        );
        self.entered.push(index);
        let falls_through = self.block(&function.body);
        self.entered.pop();
        match mem::replace(&mut self.frame, caller).returned {
            Some(values) if falls_through => values.either(&Values::default()),
            values => values.unwrap_or_default(),
        }
    }
}
