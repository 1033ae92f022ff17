//! The rule for a template's braces: one pair, with the struct's hash tag in it.

use std::ops::Range;

use crate::stability;
use crate::suggest::nearest;
use crate::syntax::template::{self, Token, written};

const NESTED: &str = "braces do not nest: Redis Cluster hashes from the first `{` to the next \
                      `}`, inner brace included";

const UNOPENED: &str = "this `}` closes no brace, so it marks nothing for Redis Cluster to hash";

const EMPTY: &str = "empty braces make Redis Cluster hash the whole key, which puts it on another \
                     node than the struct's other keys";

const UNCLOSED: &str = "an unclosed brace makes Redis Cluster hash the whole key, which puts it \
                        on another node than the struct's other keys";

const SEVERAL: &str = "a key has one hash tag: Redis Cluster hashes only the first pair of \
                       braces, and other values go in angle brackets";

const MISSING: &str = "this key has no hash tag, so Redis Cluster would put it on another node \
                       than the struct's other keys, and a command with both would fail with \
                       CROSSSLOT";

const UNWANTED: &str = "an `untagged` key has no braces, which Redis Cluster would take as its \
                        hash tag; write a value as `<name>`, or remove `untagged` and mark a \
                        `#[hash_tag]` field";

/// Where the one pair of braces is, from `{` to past `}`.
pub(super) fn brace_pair(tokens: &[Token]) -> Result<Option<Range<usize>>, &'static str> {
    let mut open = None;
    let mut pair = None;
    let mut pair_count = 0;

    for (index, token) in tokens.iter().enumerate() {
        match (token, open) {
            (Token::Open, None) => open = Some(index),
            (Token::Open, Some(_)) => return Err(NESTED),
            (Token::Close, None) => return Err(UNOPENED),
            (Token::Close, Some(start)) if start + 1 == index => return Err(EMPTY),
            (Token::Close, Some(start)) => {
                open = None;
                pair = Some(start..index + 1);
                pair_count += 1;
            }
            _ => {}
        }
    }

    if open.is_some() {
        Err(UNCLOSED)
    } else if pair_count > 1 {
        Err(SEVERAL)
    } else {
        Ok(pair)
    }
}

/// The struct's hash tag, as a template must spell it.
pub(super) struct ExpectedTag<'a> {
    /// With its braces. They are empty for `untagged`.
    pub(super) tokens: Vec<Token>,
    pub(super) field: Option<&'a str>,
}

impl ExpectedTag<'_> {
    /// Finds the tag in a template, or says what is wrong with it.
    pub(super) fn locate(&self, tokens: &[Token]) -> Result<Range<usize>, String> {
        if self.tokens.is_empty() {
            return if template::has_brace(tokens) {
                Err(UNWANTED.to_owned())
            } else {
                Ok(0..0)
            };
        }

        match brace_pair(tokens) {
            Ok(Some(pair)) if tokens[pair.clone()] == self.tokens[..] => Ok(pair),
            Ok(Some(pair)) => Err(self.wrong_tag(tokens, pair)),
            Ok(None) => Err(format!("{MISSING}; write {}", self.cure(tokens))),
            Err(mistake) => Err(format!("{mistake}; write {}", self.cure(tokens))),
        }
    }

    /// The message for a pair of braces that holds something else.
    fn wrong_tag(&self, tokens: &[Token], pair: Range<usize>) -> String {
        let found = &tokens[pair.clone()];
        let values = template::placeholders(found);

        if let Some(name) = self.extra_value(&values) {
            return self.value_in_braces(name, tokens);
        }
        if let Some(field) = self.field
            && values.is_empty()
        {
            return self.constant_in_braces(field, found, tokens);
        }

        let mut corrected = Vec::new();
        corrected.extend_from_slice(&tokens[..pair.start]);
        corrected.extend_from_slice(&self.tokens);
        corrected.extend_from_slice(&tokens[pair.end..]);
        format!(
            "all keys of a struct need the same hash tag, or Redis Cluster puts them on different \
             nodes: this one has `{}` where another has `{}`; write \"{}\"",
            written(found),
            written(&self.tokens),
            written(&corrected),
        )
    }

    /// The first value that is not the tag's field, or else a repeat of that field.
    fn extra_value<'v>(&self, values: &[&'v str]) -> Option<&'v str> {
        for &name in values {
            if Some(name) != self.field {
                return Some(name);
            }
        }

        match values {
            [_, repeat, ..] => Some(repeat),
            _ => None,
        }
    }

    fn value_in_braces(&self, name: &str, tokens: &[Token]) -> String {
        if self.field.is_none() {
            return format!(
                "with `constant_tag` the hash tag is literal text, but this one holds `<{name}>`; \
                 remove `constant_tag` and mark `{name}` with `#[hash_tag]`"
            );
        }

        let problem = match stability::objection(name) {
            Some(objection) => objection,
            None => format!(
                "`<{name}>` in the braces would put this key on another node than the entity's \
                 other keys"
            ),
        };
        format!(
            "{problem}; a struct has one hash tag, `{}`, so write {}",
            written(&self.tokens),
            self.cure(tokens),
        )
    }

    fn constant_in_braces(&self, field: &str, found: &[Token], tokens: &[Token]) -> String {
        let is_misspelled_field = match found {
            [_, Token::Literal(text), _] => nearest(text, &[field]).is_some(),
            _ => false,
        };
        let cure = if is_misspelled_field {
            format!("`{}`", written(&self.tokens))
        } else {
            self.cure(tokens)
        };

        format!(
            "the hash tag `{}` is constant text, so Redis Cluster would put this key of every \
             entity in one slot, on one overloaded node; write {cure}",
            written(found),
        )
    }

    /// What follows "write" in a message: the template with the tag as its only braces.
    fn cure(&self, tokens: &[Token]) -> String {
        let mut corrected = Vec::new();
        let mut has_tag = false;

        for token in tokens {
            match token {
                Token::Open | Token::Close => {}
                Token::Placeholder(name) if !has_tag && self.field == Some(name) => {
                    self.remove_label(&mut corrected);
                    corrected.extend_from_slice(&self.tokens);
                    has_tag = true;
                }
                _ => corrected.push(token.clone()),
            }
        }

        if has_tag {
            format!("\"{}\"", written(&corrected))
        } else {
            format!("`{}` into it, as its only braces", written(&self.tokens))
        }
    }

    /// Takes the tag's own label off the end, so that `product:sku:<sku>` does not get it twice.
    fn remove_label(&self, tokens: &mut [Token]) {
        if let [Token::Open, Token::Literal(label), ..] = &self.tokens[..]
            && let [.., Token::Literal(text)] = tokens
            && let Some(rest) = text.strip_suffix(label.as_str())
        {
            *text = rest.to_owned();
        }
    }
}
