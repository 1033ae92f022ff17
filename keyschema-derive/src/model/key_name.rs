//! A key's template and its earlier ones, resolved against the fields and its parameters.

use std::ops::Range;

use keyschema_core::join;
use proc_macro2::Literal;
use syn::LitStr;

use super::hash_tag::HashTag;
use super::scope::Scope;
use super::value::{Piece, ValueList};
use crate::errors::Errors;
use crate::stability;
use crate::suggest::{nearest, unknown};
use crate::syntax::template::{self, Token, Tokenized};
use crate::syntax::was::Was;

/// Past this the compiler's checks would run long, and the key would be hard to read anyway.
const MAX_TEMPLATE_BYTES: usize = 1024;

/// What a key is called now.
pub(crate) struct CurrentName {
    pub(crate) literal: Literal,
    /// As it is declared.
    pub(crate) text: String,
    /// What stands before the opening brace.
    pub(crate) before: Vec<Piece>,
    /// What stands after the closing brace, or the whole of a key without a tag.
    pub(crate) after: Vec<Piece>,
    /// The values in `before` and `after`, from the left.
    pub(crate) values: ValueList,
}

/// A `#[was]`. It may break any rule of the tag; that is often why it changed.
pub(crate) struct EarlierName {
    pub(crate) literal: Literal,
    /// As it is declared.
    pub(crate) text: String,
    /// Braces are literals here, and the tag's field is a value like any other.
    pub(crate) pieces: Vec<Piece>,
    /// It dates from before the struct had a prefix.
    pub(crate) is_unprefixed: bool,
    /// It dates from before its text became `Escaped`.
    pub(crate) is_unescaped: bool,
}

/// A name, or the best guess at it.
pub(super) struct Resolved<Name> {
    pub(super) name: Name,
    /// Only the first, since later ones tend to follow from it.
    pub(super) mistake: Option<String>,
}

pub(super) struct Resolver<'a, 'input> {
    pub(super) tag: &'a HashTag,
    pub(super) params: &'a ValueList,
    pub(super) scope: &'a mut Scope<'input>,
}

impl Resolver<'_, '_> {
    pub(super) fn current(
        &mut self,
        literal: &LitStr,
        errors: &mut Errors,
    ) -> Resolved<CurrentName> {
        let text = literal.value();
        let mut tokenized = self.tokenize(&text);
        let pair = self.locate_tag(&mut tokenized);

        let before = self.pieces_outside_tag(&tokenized.tokens[..pair.start], errors);
        let after = self.pieces_outside_tag(&tokenized.tokens[pair.end..], errors);

        let mut values = ValueList::default();
        values.add_pieces(&before);
        values.add_pieces(&after);

        let name = CurrentName {
            literal: literal.token(),
            text,
            before,
            after,
            values,
        };
        Resolved {
            name,
            mistake: tokenized.mistake,
        }
    }

    pub(super) fn earlier(
        &mut self,
        was: &Was,
        current: &CurrentName,
        errors: &mut Errors,
    ) -> Resolved<EarlierName> {
        let text = was.template.value();
        let mut tokenized = self.tokenize(&text);
        if let Some(mistake) = self.missing_value(&tokenized.tokens, current) {
            tokenized.note_mistake(&mistake);
        }

        let mut pieces = Vec::new();
        for token in &tokenized.tokens {
            match token {
                Token::Literal(text) => pieces.push(Piece::Literal(text.clone())),
                Token::Open => pieces.push(Piece::Literal("{".to_owned())),
                Token::Close => pieces.push(Piece::Literal("}".to_owned())),
                Token::Placeholder(name) => self.push_value(&mut pieces, name, errors),
            }
        }

        let name = EarlierName {
            literal: was.template.token(),
            text,
            pieces: join(pieces),
            is_unprefixed: was.unprefixed.is_some(),
            is_unescaped: was.unescaped.is_some(),
        };
        Resolved {
            name,
            mistake: tokenized.mistake,
        }
    }

    /// A misspelled placeholder comes back under the name that was likely meant.
    fn tokenize(&self, text: &str) -> Tokenized {
        if let Some(mistake) = length_mistake(text) {
            return Tokenized {
                tokens: Vec::new(),
                mistake: Some(mistake),
            };
        }

        let mut tokenized = template::tokenize(text);
        template::expand_shorthand(&mut tokenized.tokens, self.tag.name().as_slice());

        if let Some(mistake) = correct_names(&mut tokenized.tokens, &self.known_names()) {
            tokenized.note_mistake(&mistake);
        }
        if let Some(mistake) = template::placeholder_mistake(&tokenized.tokens, self.tag.name()) {
            tokenized.note_mistake(&mistake);
        }
        tokenized
    }

