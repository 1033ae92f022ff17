//! What the functions of Lua's and Redis's libraries do to values.

use super::operators::concatenation;
use super::state::{Change, State};
use crate::lua::declared::Declared;
use crate::lua::value::{Iterated, Origin, Value, Values};

/// The results of a call that the walk does not enter.
pub(super) fn call<'p>(
    state: &mut State<'p>,
    function: Value<'p>,
    args: &Values<'p>,
    line: usize,
) -> Values<'p> {
    if let Some(results) = known_results(state, function, args, line) {
        return results;
    }

    match function {
        Value::Library("table", "sort") => state.note_change(args.get(0), Change::Reordered),
        Value::Library("table", "insert") | Value::Global("rawset") => {
            state.note_change(args.get(0), Change::Written);
        }
        _ => {}
    }

    for arg in args.iter() {
        state.escape(arg);
    }
    state.escape(function);
    Values::UNKNOWN
}

/// The results, if this function is followed for these arguments.
fn known_results<'p>(
    state: &mut State<'p>,
    function: Value<'p>,
    args: &Values<'p>,
    line: usize,
) -> Option<Values<'p>> {
    use Value::{Global, Library};

    let first = args.get(0);
    let is_foreign = matches!(first, Value::Foreign(_));
    let is_argument_or_reply = matches!(
        first,
        Value::Foreign(Origin::Argument { .. } | Origin::Reply { .. })
    );
    let is_changed_by_tostring = matches!(first, Value::Nil | Value::Bool(_) | Value::Number(_));

    let results = match function {
        Global("assert") => args.clone(),
        Global("unpack") => unpack(state, args, line),
        Global("ipairs" | "pairs") => Values::one(iterator(first)),
        Global("type") => Values::one(type_name(state, first)),
        Global("tostring") if !is_changed_by_tostring => Values::one(first),
        Library("string", "format") => Values::one(format(state.declared, args, line)),
        Library("table", "concat") => {
            Values::one(concatenation(state.declared, Value::Unknown, line))
        }
        Library("table", "remove") => Values::one(remove(state, first, line)),

        // What these make of a value that is not from KEYS is not from KEYS either.
        Global("tonumber") | Library("cjson", "decode") if is_foreign => Values::one(first),
        Library("cmsgpack", "unpack") if is_foreign => Values::one_or_more(first),
        Library("string", "lower" | "upper" | "sub") if is_argument_or_reply => Values::one(first),
        Library("string", "match") if is_argument_or_reply => Values::one_or_more(first),
        Library("redis", "sha1hex") if is_argument_or_reply => Values::one(first),

        _ => return None,
    };
    Some(results)
}

fn unpack<'p>(state: &mut State<'p>, args: &Values<'p>, line: usize) -> Values<'p> {
    let table = match args.get(0) {
        Value::Table(table) => table,
        foreign @ Value::Foreign(_) => return Values::any_number_of(foreign),
        _ => return Values::UNKNOWN,
    };

    let has_range = args.iter().count() > 1;
    if has_range || state.changes.to(table) != Change::None {
        return Values::any_number_of(state.any_element(table, line));
    }

    let count = state.declared.count(table);
    let mut elements = Values::default();
    for index in 1..=count {
        let element = state.element(table, index as f64, line);
        elements.known.push(element);
    }
    if state.declared.has_more(table) {
        elements.more = Some(state.element(table, (count + 1) as f64, line));
    }
    elements
}

fn iterator(table: Value<'_>) -> Value<'_> {
    match table {
        Value::Table(table) => Value::Iterator(Iterated::Table(table)),
        Value::Foreign(origin) => Value::Iterator(Iterated::Foreign(origin)),
        _ => Value::Unknown,
    }
}

fn type_name<'p>(state: &mut State<'p>, value: Value<'p>) -> Value<'p> {
    match value {
        Value::Nil => Value::Text("nil"),
        Value::Bool(_) => Value::Text("boolean"),
        Value::Number(_) => Value::Text("number"),
        Value::Text(_) => Value::Text("string"),
        _ => {
            state.escape(value);
            Value::Unknown
        }
    }
}

fn format<'p>(declared: &Declared, args: &Values<'p>, line: usize) -> Value<'p> {
    let start = match args.get(0) {
        Value::Text("%s") => return args.get(1),
        Value::Text(format) if format.starts_with("%s") => args.get(1),
        // One of several formats, or one with escapes, may start with `%s` too.
        Value::Foreign(Origin::Literal) => Value::Unknown,
        format => format,
    };
    concatenation(declared, start, line)
}

fn remove<'p>(state: &mut State<'p>, table: Value<'p>, line: usize) -> Value<'p> {
    state.note_change(table, Change::Reordered);

    match table {
        Value::Table(table) => state.any_element(table, line),
        Value::Foreign(_) => table,
        _ => Value::Unknown,
    }
}
