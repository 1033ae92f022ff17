//! The checks that need types, which the derives run as constants. Each gives a compile error's text.

use super::overlap::{Atoms, Overlap, find};
use super::{Entry, Layout, MAX_VALUES, Piece, Shape, has_text, value_count};

/// Text that a `const fn` can build. Past its capacity it is cut short.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; 1024],
    len: usize,
}

impl Message {
    pub(super) const fn new() -> Self {
        Self {
            bytes: [0; _],
            len: 0,
        }
    }

    const fn of(mut parts: &[&str]) -> Option<Self> {
        let mut message = Self::new();
        while let [part, rest @ ..] = parts {
            message.push(part);
            parts = rest;
        }
        Some(message)
    }

    pub(super) const fn push(&mut self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    pub(super) const fn push_bytes(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes
            && self.len < self.bytes.len()
        {
            self.bytes[self.len] = *byte;
            (self.len, bytes) = (self.len + 1, rest);
        }
    }

    pub(super) const fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub const fn as_str(&self) -> &str {
        let mut len = self.len;
        loop {
            match str::from_utf8(self.bytes.split_at(len).0) {
                Ok(text) => return text,
                Err(error) => len = error.valid_up_to(),
            }
        }
    }
}

const CURE: &str =
    "put a character between the placeholders that their values cannot hold, such as `/` or `|`";

impl Layout {
    /// Refuses an entry that can give the key of a rival where neither call could return an error.
    pub const fn collision(
        &self,
        mut rivals: &[(usize, &str)],
        entry: (usize, &str),
    ) -> Option<Message> {
        while let [rival, rest @ ..] = rivals {
            if let found @ Some(_) = self.collision_between(*rival, entry) {
                return found;
            }
            rivals = rest;
        }
        None
    }

    const fn collision_between(
        &self,
        (a, a_name): (usize, &str),
        (b, b_name): (usize, &str),
    ) -> Option<Message> {
        let (a, b) = (&self.entries[a], &self.entries[b]);
        if a.has_text() || b.has_text() {
            return None;
        }
        // The search sees that two repeats of the tag are equal only if they start together.
        if let ([a_rest @ .., Piece::Repeat], [b_rest @ .., Piece::Repeat]) = (a.after, b.after)
            && let Overlap::None = self.overlap(
                &Entry {
                    after: a_rest,
                    ..*a
                },
                &Entry {
                    after: b_rest,
                    ..*b
                },
            )
        {
            return None;
        }
        match self.overlap(a, b) {
            Overlap::None => None,
            Overlap::Found(key) => Message::of(&[
                "`",
                a_name,
                "` and `",
                b_name,
                "` collide: both can give the key `",
                key.as_str(),
                "`, so one would overwrite the other; give one of them a word of its own, before its placeholder",
            ]),
            Overlap::Unknown => Message::of(&[
                "`",
                a_name,
                "` and `",
                b_name,
                "` are too alike to prove that they never collide; \
                 give one of them a word of its own, before its placeholder",
            ]),
        }
    }

    const fn overlap(&self, a: &Entry, b: &Entry) -> Overlap {
        let (mut a_atoms, mut b_atoms) = (Atoms::new(), Atoms::new());
        a_atoms.push_entry(a, self.tag, true);
        b_atoms.push_entry(b, self.tag, true);
        find(&a_atoms, &b_atoms, false)
    }

    /// Refuses an entry that gives one key for different values where the call could return no error.
    pub const fn ambiguity(&self, entry: usize, name: &str) -> Option<Message> {
        let entry = &self.entries[entry];
        if value_count(entry.before) + value_count(entry.after) > MAX_VALUES {
            return too_many_values(name);
        }
        if entry.has_text() {
            return None;
        }
        let mut atoms = Atoms::new();
        atoms.push_entry(entry, self.tag, true);
        ambiguity(&atoms, name)
    }
}

/// As [`Layout::ambiguity`], for the `format` of a composite.
pub const fn ambiguous_format(shape: &'static Shape, name: &str) -> Option<Message> {
    let pieces = &[Piece::Value("", shape)];
    if value_count(pieces) > MAX_VALUES {
        return too_many_values(name);
    }
    if has_text(pieces) {
        return None;
    }
    let mut atoms = Atoms::new();
    atoms.push_pieces(pieces, &[], false);
    ambiguity(&atoms, name)
}

const fn ambiguity(atoms: &Atoms, name: &str) -> Option<Message> {
    match find(atoms, atoms, true) {
        Overlap::None => None,
        Overlap::Found(key) => Message::of(&[
            "`",
            name,
            "` collides with itself: different values give `",
            key.as_str(),
            "`, so one would overwrite the other; ",
            CURE,
        ]),
        Overlap::Unknown => Message::of(&[
            "cannot prove that `",
            name,
            "` never collides with itself; ",
            CURE,
        ]),
    }
}

const fn too_many_values(name: &str) -> Option<Message> {
    Message::of(&[
        "`",
        name,
        "` holds more than 16 values, counting each field of a composite; keep some of them in the stored value",
    ])
}
