//! The rules of the hash tag: one stable field, in one pair of braces, the same in every key.

use std::ops::Range;
use std::rc::Rc;

use quote::ToTokens;
use syn::{Attribute, Meta};

use super::{Scope, Value};
use crate::errors::{Errors, nearest};
use crate::syntax::entries::{Body, Entry};
use crate::syntax::options::Options;
use crate::template::{self, Token, Written};
use crate::{names, stability};

pub(crate) struct Tag {
    pub(crate) field: Option<Rc<Value>>,
    /// With its braces; empty for `untagged`.
    pub(crate) tokens: Vec<Token>,
    /// Why the tag may be constant, or may be a field with an unstable name.
    pub(crate) reason: Option<String>,
    /// What the tag should be is itself in doubt, so its type and the keys are not held to it.
    pub(crate) is_disputed: bool,
    /// Its name has been reported, and its type would be the same mistake.
    pub(crate) looks_unstable: bool,
}

impl Tag {
    pub(super) fn new(
        scope: &mut Scope<'_>,
        options: &Options,
        entries: &[Entry],
        errors: &mut Errors,
    ) -> Self {
        let templates: Vec<Vec<Token>> = entries
            .iter()
            .filter_map(|entry| match &entry.body {
                Body::Template(literal) => Some(template::tokenize(&literal.value()).0),
                Body::Group(_) => None,
            })
            .collect();
        let reason = options
            .constant_tag
            .as_ref()
            .map(|reason| reason.text.clone());
        let mut tag = Self {
            field: None,
            tokens: Vec::new(),
            reason,
            is_disputed: false,
            looks_unstable: false,
        };

        let name = tag.find_field(scope, options, &templates, errors);
        tag.field = name.and_then(|name| scope.field(&name, errors));
        if tag.field.is_some() || options.untagged.is_none() {
            tag.tokens = tag.most_used(templates);
        }
        tag
    }

    fn find_field(
        &mut self,
        scope: &Scope<'_>,
        options: &Options,
        templates: &[Vec<Token>],
        errors: &mut Errors,
    ) -> Option<String> {
        let mut marks = scope
            .fields
            .members()
            .zip(scope.fields)
            .flat_map(|(member, field)| {
                let marks = field
                    .attrs
                    .iter()
                    .filter(|attr| attr.path().is_ident("hash_tag"));
                marks.map(move |attr| (names::of_member(&member), member.to_token_stream(), attr))
            });
        let opt_out = options
            .constant_tag
            .as_ref()
            .map(|reason| &reason.option)
            .or(options.untagged.as_ref());
        if let (Some(_), Some(untagged)) = (&options.constant_tag, &options.untagged) {
            self.dispute(
                untagged,
                "keys have a constant tag or none; keep `constant_tag` or `untagged`",
                errors,
            );
        }
        let Some((name, member, mark)) = marks.next() else {
            if opt_out.is_some() {
                return None;
            }
            let guess = guess_field(&scope.field_names(), templates);
            let message = format!(
                "`{}` has no hash tag, so Redis Cluster would spread its keys over different nodes, where no \
                 command can use two of them; put `#[hash_tag]` on {}, or use `#[keyschema(untagged)]` for \
                 keys that stand alone",
                scope.input.ident,
                guess
                    .as_ref()
                    .map_or("the field that identifies it".to_owned(), |name| format!(
                        "`{name}`"
                    )),
            );
            self.dispute(&scope.input.ident, message, errors);
            return guess;
        };
        if let Some(option) = opt_out {
            let message = format!(
                "with `{option}`, no field is the hash tag; remove it, or the `#[hash_tag]` on `{name}`"
            );
            self.dispute(option, message, errors);
        }
        for (.., extra) in marks {
            let message = format!(
                "a struct has one hash tag, and that is `{name}`: Redis Cluster hashes only the first pair of \
                 braces; if the ID is several values, make them one field, of a struct with \
                 `#[derive(StableId)]` and `#[keyschema(format = \"<a>:<b>\")]`"
            );
            self.dispute(extra, message, errors);
        }
        self.reason = stable_reason(mark, errors);
        if let (None, Some(objection)) = (&self.reason, stability::objection(&name)) {
            self.looks_unstable = true;
            let cure = "tag by the entity's ID and put this after the braces, or, if it never changes, write \
                        `#[hash_tag(stable = \"reason\")]`";
            errors.add(&member, format!("{objection}; {cure}"));
        }
        Some(name)
    }

