//! Runs a script on what is known of its values, to see what reaches each command as a key.
//!
//! ```lua
//! 1  local function size(key)
//! 2    return redis.call('HLEN', key)
//! 3  end
//! 4  local name = ARGV[1]
//! 5  if ARGV[2] == 'user' then name = 'user:' .. name end
//! 6  return size(KEYS[1]) + size(name)
//! ```
//!
//! - Line 1 stores a `Function` in `size`. Its body is not walked yet.
//! - Line 4 stores a `Foreign` value in `name`: whatever its text is, it is not from KEYS.
//! - The condition on line 5 is unknown, so there are two paths, and `name` is merged where they
//!   meet. It is a concatenation on one and an argument on the other, so it stays `Foreign`, with
//!   the origin of the first. Had one path assigned `KEYS[1]`, it would be `Unknown`.
//! - Line 6 enters `size` once for each call. The first time `key` is a `Key`, and line 2 passes.
//!   The second time it is `Foreign`, and line 2 is reported for a key that is built on line 5.
//!
//! A loop's body is walked once, with the variables that it assigns to made `Unknown`. A function
//! that goes where it cannot be followed, such as into a table, is said to escape. It is walked at
//! the end, with unknown arguments.
//!
//! A false alarm is worse than a miss, so whatever is in doubt becomes `Unknown`. An `Unknown` key
//! is accepted, and marks the script as partly checked.
//!
//! This file follows the flow of control. `state` holds what is known, `operators` and `library`
//! work out single values, and `rules` judges them.

mod library;
mod operators;
mod rules;
mod state;

use std::mem;

use self::rules::KeyTypes;
use self::state::{Change, Changes, State};
use super::declared::Declared;
use super::program::{Expr, ExprKind, FunctionId, If, Loop, Operands, Program, Statement};
use super::report::Outcome;
use super::value::{Iterated, Origin, Table, Value, Values};

/// Real helpers stay far below this; it keeps the walk's own stack bounded.
const MAX_CALL_DEPTH: usize = 16;

/// The fuel that any script gets, and how much more it gets for each of its expressions.
const BASE_FUEL: usize = 10_000;
const FUEL_PER_EXPRESSION: usize = 30;

pub(super) fn check(program: &Program, declared: &Declared) -> Outcome {
    // A change to a table late in a loop bears on reads earlier in it. So the walk starts again,
    // knowing of the changes that it has found, until it finds no more.
    let mut changes = Changes::default();
    loop {
        let mut walk = Walk::new(program, declared, changes.clone());
        walk.block(&program.main);
        walk.escaped_functions();

        if walk.state.changes == changes {
            return walk.state.findings.finish();
        }
        changes = walk.state.changes;
    }
}

struct Walk<'p> {
    program: &'p Program,
    state: State<'p>,
    frame: Frame<'p>,
    /// The functions that have been entered and not left, innermost last.
    call_stack: Vec<FunctionId>,
    /// How many more expressions are evaluated before calls are no longer entered. Entering every
    /// call could take exponential time.
    fuel: usize,
}

/// What belongs to one call of a function, or to the script's main block.
#[derive(Default)]
struct Frame<'p> {
    varargs: Values<'p>,
    /// The values of every `return` so far, merged.
    returned: Option<Values<'p>>,
    /// Whether this point is reached depends on something unknown.
    is_conditional: bool,
}

/// Where control goes after a statement or a block.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    /// Some path reaches its end.
    FallsThrough,
    /// Every path ends in `return` or `break`.
    Leaves,
}

impl<'p> Walk<'p> {
    fn new(program: &'p Program, declared: &'p Declared, changes: Changes) -> Self {
        Self {
            program,
            state: State::new(program, declared, changes),
            frame: Frame::default(),
            call_stack: Vec::new(),
            fuel: BASE_FUEL + FUEL_PER_EXPRESSION * program.size,
        }
    }

    fn block(&mut self, block: &'p [Statement]) -> Flow {
        for statement in block {
            if self.statement(statement) == Flow::Leaves {
                return Flow::Leaves;
            }
        }
        Flow::FallsThrough
    }

