//! Narrows the templates that a key could fit, by the literal text that they start with.

use keyschema::__private::Piece;

/// A trie.
#[derive(Default)]
pub struct Index {
    children: Vec<(u8, Index)>,
    items: Vec<usize>,
}

/// Deep enough to tell templates apart, and shallow enough to drop by recursion.
const MAX_DEPTH: usize = 64;

impl Index {
    pub fn insert(&mut self, prefix: &str, pieces: &[Piece], item: usize) {
        let start = if let Some(Piece::Literal(text)) = pieces.first() { text } else { "" };
        let node = prefix.bytes().chain(start.bytes()).take(MAX_DEPTH).fold(self, |node, byte| {
            let child =
                node.children.iter().position(|(known, _)| *known == byte).unwrap_or_else(|| {
                    node.children.push((byte, Self::default()));
                    node.children.len() - 1
                });
            &mut node.children[child].1
        });
        if node.items.last() != Some(&item) {
            node.items.push(item);
        }
    }

    /// An item that was inserted under several starts may come more than once.
    pub fn candidates(&self, key: &str) -> impl Iterator<Item = usize> {
        let mut bytes = key.bytes();
        let path = std::iter::successors(Some(self), move |node| {
            let byte = bytes.next()?;
            node.children.iter().find(|(known, _)| *known == byte).map(|(_, child)| child)
        });
        path.flat_map(|node| node.items.iter().copied())
    }
}
