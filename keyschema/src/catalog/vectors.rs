//! Test vectors, for builders in other languages. The matcher decides what each must give.

use super::collisions::Template;
use super::contract::{Values, Vector};
use crate::layout::read::fit;
use crate::layout::{Layout, MAX_VALUES, Piece, Shape};
use crate::{Escaped, KeyPart};

/// A value that is no composite, with its path and the literal text that follows it.
struct Leaf {
    path: String,
    shape: &'static Shape,
    next: Option<&'static str>,
}

pub(super) fn of_entry(layout: &Layout, index: usize) -> Vec<Vector> {
    let (entry, leaves) = (&layout.entries[index], leaves_of_entry(layout, index));
    let plain = examples(&leaves);
    let mut tries = vec![
        plain.clone(),
        leaves
            .iter()
            .map(|leaf| (leaf.path.clone(), extreme(leaf.shape)))
            .collect(),
    ];
    for Leaf { path, next, .. } in leaves.iter().filter(|leaf| leaf.shape.has_text()) {
        let awkward = [
            String::new(),
            "a{b}".to_owned(),
            format!("a{}b", next.unwrap_or(":")),
        ];
        tries.extend(awkward.map(|value| {
            plain
                .clone()
                .into_iter()
                .chain([(path.clone(), value)])
                .collect()
        }));
    }
    // Three are enough to show the rule of precedence.
    let rivals = entry.rivals.iter().filter(|_| entry.has_text());
    let shared = rivals.filter_map(|&rival| {
        Template::new(layout, index, "")
            .common_key(&Template::new(layout, rival, ""))?
            .ok()
    });
    tries.extend(
        shared
            .filter_map(|key| read_as(layout, index, &leaves, &key))
            .take(3),
    );

    let mut seen = std::collections::BTreeSet::new();
    tries.retain(|values| seen.insert(values.clone()));
    tries
        .into_iter()
        .map(|values| vector(layout, index, &leaves, values))
        .collect()
}

fn leaves_of_entry(layout: &Layout, index: usize) -> Vec<Leaf> {
    let entry = &layout.entries[index];
    [layout.tag, entry.before, entry.after]
        .into_iter()
        .flat_map(|pieces| leaves(pieces, ""))
        .collect()
}

/// The key of an entry with plain values, which its own struct might refuse.
pub(super) fn example(layout: &Layout, index: usize) -> String {
    let leaves = leaves_of_entry(layout, index);
    key(layout, index, &examples(&leaves))
}

fn leaves(pieces: &[Piece], outer: &str) -> Vec<Leaf> {
    let of_piece = |(index, piece): (usize, &Piece)| match *piece {
        Piece::Value(name, Shape::Composite(fields)) => leaves(fields, &format!("{outer}{name}.")),
        Piece::Value(name, shape) => {
            let next = if let Some(Piece::Literal(text)) = pieces.get(index + 1) {
                Some(*text)
            } else {
                None
            };
            vec![Leaf {
                path: format!("{outer}{name}"),
                shape,
                next,
            }]
        }
        Piece::Literal(_) | Piece::Repeat => Vec::new(),
    };
    pieces.iter().enumerate().flat_map(of_piece).collect()
}

fn examples(leaves: &[Leaf]) -> Values {
    let example = |leaf: &Leaf| {
        let (text, times) = leaf.shape.example();
        (leaf.path.clone(), text.repeat(times))
    };
    leaves.iter().map(example).collect()
}

/// What other languages tend to get wrong.
fn extreme(shape: &Shape) -> String {
    match *shape {
        Shape::Integer(range) if range.min.starts_with('-') => range.min.into(),
        Shape::Integer(range) => range.max.into(),
        Shape::Uuid => "00000000-0000-0000-0000-00000000000a".into(),
        Shape::Ipv4 => "255.0.10.100".into(),
        Shape::Ipv6 | Shape::Ip => "2001:db8:0:1::a".into(),
        Shape::Hex(bytes) => "0a".repeat(bytes),
        Shape::Date => "2028-02-29".into(),
        Shape::Words(words) => words.last().copied().unwrap_or_default().into(),
        Shape::Text | Shape::Escaped | Shape::Composite(_) => "größe 🦀".into(),
    }
}

