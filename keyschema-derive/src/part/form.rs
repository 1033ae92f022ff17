//! How a type is spelled in a key.

use std::rc::Rc;

use keyschema_core::Piece;
use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::{DataEnum, LitStr, Variant};

use super::fields::{PartField, Stability};
use crate::errors::Errors;
use crate::names;
use crate::suggest::unknown;
use crate::syntax::options::Options;
use crate::syntax::template::{self, Token};

pub(super) enum Form {
    /// As its one field.
    Newtype(Rc<PartField>),
    /// By the `Display` of its one field.
    Displayed(Rc<PartField>),
    Composite(Format),
    Words(Vec<Word>),
    /// The traits are still implemented, so that users of the type raise no more errors.
    Invalid,
}

pub(super) struct Format {
    pub(super) span: Span,
    pub(super) pieces: Vec<Piece<String, Rc<PartField>>>,
}

/// A variant, and its spelling.
pub(super) struct Word {
    pub(super) variant: Ident,
    pub(super) text: String,
}

pub(super) fn of_struct(
    ident: &Ident,
    fields: &[Rc<PartField>],
    options: &Options,
    errors: &mut Errors,
) -> Form {
    match (&options.format, &options.display, fields) {
        (_, _, []) => {
            let message = format!(
                "`{ident}` has no fields, so it is constant; write its text in the template instead"
            );
            errors.add(ident, &message);
            Form::Invalid
        }
        (None, None, [field]) => Form::Newtype(Rc::clone(field)),
        (None, Some(_), [field]) => Form::Displayed(Rc::clone(field)),
        (Some(literal), None, _) => match format(literal, fields) {
            Ok(format) => Form::Composite(format),
            Err(mistake) => {
                errors.add(literal, &mistake);
                Form::Invalid
            }
        },
        (_, Some(display), _) => {
            let message = "`display` is for a newtype with no `format`; wrap the one type that \
                           has `Display` and `FromStr`";
            errors.add(display, message);
            Form::Invalid
        }
        (None, None, _) => {
            let example = field_names(fields).join(">:<");
            let message = format!(
                "say how the fields of `{ident}` are joined in a key: \
                 `#[keyschema(format = \"<{example}>\")]`"
            );
            errors.add(ident, &message);
            Form::Invalid
        }
    }
}

fn format(literal: &LitStr, fields: &[Rc<PartField>]) -> Result<Format, String> {
    let tokenized = template::tokenize(&literal.value());
    if let Some(mistake) = tokenized.mistake {
        return Err(mistake);
    }

    let tokens = &tokenized.tokens;
    if template::has_brace(tokens) {
        let mistake = "a brace in a value would change which part of the key Redis Cluster \
                       hashes; write a field as `<name>`";
        return Err(mistake.to_owned());
    }

    let mut pieces = Vec::new();
    for token in tokens {
        match token {
            Token::Literal(text) => pieces.push(Piece::Literal(text.clone())),
            Token::Placeholder(name) => match fields.iter().find(|field| field.name == *name) {
                Some(field) => pieces.push(Piece::Value(name.clone(), Rc::clone(field))),
                None => return Err(unknown("field", name, &field_names(fields))),
            },
            Token::Open | Token::Close => {}
        }
    }

    if let Some(mistake) = template::placeholder_mistake(tokens, None) {
        return Err(mistake);
    }

    let used = template::placeholders(tokens);
    for name in &field_names(fields) {
        if !used.contains(name) {
            return Err(format!(
                "the format lacks `<{name}>`, so values that differ only in that field would \
                 share a key; add it"
            ));
        }
    }

    Ok(Format {
        span: literal.span(),
        pieces,
    })
}

fn field_names(fields: &[Rc<PartField>]) -> Vec<&str> {
    let mut names = Vec::new();
    for field in fields {
        names.push(field.name.as_str());
    }
    names
}

pub(super) fn of_enum(
    ident: &Ident,
    data: &DataEnum,
    stability: Stability,
    errors: &mut Errors,
) -> Form {
    let errors_before = errors.count();

    if stability == Stability::JudgedByName {
        let message = format!(
            "an enum is rarely a stable ID: in a hash tag, a state moves keys to another node \
             when it changes, and a few values fill only a few slots; derive `KeyPart` and put \
             `{ident}` after the braces, or write `#[keyschema(stable = \"reason\")]`"
        );
        errors.add(ident, &message);
    } else if data.variants.is_empty() {
        let message = format!("`{ident}` has no variants, so it has no value to put in a key");
        errors.add(ident, &message);
    }

    let mut words = Vec::new();
    for variant in &data.variants {
        let word = word(variant, &words, errors);
        words.push(word);
    }

    if errors.count() == errors_before {
        Form::Words(words)
    } else {
        Form::Invalid
    }
}

fn word(variant: &Variant, earlier: &[Word], errors: &mut Errors) -> Word {
    let name = &variant.ident;
    let options = Options::parse(&variant.attrs, "keyschema", &["rename"], errors);

    let text = match &options.rename {
        Some(rename) => rename.value(),
        None => names::words(&names::plain(name)).join("_"),
    };
    let origin: &dyn ToTokens = match &options.rename {
        Some(rename) => rename,
        None => name,
    };

    if !variant.fields.is_empty() {
        let message = "a variant in a key is one fixed word, so it has no fields; make the data a \
                       placeholder of its own";
        errors.add(&variant.fields, message);
    } else if text.is_empty() || keyschema_core::bytes::has_brace(&text) {
        let message =
            "a variant's word must not be empty or hold a brace, which could change the key's slot";
        errors.add(origin, message);
    } else if let Some(other) = earlier.iter().find(|other| other.text == text) {
        let message = format!(
            "`{}` and `{name}` are both `{text}` in a key; give one \
             `#[keyschema(rename = \"..\")]`",
            other.variant,
        );
        errors.add(origin, &message);
    }

    Word {
        variant: name.clone(),
        text,
    }
}
