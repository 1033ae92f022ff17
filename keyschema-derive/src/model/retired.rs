//! A `#[retired]` name, whose keys have been abandoned.

use std::rc::Rc;

use keyschema_core::{Piece, join};
use proc_macro2::Literal;
use syn::LitStr;

use super::key_name::length_mistake;
use super::value::{Value, ValueList};
use crate::errors::Errors;
use crate::syntax::template::{self, Token};

pub(crate) struct RetiredName {
    pub(crate) literal: Literal,
    /// As it is declared.
    pub(crate) text: String,
    /// Braces are literals here. A value that is gone has no type, and is taken for text.
    pub(crate) pieces: Vec<Piece<String, Option<Rc<Value>>>>,
}

impl RetiredName {
    /// `values` are those of the current name, with the tag's. `fields` are all of the struct's.
    pub(super) fn new(
        literal: &LitStr,
        values: &ValueList,
        fields: &[&str],
        errors: &mut Errors,
    ) -> Self {
        let text = literal.value();
        let mut tokenized = template::tokenize(&text);
        template::expand_shorthand(&mut tokenized.tokens, &values.names());
        template::expand_shorthand(&mut tokenized.tokens, fields);

        if let Some(mistake) = length_mistake(&text)
            .or(tokenized.mistake)
            .or(touching(&tokenized.tokens))
        {
            errors.add(literal, &mistake);
        }

        let mut pieces = Vec::new();
        for token in tokenized.tokens {
            pieces.push(match token {
                Token::Literal(text) => Piece::Literal(text),
                Token::Open => Piece::Literal("{".to_owned()),
                Token::Close => Piece::Literal("}".to_owned()),
                Token::Placeholder(name) => {
                    let value = values.named(&name).cloned();
                    Piece::Value(name, value)
                }
            });
        }

        Self {
            literal: literal.token(),
            text,
            pieces: join(pieces),
        }
    }
}

/// Any one value may be repeated, since it may have been the tag's.
fn touching(tokens: &[Token]) -> Option<String> {
    let in_braces = template::placeholders(template::in_first_braces(tokens));
    template::placeholder_mistake(tokens, in_braces.first().copied())
}