    /// Where the tag is among the tokens. If it is wrong, they all count as after it.
    fn locate_tag(&self, tokenized: &mut Tokenized) -> Range<usize> {
        let expected = self.tag.expected();
        if let Ok(pair) = expected.locate(&tokenized.tokens) {
            return pair;
        }

        // In "c:{id}:{item}", `item` was meant as a value, and the message should say so.
        template::expand_shorthand(&mut tokenized.tokens, &self.known_names());
        let mistake = match expected.locate(&tokenized.tokens) {
            Ok(pair) => return pair,
            Err(mistake) => mistake,
        };

        // A time in the braces is the real mistake, even if no field has that name.
        let is_foremost = tokenized.mistake.is_none() || has_unstable_tag(&tokenized.tokens);
        if is_foremost && !self.tag.is_disputed {
            tokenized.mistake = Some(mistake);
        }
        0..0
    }

    /// The mistake, if an earlier name lacks a value of the current one.
    fn missing_value(&self, earlier: &[Token], current: &CurrentName) -> Option<String> {
        let mut needed = current.values.names();
        if let Some(tag) = self.tag.name() {
            needed.insert(0, tag);
        }

        let found = template::placeholders(earlier);
        for name in &needed {
            if !found.contains(name) && is_in_braces(name, earlier) {
                return Some(format!(
                    "`{{{name}}}` is literal text here, since it is short for `{{<{name}>}}` only \
                     where `{name}` is the `#[hash_tag]` field; write `{{<{name}>}}`"
                ));
            }
            if !found.contains(name) {
                return Some(format!(
                    "this earlier name lacks `<{name}>`, which the new name needs, so a stored \
                     key would not say where it belongs; write the earlier template with \
                     `<{name}>` where that value stood"
                ));
            }
        }
        None
    }

    fn known_names(&self) -> Vec<&str> {
        let mut names = self.params.names();
        names.extend_from_slice(&self.scope.field_names());
        names
    }

    /// Leaves out stray braces and unknown names, which are mistakes already.
    fn pieces_outside_tag(&mut self, tokens: &[Token], errors: &mut Errors) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for token in tokens {
            match token {
                Token::Literal(text) => pieces.push(Piece::Literal(text.clone())),
                Token::Placeholder(name) if self.tag.name() == Some(name) => {
                    pieces.push(Piece::TagValue);
                }
                Token::Placeholder(name) => self.push_value(&mut pieces, name, errors),
                Token::Open | Token::Close => {}
            }
        }
        pieces
    }

    fn push_value(&mut self, pieces: &mut Vec<Piece>, name: &str, errors: &mut Errors) {
        if let Some(value) = self.scope.param_or_field(name, self.params, errors) {
            pieces.push(value.piece());
        }
    }
}

pub(super) fn length_mistake(text: &str) -> Option<String> {
    match text.len() {
        0 => Some("the template is empty; write the key's name".to_owned()),
        1..=MAX_TEMPLATE_BYTES => None,
        _ => Some(format!(
            "a template has at most {MAX_TEMPLATE_BYTES} bytes; shorten it"
        )),
    }
}

/// Renames each unknown placeholder that is near a known name, and gives the first mistake.
fn correct_names(tokens: &mut [Token], known: &[&str]) -> Option<String> {
    let mut first_mistake = None;

    for token in tokens {
        let Token::Placeholder(name) = token else {
            continue;
        };
        if known.contains(&name.as_str()) {
            continue;
        }

        if first_mistake.is_none() {
            first_mistake = Some(unknown_name(name, known));
        }
        if let Some(meant) = nearest(name, known) {
            *name = meant.to_owned();
        }
    }
    first_mistake
}

fn unknown_name(name: &str, known: &[&str]) -> String {
    if nearest(name, known).is_some() {
        return unknown("field or parameter", name, known);
    }

    format!(
        "unknown field or parameter `{name}`; add the field, or declare a parameter, as in \
         `entry({name}: u32)`"
    )
}

fn has_unstable_tag(tokens: &[Token]) -> bool {
    let names = template::placeholders(template::in_first_braces(tokens));
    names
        .iter()
        .any(|name| stability::objection(name).is_some())
}

fn is_in_braces(text: &str, tokens: &[Token]) -> bool {
    let braced = [Token::Open, Token::Literal(text.to_owned()), Token::Close];
    tokens.windows(braced.len()).any(|window| window == braced)
}
