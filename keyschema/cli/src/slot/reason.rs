//! Why a key does not share the hash tag of the others.

use std::collections::BTreeMap;

use keyschema::hash_tag;
use serde::Serialize;

use crate::output::shown;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    NoTag,
    EmptyTag,
    UnclosedBrace,
    EarlierBrace,
    DifferentLabel,
    DifferentTag,
}

pub struct Mismatch {
    pub reason: Reason,
    pub explanation: String,
}

/// The hash tag, or the whole of a key that has none.
pub fn hashed_part(key: &[u8]) -> &[u8] {
    hash_tag(key).unwrap_or(key)
}

pub fn first_brace(key: &[u8]) -> Option<usize> {
    memchr::memchr(b'{', key)
}

/// The tag that the keys were probably meant to share: the commonest, if any key has one.
pub fn expected_tag(keys: &[Vec<u8>]) -> Option<&[u8]> {
    let mut counts: BTreeMap<&[u8], usize> = BTreeMap::new();
    for key in keys {
        *counts.entry(hashed_part(key)).or_default() += 1;
    }

    // A key with more braces may have its tag by accident, so it loses a tie.
    let has_one_brace = |key: &[u8]| memchr::memchr_iter(b'{', key).count() == 1;

    // `max_by_key` takes the last of equals, and the first key is the better guess.
    let tagged = keys.iter().rev().filter(|key| hash_tag(key).is_some());
    let best = tagged.max_by_key(|key| (counts[hashed_part(key)], has_one_brace(key)))?;
    hash_tag(best)
}

/// `None` if the key goes to the slot of the `expected` tag.
pub fn mismatch(key: &[u8], expected: Option<&[u8]>) -> Option<Mismatch> {
    if Some(hashed_part(key)) == expected {
        return None;
    }

    Some(match (hash_tag(key), expected) {
        (Some(tag), Some(expected)) => with_other_tag(key, tag, expected),
        _ => without_tag(key),
    })
}

fn without_tag(key: &[u8]) -> Mismatch {
    let (reason, cause) = match first_brace(key) {
        None => (Reason::NoTag, "it has no tag"),
        Some(open) if key[open..].starts_with(b"{}") => (
            Reason::EmptyTag,
            "its first braces are empty, {}, and later ones do not count",
        ),
        Some(_) => (
            Reason::UnclosedBrace,
            "its brace is never closed, which makes no tag",
        ),
    };

    Mismatch {
        reason,
        explanation: format!("{cause}, so the whole key is hashed"),
    }
}

fn with_other_tag(key: &[u8], tag: &[u8], expected: &[u8]) -> Mismatch {
    let expected_in_braces = [b"{", expected, b"}"].concat();
    let holds_expected = memchr::memmem::find(key, &expected_in_braces).is_some();
    let has_same_id = differ_only_in_label(tag, expected);

    let tag = format!("{{{}}}", shown(tag));
    let expected = format!("{{{}}}", shown(expected));

    if holds_expected {
        Mismatch {
            reason: Reason::EarlierBrace,
            explanation: format!("an earlier brace makes {tag} the tag, and {expected} is ignored"),
        }
    } else if has_same_id {
        Mismatch {
            reason: Reason::DifferentLabel,
            explanation: format!(
                "{tag} has a different label than {expected}; all the text in the braces is hashed"
            ),
        }
    } else {
        Mismatch {
            reason: Reason::DifferentTag,
            explanation: format!("{tag} is a different tag than {expected}"),
        }
    }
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
