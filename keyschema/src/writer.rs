//! Puts literals and values one after another.

use std::fmt::Display;
use std::ops::Range;

use keyschema_core::bytes::has_brace;
use keyschema_core::{Refusal, Shape, WrittenValues};

use crate::buffer::{Buffer, BufferWriter, EMPTY_ROOM};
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

/// A value of a `#[verbatim]` entry, with the shape that it has there.
pub struct AsItIs<P>(pub &'static Shape, pub P);

impl<P: Parts> Parts for AsItIs<P> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        let Self(shape, value) = self;

        match **shape {
            Shape::Verbatim { may_hold_braces } => {
                let text = write(value, |writer| writer.text.finish());
                writer.verbatim(text.as_str(), may_hold_braces);
            }
            _ => value.write(writer),
        }
    }
}

/// What a value writes itself to.
///
/// Everything is inlined, so that a key which is never checked does not pay for the bookkeeping.
pub struct Writer<'a> {
    pub(crate) text: BufferWriter<'a>,
    pub(crate) prefix_len: usize,
    /// Where the tag is, with its braces.
    pub(crate) tag: Option<Range<usize>>,
    /// Those outside the tag.
    pub(crate) values: &'a mut WrittenValues,
}

/// Writes `parts`, and hands the writer to `finish`.
#[inline(always)]
pub(crate) fn write<T>(parts: &impl Parts, finish: impl FnOnce(Writer<'_>) -> T) -> T {
    // The arrays live outside the writer, so that its fields can stay in registers.
    let mut room = EMPTY_ROOM;
    let mut values = WrittenValues::default();
    let mut writer = Writer {
        text: BufferWriter::new(&mut room),
        prefix_len: 0,
        tag: None,
        values: &mut values,
    };

    parts.write(&mut writer);
    finish(writer)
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
        self.values.push(word.len());
    }

    /// Writes text that must match a pattern, which `shape` holds.
    #[inline(always)]
    pub fn matching(&mut self, shape: &Shape, text: &str) {
        if shape.spells(text) {
            self.text.push_str(text);
            self.values.push_spelled(shape, text.len());
            return;
        }

        // `text` has a more telling refusal for these.
        if let Shape::Pattern(pattern) = shape
            && !text.is_empty()
            && !has_brace(text)
        {
            self.refuse_next(Refusal::NoMatch(pattern.source));
        }
        self.text(text);
    }

    #[inline(always)]
    pub(crate) fn verbatim(&mut self, text: &str, may_hold_braces: bool) {
        if !may_hold_braces && has_brace(text) {
            self.refuse_next(Refusal::Brace);
        }
        self.text.push_str(text);
        self.values.push_verbatim(text.len());
    }

    #[inline(always)]
    pub(crate) fn prefix(&mut self, prefix: &Buffer) {
        self.text.push_buffer(prefix);
        self.prefix_len = prefix.as_str().len();
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self, tag: &Buffer) {
        let start = self.text.as_str().len();
        self.text.push_buffer(tag);
        self.tag = Some(start..start + tag.as_str().len());
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: &str) {
        self.text.push_str(text);
        self.values.push_text(text.len(), has_brace(text));
    }

    /// Writes a value through its `Display`, which `reads_back` must be able to undo.
    #[inline(always)]
    pub(crate) fn displayed(
        &mut self,
        shape: &Shape,
        value: &dyn Display,
        reads_back: impl Fn(&str) -> bool,
    ) {
        let (text, outcome) = Buffer::try_displayed(value);
        if outcome.is_err() || !reads_back(text.as_str()) {
            self.refuse_next(Refusal::Unparsable);
        }

        match shape {
            Shape::Pattern(_) => self.matching(shape, text.as_str()),
            _ => self.text(text.as_str()),
        }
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
        self.values.push(len);
    }

    #[inline(always)]
    pub(crate) fn refuse_next(&mut self, refusal: Refusal) {
        self.values.refuse_next(refusal);
    }
}