    fn dispute(&mut self, at: impl ToTokens, message: impl std::fmt::Display, errors: &mut Errors) {
        self.is_disputed = true;
        errors.add(at, message);
    }

    /// The valid tag that most templates have, so that the odd one out gets the error.
    fn most_used(&self, templates: Vec<Vec<Token>>) -> Vec<Token> {
        let mut counts: Vec<(Vec<Token>, usize)> = Vec::new();
        for mut tokens in templates {
            expand_shorthand(&mut tokens, self.name().as_slice());
            let Ok(Some(pair)) = brace_pair(&tokens) else {
                continue;
            };
            let tag = &tokens[pair];
            if template::placeholders(tag).eq(self.name()) {
                match counts.iter_mut().find(|(known, _)| known == tag) {
                    Some((_, count)) => *count += 1,
                    None => counts.push((tag.to_vec(), 1)),
                }
            }
        }
        let inside = self
            .name()
            .map_or(Token::Literal("name".to_owned()), |name| {
                Token::Placeholder(name.to_owned())
            });
        let best = counts.into_iter().rev().max_by_key(|(_, count)| *count);
        best.map_or_else(
            || vec![Token::Open, inside, Token::Close],
            |(tokens, _)| tokens,
        )
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.field.as_ref().map(|field| field.name.as_str())
    }

    pub(crate) fn is_untagged(&self) -> bool {
        self.tokens.is_empty()
    }

    /// Finds the tag in a template, or says what is wrong with it.
    pub(super) fn locate(&self, tokens: &[Token]) -> Result<Range<usize>, String> {
        if self.is_untagged() {
            if tokens
                .iter()
                .any(|token| matches!(token, Token::Open | Token::Close))
            {
                return Err("an `untagged` key has no braces, which Redis Cluster would take as its hash tag; \
                            write a value as `<name>`, or remove `untagged` and mark a `#[hash_tag]` field"
                    .to_owned());
            }
            return Ok(0..0);
        }
        let tag = Written(&self.tokens);
        let Some(pair) = brace_pair(tokens)
            .map_err(|mistake| format!("{mistake}; write {}", self.cure(tokens)))?
        else {
            return Err(format!(
                "this key has no hash tag, so Redis Cluster would put it on another node than the struct's \
                 other keys, and a command with both would fail with CROSSSLOT; write {}",
                self.cure(tokens),
            ));
        };
        let found = &tokens[pair.clone()];
        if found == self.tokens {
            return Ok(pair);
        }
        let values: Vec<&str> = template::placeholders(found).collect();
        let stranger = values
            .iter()
            .find(|&&name| Some(name) != self.name())
            .or(values.get(1));
        Err(match (stranger, self.name()) {
            (Some(name), None) => format!(
                "with `constant_tag` the hash tag is literal text, but this one holds `<{name}>`; remove \
                 `constant_tag` and mark `{name}` with `#[hash_tag]`"
            ),
            (Some(name), Some(_)) => {
                let problem = stability::objection(name).unwrap_or_else(|| {
                    format!("`<{name}>` in the braces would put this key on another node than the entity's other keys")
                });
                format!(
                    "{problem}; a struct has one hash tag, `{tag}`, so write {}",
                    self.cure(tokens)
                )
            }
            (None, Some(field)) if values.is_empty() => {
                let cure = match found {
                    [_, Token::Literal(text), _] if nearest(text, &[field]).is_some() => {
                        format!("`{tag}`")
                    }
                    _ => self.cure(tokens),
                };
                format!(
                    "the hash tag `{}` is constant text, so Redis Cluster would put this key of every entity in \
                     one slot, on one overloaded node; write {cure}",
                    Written(found),
                )
            }
            (None, _) => format!(
                "all keys of a struct need the same hash tag, or Redis Cluster puts them on different nodes: \
                 this one has `{}` where another has `{tag}`; write \"{}\"",
                Written(found),
                Written(&[&tokens[..pair.start], &self.tokens, &tokens[pair.end..]].concat()),
            ),
        })
    }

