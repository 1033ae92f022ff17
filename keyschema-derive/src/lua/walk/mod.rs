//! Runs a script on what is known of its values, entering each local function at each call.
//!
//! A false alarm is worse than a miss, so whatever is in doubt becomes `Value::Unknown`.

mod calls;
mod rules;

use std::collections::HashSet;
use std::mem;

use self::rules::Findings;
use super::declared::Declared;
use super::program::{Expr, Kind, Loop, Operator, Program, Statement};
use super::report::Outcome;
use super::value::{Iterated, Source, Table, Value, Values};

/// The mistakes, and whether anything could not be followed.
pub(super) fn check(program: &Program, declared: &Declared) -> Outcome {
    // A change to a table late in a loop bears on reads earlier in it, so go round again.
    let (mut changes, mut written) = ([Change::None; 2], HashSet::new());
    loop {
        let mut walk = Walk {
            program,
            declared,
            changes,
            written: written.clone(),
            variables: vec![Value::Unknown; program.variables.len()],
            frame: Frame::default(),
            entered: Vec::new(),
            escaped: Vec::new(),
            has_escaped: HashSet::new(),
            fuel: 10_000 + 30 * program.size,
            findings: Findings::default(),
        };
        walk.block(&program.main);
        walk.escaped_functions();
        if walk.changes == changes && walk.written == written {
            return walk.findings.finish();
        }
        (changes, written) = (walk.changes, walk.written);
    }
}

/// What a script does to its KEYS or ARGV.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Reordered,
    Written,
}

struct Walk<'p> {
    program: &'p Program,
    declared: &'p Declared,
    changes: [Change; 2],
    /// The origins of the replies and decoded arguments that the script writes to.
    written: HashSet<(Source, usize)>,
    variables: Vec<Value<'p>>,
    frame: Frame<'p>,
    entered: Vec<usize>,
    /// Functions that went where they cannot be followed, and are yet to be checked on their own.
    escaped: Vec<usize>,
    has_escaped: HashSet<usize>,
    /// Expressions left before calls are no longer entered, which could take exponential time.
    fuel: usize,
    findings: Findings,
}

#[derive(Default)]
struct Frame<'p> {
    varargs: Values<'p>,
    returned: Option<Values<'p>>,
    /// Whether this point is reached depends on something unknown.
    is_conditional: bool,
}

/// Whether control can reach the end of a block.
type FallsThrough = bool;

