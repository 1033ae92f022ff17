//! Test vectors, for builders in other languages.
//!
//! This file only chooses the values. What they must give is up to the code that builds real keys.

use std::collections::BTreeSet;

use keyschema_core::{Layout, MAX_VALUES, Overlap, Piece, Shape, split, values};

use crate::contract::build;
use crate::contract::json::{Values, Vector};
use crate::error::ErrorKind;
use crate::part::Escaped;
use crate::prefix::Prefix;

/// This many are enough to show which entry owns a key that several fit.
const SHARED_KEYS: usize = 3;

/// A value that is no composite.
struct Field {
    /// `page`, or `id.tenant` inside a composite.
    path: String,
    shape: &'static Shape,
    /// The literal text that follows it.
    next: Option<&'static str>,
}

pub(super) fn of_entry(layout: &'static Layout, index: usize) -> Vec<Vector> {
    let entry = &layout.entries[index];
    let mut fields = Vec::new();
    for pieces in [layout.tag, entry.before, entry.after] {
        push_fields(&mut fields, pieces, "");
    }

    let each_field = |example: fn(&Shape) -> String| -> Values {
        let value = |field: &Field| (field.path.clone(), example(field.shape));
        fields.iter().map(value).collect()
    };
    let plain = each_field(Shape::example);
    let mut inputs = vec![plain.clone(), each_field(Shape::awkward_example)];

    // Text that is empty, has braces, or has the separator after it, in one value at a time.
    for field in fields.iter().filter(|field| field.shape.has_text()) {
        let separator = field.next.unwrap_or(":");
        for text in [String::new(), "a{b}".into(), format!("a{separator}b")] {
            let mut values = plain.clone();
            values.insert(field.path.clone(), text);
            inputs.push(values);
        }
    }

    if entry.has_text() {
        let shared = |&rival: &usize| values_of_shared_key(layout, index, rival);
        inputs.extend(entry.rivals.iter().filter_map(shared).take(SHARED_KEYS));
    }

    let mut seen = BTreeSet::new();
    inputs.retain(|values| seen.insert(values.clone()));

    let vector = |values| vector(layout, index, &fields, values);
    inputs.into_iter().map(vector).collect()
}

fn push_fields(fields: &mut Vec<Field>, pieces: &'static [Piece], path: &str) {
    for (index, piece) in pieces.iter().enumerate() {
        match *piece {
            Piece::Value(name, Shape::Composite(inner)) => {
                push_fields(fields, inner, &format!("{path}{name}."));
            }
            Piece::Value(name, shape) => fields.push(Field {
                path: format!("{path}{name}"),
                shape,
                next: pieces.get(index + 1).and_then(Piece::literal),
            }),
            Piece::Literal(_) | Piece::TagValue => {}
        }
    }
}

/// The values with which the entry at `index` would give a key that `rival` fits too.
fn values_of_shared_key(layout: &Layout, index: usize, rival: usize) -> Option<Values> {
    let entry = &layout.entries[index];
    let rival = layout.template(&layout.entries[rival]);
    let Overlap::Found(key) = layout.template(entry).overlap(rival) else {
        return None;
    };
    let reading = layout.read_as(index, key.as_str())?;

    let mut found = Values::new();
    for (name, shape) in values(layout.tag) {
        insert_fields(&mut found, name, shape, reading.tag_value)?;
    }

    let others = values(entry.before).chain(values(entry.after));
    for (position, (name, shape)) in others.enumerate() {
        insert_fields(&mut found, name, shape, reading.value(position))?;
    }
    Some(found)
}

/// Adds a value, given as it is spelled in a key, in the form that vectors have.
fn insert_fields(found: &mut Values, path: &str, shape: &Shape, text: &str) -> Option<()> {
    match shape {
        Shape::Composite(fields) => {
            let texts = split::<MAX_VALUES>(shape, text)?;
            for ((name, shape), text) in values(fields).zip(texts) {
                insert_fields(found, &format!("{path}.{name}"), shape, text)?;
            }
        }
        Shape::Escaped => {
            let escaped = Escaped::decode(text)?;
            found.insert(path.into(), escaped.unescaped().into());
        }
        _ => {
            found.insert(path.into(), text.into());
        }
    }
    Some(())
}

fn vector(layout: &'static Layout, index: usize, fields: &[Field], values: Values) -> Vector {
    // A vector has escaped text before its encoding, so that it tests the encoding too.
    let spell = |field: &Field| match field.shape {
        Shape::Escaped => Escaped::new(&values[&field.path]).to_string(),
        _ => values[&field.path].clone(),
    };
    let spellings: Vec<String> = fields.iter().map(spell).collect();

    let paths = fields.iter().map(|field| field.path.as_str());
    let named: Vec<_> = paths.zip(spellings.iter().map(String::as_str)).collect();

    match build::key(layout, index, &Prefix::default(), &named) {
        Ok(key) => Vector {
            values,
            slot: Some(key.slot()),
            key: Some(key.into()),
            refused: None,
        },
        Err(error) => Vector {
            values,
            key: None,
            slot: None,
            refused: Some(refusal_name(error.kind()).into()),
        },
    }
}

fn refusal_name(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Empty => "empty",
        ErrorKind::Brace => "brace",
        ErrorKind::Pattern => "pattern",
        ErrorKind::Collision => "collision",
        _ => "ambiguous",
    }
}
