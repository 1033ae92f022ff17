//! What indexing and Lua's binary operators do to values.

use super::state::State;
use crate::lua::declared::Declared;
use crate::lua::program::Operator;
use crate::lua::value::{Origin, Value};

/// `table[index]`.
pub(super) fn index<'p>(
    state: &mut State<'p>,
    table: Value<'p>,
    index: Value<'p>,
    line: usize,
) -> Value<'p> {
    match (table, index) {
        (Value::Table(table), Value::Number(index)) => state.element(table, index, line),
        (Value::Table(table), _) => state.any_element(table, line),
        (Value::Global(global), Value::Text(field)) => field_of_global(global, field),
        (Value::Foreign(origin), _) if !state.changes.writes_to(origin) => table,
        _ => {
            state.escape(table);
            Value::Unknown
        }
    }
}

/// Functions that do the same to keys get one name.
fn field_of_global<'p>(global: &'p str, field: &'p str) -> Value<'p> {
    match (global, field) {
        ("redis", "pcall") => Value::Library("redis", "call"),
        ("table", "unpack") => Value::Global("unpack"),
        (_, "") => Value::Global(global),
        _ => Value::Library(global, field),
    }
}

pub(super) fn binary<'p>(
    state: &mut State<'p>,
    operator: Operator,
    left: Value<'p>,
    right: Value<'p>,
    line: usize,
) -> Value<'p> {
    if let Operator::Equal | Operator::NotEqual | Operator::Compare(_) = operator {
        note_comparison(state, left, right);
        note_comparison(state, right, left);
    }

    match (operator, left, right) {
        (Operator::Equal, ..) => equality(left, right),
        (Operator::NotEqual, ..) => equality(left, right).negated(),
        (Operator::Compare(holds), Value::Number(a), Value::Number(b)) => {
            Value::Bool(a.partial_cmp(&b).is_some_and(holds))
        }
        (Operator::Add, Value::Number(a), Value::Number(b)) => Value::Number(a + b),
        (Operator::Concatenate, Value::Key(_), Value::Text("")) => left,
        (Operator::Concatenate, Value::Text(""), Value::Key(_)) => right,
        (Operator::Concatenate, ..) => concatenation(state.declared, left, line),
        _ => Value::Unknown,
    }
}

fn equality<'p>(left: Value<'p>, right: Value<'p>) -> Value<'p> {
    left.equals(right).map_or(Value::Unknown, Value::Bool)
}

/// A script may compare a name that it has read to make sure that it is one of KEYS, or has the
/// prefix. After that, using the name as a key is no longer certainly wrong.
fn note_comparison<'p>(state: &mut State<'p>, value: Value<'p>, other: Value<'p>) {
    let Value::Foreign(origin) = value else {
        return;
    };

    let may_be_prefix = other == Value::Unknown && state.declared.takes_prefix();
    if other.is_key() || may_be_prefix {
        state.forget_origin(origin);
    }
}

/// Text that is built at run time, and starts with `first`.
pub(super) fn concatenation<'p>(declared: &Declared, first: Value<'p>, line: usize) -> Value<'p> {
    if first == Value::Prefixed {
        return Value::Prefixed;
    }
    if may_hide_prefix(first) && declared.takes_prefix() {
        return Value::Unknown;
    }
    Value::Foreign(Origin::Concatenation { line })
}

/// Whether text that starts with `first` could start with a `prefix(..)` all the same.
fn may_hide_prefix(first: Value<'_>) -> bool {
    match first {
        Value::Unknown | Value::Key(None) | Value::Text("") => true,
        // A method's `self` is not declared, so it and its fields look like globals.
        Value::Global(_) | Value::Library(..) => true,
        // Joining `nil` is an error in Lua, so this is most likely code that the script skips.
        Value::Nil => true,
        _ => false,
    }
}
