//! Text that a `const fn` can build.

use std::fmt;

const CAPACITY: usize = 1024;

/// The text of a compile error, or a key that it shows. Past 1,024 bytes it is cut short.
///
/// [`ambiguous_format`](crate::ambiguous_format) has an example.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
}

impl Message {
    pub(crate) const fn new() -> Self {
        Self {
            bytes: [0; CAPACITY],
            len: 0,
        }
    }

    pub(crate) const fn concat(mut parts: &[&str]) -> Self {
        let mut message = Self::new();
        while let [part, rest @ ..] = parts {
            message.push(part.as_bytes());
            parts = rest;
        }
        message
    }

    pub(crate) const fn push(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes
            && self.len < CAPACITY
        {
            self.bytes[self.len] = *byte;
            self.len += 1;
            bytes = rest;
        }
    }

    pub(crate) const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The text, without a last character that was cut in two.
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

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
