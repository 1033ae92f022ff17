//! Whether templates of different structs can give one key.

use super::description::Description;
use crate::layout::overlap::{Atoms, Overlap, find};
use crate::layout::{Entry, Layout, Piece};

/// An entry with all that stands around it in a key.
#[doc(hidden)]
pub struct Template {
    prefix: &'static str,
    tag: &'static [Piece],
    entry: &'static Entry,
    /// The literal text at both ends of what follows the tag, and of what precedes it.
    ends: [[&'static [u8]; 2]; 2],
}

/// The search ran out of room.
#[doc(hidden)]
pub struct Undecided;

impl Template {
    pub fn new(layout: &Layout, entry: usize, prefix: &'static str) -> Self {
        let entry = &layout.entries[entry];
        let literal = |piece| {
            if let Some(&Piece::Literal(text)) = piece {
                text.as_bytes()
            } else {
                &[]
            }
        };
        let mut ends = [entry.after, entry.before]
            .map(|pieces| [literal(pieces.first()), literal(pieces.last())]);
        if !prefix.is_empty() {
            ends[usize::from(!layout.tag.is_empty())][0] = prefix.as_bytes();
        }
        Self {
            prefix,
            tag: layout.tag,
            entry,
            ends,
        }
    }

    /// A quick test, which is `false` only if no key fits both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let ([[a_first, a_last], [a_start, a_end]], [[b_first, b_last], [b_start, b_end]]) =
            (self.ends, other.ends);
        let starts_alike = |a: &[u8], b: &[u8]| a.starts_with(b) || b.starts_with(a);
        let ends_alike = |a: &[u8], b: &[u8]| a.ends_with(b) || b.ends_with(a);
        starts_alike(a_start, b_start)
            && starts_alike(a_first, b_first)
            && ends_alike(a_last, b_last)
            && self.tag.is_empty() == other.tag.is_empty()
            && (ends_alike(a_end, b_end) || self.prefix != other.prefix)
    }

    /// A key that fits both templates.
    pub fn common_key(&self, other: &Self) -> Option<Result<String, Undecided>> {
        self.may_overlap(other).then(|| self.search(other))?
    }

    /// A `#[was]` of this entry. Its braces are plain literals, which `may_overlap` cannot judge.
    fn earlier(&self, old: &'static Entry) -> Self {
        Self {
            tag: &[],
            entry: old,
            ..*self
        }
    }

    fn search(&self, other: &Self) -> Option<Result<String, Undecided>> {
        let is_same = |(a, b): (&Piece, &Piece)| {
            a == b || matches!((a, b), (Piece::Value(_, a), Piece::Value(_, b)) if a == b)
        };
        let shared_tag =
            self.tag.len() == other.tag.len() && self.tag.iter().zip(other.tag).all(is_same);
        let [a, b] = [self, other].map(|template| {
            let mut atoms = Atoms::new();
            atoms.push_literal(template.prefix);
            atoms.push_entry(template.entry, template.tag, shared_tag);
            atoms
        });
        match find(&a, &b, false) {
            Overlap::None => None,
            Overlap::Found(key) => Some(Ok(key.as_str().to_owned())),
            Overlap::Unknown => Some(Err(Undecided)),
        }
    }
}

/// More would only bury the first.
const MAX_REPORTED: usize = 20;

/// A sentence for each pair that collides.
pub(super) fn between(schemas: &[&Description]) -> Vec<String> {
    // One prefix for all changes nothing, and a test may not have set it up.
    let address = |schema: &Description| schema.layout.prefix.map(|function| function as usize);
    let prefixes_differ = schemas
        .windows(2)
        .any(|pair| address(pair[0]) != address(pair[1]));
    let mut entries = Vec::new();
    for (index, schema) in schemas.iter().enumerate() {
        let prefix = if prefixes_differ {
            schema.layout.prefix()
        } else {
            ""
        };
        entries.extend(schema.keys.iter().enumerate().map(|(entry, key)| Listed {
            schema: index,
            name: format!("`{}::{}`", schema.name, key.name),
            is_channel: key.redis_type == Some("channel"),
            template: Template::new(schema.layout, entry, prefix),
        }));
    }

    let mut found = Vec::new();
    for b in &entries {
        // Channels have a namespace of their own.
        for a in entries
            .iter()
            .filter(|a| a.schema != b.schema && a.is_channel == b.is_channel)
        {
            if a.schema < b.schema {
                let key = a.template.common_key(&b.template);
                found.extend(key.map(|key| sentence(&a.name, &b.name, key)));
            }
            // `_was()` and `adopt` would take the other struct's key for an old one.
            for old in b.template.entry.was {
                let key = b.template.earlier(old).search(&a.template);
                let earlier = || format!("an earlier name of {}", b.name);
                found.extend(key.map(|key| sentence(&a.name, &earlier(), key)));
            }
            if found.len() >= MAX_REPORTED {
                return found;
            }
        }
    }
    found
}

struct Listed {
    schema: usize,
    name: String,
    is_channel: bool,
    template: Template,
}

fn sentence(a: &str, b: &str, key: Result<String, Undecided>) -> String {
    match key {
        Ok(key) => format!("{a} and {b} can both give the key `{}`", key.escape_debug()),
        Err(Undecided) => {
            format!("{a} and {b} are too alike to prove that they never give one key")
        }
    }
}
