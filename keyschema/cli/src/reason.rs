//! Why a key does not share the hash tag of the others.

use std::collections::BTreeMap;

use keyschema::hash_tag;
use serde::Serialize;

use crate::output::shown;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoTag,
    EmptyTag,
    UnclosedBrace,
    EarlierBrace,
    DifferentLabel,
    DifferentTag,
}

impl Reason {
    /// `None` if the key goes to the slot of the `expected` tag.
    pub fn of(key: &[u8], expected: Option<&[u8]>) -> Option<Self> {
        if Some(hashed_part(key)) == expected {
            return None;
        }

        Some(match (hash_tag(key), expected, first_brace(key)) {
            (Some(tag), Some(expected), _) => Self::of_other_tag(key, tag, expected),
            (_, _, None) => Self::NoTag,
            (_, _, Some(open)) if key[open..].starts_with(b"{}") => Self::EmptyTag,
            (_, _, Some(_)) => Self::UnclosedBrace,
        })
    }

    fn of_other_tag(key: &[u8], tag: &[u8], expected: &[u8]) -> Self {
        let expected_in_braces = [b"{", expected, b"}"].concat();

        if memchr::memmem::find(key, &expected_in_braces).is_some() {
            Self::EarlierBrace
        } else if differ_only_in_label(tag, expected) {
            Self::DifferentLabel
        } else {
            Self::DifferentTag
        }
    }

    /// It quotes nothing of the key.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::NoTag => "it has no tag, so the whole key is hashed",
            Self::EmptyTag => {
                "its first braces are empty, {}, and later ones do not count, so the whole key is hashed"
            }
            Self::UnclosedBrace => {
                "its brace is never closed, which makes no tag, so the whole key is hashed"
            }
            Self::EarlierBrace => {
                "an earlier brace makes another tag, and the shared one is ignored"
            }
            Self::DifferentLabel => {
                "its tag has a different label; all the text in the braces is hashed"
            }
            Self::DifferentTag => "it has a different tag than another key of the request",
        }
    }

    /// The same, with the tags.
    pub fn explain(self, key: &[u8], expected: Option<&[u8]>) -> String {
        let tag = format!("{{{}}}", shown(hashed_part(key)));
        let expected = format!("{{{}}}", shown(expected.unwrap_or_default()));

        match self {
            Self::EarlierBrace => {
                format!("an earlier brace makes {tag} the tag, and {expected} is ignored")
            }
            Self::DifferentLabel => format!(
                "{tag} has a different label than {expected}; all the text in the braces is hashed"
            ),
            Self::DifferentTag => format!("{tag} is a different tag than {expected}"),
            Self::NoTag | Self::EmptyTag | Self::UnclosedBrace => self.in_words().to_owned(),
        }
    }
}

/// The hash tag, or the whole of a key that has none.
pub fn hashed_part(key: &[u8]) -> &[u8] {
    hash_tag(key).unwrap_or(key)
}

pub fn first_brace(key: &[u8]) -> Option<usize> {
    memchr::memchr(b'{', key)
}

/// The tag that the keys were probably meant to share: the commonest, if any key has one.
pub fn expected_tag<'k>(keys: &[&'k [u8]]) -> Option<&'k [u8]> {
    let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
    for key in keys {
        *counts.entry(hashed_part(key)).or_default() += 1;
    }

    // A key with more braces may have its tag by accident, so it loses a tie.
    let has_one_brace = |key: &[u8]| memchr::memchr_iter(b'{', key).count() == 1;

    // `max_by_key` takes the last of equals, and the first key is the better guess.
    let tagged = keys.iter().rev().filter(|key| hash_tag(key).is_some());
    let best = tagged.max_by_key(|key| (counts[hashed_part(key)], has_one_brace(key)))?;
    hash_tag(*best)
}

/// Whether two tags seem to hold one ID, as `sku:8472` and `8472` do, or `8472` and `8472:eu`.
fn differ_only_in_label(a: &[u8], b: &[u8]) -> bool {
    let a = words(a);
    let b = words(b);
    a.last() == b.last() || a.starts_with(&b) || b.starts_with(&a)
}

fn words(tag: &[u8]) -> Vec<&[u8]> {
    let is_separator = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
    tag.split(is_separator).collect()
}
