//! A schema with its names resolved and its rules checked.
//!
//! Building one always succeeds. After a mistake it holds the best guess at what was meant, so the
//! accessors still exist and their callers raise no further errors.

mod clashes;
mod group;
mod key;
#[cfg(feature = "lua")]
mod script;
mod tag;

use std::rc::Rc;

use proc_macro2::{Ident, Literal, TokenStream};
use syn::{DeriveInput, ExprPath, Fields, Member};

pub(crate) use self::group::{Argument, Call, Group};
#[cfg(feature = "lua")]
pub(crate) use self::script::{Checking, Script, ScriptArg, ScriptKey};
pub(crate) use self::tag::Tag;
use crate::errors::Errors;
use crate::names;
use crate::syntax::entries::{self, Body, Ttl};
use crate::syntax::options::Options;
use crate::syntax::{self, Param};
use crate::template::Token;
use crate::value_type::ValueType;

pub(crate) struct Schema<'a> {
    pub(crate) input: &'a DeriveInput,
    pub(crate) krate: TokenStream,
    pub(crate) prefix: Option<ExprPath>,
    pub(crate) tag: Tag,
    pub(crate) keys: Vec<Key>,
    pub(crate) groups: Vec<Group>,
    #[cfg(feature = "lua")]
    pub(crate) scripts: Vec<Script>,
}

/// A field or a parameter.
pub(crate) struct Value {
    /// As a template writes it.
    pub(crate) name: String,
    pub(crate) variable: Ident,
    pub(crate) ty: ValueType,
    pub(crate) field: Option<Member>,
    /// The type that methods take, if not the usual one for a part of a key.
    pub(crate) signature: Option<TokenStream>,
}

/// What an entry, a group or a script has in common: it becomes methods.
pub(crate) struct Accessor {
    pub(crate) ident: Ident,
    pub(crate) name: String,
    pub(crate) description: String,
    /// What the handle's method takes: fields other than the tag, and then parameters.
    pub(crate) inputs: Vec<Rc<Value>>,
}

pub(crate) struct Key {
    pub(crate) accessor: Accessor,
    pub(crate) template: Template,
    pub(crate) redis_type: Option<keyschema_core::RedisType>,
    pub(crate) ttl: Option<Ttl>,
    pub(crate) was: Vec<Template>,
    /// The other keys whose literal text does not rule out a collision.
    pub(crate) rivals: Vec<usize>,
    /// Its template has no reported mistake, so it may be compared with others.
    pub(crate) is_sound: bool,
}

pub(crate) struct Template {
    pub(crate) literal: Literal,
    /// As it is declared.
    pub(crate) text: String,
    pub(crate) before: Vec<Piece>,
    /// All of a key without a tag, and of an earlier name.
    pub(crate) after: Vec<Piece>,
    pub(crate) has_tag: bool,
}

#[derive(Clone)]
pub(crate) enum Piece {
    Literal(String),
    Value(Rc<Value>),
    /// The tag field, outside the tag.
    Repeat,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(input: &'a DeriveInput, fields: &'a Fields, errors: &mut Errors) -> Self {
        let allowed = ["constant_tag", "untagged", "prefix", "crate"];
        let options = Options::parse(&input.attrs, "keyschema", &allowed, errors);
        syntax::forbid(
            &input.attrs,
            &["hash_tag"],
            "on the field that identifies the entity",
            errors,
        );
        for field in fields {
            syntax::forbid(
                &field.attrs,
                &["keys", "keyschema", "scripts"],
                "on the struct",
                errors,
            );
        }
        let entries = entries::parse(&input.attrs, errors);

        let mut scope = Scope {
            input,
            fields,
            values: vec![None; fields.len()],
        };
        let tag = Tag::new(&mut scope, &options, &entries, errors);
        let (mut keys, mut groups) = (Vec::new(), Vec::new());
        for entry in &entries {
            if let Body::Template(template) = &entry.body {
                keys.push(Key::new(entry, template, &tag, &mut scope, errors));
            }
        }
        let (krate, others) = (
            options.krate(),
            group::Others {
                tag: &tag,
                keys: &keys,
                entries: &entries,
            },
        );
        for entry in &entries {
            if let Body::Group(members) = &entry.body {
                groups.push(Group::new(entry, members, &others, &mut scope, errors));
            }
        }
        #[cfg(feature = "lua")]
        let scripts = (syntax::scripts::parse(&input.attrs, errors).iter())
            .map(|script| Script::new(script, &others, &krate, &mut scope, errors))
            .collect();
        #[cfg(not(feature = "lua"))]
        if let Some(attr) = input
            .attrs
            .iter()
            .find(|attr| attr.path().is_ident("scripts"))
        {
            errors.add(attr.path(), "`#[scripts]` needs the feature `lua`; add `features = [\"lua\"]` to keyschema in Cargo.toml");
        }
        let mut schema = Self {
            input,
            krate,
            prefix: options.prefix,
            tag,
            keys,
            groups,
            #[cfg(feature = "lua")]
            scripts,
        };
        clashes::check(&mut schema, errors);
        schema
    }
}