    fn statement(&mut self, statement: &'p Statement) -> Flow {
        match statement {
            Statement::Evaluate(expr) => {
                self.expr(expr);
                Flow::FallsThrough
            }
            Statement::Assign { targets, values } => {
                let values = self.list(values);
                for (index, target) in targets.iter().enumerate() {
                    self.assign(target, values.get(index));
                }
                Flow::FallsThrough
            }
            Statement::If(branch) => self.branch(branch),
            Statement::Loop(repeated) => {
                self.any_loop(repeated);
                Flow::FallsThrough
            }
            Statement::Return(values) => {
                self.return_values(values);
                Flow::Leaves
            }
            Statement::Break => Flow::Leaves,
        }
    }

    fn assign(&mut self, target: &'p Expr, value: Value<'p>) {
        match &target.kind {
            ExprKind::Local(id) if !self.program.variables[*id].is_volatile => {
                self.state.variables[*id] = value;
            }
            ExprKind::Index { table, index } => {
                let table = self.expr(table);
                self.expr(index);

                self.state.note_change(table, Change::Written);
                self.state.escape(value);
            }
            _ => self.state.escape(value),
        }
    }

    fn return_values(&mut self, exprs: &'p [Expr]) {
        let mut values = self.list(exprs);

        // A variable holds one value for all calls of its function. The next call would overwrite
        // what a returned function has captured, so that function cannot be followed.
        for value in &mut values.known {
            if let Value::Function(_) = value {
                self.state.escape(*value);
                *value = Value::Unknown;
            }
        }

        if let Some(earlier) = &self.frame.returned {
            values = earlier.either(&values);
        }
        self.frame.returned = Some(values);
    }

    /// Walks each arm that may be taken from the same start, and merges where they end.
    fn branch(&mut self, branch: &'p If) -> Flow {
        let was_conditional = self.frame.is_conditional;
        let before = self.state.load(&branch.assigned);

        // The values of `branch.assigned` on the paths that reach the end, once there is one.
        let mut after = None;
        let mut may_skip_every_arm = true;
        let mut may_leave = false;

        for arm in &branch.arms {
            let truth = match &arm.condition {
                Some(condition) => self.expr(condition).truth(),
                None => Some(true),
            };
            match truth {
                Some(false) => continue,
                Some(true) => may_skip_every_arm = false,
                None => self.frame.is_conditional = true,
            }

            let flow = self.block(&arm.body);
            let at_end = self.state.load(&branch.assigned);
            self.state.store(&branch.assigned, &before);

            match flow {
                Flow::FallsThrough => after = Some(self.merge_paths(after, at_end)),
                Flow::Leaves => may_leave |= self.frame.is_conditional,
            }
            if truth == Some(true) {
                break;
            }
        }

        if may_skip_every_arm {
            after = Some(self.merge_paths(after, before));
        }

        // The code after `if unknown then return end` is as conditional as an `else` would be.
        self.frame.is_conditional = was_conditional || may_leave;

        let Some(after) = after else {
            return Flow::Leaves;
        };
        self.state.store(&branch.assigned, &after);
        Flow::FallsThrough
    }

    /// Merges the values of some variables on one path with their values on the earlier paths.
    fn merge_paths(
        &mut self,
        earlier: Option<Vec<Value<'p>>>,
        path: Vec<Value<'p>>,
    ) -> Vec<Value<'p>> {
        let Some(mut merged) = earlier else {
            return path;
        };

