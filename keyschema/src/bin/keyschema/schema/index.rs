//! Narrows the templates that a key could fit, by the literal text that they start with.

use std::mem;

use keyschema::__private::Piece;

/// A radix tree.
#[derive(Default)]
pub struct Index {
    /// No label is empty, and no two start alike.
    children: Vec<(Vec<u8>, Index)>,
    items: Vec<usize>,
}

/// Deep enough to tell templates apart, and shallow enough for recursion.
const MAX_DEPTH: usize = 64;

impl Index {
    pub fn insert(&mut self, prefix: &str, pieces: &[Piece], item: usize) {
        let start = if let Some(Piece::Literal(text)) = pieces.first() {
            text
        } else {
            ""
        };
        let path: Vec<u8> = prefix
            .bytes()
            .chain(start.bytes())
            .take(MAX_DEPTH)
            .collect();
        let items = &mut self.node(&path).items;
        if items.last() != Some(&item) {
            items.push(item);
        }
    }

    fn node(&mut self, path: &[u8]) -> &mut Self {
        let Some(first) = path.first() else {
            return self;
        };
        let child = self
            .children
            .iter()
            .position(|(label, _)| label[0] == *first)
            .unwrap_or_else(|| {
                self.children.push((path.to_vec(), Self::default()));
                self.children.len() - 1
            });
        let (label, child) = &mut self.children[child];
        let common = label.iter().zip(path).take_while(|(a, b)| a == b).count();
        if common < label.len() {
            *child = Self {
                children: vec![(label.split_off(common), mem::take(child))],
                items: Vec::new(),
            };
        }
        child.node(&path[common..])
    }

    /// An item that was inserted under several starts may come more than once.
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let (mut node, mut items, mut rest) = (self, self.items.iter(), key.as_bytes());
        std::iter::from_fn(move || {
            loop {
                if let Some(item) = items.next() {
                    return Some(*item);
                }
                let (label, child) = node
                    .children
                    .iter()
                    .find(|(label, _)| label.first() == rest.first())?;
                (node, items, rest) = (child, child.items.iter(), rest.strip_prefix(&label[..])?);
            }
        })
    }
}
