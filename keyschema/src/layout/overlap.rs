//! Whether two templates can give one key, or one template can give a key in two ways.
//!
//! The macro cannot see types, so this runs as a `const fn`: a breadth-first search over the two
//! templates' automata side by side. The catalog runs the same search across structs.

use super::guard::Message;
use super::shape::same_start;
use super::spelling::{State, word_position};
use super::{Entry, Piece, Shape};

/// Room for the tag, a repeat of it and the rest, each with its most values and their separators.
const MAX_ATOMS: usize = 256;
const MAX_NODES: usize = 4096;

#[expect(clippy::large_enum_variant, reason = "a `const fn` cannot box")]
pub(crate) enum Overlap {
    None,
    /// With a key that shows it.
    Found(Message),
    /// The search ran out of room.
    Unknown,
}

#[derive(Clone, Copy)]
enum Atom {
    Literal(&'static [u8]),
    Value(&'static Shape),
    /// The next so many atoms spell the tag's value, which two keys that collide have in common.
    TagValue(usize),
    End,
}

/// A template with its composites written out.
pub(crate) struct Atoms {
    atoms: [Atom; MAX_ATOMS],
    len: usize,
}

impl Atoms {
    pub(crate) const fn new() -> Self {
        Self {
            atoms: [Atom::End; MAX_ATOMS],
            len: 0,
        }
    }

    /// With `shared_tag`, the search may take it that the other template has the same tag.
    pub(crate) const fn push_entry(&mut self, entry: &Entry, tag: &[Piece], shared_tag: bool) {
        self.push_pieces(entry.before, tag, shared_tag);
        if !tag.is_empty() {
            self.push_literal("{");
            let mut pieces = tag;
            while let [piece, rest @ ..] = pieces {
                let piece = if let Piece::Value(..) = piece {
                    Piece::Repeat
                } else {
                    *piece
                };
                self.push_pieces(&[piece], tag, shared_tag);
                pieces = rest;
            }
            self.push_literal("}");
        }
        self.push_pieces(entry.after, tag, shared_tag);
    }

    pub(crate) const fn push_pieces(
        &mut self,
        mut pieces: &[Piece],
        tag: &[Piece],
        shared_tag: bool,
    ) {
        while let [piece, rest @ ..] = pieces {
            match piece {
                Piece::Literal(text) => self.push_literal(text),
                Piece::Value(_, Shape::Composite(fields)) => self.push_pieces(fields, &[], false),
                Piece::Value(_, shape) => self.push(Atom::Value(shape)),
                Piece::Repeat => self.push_tag_value(tag, shared_tag),
            }
            pieces = rest;
        }
    }

    pub(crate) const fn push_literal(&mut self, text: &'static str) {
        if !text.is_empty() {
            self.push(Atom::Literal(text.as_bytes()));
        }
    }

    const fn push_tag_value(&mut self, tag: &[Piece], shared: bool) {
        let ([value @ Piece::Value(..), ..] | [_, value, ..]) = tag else {
            return;
        };
        let marker = self.len;
        if shared {
            self.push(Atom::End);
        }
        self.push_pieces(&[*value], &[], false);
        if shared && marker < MAX_ATOMS {
            self.atoms[marker] = Atom::TagValue(self.len - marker - 1);
        }
    }

    const fn push(&mut self, atom: Atom) {
        if self.len < MAX_ATOMS {
            self.atoms[self.len] = atom;
        }
        self.len += 1;
    }

    /// Whether the value at `index` ends in one place only, whatever follows it in the key.
    const fn is_delimited(&self, index: usize, shape: &Shape) -> bool {
        match self.atoms[index + 1] {
            _ if matches!(shape, Shape::Uuid | Shape::Hex(_) | Shape::Date) => true,
            Atom::End => true,
            Atom::Literal(text) => !shape.may_hold(text[0]),
            Atom::Value(_) | Atom::TagValue(_) => false,
        }
    }

    /// Whether this ends in literal text that the other's last value cannot give. It saves a search.
    const fn ends_unlike(&self, other: &Self) -> bool {
        match (
            self.atoms[self.len.saturating_sub(1)],
            other.atoms[other.len.saturating_sub(1)],
        ) {
            (Atom::Literal([.., last]), Atom::Value(shape)) => !shape.may_hold(*last),
            _ => false,
        }
    }

    /// Whether values can be found from the left up to one, and from the right down to it. It saves
    /// a search.
    const fn reads_one_way(&self) -> bool {
        let (mut index, mut is_past_one) = (0, false);
        while index < self.len {
            if let Atom::Value(shape) = self.atoms[index] {
                if !is_past_one {
                    is_past_one = !self.is_delimited(index, shape);
                } else if !matches!(self.atoms[index - 1], Atom::Literal([.., last]) if !shape.may_hold(*last))
                {
                    return false;
                }
            }
            index += 1;
        }
        true
    }

    /// Where `cursor` is after `byte`.
    const fn step(&self, cursor: Cursor, byte: u8) -> Option<Cursor> {
        match self.atoms[cursor.atom] {
            Atom::Literal(text) if text[cursor.state as usize] != byte => None,
            Atom::Literal(text) if cursor.state as usize + 1 == text.len() => Some(cursor.skip(1)),
            Atom::Literal(_) => Some(Cursor {
                atom: cursor.atom,
                state: cursor.state + 1,
            }),
            Atom::Value(shape) => match shape.step(cursor.state, byte) {
                Some(state) => Some(Cursor {
                    atom: cursor.atom,
                    state,
                }),
                None => None,
            },
            Atom::TagValue(_) | Atom::End => None,
        }
    }

    /// Whether `cursor` may go on to the next atom without a byte.
    const fn may_leave(&self, cursor: Cursor) -> bool {
        match self.atoms[cursor.atom] {
            Atom::Value(shape) => shape.is_complete(cursor.state),
            Atom::TagValue(_) => true,
            Atom::Literal(_) | Atom::End => false,
        }
    }

    const fn is_in_tag_value(&self, atom: usize) -> bool {
        let mut marker = 0;
        while marker < atom {
            if matches!(self.atoms[marker], Atom::TagValue(len) if atom <= marker + len) {
                return true;
            }
            marker += 1;
        }
        false
    }

    const fn write_example(&self, mut from: usize, to: usize, key: &mut Message) {
        while from < to {
            match self.atoms[from] {
                Atom::Literal(text) => key.push_bytes(text),
                Atom::Value(shape) => {
                    let (text, mut times) = shape.example();
                    while times > 0 {
                        key.push(text);
                        times -= 1;
                    }
                }
                Atom::TagValue(_) | Atom::End => {}
            }
            from += 1;
        }
    }
}

#[derive(Clone, Copy)]
struct Cursor {
    atom: usize,
    state: State,
}

impl Cursor {
    const START: Self = Self { atom: 0, state: 0 };

    const fn skip(self, atoms: usize) -> Self {
        Self {
            atom: self.atom + atoms,
            state: 0,
        }
    }
}

/// Where both templates are after the same bytes.
#[derive(Clone, Copy)]
struct Node {
    a: Cursor,
    b: Cursor,
    /// The two have read some byte as different parts.
    distinct: bool,
    parent: usize,
    /// The byte that led here. With none, the atoms that both passed stand for themselves.
    byte: Option<u8>,
}

/// Looks for a key that both templates give. With `itself`, they are one template, and the key
/// must read in two ways.
pub(crate) const fn find(a: &Atoms, b: &Atoms, itself: bool) -> Overlap {
    if a.len >= MAX_ATOMS || b.len >= MAX_ATOMS {
        return Overlap::Unknown;
    }
    if a.ends_unlike(b) || b.ends_unlike(a) || (itself && a.reads_one_way()) {
        return Overlap::None;
    }
    let root = Node {
        a: Cursor::START,
        b: Cursor::START,
        distinct: !itself,
        parent: 0,
        byte: None,
    };
    let mut search = Search {
        a,
        b,
        nodes: [root; MAX_NODES],
        len: 1,
        seen: [0; 2 * MAX_NODES],
    };
    let mut index = 0;
    while index < search.len {
        let node = search.nodes[index];
        if node.a.atom == a.len && node.b.atom == b.len && node.distinct {
            return Overlap::Found(search.key(index));
        }
        search.expand(index);
        if search.len == MAX_NODES {
            return Overlap::Unknown;
        }
        index += 1;
    }
    Overlap::None
}

struct Search<'a> {
    a: &'a Atoms,
    b: &'a Atoms,
    nodes: [Node; MAX_NODES],
    len: usize,
    /// A hash table of indexes into `nodes`. Zero is free, since nothing leads back to the root.
    seen: [u16; 2 * MAX_NODES],
}

impl Search<'_> {
    const fn expand(&mut self, parent: usize) {
        let node = Node {
            parent,
            byte: None,
            ..self.nodes[parent]
        };
        let (a, b) = (self.a.atoms[node.a.atom], self.b.atoms[node.b.atom]);

        // Most templates agree for most of their length, and constant evaluation is slow.
        let in_step = match (a, b) {
            _ if node.a.state != 0 || node.b.state != 0 => 0,
            (Atom::TagValue(len), Atom::TagValue(_)) => 1 + len,
            (Atom::Literal(a), Atom::Literal(b)) => same_text(a, b) as usize,
            (Atom::Value(a), Atom::Value(b)) => {
                // Each must stop where the other does, so each delimiter must suit both.
                let delimited = self.a.is_delimited(node.a.atom, a)
                    && self.b.is_delimited(node.b.atom, b)
                    && (!matches!(a, Shape::Words(_))
                        || (self.a.is_delimited(node.a.atom, b)
                            && self.b.is_delimited(node.b.atom, a)));
                (delimited && same_shape(a, b)) as usize
            }
            _ => 0,
        };
        if in_step > 0 {
            return self.visit(Node {
                a: node.a.skip(in_step),
                b: node.b.skip(in_step),
                ..node
            });
        }

        if self.a.may_leave(node.a) {
            self.visit(Node {
                a: node.a.skip(1),
                ..node
            });
        }
        if self.b.may_leave(node.b) {
            self.visit(Node {
                b: node.b.skip(1),
                ..node
            });
        }
        match (a, b) {
            (Atom::Literal(text), _) => self.try_byte(node, text[node.a.state as usize]),
            (_, Atom::Literal(text)) => self.try_byte(node, text[node.b.state as usize]),
            (Atom::Value(Shape::Words(words)), _) => self.try_words(node, words, node.a.state),
            (_, Atom::Value(Shape::Words(words))) => self.try_words(node, words, node.b.state),
            // Lowering a digit to 1 keeps any number valid, so the others need no trying, except
            // to make a leap year.
            (Atom::Value(Shape::Date), _) | (_, Atom::Value(Shape::Date)) => {
                self.try_bytes(node, b"1024-+")
            }
            (Atom::Value(_), Atom::Value(_)) => self.try_bytes(node, b"10f:.-%"),
            _ => {}
        }
    }

