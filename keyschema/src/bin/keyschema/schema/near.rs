//! What a key that matches nothing was probably meant to be.

use keyschema::__private::{Entry, Layout, MAX_VALUES, Piece, Shape, without_prefix};

use super::index::Index;
use super::{Id, Schemas, around, flat, joined};
use crate::output::printable;

/// The surest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Miss {
    EarlierName,
    MissingPrefix,
    ForgottenTag,
    WrongValue,
    WrongLabel,
}

/// A way to get an entry wrong, and the template of the keys that result.
#[derive(Clone, Copy)]
pub struct NearMiss {
    /// For `Schemas::near`.
    pub index: usize,
    pub miss: Miss,
    pub id: Id,
    pub template: &'static Entry,
    prefix: &'static str,
}

#[derive(Default)]
pub(super) struct Variants {
    all: Vec<NearMiss>,
    index: Index,
}

impl Variants {
    pub(super) fn new(layouts: &[Layout], prefixes: &[&'static str]) -> Self {
        let mut variants = Self::default();
        for (schema, (layout, &prefix)) in layouts.iter().zip(prefixes).enumerate() {
            for (index, entry) in layout.entries.iter().enumerate() {
                let id = Id {
                    schema,
                    entry: index,
                };
                entry
                    .was
                    .iter()
                    .for_each(|template| variants.add(Miss::EarlierName, id, template, prefix));
                for (miss, pieces) in mistakes(layout, entry) {
                    // Without a word of its own, a template would claim every stray.
                    let has_word = pieces.iter().any(|piece| matches!(piece, Piece::Literal(text) if text.contains(char::is_alphabetic)));
                    if has_word && (miss != Miss::MissingPrefix || !prefix.is_empty()) {
                        let template = Box::leak(Box::new(Entry {
                            before: &[],
                            after: pieces.leak(),
                            ..*entry
                        }));
                        variants.add(
                            miss,
                            id,
                            template,
                            if miss == Miss::MissingPrefix {
                                ""
                            } else {
                                prefix
                            },
                        );
                    }
                }
            }
        }
        variants
    }

    fn add(&mut self, miss: Miss, id: Id, template: &'static Entry, prefix: &'static str) {
        let index = self.all.len();
        self.index.insert(prefix, template.after, index);
        self.all.push(NearMiss {
            index,
            miss,
            id,
            template,
            prefix,
        });
    }
}

impl Miss {
    pub fn name(self) -> &'static str {
        match self {
            Self::EarlierName => "earlier_name",
            Self::MissingPrefix => "missing_prefix",
            Self::ForgottenTag => "forgotten_tag",
            Self::WrongValue => "wrong_value",
            Self::WrongLabel => "wrong_label",
        }
    }
}

fn mistakes(layout: &Layout, entry: &Entry) -> Vec<(Miss, Vec<Piece>)> {
    let whole = flat(layout, entry);
    let any_values = whole.iter().map(|piece| match piece {
        Piece::Value(name, _) => Piece::Value(name, &Shape::Text),
        other => *other,
    });
    let mut mistakes = vec![
        (Miss::WrongValue, any_values.collect()),
        (Miss::MissingPrefix, whole),
    ];
    if !layout.tag.is_empty() {
        let value = layout
            .tag
            .iter()
            .copied()
            .filter(|piece| matches!(piece, Piece::Value(..)));
        let any_tag = [
            Piece::Literal("{"),
            Piece::Value("tag", &Shape::Text),
            Piece::Literal("}"),
        ];
        mistakes.push((
            Miss::ForgottenTag,
            joined(around(layout, entry, layout.tag.iter().copied())),
        ));
        mistakes.extend(
            (layout.tag.len() > 1)
                .then(|| (Miss::ForgottenTag, joined(around(layout, entry, value)))),
        );
        mistakes.push((Miss::WrongLabel, joined(around(layout, entry, any_tag))));
    }
    mistakes
}

impl NearMiss {
    pub fn shape(&self) -> String {
        let written = self.template.after.iter().map(|piece| match piece {
            Piece::Literal(text) => text.to_string(),
            Piece::Value(name, _) => format!("<{name}>"),
            Piece::Repeat => String::new(),
        });
        printable(&written.collect::<String>())
    }

    pub fn explain(&self, schemas: &Schemas) -> String {
        let entry = format!("{}, {}", schemas.name(self.id), schemas.template(self.id));
        match self.miss {
            Miss::EarlierName => {
                format!(
                    "the earlier name {} of {entry}",
                    printable(self.template.template)
                )
            }
            Miss::MissingPrefix => format!("{entry}, without the prefix"),
            Miss::ForgottenTag => format!("{entry}, with a forgotten tag: it has no braces"),
            Miss::WrongValue => format!("{entry}, with a value that its type never has"),
            Miss::WrongLabel => format!("{entry}, with a wrong label in the tag"),
        }
    }
}

impl Schemas {
    pub fn near(&self, index: usize) -> &NearMiss {
        &self.variants.all[index]
    }

    /// Every `wanted` way in which `key` is nearly right, with its values.
    pub fn near_misses<'k>(
        &self,
        key: &'k str,
        wanted: impl Fn(&NearMiss) -> bool,
    ) -> impl Iterator<Item = (&NearMiss, [&'k str; MAX_VALUES])> {
        let candidates = self
            .variants
            .index
            .candidates(key)
            .map(|index| &self.variants.all[index]);
        candidates
            .filter(move |near| wanted(near))
            .filter_map(|near| {
                Some((
                    near,
                    near.template.read_flat(without_prefix(key, near.prefix)?)?,
                ))
            })
    }

    pub fn near_miss(&self, key: &[u8]) -> Option<&NearMiss> {
        let literal_len = |pieces: &[Piece]| -> usize {
            pieces
                .iter()
                .map(|piece| {
                    if let Piece::Literal(text) = piece {
                        text.len()
                    } else {
                        0
                    }
                })
                .sum()
        };
        let rank = |variant: &&NearMiss| {
            (
                variant.miss,
                std::cmp::Reverse(literal_len(variant.template.after)),
            )
        };
        self.near_misses(str::from_utf8(key).ok()?, |_| true)
            .map(|(near, _)| near)
            .min_by_key(rank)
    }

    /// The entry whose template looks most like `key`.
    pub fn nearest(&self, key: &[u8]) -> Option<Id> {
        let key = String::from_utf8_lossy(&key[..key.len().min(256)]);
        let likeness = |id: Id| {
            let text = flat(&self.layouts[id.schema], self.entry(id))
                .into_iter()
                .map(|piece| {
                    if let Piece::Literal(text) = piece {
                        text
                    } else {
                        ""
                    }
                });
            strsim::normalized_damerau_levenshtein(
                &key,
                &text.fold(self.prefixes[id.schema].to_owned(), |all, text| all + text),
            )
        };
        self.ids()
            .map(|id| (likeness(id), id))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, id)| id)
    }
}