impl<'p> Walk<'p> {
    fn block(&mut self, block: &'p [Statement]) -> FallsThrough {
        block.iter().all(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'p Statement) -> FallsThrough {
        match statement {
            Statement::Evaluate(expr) => drop(self.expr(expr)),
            Statement::Assign(targets, values) => {
                let values = self.list(values);
                targets
                    .iter()
                    .enumerate()
                    .for_each(|(index, target)| self.assign(target, values.get(index)));
            }
            Statement::If(arms, assigned) => return self.branch(arms, assigned),
            Statement::Loop(repeated) => self.repeat(repeated),
            Statement::Return(values) => {
                let mut values = self.list(values);
                // Its captured variables would be overwritten by the next call of this function.
                for value in values
                    .known
                    .iter_mut()
                    .filter(|value| matches!(value, Value::Function(_)))
                {
                    self.lose(mem::replace(value, Value::Unknown));
                }
                self.frame.returned = Some(
                    self.frame
                        .returned
                        .take()
                        .map_or(values.clone(), |other| other.either(&values)),
                );
                return false;
            }
            Statement::Break => return false,
        }
        true
    }

    fn assign(&mut self, target: &'p Expr, value: Value<'p>) {
        match &target.kind {
            Kind::Local(variable) if !self.program.variables[*variable].is_volatile => {
                self.variables[*variable] = value
            }
            Kind::Index(parts) => {
                let [table, _] = [self.expr(&parts[0]), self.expr(&parts[1])];
                self.change(table, Change::Written);
                self.lose(value);
            }
            _ => self.lose(value),
        }
    }

    fn change(&mut self, table: Value<'p>, change: Change) {
        match table {
            Value::Table(table) => {
                self.changes[table as usize] = self.changes[table as usize].max(change)
            }
            // A reply that the script adds to may hold anything.
            Value::Foreign(source, line) if change == Change::Written => {
                self.written.insert((source, line));
                self.doubt(table)
            }
            _ => {}
        }
    }

    /// Forgets every variable that holds `doubted`.
    fn doubt(&mut self, doubted: Value<'p>) {
        self.variables
            .iter_mut()
            .filter(|value| **value == doubted)
            .for_each(|value| *value = Value::Unknown);
    }

    /// Notes what the script is finding out about `value` by comparing it with `other`.
    fn compare(&mut self, value: Value<'p>, other: Value<'p>) {
        match (value, other) {
            // It may be making sure that a name it has read is one of KEYS, or has the prefix.
            (Value::Foreign(..), Value::Key(_) | Value::Prefixed) => self.doubt(value),
            (Value::Foreign(..), Value::Unknown) if self.takes_prefix() => self.doubt(value),
            _ => {}
        }
    }

    fn branch(
        &mut self,
        arms: &'p [(Option<Expr>, Vec<Statement>)],
        assigned: &[usize],
    ) -> FallsThrough {
        let before: Vec<_> = assigned
            .iter()
            .map(|&variable| self.variables[variable])
            .collect();
        let (was_conditional, mut after, mut is_exhaustive, mut may_leave) =
            (self.frame.is_conditional, None, false, false);
        for (condition, block) in arms {
            let truth = condition
                .as_ref()
                .map_or(Some(true), |condition| self.expr(condition).truth());
            if truth == Some(false) {
                continue;
            }
            self.frame.is_conditional |= truth.is_none();
            let falls_through = self.block(block);
            let ends = assigned
                .iter()
                .zip(&before)
                .map(|(&variable, &old)| mem::replace(&mut self.variables[variable], old));
            let ends: Vec<_> = ends.collect();
            if falls_through {
                self.merge(&mut after, ends);
            }
            may_leave |= !falls_through && self.frame.is_conditional;
            is_exhaustive = truth.is_some();
            if is_exhaustive {
                break;
            }
        }
        if !is_exhaustive {
            self.merge(&mut after, before);
        }
        self.frame.is_conditional = was_conditional || may_leave;
        assigned
            .iter()
            .zip(after.iter().flatten())
            .for_each(|(&variable, &value)| self.variables[variable] = value);
        after.is_some()
    }

    fn merge(&mut self, merged: &mut Option<Vec<Value<'p>>>, values: Vec<Value<'p>>) {
        *merged = Some(match merged.take() {
            Some(others) => others
                .into_iter()
                .zip(values)
                .map(|(a, b)| self.either(a, b))
                .collect(),
            None => values,
        });
    }

    fn either(&mut self, a: Value<'p>, b: Value<'p>) -> Value<'p> {
        if a != b {
            self.lose(a);
            self.lose(b);
        }
        a.either(b)
    }

    fn repeat(
        &mut self,
        Loop {
            head,
            variables,
            body,
            assigned,
        }: &'p Loop,
    ) {
        let element = match self.list(head).get(0) {
            Value::Iterator(Iterated::Table(table)) => self.element(table, None, head[0].line),
            Value::Iterator(Iterated::Foreign(source, line)) => Value::Foreign(source, line),
            iterator => {
                self.lose(iterator);
                Value::Unknown
            }
        };
        for (index, &variable) in variables.iter().enumerate() {
            self.variables[variable] = if index == 1 { element } else { Value::Unknown };
        }
        self.forget(assigned);
        self.block(body);
        self.forget(assigned);
    }

    fn forget(&mut self, variables: &[usize]) {
        for &variable in variables {
            let value = mem::replace(&mut self.variables[variable], Value::Unknown);
            self.lose(value);
        }
    }