fn spelled(shape: &Shape, value: &str) -> String {
    if *shape == Shape::Escaped {
        Escaped::new(value).to_string()
    } else {
        value.to_owned()
    }
}

fn key(layout: &Layout, index: usize, values: &Values) -> String {
    fn write(pieces: &[Piece], outer: &str, values: &Values, tag_value: &str) -> String {
        let of_piece = |piece: &Piece| match *piece {
            Piece::Literal(text) => text.to_owned(),
            Piece::Repeat => tag_value.to_owned(),
            Piece::Value(name, Shape::Composite(fields)) => {
                write(fields, &format!("{outer}{name}."), values, "")
            }
            Piece::Value(name, shape) => spelled(shape, &values[&format!("{outer}{name}")]),
        };
        pieces.iter().map(of_piece).collect()
    }
    let (entry, tag) = (&layout.entries[index], write(layout.tag, "", values, ""));
    let [before, after] = [entry.before, entry.after].map(|pieces| {
        write(
            pieces,
            "",
            values,
            layout.tag_value(&tag).unwrap_or_default(),
        )
    });
    if layout.tag.is_empty() {
        after
    } else {
        format!("{before}{{{tag}}}{after}")
    }
}

/// The values with which one entry would give `key`, whoever owns it.
fn read_as(layout: &Layout, index: usize, leaves: &[Leaf], key: &str) -> Option<Values> {
    let (entry, sections) = (&layout.entries[index], layout.cut(key)?);
    let tag = crate::hash_tag(key).map_or(Some(""), |tag| str::from_utf8(tag).ok())?;
    let mut texts = Vec::new();
    for (pieces, text) in [
        (layout.tag, tag),
        (entry.before, sections.before),
        (entry.after, sections.after),
    ] {
        let mut lengths = [0; MAX_VALUES];
        fit(pieces, text, sections.tag_value, &mut lengths)?;
        slice_leaves(
            pieces,
            &mut &*text,
            sections.tag_value,
            &mut lengths.into_iter(),
            &mut texts,
        );
    }
    let value = |(leaf, text): (&Leaf, &str)| match leaf.shape {
        Shape::Escaped => Some((
            leaf.path.clone(),
            Escaped::read_part(text)?.unescaped().to_owned(),
        )),
        _ => Some((leaf.path.clone(), text.to_owned())),
    };
    leaves.iter().zip(texts).map(value).collect()
}

fn slice_leaves<'k>(
    pieces: &[Piece],
    text: &mut &'k str,
    tag_value: &str,
    lengths: &mut impl Iterator<Item = usize>,
    out: &mut Vec<&'k str>,
) {
    for piece in pieces {
        match piece {
            Piece::Literal(literal) => *text = &text[literal.len()..],
            Piece::Repeat => *text = &text[tag_value.len()..],
            Piece::Value(_, Shape::Composite(fields)) => {
                slice_leaves(fields, text, tag_value, lengths, out)
            }
            Piece::Value(..) => {
                let (value, rest) = text.split_at(lengths.next().unwrap_or(0));
                out.push(value);
                *text = rest;
            }
        }
    }
}

fn vector(layout: &Layout, index: usize, leaves: &[Leaf], values: Values) -> Vector {
    let key = key(layout, index, &values);
    let any = |test: fn(&str) -> bool| {
        leaves
            .iter()
            .any(|leaf| test(&spelled(leaf.shape, &values[&leaf.path])))
    };
    let refused = match () {
        () if any(str::is_empty) => "empty",
        () if any(|text| text.contains(['{', '}'])) => "brace",
        () if read_as(layout, index, leaves, &key).as_ref() != Some(&values) => "ambiguous",
        () if layout.owner(&key) != Some(index) => "collision",
        () => {
            return Vector {
                values,
                slot: Some(crate::slot(&key)),
                key: Some(key),
                refused: None,
            };
        }
    };
    Vector {
        values,
        key: None,
        slot: None,
        refused: Some(refused.into()),
    }
}
