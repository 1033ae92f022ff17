//! Glob patterns for SCAN.

use keyschema_core::{Layout, Piece, Refusal, Shape, values};

use crate::error::Error;
use crate::tag::Tag;
use crate::writer::{Parts, write};

/// A field of the struct, as it stands in a key.
#[derive(Clone)]
pub struct Field {
    pub(crate) name: &'static str,
    pub(crate) text: String,
    pub(crate) refusal: Option<Refusal>,
}

/// Writes one value, and keeps what would make a key refuse it.
pub fn field(name: &'static str, value: impl Parts) -> Field {
    write(&value, |writer| Field {
        name,
        text: writer.text.as_str().to_owned(),
        refusal: writer.values.refusal(),
    })
}

/// A pattern that matches every key of `entry` with this prefix and this tag.
pub fn glob(layout: &Layout, entry: usize, prefix: &str, tag: &Tag) -> String {
    Keys::new(layout, entry, tag, &[]).glob(prefix)
}

/// As `glob`, for the keys that also have these fields. They are refused as in a key, or the pattern
/// could match those of other values.
pub fn glob_with(
    layout: &Layout,
    entry: usize,
    prefix: &str,
    tag: &Tag,
    fields: &[Field],
) -> Result<String, Error> {
    let keys = Keys::new(layout, entry, tag, fields);

    let on_sight = fields
        .iter()
        .find_map(|field| Some((field.name, field.refusal?)));
    let is_judged = !layout.entries[entry].is_verbatim();
    let misread = keys.misread_field().filter(|_| is_judged);
    let refused = on_sight.or(misread.map(|name| (name, Refusal::Ambiguous)));

    match refused {
        Some((name, refusal)) => Err(Error::of_value(
            layout.entries[entry].template,
            name,
            refusal,
        )),
        None => Ok(keys.glob(prefix)),
    }
}

/// The keys of one entry that have a certain tag and certain fields.
pub(crate) struct Keys<'a> {
    layout: &'a Layout,
    entry: usize,
    tag: &'a Tag,
    fields: &'a [Field],
}

impl<'a> Keys<'a> {
    pub(crate) fn new(layout: &'a Layout, entry: usize, tag: &'a Tag, fields: &'a [Field]) -> Self {
        Self {
            layout,
            entry,
            tag,
            fields,
        }
    }

    fn glob(&self, prefix: &str) -> String {
        let mut glob = String::new();
        push_escaped(&mut glob, prefix);
        self.write(&mut glob, push_escaped, |_| "*".to_owned());
        glob
    }

    /// A text field that would be read differently in one of these keys.
    pub(crate) fn misread_field(&self) -> Option<&'static str> {
        let entry = &self.layout.entries[self.entry];
        let mut key = String::new();
        self.write(&mut key, String::push_str, Shape::example);
        let reading = self.layout.read_as(self.entry, &key)?;

        for (position, (name, shape)) in values(entry.before).chain(values(entry.after)).enumerate()
        {
            match self.field(name) {
                Some(text) if text == reading.value(position) => {}
                Some(_) => return shape.has_text().then_some(name),
                None if shape.example() == reading.value(position) => {}
                // The example is to blame.
                None => return None,
            }
        }
        None
    }

    /// `push` appends known text, and `wildcard` gives what stands for a parameter.
    fn write(&self, out: &mut String, push: fn(&mut String, &str), wildcard: fn(&Shape) -> String) {
        let entry = &self.layout.entries[self.entry];

        for (pieces, then) in [(entry.before, self.tag.as_str()), (entry.after, "")] {
            for piece in pieces {
                match piece {
                    Piece::Literal(text) => push(out, text),
                    Piece::TagValue => push(out, self.tag.value(self.layout)),
                    Piece::Value(name, shape) => match self.field(name) {
                        Some(text) => push(out, text),
                        None => *out += &wildcard(shape),
                    },
                }
            }
            push(out, then);
        }
    }

    fn field(&self, name: &str) -> Option<&str> {
        let field = self.fields.iter().find(|field| field.name == name)?;
        Some(&field.text)
    }
}

pub(crate) fn push_escaped(pattern: &mut String, text: &str) {
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | ']' | '\\') {
            pattern.push('\\');
        }
        pattern.push(character);
    }
}
