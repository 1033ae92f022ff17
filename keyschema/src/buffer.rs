//! The text of a key: on the stack up to 80 bytes, and on the heap past that.

use std::fmt::{self, Write as _};

use crate::raw::inline::{CAPACITY, InlineStr};

#[derive(Clone)]
pub(crate) struct Buffer {
    inline: InlineStr,
    /// If it is there, it has all of the text.
    #[expect(
        clippy::box_collection,
        reason = "one word instead of three in every key"
    )]
    spilled: Option<Box<String>>,
}

impl Buffer {
    pub(crate) const EMPTY: Self = Self {
        inline: InlineStr::EMPTY,
        spilled: None,
    };

    /// For values whose `Display` cannot fail.
    pub(crate) fn displayed(value: impl fmt::Display) -> Self {
        let mut buffer = Self::EMPTY;
        let _ = write!(buffer, "{value}");
        buffer
    }

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        match &self.spilled {
            Some(text) => text,
            None => self.inline.as_str(),
        }
    }

    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.as_str().len()
    }

    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) {
        if self.spilled.is_some() || !self.inline.push_str(text) {
            self.spill(text);
        }
    }

    /// Appends the low `count` bytes of `word`.
    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, word: u64, count: usize) {
        if self.spilled.is_some() || !self.inline.push_ascii(word, count) {
            self.push_ascii_exactly(word, count);
        }
    }

    #[inline(always)]
    pub(crate) fn push_buffer(&mut self, other: &Self) {
        let are_inline = self.spilled.is_none() && other.spilled.is_none();
        if !(are_inline && self.inline.push_inline(&other.inline)) {
            self.push_str(other.as_str());
        }
    }

    #[cold]
    fn spill(&mut self, text: &str) {
        let spilled = self.spilled.get_or_insert_with(|| {
            let mut start = String::with_capacity(2 * CAPACITY + text.len());
            start.push_str(self.inline.as_str());
            Box::new(start)
        });
        spilled.push_str(text);
    }

    /// A wide write may lack room where the digits themselves still fit.
    #[cold]
    fn push_ascii_exactly(&mut self, word: u64, count: usize) {
        self.push_str(&String::from_utf8_lossy(&word.to_le_bytes()[..count]));
    }
}

impl fmt::Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