impl Accessor {
    fn new(ident: &Ident, description: &str, inputs: Vec<Rc<Value>>) -> Self {
        Self {
            ident: ident.clone(),
            name: names::plain(ident),
            description: description.to_owned(),
            inputs,
        }
    }

    pub(crate) fn params(&self) -> impl Iterator<Item = &Rc<Value>> {
        self.inputs.iter().filter(|input| input.field.is_none())
    }
}

impl Template {
    pub(crate) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.before.iter().chain(&self.after)
    }

    /// The whole key, with each literal and each value as the given functions show it.
    pub(crate) fn fill(
        &self,
        tag: &Tag,
        literal: &dyn Fn(&str) -> String,
        value: &dyn Fn(&Value) -> String,
    ) -> String {
        let id = tag.field.as_deref().map(value).unwrap_or_default();
        let push_pieces = |key: &mut String, pieces: &[Piece]| {
            for piece in pieces {
                *key += &match piece {
                    Piece::Literal(text) => literal(text),
                    Piece::Value(other) => value(other),
                    Piece::Repeat => id.clone(),
                };
            }
        };
        let mut key = String::new();
        push_pieces(&mut key, &self.before);
        for token in if self.has_tag { &tag.tokens[..] } else { &[] } {
            key += &match token {
                Token::Literal(text) => literal(text),
                Token::Placeholder(_) => id.clone(),
                Token::Open => "{".to_owned(),
                Token::Close => "}".to_owned(),
            };
        }
        push_pieces(&mut key, &self.after);
        key
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Rc<Value>> {
        self.pieces().filter_map(|piece| match piece {
            Piece::Value(value) => Some(value),
            _ => None,
        })
    }
}

/// Adds a value to a list unless it is there.
pub(crate) fn push_unique(values: &mut Vec<Rc<Value>>, value: &Rc<Value>) {
    if !values.iter().any(|known| Rc::ptr_eq(known, value)) {
        values.push(Rc::clone(value));
    }
}

/// The struct's fields. Only those that a key uses have their type looked at.
struct Scope<'a> {
    input: &'a DeriveInput,
    fields: &'a Fields,
    values: Vec<Option<Rc<Value>>>,
}

impl Scope<'_> {
    fn field_names(&self) -> Vec<String> {
        self.fields
            .members()
            .map(|member| names::of_member(&member))
            .collect()
    }

    fn field(&mut self, name: &str, errors: &mut Errors) -> Option<Rc<Value>> {
        let mut fields = self.fields.members().zip(self.fields).zip(&mut self.values);
        let ((member, field), value) =
            fields.find(|((member, _), _)| names::of_member(member) == name)?;
        let value = value.get_or_insert_with(|| {
            let ty =
                ValueType::concrete(&field.ty, &self.input.ident, &self.input.generics, errors);
            let variable = names::variable(&member);
            Rc::new(Value {
                name: name.to_owned(),
                variable,
                ty,
                field: Some(member),
                signature: None,
            })
        });
        Some(Rc::clone(value))
    }

    fn params<'p>(
        &self,
        params: impl IntoIterator<Item = &'p Param>,
        tag: &Tag,
        errors: &mut Errors,
    ) -> Vec<Rc<Value>> {
        let mut values: Vec<Rc<Value>> = Vec::new();
        for param in params {
            let name = names::plain(&param.name);
            let mut variable = names::respan(&param.name);
            let mistake = if tag.name() == Some(&name) {
                Some(format!(
                    "`{name}` is the `#[hash_tag]` field, which every key has already; remove or rename this parameter"
                ))
            } else if values.iter().any(|value| value.name == name) {
                Some(format!(
                    "there are two parameters named `{name}`; rename one"
                ))
            } else {
                None
            };
            if let Some(mistake) = mistake {
                errors.add(&param.name, mistake);
                variable = names::local(&format!("unused{}", values.len()));
            }
            let ty =
                ValueType::concrete(&param.ty, &self.input.ident, &self.input.generics, errors);
            values.push(Rc::new(Value {
                name,
                variable,
                ty,
                field: None,
                signature: None,
            }));
        }
        values
    }
}
