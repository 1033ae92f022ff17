//! Puts literals and values one after another.

use std::fmt::{Display, Write as _};
use std::ops::Range;

use keyschema_core::bytes::has_brace;
use keyschema_core::{Refusal, WrittenValues};

use crate::buffer::Buffer;
use crate::digits::{self, Digits};

/// A template with its values, as generated code writes it: `("user:", (&tag, Value(&page)))`.
pub trait Parts {
    /// Writes all of them, from the left.
    fn write(&self, writer: &mut Writer<'_>);
}

impl Parts for &str {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        writer.literal(self);
    }
}

impl<A: Parts, B: Parts> Parts for (A, B) {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        self.0.write(writer);
        self.1.write(writer);
    }
}

/// What a value writes itself to.
///
/// Everything is inlined, so that a key which is never checked does not pay for the bookkeeping.
pub struct Writer<'a> {
    text: &'a mut Buffer,
    written: &'a mut Written,
}

/// What the check of a key needs to know besides its text.
#[derive(Default)]
pub(crate) struct Written {
    pub(crate) prefix_len: usize,
    /// Where the tag is, with its braces.
    pub(crate) tag: Option<Range<usize>>,
    pub(crate) values: WrittenValues,
}

/// Appends `parts` to `text`.
#[inline(always)]
pub(crate) fn write(text: &mut Buffer, parts: impl Parts) -> Written {
    let mut written = Written::default();
    parts.write(&mut Writer {
        text,
        written: &mut written,
    });
    written
}

impl Writer<'_> {
    /// Writes text that is no value.
    #[inline(always)]
    pub fn literal(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Writes a value that is known to be neither empty nor to hold a brace.
    #[inline(always)]
    pub fn word(&mut self, word: &str) {
        self.text.push_str(word);
        self.written.values.push(word.len());
    }

    #[inline(always)]
    pub(crate) fn prefix(&mut self, prefix: &str) {
        self.text.push_str(prefix);
        self.written.prefix_len = prefix.len();
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self, tag: &Buffer) {
        let start = self.text.len();
        self.text.push_buffer(tag);
        self.written.tag = Some(start..start + tag.len());
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: &str) {
        self.text.push_str(text);
        self.written.values.push_text(text.len(), has_brace(text));
    }

    /// Writes a value through its `Display`, which `reads_back` must be able to undo.
    #[inline(always)]
    pub(crate) fn displayed(&mut self, value: &dyn Display, reads_back: impl Fn(&str) -> bool) {
        let mut text = Buffer::EMPTY;
        if write!(text, "{value}").is_err() || !reads_back(text.as_str()) {
            self.refuse_next(Refusal::Unparsable);
        }
        self.text(text.as_str());
    }

    #[inline(always)]
    pub(crate) fn decimal(&mut self, is_negative: bool, magnitude: u64) {
        let [high, middle, low] = digits::decimal(magnitude);
        if is_negative {
            self.digits([Digits::byte(b'-'), high, middle, low]);
        } else {
            self.digits([high, middle, low]);
        }
    }

    /// Writes all the runs as one value.
    #[inline(always)]
    pub(crate) fn digits(&mut self, runs: impl IntoIterator<Item = Digits>) {
        let mut len = 0;
        for Digits { word, count } in runs {
            self.text.push_ascii(word, count);
            len += count;
        }
        self.written.values.push(len);
    }

    #[inline(always)]
    pub(crate) fn refuse_next(&mut self, refusal: Refusal) {
        self.written.values.refuse_next(refusal);
    }
}
