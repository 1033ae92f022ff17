//! The text of a key: on the stack up to 80 bytes, and on the heap past that.

use std::fmt::{self, Write as _};

use crate::raw::inline::{CAPACITY, InlineStr};
use crate::slot::has_brace;
use crate::writer::Sink;

#[derive(Clone)]
pub struct Buffer {
    inline: InlineStr,
    /// If it is there, it has all of the text.
    #[expect(
        clippy::box_collection,
        reason = "one word instead of three in every key"
    )]
    spilled: Option<Box<String>>,
}

impl Buffer {
    pub(crate) const EMPTY: Self = Self::from_inline(InlineStr::EMPTY);

    #[inline(always)]
    pub(crate) const fn from_inline(inline: InlineStr) -> Self {
        Self {
            inline,
            spilled: None,
        }
    }

    /// For values whose `Display` cannot fail.
    pub(crate) fn displayed(value: impl fmt::Display) -> Self {
        let mut buffer = Self::EMPTY;
        let _ = write!(buffer, "{value}");
        buffer
    }

    #[inline(always)]
    pub(crate) fn inline(&self) -> Option<&InlineStr> {
        self.spilled.is_none().then_some(&self.inline)
    }

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        self.spilled
            .as_ref()
            .map_or(self.inline.as_str(), |text| text)
    }

    #[cold]
    fn spill(&mut self, text: &str) {
        let start = self.inline.as_str();
        let new = || Box::new(String::with_capacity(2 * CAPACITY + text.len()) + start);
        self.spilled.get_or_insert_with(new).push_str(text);
    }

    /// A wide write may lack room where the digits themselves still fit.
    #[cold]
    fn push_ascii_exactly(&mut self, word: u64, count: usize) {
        self.push_str(&String::from_utf8_lossy(&word.to_le_bytes()[..count]));
    }
}

impl Sink for Buffer {
    #[inline(always)]
    fn written(&self) -> usize {
        self.as_str().len()
    }

    #[inline(always)]
    fn push_str(&mut self, text: &str) {
        if self.spilled.is_some() || !self.inline.push_str(text) {
            self.spill(text);
        }
    }

    #[inline(always)]
    fn push_text(&mut self, text: &str) -> bool {
        self.push_str(text);
        has_brace(text.as_bytes())
    }

    #[inline(always)]
    fn push_ascii(&mut self, word: u64, count: usize) {
        if self.spilled.is_some() || !self.inline.push_ascii(word, count) {
            self.push_ascii_exactly(word, count);
        }
    }

    #[inline(always)]
    fn push_buffer(&mut self, buffer: &Self) {
        if !(self.spilled.is_none()
            && buffer
                .inline()
                .is_some_and(|text| self.inline.push_inline(text)))
        {
            self.push_str(buffer.as_str());
        }
    }
}

impl fmt::Write for Buffer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
