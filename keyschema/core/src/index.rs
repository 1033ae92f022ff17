//! Narrows down the templates that a key could fit, by the literal text that they start with.

use std::{iter, mem};

use crate::shape::Piece;
use crate::template::Template;

/// Deep enough to tell templates apart, and shallow enough for recursion.
const MAX_DEPTH: usize = 64;

/// Finds the few templates, among thousands, that start as a key does. It is a radix tree.
///
/// ```
/// use keyschema_core::{Index, Piece, Template};
///
/// let mut index = Index::default();
/// index.insert(Template::flat(&[Piece::Literal("user:count")]), 0);
/// index.insert(Template::flat(&[Piece::Literal("order:count")]), 1);
///
/// assert!(index.candidates("order:count").eq([1]));
/// ```
#[derive(Debug, Default)]
pub struct Index {
    /// No label is empty, and no two have the same first byte.
    children: Vec<(Vec<u8>, Index)>,
    items: Vec<usize>,
}

impl Index {
    /// Files `item` under the text that every key of `template` starts with.
    pub fn insert(&mut self, template: Template<'_>, item: usize) {
        let mut path = Vec::new();
        for piece in template.pieces() {
            let Piece::Literal(text) = piece else { break };
            path.extend_from_slice(text.as_bytes());
        }
        path.truncate(MAX_DEPTH);

        let items = &mut self.node(&path).items;
        if items.last() != Some(&item) {
            items.push(item);
        }
    }

    /// The items whose templates `key` could fit. One that was filed twice may come twice.
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let mut node = self;
        let mut items = self.items.iter();
        let mut rest = key.as_bytes();

        iter::from_fn(move || {
            loop {
                if let Some(item) = items.next() {
                    return Some(*item);
                }

                let (label, child) = &node.children[node.child(*rest.first()?)?];
                rest = rest.strip_prefix(label.as_slice())?;
                node = child;
                items = child.items.iter();
            }
        })
    }

    #[inline]
    fn child(&self, first: u8) -> Option<usize> {
        let mut labels = self.children.iter().map(|(label, _)| label);
        labels.position(|label| label[0] == first)
    }

    /// The node at the end of `path`, which is made if need be.
    fn node(&mut self, path: &[u8]) -> &mut Self {
        let Some(&first) = path.first() else {
            return self;
        };
        let position = self.child(first).unwrap_or_else(|| {
            self.children.push((path.to_vec(), Self::default()));
            self.children.len() - 1
        });

        // Where the path leaves a label halfway, the rest of the label moves down a level.
        let (label, child) = &mut self.children[position];
        let common = label.iter().zip(path).take_while(|(a, b)| a == b).count();
        if common < label.len() {
            let lower = (label.split_off(common), mem::take(child));
            child.children.push(lower);
        }

        child.node(&path[common..])
    }
}
