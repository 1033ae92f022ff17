//! A contract, loaded into the same layouts and matcher that generated code uses.

mod index;
mod load;
mod near;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use keyschema::__private::contract::{self, Contract};
use keyschema::__private::{Entry, Layout, Piece, without_prefix};
use keyschema::Prefix;

use self::index::Index;
use self::near::Variants;
pub use self::near::{Miss, NearMiss};
use crate::output::printable;

#[derive(clap::Args)]
#[group(id = "contract")]
pub struct Arguments {
    /// The contract, from `Catalog::to_json`
    #[arg(long, value_name = "FILE")]
    pub schema: PathBuf,

    /// The environment's prefix, for the structs that have one
    #[arg(long, default_value = "", hide_default_value = true)]
    pub prefix: Prefix,
}

/// Names one key of the contract.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id {
    pub schema: usize,
    pub entry: usize,
}

pub struct Schemas {
    pub contract: &'static Contract,
    pub layouts: Vec<Layout>,
    pub prefixes: Vec<&'static str>,
    index: Index,
    variants: Variants,
}

impl Arguments {
    pub fn load(&self) -> Result<Schemas> {
        Schemas::load(&self.schema, &self.prefix)
    }
}

impl Schemas {
    /// Layouts borrow for `'static`, so what this loads is leaked; it is needed to the end anyway.
    pub fn load(path: &Path, prefix: &Prefix) -> Result<Self> {
        let (contract, layouts) = load::contract(crate::input::open(path)?)
            .with_context(|| format!("{} is not a usable contract", path.display()))?;
        // If no struct declares a prefix, one that is given can only be meant for all.
        let is_for_all = contract.schemas.iter().all(|schema| !schema.prefixed);
        let prefix: &str = prefix.to_string().leak();
        let prefixes: Vec<_> = contract
            .schemas
            .iter()
            .map(|schema| {
                if schema.prefixed || is_for_all {
                    prefix
                } else {
                    ""
                }
            })
            .collect();

        let mut index = Index::default();
        for (schema, layout) in layouts.iter().enumerate() {
            layout
                .entries
                .iter()
                .for_each(|entry| index.insert(prefixes[schema], &flat(layout, entry), schema));
        }
        let variants = Variants::new(&layouts, &prefixes);
        Ok(Self {
            contract,
            layouts,
            prefixes,
            index,
            variants,
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        let of_schema = |(schema, layout): (usize, &Layout)| {
            (0..layout.entries.len()).map(move |entry| Id { schema, entry })
        };
        self.layouts.iter().enumerate().flat_map(of_schema)
    }

    pub fn key(&self, id: Id) -> &'static contract::Key {
        &self.contract.schemas[id.schema].keys[id.entry]
    }

    pub fn entry(&self, id: Id) -> &'static Entry {
        &self.layouts[id.schema].entries[id.entry]
    }

    /// `User::cart`
    pub fn name(&self, id: Id) -> String {
        printable(&format!(
            "{}::{}",
            self.contract.schemas[id.schema].name,
            self.key(id).name
        ))
    }

    pub fn template(&self, id: Id) -> String {
        printable(&self.key(id).template)
    }

    /// The entry that a stored key belongs to.
    pub fn owner(&self, key: &[u8]) -> Option<Id> {
        let key = str::from_utf8(key).ok()?;
        self.index.candidates(key).find_map(|schema| {
            Some(Id {
                schema,
                entry: self.layouts[schema].owner(without_prefix(key, self.prefixes[schema])?)?,
            })
        })
    }

    /// Each value of `key` with its name, the tag's first, if it is a key of `id`.
    pub fn values<'k>(&self, id: Id, key: &'k [u8]) -> Option<Vec<(&'static str, &'k str)>> {
        let key = without_prefix(str::from_utf8(key).ok()?, self.prefixes[id.schema])?;
        let reading = self.layouts[id.schema]
            .read_unprefixed(key)
            .filter(|reading| reading.entry == id.entry)?;
        let entry = self.entry(id);
        let of_tag = names(self.layouts[id.schema].tag).map(|name| (name, reading.tag_value));
        let others = names(entry.before).chain(names(entry.after)).enumerate();
        Some(
            of_tag
                .chain(others.map(|(position, name)| (name, reading.value(position))))
                .collect(),
        )
    }
}

pub fn names(pieces: &[Piece]) -> impl Iterator<Item = &'static str> {
    pieces.iter().filter_map(|piece| {
        if let Piece::Value(name, _) = piece {
            Some(*name)
        } else {
            None
        }
    })
}

/// A whole template as one list, with its braces as literals and its tag's value written out.
pub fn flat(layout: &Layout, entry: &Entry) -> Vec<Piece> {
    joined(flat_pieces(layout, entry))
}

/// As `flat`, with some literals side by side.
pub fn flat_pieces(layout: &Layout, entry: &Entry) -> impl Iterator<Item = Piece> {
    let brace = |text| (!layout.tag.is_empty()).then_some(Piece::Literal(text));
    around(
        layout,
        entry,
        brace("{")
            .into_iter()
            .chain(layout.tag.iter().copied())
            .chain(brace("}")),
    )
}

/// As `flat_pieces`, with `tag` in place of the tag and its braces.
fn around(
    layout: &Layout,
    entry: &Entry,
    tag: impl IntoIterator<Item = Piece>,
) -> impl Iterator<Item = Piece> {
    let value = layout
        .tag
        .iter()
        .find(|piece| matches!(piece, Piece::Value(..)))
        .copied();
    let pieces = entry
        .before
        .iter()
        .copied()
        .chain(tag)
        .chain(entry.after.iter().copied());
    pieces.map(move |piece| {
        if piece == Piece::Repeat {
            value.unwrap_or(piece)
        } else {
            piece
        }
    })
}

/// The same pieces with neighbouring literals made one.
pub fn joined(pieces: impl IntoIterator<Item = Piece>) -> Vec<Piece> {
    let mut joined = Vec::new();
    for piece in pieces {
        match (joined.last_mut(), piece) {
            (Some(Piece::Literal(text)), Piece::Literal(more)) => {
                *text = format!("{text}{more}").leak()
            }
            _ => joined.push(piece),
        }
    }
    joined
}