        for (value, other) in merged.iter_mut().zip(path) {
            *value = self.state.merge(*value, other);
        }
        merged
    }

    fn any_loop(&mut self, repeated: &'p Loop) {
        let element = self.iterated_element(&repeated.head);
        for &id in &repeated.variables {
            self.state.variables[id] = Value::Unknown;
        }
        // `ipairs` and `pairs` give the index first, and then the element.
        if let Some(&second) = repeated.variables.get(1) {
            self.state.variables[second] = element;
        }

        // The body may run any number of times, so what it assigns to is known neither at its
        // start nor after the loop.
        self.state.forget(&repeated.assigned);
        self.block(&repeated.body);
        self.state.forget(&repeated.assigned);
    }

    /// Evaluates the head of a loop, and gives what is known of every element that it visits.
    fn iterated_element(&mut self, head: &'p [Expr]) -> Value<'p> {
        match self.list(head).get(0) {
            Value::Iterator(Iterated::Table(table)) => self.state.any_element(table, head[0].line),
            Value::Iterator(Iterated::Foreign(origin)) => Value::Foreign(origin),
            iterator => {
                self.state.escape(iterator);
                Value::Unknown
            }
        }
    }

    /// Evaluates a list of expressions. As in Lua, only the last can give several values.
    fn list(&mut self, exprs: &'p [Expr]) -> Values<'p> {
        let Some((last, others)) = exprs.split_last() else {
            return Values::default();
        };

        let mut known = Vec::with_capacity(exprs.len());
        for expr in others {
            known.push(self.expr(expr));
        }

        let rest = self.all_values(last);
        known.extend(rest.known);
        Values {
            known,
            more: rest.more,
        }
    }

    fn all_values(&mut self, expr: &'p Expr) -> Values<'p> {
        match &expr.kind {
            ExprKind::Varargs => self.frame.varargs.clone(),
            ExprKind::Call { function, args } => {
                let function = self.expr(function);
                let args = self.list(args);
                self.call(function, &args, expr.line)
            }
            ExprKind::Method {
                receiver,
                name,
                args,
            } => {
                let mut args = self.list(args);
                let receiver = self.expr(receiver);
                args.known.insert(0, receiver);
                self.call(method(receiver, name), &args, expr.line)
            }
            _ => Values::one(self.expr(expr)),
        }
    }

    /// Evaluates an expression, and gives its first value.
    fn expr(&mut self, expr: &'p Expr) -> Value<'p> {
        self.fuel = self.fuel.saturating_sub(1);

        match &expr.kind {
            ExprKind::Varargs | ExprKind::Call { .. } | ExprKind::Method { .. } => {
                self.all_values(expr).get(0)
            }
            ExprKind::Nil => Value::Nil,
            ExprKind::Bool(value) => Value::Bool(*value),
            ExprKind::Number(value) => Value::Number(*value),
            ExprKind::Text(text) => Value::Text(text),
            ExprKind::EscapedText => Value::Foreign(Origin::Literal),
            ExprKind::Local(id) if self.program.variables[*id].is_volatile => Value::Unknown,
            ExprKind::Local(id) => self.state.variables[*id],
            ExprKind::Global(name) => global(name),
            ExprKind::Function(id) => Value::Function(*id),
            ExprKind::Parentheses(inner) => self.expr(inner),
            ExprKind::Not(operand) => self.expr(operand).negated(),
            ExprKind::Length(operand) => match self.expr(operand) {
                Value::Text(text) => Value::Number(text.len() as f64),
                _ => Value::Unknown,
            },
            ExprKind::Index { table, index } => {
                let table = self.expr(table);
                let index = self.expr(index);
                operators::index(&mut self.state, table, index, expr.line)
            }
            ExprKind::And(operands) => self.and(operands),
            ExprKind::Or(operands) => self.or(operands),
            ExprKind::Binary(operator, operands) => {
                let left = self.expr(&operands.left);
                let right = self.expr(&operands.right);
                operators::binary(&mut self.state, *operator, left, right, expr.line)
            }
            ExprKind::Other(parts) => {
                let parts = self.list(parts);
                for part in parts.iter() {
                    self.state.escape(part);
                }
                Value::Unknown
            }
        }
    }

    fn and(&mut self, operands: &'p Operands) -> Value<'p> {
        let left = self.expr(&operands.left);
        let right = match left.truth() {
            Some(false) => return left,
            Some(true) => return self.expr(&operands.right),
            None => self.conditional_expr(&operands.right),
        };

        match right {
            // Nobody calls what may be `false`, so `a and redis.call or redis.pcall` is followed.
            Value::Global(_) | Value::Library(..) => right,
            Value::Nil | Value::Bool(_) => Value::Unknown,
            // `left` is the result only when it is `nil` or `false`.
            _ => self.state.merge(Value::Nil, right),
        }
    }

    fn or(&mut self, operands: &'p Operands) -> Value<'p> {
        let left = self.expr(&operands.left);
        let right = match left.truth() {
            Some(true) => return left,
            Some(false) => return self.expr(&operands.right),
            None => self.conditional_expr(&operands.right),
        };

        self.state.merge(left, right)
    }

    /// Evaluates an expression that the script may skip.
    fn conditional_expr(&mut self, expr: &'p Expr) -> Value<'p> {
        let was_conditional = mem::replace(&mut self.frame.is_conditional, true);
        let value = self.expr(expr);
        self.frame.is_conditional = was_conditional;
        value
    }

    fn call(&mut self, function: Value<'p>, args: &Values<'p>, line: usize) -> Values<'p> {
        match function {
            Value::Function(id) if self.may_enter(id) => self.enter(id, args),
            Value::Library("redis", "call") => {
                // A helper may serve keys of several types, and choose the command for each.
                let types = if self.is_conditional_in_function() {
                    KeyTypes::Ignored
                } else {
                    KeyTypes::Checked
                };
                let reply = self.state.findings.check_command(args, types, line);
                Values::one(reply)
            }
            Value::Global("pcall") if !args.known.is_empty() => {
                let mut results = self.call(args.get(0), &args.skip(1), line);
                // Its first result says whether the call succeeded.
                results.known.insert(0, Value::Unknown);
                results
            }
            _ => library::call(&mut self.state, function, args, line),
        }
    }

    /// Whether this point depends on an unknown condition in a function. Conditions in the main
    /// block do not count.
    fn is_conditional_in_function(&self) -> bool {
        !self.call_stack.is_empty() && self.frame.is_conditional
    }

    fn may_enter(&self, id: FunctionId) -> bool {
        self.fuel > 0 && self.call_stack.len() < MAX_CALL_DEPTH && !self.call_stack.contains(&id)
    }

    /// Walks the body of a function with these arguments, and gives its results.
    fn enter(&mut self, id: FunctionId, args: &Values<'p>) -> Values<'p> {
        let function = &self.program.functions[id];
        for (position, &param) in function.params.iter().enumerate() {
            self.state.variables[param] = args.get(position);
        }

        let callee = Frame {
            varargs: args.skip(function.params.len()),
            returned: None,
            is_conditional: self.is_conditional_in_function(),
        };
        let caller = mem::replace(&mut self.frame, callee);
        self.call_stack.push(id);

        let flow = self.block(&function.body);

        self.call_stack.pop();
        let callee = mem::replace(&mut self.frame, caller);

        // A path that reaches the end of the body returns nothing.
        let nothing = Values::default();
        match (callee.returned, flow) {
            (Some(values), Flow::Leaves) => values,
            (Some(values), Flow::FallsThrough) => values.either(&nothing),
            (None, _) => nothing,
        }
    }

    /// Checks each function that may be called from anywhere, with any arguments.
    fn escaped_functions(&mut self) {
        if self.state.unchecked.is_empty() {
            return;
        }

        // Such a function may run before or after any assignment.
        for (id, variable) in self.program.variables.iter().enumerate() {
            if variable.is_reassigned {
                self.state.forget(&[id]);
            }
        }

        // It may have captured a function's locals in any call, not only in the last one.
        for (id, variable) in self.program.variables.iter().enumerate() {
            if variable.depth > 0 {
                self.state.forget(&[id]);
            }
        }

        while let Some(id) = self.state.unchecked.pop() {
            self.enter(id, &Values::UNKNOWN);
        }
    }
}

fn global(name: &str) -> Value<'_> {
    match name {
        "KEYS" => Value::Table(Table::Keys),
        "ARGV" => Value::Table(Table::Argv),
        // Valkey's name for it.
        "server" => Value::Global("redis"),
        _ => Value::Global(name),
    }
}

/// The function that `receiver:name()` calls. Only the methods of strings are followed.
fn method<'p>(receiver: Value<'p>, name: &'p str) -> Value<'p> {
    match receiver.foreign_origin() {
        Some(_) => Value::Library("string", name),
        None => Value::Unknown,
    }
}
