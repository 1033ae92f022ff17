//! From JSON to layouts, refusing whatever the derive could not have written.

use std::io::Read;

use anyhow::{Context as _, Result, ensure};
use keyschema::__private::contract::{Contract, Key, Part, Schema, VERSION};
use keyschema::__private::{
    Entry, Integer, Layout, MAX_VALUES, Piece, Shape, Template, value_count,
};

use super::names;

const MAX_BYTES: u64 = 256 << 20;

const TYPES: [&str; 8] = [
    "string", "hash", "list", "set", "zset", "stream", "json", "channel",
];

pub fn contract(source: impl Read) -> Result<(&'static Contract, Vec<Layout>)> {
    let mut json = Vec::new();
    ensure!(
        source.take(MAX_BYTES).read_to_end(&mut json)? < MAX_BYTES as usize,
        "it is over the limit of 256 MiB"
    );

    // A later version may differ in everything else.
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object with a `version`")]
    struct Versioned {
        version: u64,
    }
    let Versioned { version } = serde_json::from_slice(&json)?;
    ensure!(
        version <= VERSION,
        "it has version {version}, from a newer keyschema; this one reads up to version {VERSION}"
    );
    ensure!(version > 0, "there is no version 0");

    let contract: &Contract = Box::leak(Box::new(serde_json::from_slice(&json)?));
    let layouts = contract
        .schemas
        .iter()
        .map(|schema| layout(schema).with_context(|| format!("in the schema `{}`", schema.name)));
    Ok((contract, layouts.collect::<Result<_>>()?))
}

fn layout(schema: &'static Schema) -> Result<Layout> {
    let tag = schema
        .tag
        .as_ref()
        .map_or(Ok(&[][..]), |tag| pieces(&tag.parts, false, false))?;
    ensure!(schema.tag.is_none() || !tag.is_empty(), "the tag is empty");
    ensure!(names(tag).count() <= 1, "the tag has more than one value");
    let entries = || {
        schema
            .keys
            .iter()
            .map(|key| entry(key, tag).with_context(|| format!("in the key `{}`", key.name)))
    };
    let without_rivals = Layout {
        tag,
        prefix: None,
        entries: entries().collect::<Result<Vec<_>>>()?.leak(),
    };

    let templates: Vec<_> = (0..schema.keys.len())
        .map(|entry| Template::new(&without_rivals, entry, ""))
        .collect();
    let with_rivals = without_rivals
        .entries
        .iter()
        .enumerate()
        .map(|(index, entry)| {
            let rivals = (0..templates.len())
                .filter(|&other| other != index && templates[index].may_overlap(&templates[other]));
            Entry {
                rivals: rivals.collect::<Vec<_>>().leak(),
                ..*entry
            }
        });
    Ok(Layout {
        entries: with_rivals.collect::<Vec<_>>().leak(),
        ..without_rivals
    })
}

fn entry(key: &'static Key, tag: &[Piece]) -> Result<Entry> {
    let may_repeat = names(tag).count() == 1;
    let (before, after) = (
        pieces(&key.before, may_repeat, false)?,
        pieces(&key.after, may_repeat, false)?,
    );
    ensure!(
        !tag.is_empty() || (before.is_empty() && !after.is_empty()),
        "a key without a tag is all in `after`"
    );
    ensure!(
        value_count(before) + value_count(after) <= MAX_VALUES,
        "it has more than {MAX_VALUES} values"
    );
    if let Some(redis_type) = &key.redis_type {
        ensure!(
            TYPES.contains(&redis_type.as_str()),
            "unknown type `{redis_type}`"
        );
    }
    let plain = |template: &'static str, before, after| Entry {
        template,
        before,
        after,
        ttl_ms: key.ttl_ms,
        rivals: &[],
        was: &[],
    };
    let was = key.was.iter().map(|old| {
        let pieces = pieces(&old.parts, false, true)?;
        let mut needed = names(tag).chain(names(before)).chain(names(after));
        ensure!(
            needed.all(|name| names(pieces).any(|found| found == name)),
            "the earlier name `{}` lacks a value",
            old.template
        );
        Ok(plain(&old.template, &[], pieces))
    });
    Ok(Entry {
        was: was.collect::<Result<Vec<_>>>()?.leak(),
        ..plain(&key.template, before, after)
    })
}

fn pieces(
    parts: &'static [Part],
    may_repeat: bool,
    may_have_braces: bool,
) -> Result<&'static [Piece]> {
    let is_word = |text: &str, may_have_braces: bool| {
        !text.is_empty() && (may_have_braces || !text.contains(['{', '}']))
    };
    let piece = |part: &'static Part| {
        let (name, shape) = match part {
            Part::Literal { text } => {
                ensure!(
                    is_word(text, may_have_braces),
                    "a literal is empty or holds a brace"
                );
                return Ok(Piece::Literal(text));
            }
            Part::TagValue => {
                ensure!(may_repeat, "there is no tag value to repeat");
                return Ok(Piece::Repeat);
            }
            Part::Integer {
                name,
                min,
                max,
                zero,
            } => {
                let is_min = min
                    .parse::<i128>()
                    .is_ok_and(|number| number <= 0 && number.to_string() == *min);
                // 42 is the example of every integer, so it must be in range.
                let is_max = max
                    .parse::<u128>()
                    .is_ok_and(|number| number >= 42 && number.to_string() == *max);
                ensure!(
                    is_min && is_max,
                    "`{name}` has the range of no integer type"
                );
                (
                    name,
                    Shape::Integer(Integer {
                        min,
                        max,
                        allows_zero: *zero,
                    }),
                )
            }
            Part::Uuid { name } => (name, Shape::Uuid),
            Part::Ipv4 { name } => (name, Shape::Ipv4),
            Part::Ipv6 { name } => (name, Shape::Ipv6),
            Part::Ip { name } => (name, Shape::Ip),
            Part::Hex { name, bytes } => {
                ensure!(
                    (1..=65_536).contains(bytes),
                    "`{name}` has no bytes, or over 65,536"
                );
                (name, Shape::Hex(*bytes as usize))
            }
            Part::Date { name } => (name, Shape::Date),
            Part::Word { name, words } => {
                ensure!(
                    !words.is_empty() && words.iter().all(|word| is_word(word, false)),
                    "`{name}` has no words, or one that is empty or holds a brace"
                );
                (
                    name,
                    Shape::Words(words.iter().map(String::as_str).collect::<Vec<_>>().leak()),
                )
            }
            Part::Text { name } => (name, Shape::Text),
            Part::Escaped { name } => (name, Shape::Escaped),
            Part::Composite { name, parts } => {
                let fields = pieces(parts, false, false)?;
                ensure!(value_count(fields) > 0, "`{name}` has no fields");
                (name, Shape::Composite(fields))
            }
        };
        Ok(Piece::Value(name, Box::leak(Box::new(shape))))
    };
    let pieces = parts.iter().map(piece).collect::<Result<Vec<_>>>()?;
    let is_literal = |piece| matches!(piece, &Piece::Literal(_));
    ensure!(
        pieces
            .windows(2)
            .all(|pair| is_literal(&pair[0]) != is_literal(&pair[1])),
        "literals and values must alternate"
    );
    ensure!(
        pieces.len() <= 1_024 && value_count(&pieces) <= MAX_VALUES,
        "it has more than {MAX_VALUES} values"
    );
    Ok(pieces.leak())
}
