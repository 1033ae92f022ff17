//! The hash tag that all keys of a struct share.

use std::rc::Rc;

use super::braces::{ExpectedTag, brace_pair};
use super::scope::Scope;
use super::tag_field::TagField;
use super::value::{Piece, TemplateView, Value};
use crate::errors::Errors;
use crate::syntax::entries::{Body, Entry};
use crate::syntax::options::Options;
use crate::syntax::template::{self, Token};

pub(crate) struct HashTag {
    /// `None` if the tag is constant, or there is none.
    pub(crate) field: Option<Rc<Value>>,
    /// What stands between the braces. It is empty for `untagged`.
    pub(crate) pieces: Vec<Piece>,
    /// Why the tag may be constant, or may be a field with an unstable name.
    pub(crate) reason: Option<String>,
    /// What the tag should be is itself in doubt, so its type and the keys are not held to it.
    pub(crate) is_disputed: bool,
    /// Its name has been reported, and its type would be the same mistake.
    pub(crate) looks_unstable: bool,
}

impl HashTag {
    pub(super) fn new(
        scope: &mut Scope<'_>,
        options: &Options,
        entries: &[Entry],
        errors: &mut Errors,
    ) -> Self {
        let mut templates = Vec::new();
        for entry in entries {
            if let Body::Key(literal) = &entry.body {
                templates.push(template::tokenize(&literal.value()).tokens);
            }
        }

        let found = TagField::find(scope, options, &templates, errors);
        let field = match &found.name {
            Some(name) => scope.field(name, errors),
            None => None,
        };

        let is_untagged = field.is_none() && options.untagged.is_some();
        let pieces = if is_untagged {
            Vec::new()
        } else {
            choose_pieces(&mut templates, field.as_ref())
        };

        Self {
            field,
            pieces,
            reason: found.reason,
            is_disputed: found.is_disputed,
            looks_unstable: found.looks_unstable,
        }
    }

    /// The name of its field.
    pub(crate) fn name(&self) -> Option<&str> {
        Some(&self.field.as_ref()?.name)
    }

    pub(crate) fn is_untagged(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(crate) fn is_field(&self, value: &Rc<Value>) -> bool {
        matches!(&self.field, Some(field) if Rc::ptr_eq(field, value))
    }

    /// The tag with nothing around it.
    pub(crate) fn template(&self) -> TemplateView<'_> {
        TemplateView {
            prefix: "",
            before: &[],
            tag: &self.pieces,
            after: &[],
        }
    }

    /// As a user would write it, with its braces.
    pub(crate) fn written(&self) -> String {
        template::written(&self.expected().tokens)
    }

    /// What the tokens of each template are held to.
    pub(super) fn expected(&self) -> ExpectedTag<'_> {
        let mut tokens = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Literal(text) => tokens.push(Token::Literal(text.clone())),
                Piece::Value(name, _) => tokens.push(Token::Placeholder(name.clone())),
                Piece::TagValue => {}
            }
        }

        if !self.is_untagged() {
            tokens.insert(0, Token::Open);
            tokens.push(Token::Close);
        }
        ExpectedTag {
            tokens,
            field: self.name(),
        }
    }
}

/// The valid tag that most templates have, so that the odd one out gets the error.
fn choose_pieces(templates: &mut [Vec<Token>], field: Option<&Rc<Value>>) -> Vec<Piece> {
    let name = field.map(|field| field.name.as_str());

    let mut tags: Vec<&[Token]> = Vec::new();
    for tokens in templates {
        template::expand_shorthand(tokens, name.as_slice());
        if let Ok(Some(pair)) = brace_pair(tokens)
            && template::placeholders(&tokens[pair.clone()]) == name.as_slice()
        {
            tags.push(&tokens[pair]);
        }
    }

    let mut pieces = Vec::new();
    for token in most_common(&tags) {
        match (token, field) {
            (Token::Literal(text), _) => pieces.push(Piece::Literal(text.clone())),
            (Token::Placeholder(_), Some(field)) => pieces.push(field.piece()),
            _ => {}
        }
    }

    // If no template has a valid tag, the errors suggest this one.
    if pieces.is_empty() {
        pieces.push(match field {
            Some(field) => field.piece(),
            None => Piece::Literal("name".to_owned()),
        });
    }
    pieces
}

/// On a tie, the first.
fn most_common<'a>(tags: &[&'a [Token]]) -> &'a [Token] {
    let mut best: &[Token] = &[];
    let mut best_count = 0;

    for &tag in tags {
        if tag == best {
            continue;
        }

        let mut count = 0;
        for &other in tags {
            count += usize::from(other == tag);
        }
        if count > best_count {
            best = tag;
            best_count = count;
        }
    }
    best
}