    /// The template with this struct's tag as its only braces.
    fn cure(&self, tokens: &[Token]) -> String {
        let mut plain: Vec<Token> = tokens
            .iter()
            .filter(|token| !matches!(token, Token::Open | Token::Close))
            .cloned()
            .collect();
        let field = plain.iter().position(
            |token| matches!(token, Token::Placeholder(name) if Some(name.as_str()) == self.name()),
        );
        let Some(field) = field else {
            return format!("`{}` into it, as its only braces", Written(&self.tokens));
        };
        let mut after = plain.split_off(field + 1);
        plain.pop();
        // The tag's own label may be there already, as in `product:sku:<sku>`.
        if let ([_, Token::Literal(label), ..], Some(Token::Literal(text))) =
            (&self.tokens[..], plain.last_mut())
        {
            text.truncate(text.strip_suffix(label).map_or(text.len(), str::len));
        }
        plain.extend_from_slice(&self.tokens);
        plain.append(&mut after);
        format!("\"{}\"", Written(&plain))
    }
}

fn stable_reason(mark: &Attribute, errors: &mut Errors) -> Option<String> {
    if let Meta::Path(_) = mark.meta {
        return None;
    }
    Options::parse(std::slice::from_ref(mark), "hash_tag", &["stable"], errors)
        .stable
        .map(|reason| reason.text)
}

/// The field that the templates treat as the tag: one in braces, or else any that they name.
fn guess_field(fields: &[String], templates: &[Vec<Token>]) -> Option<String> {
    let in_braces = templates.iter().flat_map(|tokens| {
        tokens
            .iter()
            .skip_while(|token| **token != Token::Open)
            .take_while(|token| **token != Token::Close)
    });
    let in_braces = in_braces.filter_map(|token| match token {
        Token::Literal(name) | Token::Placeholder(name) => Some(name.as_str()),
        _ => None,
    });
    let mut names = in_braces.chain(
        templates
            .iter()
            .flat_map(|tokens| template::placeholders(tokens)),
    );
    names
        .find(|name| fields.iter().any(|field| field == name))
        .map(str::to_owned)
}

/// Rewrites `{name}` as `{<name>}`, for any of `names`.
pub(super) fn expand_shorthand(tokens: &mut [Token], names: &[&str]) {
    for index in 2..tokens.len() {
        if let [Token::Open, Token::Literal(text), Token::Close] = &tokens[index - 2..=index] {
            let name = text.strip_prefix("r#").unwrap_or(text);
            if names.contains(&name) {
                tokens[index - 1] = Token::Placeholder(name.to_owned());
            }
        }
    }
}

/// The one pair of braces, with the braces.
fn brace_pair(tokens: &[Token]) -> Result<Option<Range<usize>>, &'static str> {
    let (mut pairs, mut open) = (Vec::new(), None);
    for (index, token) in tokens.iter().enumerate() {
        match (token, open) {
            (Token::Open, None) => open = Some(index),
            (Token::Open, Some(_)) => {
                return Err(
                    "braces do not nest: Redis Cluster hashes from the first `{` to the next `}`, inner brace included",
                );
            }
            (Token::Close, None) => {
                return Err(
                    "this `}` closes no brace, so it marks nothing for Redis Cluster to hash",
                );
            }
            (Token::Close, Some(start)) if start + 1 == index => {
                return Err(
                    "empty braces make Redis Cluster hash the whole key, which puts it on another node than the struct's other keys",
                );
            }
            (Token::Close, Some(start)) => {
                pairs.push(start..index + 1);
                open = None;
            }
            _ => {}
        }
    }
    if open.is_some() {
        Err(
            "an unclosed brace makes Redis Cluster hash the whole key, which puts it on another node than the struct's other keys",
        )
    } else if pairs.len() > 1 {
        Err(
            "a key has one hash tag: Redis Cluster hashes only the first pair of braces, and other values go in angle brackets",
        )
    } else {
        Ok(pairs.pop())
    }
}