    /// Notes that `value` has gone where it cannot be followed.
    fn lose(&mut self, value: Value<'p>) {
        match value {
            Value::Function(function) => {
                self.findings.is_partial = true;
                self.escaped
                    .extend(self.has_escaped.insert(function).then_some(function));
            }
            Value::Library("redis", "" | "call") => self.findings.is_partial = true,
            _ => {}
        }
    }

    /// Checks each function that may be called from anywhere, knowing only the script's constants.
    fn escaped_functions(&mut self) {
        let changing = self
            .program
            .variables
            .iter()
            .enumerate()
            .filter(|(_, info)| info.is_reassigned);
        let inner = self
            .program
            .variables
            .iter()
            .enumerate()
            .filter(|(_, info)| info.depth > 0);
        if !self.escaped.is_empty() {
            self.forget(
                &changing
                    .chain(inner)
                    .map(|(variable, _)| variable)
                    .collect::<Vec<_>>(),
            );
        }
        while let Some(function) = self.escaped.pop() {
            self.enter(function, &Values::UNKNOWN);
        }
    }

    fn list(&mut self, exprs: &'p [Expr]) -> Values<'p> {
        let Some((last, others)) = exprs.split_last() else {
            return Values::default();
        };
        let mut known: Vec<_> = others.iter().map(|expr| self.expr(expr)).collect();
        let last = self.values(last);
        known.extend(last.known);
        Values {
            known,
            more: last.more,
        }
    }

    fn values(&mut self, expr: &'p Expr) -> Values<'p> {
        match &expr.kind {
            Kind::Varargs => self.frame.varargs.clone(),
            Kind::Call(parts) => {
                let (function, args) = (self.expr(&parts[0]), self.list(&parts[1..]));
                self.call(function, &args, expr.line)
            }
            Kind::Method(name, parts) => {
                let mut args = self.list(&parts[1..]);
                args.known.insert(0, self.expr(&parts[0]));
                let is_text = args.get(0).foreign().is_some();
                self.call(
                    if is_text {
                        Value::Library("string", name)
                    } else {
                        Value::Unknown
                    },
                    &args,
                    expr.line,
                )
            }
            _ => Values::one(self.expr(expr)),
        }
    }

    fn expr(&mut self, expr: &'p Expr) -> Value<'p> {
        self.fuel = self.fuel.saturating_sub(1);
        match &expr.kind {
            Kind::Varargs | Kind::Call(_) | Kind::Method(..) => self.values(expr).get(0),
            Kind::Nil => Value::Nil,
            Kind::Bool(value) => Value::Bool(*value),
            Kind::Number(value) => Value::Number(*value),
            Kind::Text(text) => text
                .as_deref()
                .map_or(Value::Foreign(Source::Literal, 0), Value::Text),
            Kind::Local(variable) if self.program.variables[*variable].is_volatile => {
                Value::Unknown
            }
            Kind::Local(variable) => self.variables[*variable],
            Kind::Global(name) => match name.as_str() {
                "KEYS" => Value::Table(Table::Keys),
                "ARGV" => Value::Table(Table::Argv),
                "server" => Value::Library("redis", ""),
                name => Value::Library(name, ""),
            },
            Kind::Function(function) => Value::Function(*function),
            Kind::Parentheses(inner) => self.expr(inner),
            Kind::Not(inner) => self
                .expr(inner)
                .truth()
                .map_or(Value::Unknown, |truth| Value::Bool(!truth)),
            Kind::Length(inner) => match self.expr(inner) {
                Value::Text(text) => Value::Number(text.len() as f64),
                _ => Value::Unknown,
            },
            Kind::Index(parts) => match [self.expr(&parts[0]), self.expr(&parts[1])] {
                [Value::Table(table), Value::Number(index)] => {
                    self.element(table, Some(index), expr.line)
                }
                [Value::Table(table), _] => self.element(table, None, expr.line),
                [Value::Library("redis", ""), Value::Text("call" | "pcall")] => {
                    Value::Library("redis", "call")
                }
                [Value::Library("table", ""), Value::Text("unpack")] => {
                    Value::Library("unpack", "")
                }
                [Value::Library(library, ""), Value::Text(field)] => Value::Library(library, field),
                [inside @ Value::Foreign(source, line), _]
                    if !self.written.contains(&(source, line)) =>
                {
                    inside
                }
                [table, _] => {
                    self.lose(table);
                    Value::Unknown
                }
            },
            Kind::Binary(operator, operands) => self.binary(*operator, operands, expr.line),
            Kind::Other(parts) => {
                self.list(parts).iter().for_each(|value| self.lose(value));
                Value::Unknown
            }
        }
    }

    fn binary(
        &mut self,
        operator: Operator,
        [left, right]: &'p [Expr; 2],
        line: usize,
    ) -> Value<'p> {
        let left = self.expr(left);
        if let Operator::And | Operator::Or = operator {
            let stops_at = matches!(operator, Operator::Or);
            if let Some(truth) = left.truth() {
                return if truth == stops_at {
                    left
                } else {
                    self.expr(right)
                };
            }
            let was_conditional = mem::replace(&mut self.frame.is_conditional, true);
            let right = self.expr(right);
            self.frame.is_conditional = was_conditional;
            return match (stops_at, right) {
                (true, _) => self.either(left, right),
                // Nobody calls what may be `false`, so `a and redis.call or redis.pcall` is followed.
                (false, Value::Library(..)) => right,
                (false, Value::Nil | Value::Bool(_)) => Value::Unknown,
                (false, _) => self.either(Value::Nil, right),
            };
        }
        let right = self.expr(right);
        if let Operator::Equal | Operator::NotEqual | Operator::Compare(_) = operator {
            self.compare(left, right);
            self.compare(right, left);
        }
        match (operator, left, right) {
            (Operator::Equal, ..) => left.equals(right).map_or(Value::Unknown, Value::Bool),
            (Operator::NotEqual, ..) => left
                .equals(right)
                .map_or(Value::Unknown, |equal| Value::Bool(!equal)),
            (Operator::Compare(holds), Value::Number(a), Value::Number(b)) => {
                Value::Bool(a.partial_cmp(&b).is_some_and(holds))
            }
            (Operator::Add, Value::Number(a), Value::Number(b)) => Value::Number(a + b),
            (Operator::Concatenate, key @ Value::Key(_), Value::Text(""))
            | (Operator::Concatenate, Value::Text(""), key @ Value::Key(_)) => key,
            (Operator::Concatenate, ..) => self.concatenation(left, line),
            _ => Value::Unknown,
        }
    }

    /// Text that is built at run time, and starts with `first`.
    fn concatenation(&self, first: Value<'p>, line: usize) -> Value<'p> {
        match first {
            Value::Prefixed => first,
            // A field of `self` looks like a library's, and only skipped code joins nil.
            Value::Unknown
            | Value::Key(None)
            | Value::Text("")
            | Value::Library(..)
            | Value::Nil
                if self.takes_prefix() =>
            {
                Value::Unknown
            }
            _ => Value::Foreign(Source::Concatenation, line),
        }
    }

    fn takes_prefix(&self) -> bool {
        self.declared.args.contains(&true)
    }

    /// `KEYS[index]` or `ARGV[index]`.
    fn element(&mut self, table: Table, index: Option<f64>, line: usize) -> Value<'p> {
        let index = match self.changes[table as usize] {
            Change::Written => return Value::Unknown,
            Change::Reordered => None,
            Change::None => index,
        };
        let position =
            match index.map(|index| self.findings.position(self.declared, table, index, line)) {
                Some(None) => return Value::Unknown,
                position => position.flatten(),
            };
        match (table, position) {
            (Table::Keys, _) => Value::Key(position),
            (Table::Argv, Some(position)) if self.declared.args.get(position) == Some(&true) => {
                Value::Prefixed
            }
            (Table::Argv, None) if self.takes_prefix() => Value::Unknown,
            (Table::Argv, _) => Value::Foreign(Source::Argument, line),
        }
    }
}