    const fn try_words(&mut self, node: Node, mut words: &[&str], state: State) {
        let (_, len) = word_position(state);
        while let [word, rest @ ..] = words {
            if len < word.len() {
                self.try_byte(node, word.as_bytes()[len]);
            }
            words = rest;
        }
    }

    const fn try_bytes(&mut self, node: Node, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes {
            self.try_byte(node, *byte);
            bytes = rest;
        }
    }

    const fn try_byte(&mut self, node: Node, byte: u8) {
        let Some(a) = self.a.step(node.a, byte) else {
            return;
        };
        let Some(b) = self.b.step(node.b, byte) else {
            return;
        };
        let distinct = node.distinct || node.a.atom != node.b.atom;
        self.visit(Node {
            a,
            b,
            distinct,
            parent: node.parent,
            byte: Some(byte),
        });
    }

    const fn visit(&mut self, node: Node) {
        const MIX: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let atoms = (node.a.atom * MAX_ATOMS + node.b.atom) as u128;
        let hash = (node.a.state.wrapping_mul(MIX) ^ node.b.state ^ atoms << 96).wrapping_mul(MIX);
        let mut bucket = (hash >> 112) as usize % self.seen.len();
        while self.seen[bucket] != 0 {
            let Node { a, b, distinct, .. } = &self.nodes[self.seen[bucket] as usize];
            if a.atom == node.a.atom
                && b.atom == node.b.atom
                && a.state == node.a.state
                && b.state == node.b.state
                && *distinct == node.distinct
            {
                return;
            }
            bucket = (bucket + 1) % self.seen.len();
        }
        if self.len < MAX_NODES {
            self.seen[bucket] = self.len as u16;
            self.nodes[self.len] = node;
            self.len += 1;
        }
    }

