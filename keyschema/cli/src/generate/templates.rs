//! The templates that generated code reads keys by. Each is declared once, when it is first needed.

use std::collections::BTreeMap;
use std::ptr;

use keyschema::contract::Schema;
use keyschema_core::{Entry, Piece, Shape};

use super::language::Language;
use super::model::{Part, Template, Value};
use super::names::{Scope, Style};
use super::spellings::{self, Spellings};

/// What is declared at the top level of a file.
pub struct TopLevel {
    pub scope: Scope,
    pub spellings: Spellings,
    pub templates: Vec<Template>,
    /// By the address of what each was made from.
    names: BTreeMap<usize, String>,
}

/// A piece that is no composite.
pub struct Field {
    pub piece: Piece,
    /// Of a value: `page`, or `id.tenant`.
    pub path: String,
}

impl TopLevel {
    pub fn new(language: Language) -> Self {
        Self {
            scope: Scope::of_file(language),
            spellings: Spellings::default(),
            templates: Vec::new(),
            names: BTreeMap::new(),
        }
    }

    /// It has no name yet. Its spelling is declared only if `is_read` or a check needs it.
    pub fn value(&mut self, path: &str, shape: &Shape, is_read: bool) -> Value {
        let mut value = spellings::value(path.to_owned(), shape);
        if is_read || value.may_be_refused || value.kind == "hex" {
            value.spelling = self.spellings.name_of(&value, shape, &mut self.scope);
        }
        value
    }

    /// For the name that an entry has now.
    pub fn current(&mut self, schema: &Schema, entry: &Entry) -> String {
        self.declare(
            ptr::from_ref(entry).addr(),
            &format!("{} {}", schema.name(), entry.name),
            entry.rank(),
            |top| {
                let mut parts = Vec::from_iter(schema.is_prefixed().then_some(Part::Prefix));
                parts.extend(top.parts(schema, entry.before));

                if !schema.layout().tag.is_empty() {
                    let brace = |text: &str| Part::Literal(text.to_owned());
                    parts.extend([brace("{"), Part::Tag(Default::default()), brace("}")]);
                }
                parts.extend(top.parts(schema, entry.after));
                parts
            },
        )
    }

    /// For an earlier or a retired name.
    pub fn earlier(&mut self, schema: &Schema, entry: &Entry) -> String {
        self.declare(
            ptr::from_ref(entry).addr(),
            &format!("{} {} was", schema.name(), entry.name),
            entry.rank(),
            |top| {
                let prefix = (schema.is_prefixed() && !entry.is_unprefixed).then_some(Part::Prefix);
                prefix
                    .into_iter()
                    .chain(top.parts(schema, entry.after))
                    .collect()
            },
        )
    }

    /// For some or all of what stands in the braces.
    pub fn in_tag(&mut self, schema: &Schema, pieces: &'static [Piece]) -> String {
        // The whole tag may start where its value does.
        let identity = pieces.as_ptr().addr() + pieces.len();
        self.declare(identity, &format!("{} tag", schema.name()), 0, |top| {
            top.parts(schema, pieces)
        })
    }

    fn declare(
        &mut self,
        identity: usize,
        label: &str,
        rank: usize,
        parts: impl FnOnce(&mut Self) -> Vec<Part>,
    ) -> String {
        if let Some(name) = self.names.get(&identity) {
            return name.clone();
        }

        let name = self
            .scope
            .claim(&format!("{label} template"), Style::Private);
        let template = Template {
            name: name.clone(),
            rank: rank.min(i32::MAX as usize) as u32,
            parts: parts(self),
        };
        self.templates.push(template);
        self.names.insert(identity, name.clone());
        name
    }

    fn parts(&mut self, schema: &Schema, pieces: &[Piece]) -> Vec<Part> {
        let tag = schema.layout().tag;
        let label = |piece: Option<&Piece>| {
            piece
                .and_then(Piece::literal)
                .unwrap_or_default()
                .to_owned()
        };

        let part = |field: Field| match field.piece {
            Piece::Literal(text) => Part::Literal(text.to_owned()),
            Piece::Value(_, shape) => Part::Value(self.value(&field.path, shape, true)),
            Piece::TagValue => Part::Tag([label(tag.first()), label(tag.last())]),
        };
        fields(pieces).into_iter().map(part).collect()
    }
}

/// With each composite written out.
pub fn fields(pieces: &[Piece]) -> Vec<Field> {
    let mut all = Vec::new();

    for &piece in pieces {
        match piece {
            Piece::Value(name, Shape::Composite(inner)) => {
                let within = |field: Field| Field {
                    path: format!("{name}.{}", field.path),
                    ..field
                };
                all.extend(fields(inner).into_iter().map(within));
            }
            Piece::Value(name, _) => all.push(Field {
                piece,
                path: name.to_owned(),
            }),
            _ => all.push(Field {
                piece,
                path: String::new(),
            }),
        }
    }
    all
}