    /// The key that leads to the node `last`.
    const fn key(&self, last: usize) -> Message {
        let (mut path, mut len, mut index) = ([0; MAX_NODES], 0, last);
        while index != 0 {
            path[len] = index;
            (len, index) = (len + 1, self.nodes[index].parent);
        }

        // Where the search spelled out a repeat of the tag, the tag must be that text too.
        let (mut tag, mut tag_is_whole, mut step) = (Message::new(), false, len);
        while step > 0 && !tag_is_whole {
            step -= 1;
            let node = &self.nodes[path[step]];
            let from = &self.nodes[node.parent];
            let in_repeat =
                self.a.is_in_tag_value(from.a.atom) || self.b.is_in_tag_value(from.b.atom);
            if in_repeat {
                self.write_step(node, &Message::new(), &mut tag);
            }
            tag_is_whole = !in_repeat && !tag.is_empty();
        }

        let mut key = Message::new();
        while len > 0 {
            len -= 1;
            self.write_step(&self.nodes[path[len]], &tag, &mut key);
        }
        key
    }

    const fn write_step(&self, node: &Node, tag: &Message, key: &mut Message) {
        let from = &self.nodes[node.parent];
        if let Some(byte) = node.byte {
            key.push_bytes(&[byte]);
        } else if from.a.atom != node.a.atom && from.b.atom != node.b.atom {
            match self.a.atoms[from.a.atom] {
                Atom::TagValue(_) if !tag.is_empty() => key.push(tag.as_str()),
                _ => self.a.write_example(from.a.atom, node.a.atom, key),
            }
        }
    }
}

/// Whether two shapes have a spelling in common that can stand for all: the first one's example.
const fn same_shape(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Words(words), Shape::Words(others)) => {
            let ([word, ..], [other, ..]) = (words, others) else {
                return false;
            };
            same_text(word.as_bytes(), other.as_bytes())
        }
        (Shape::Integer(_), Shape::Integer(_))
        | (Shape::Uuid, Shape::Uuid)
        | (Shape::Ipv4, Shape::Ipv4)
        | (Shape::Ipv6, Shape::Ipv6)
        | (Shape::Ip, Shape::Ip)
        | (Shape::Date, Shape::Date)
        | (Shape::Text, Shape::Text)
        | (Shape::Escaped, Shape::Escaped) => true,
        (Shape::Hex(a), Shape::Hex(b)) => *a == *b,
        _ => false,
    }
}

const fn same_text(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && same_start(a, b, a.len())
}
