//! Puts literals and values one after another, on whichever path the processor has.

use std::fmt::{Display, Write as _};
use std::ops::Range;

use crate::buffer::Buffer;
use crate::error::Refusal;
use crate::layout::MAX_VALUES;
use crate::layout::read::Lengths;
use crate::slot::checksum;
use crate::verify::Refused;
use crate::{KeyPart, SLOT_COUNT, digits};

/// Where text goes: a `Buffer`, or a vector register.
pub trait Sink {
    fn written(&self) -> usize;
    fn push_str(&mut self, text: &str);
    /// As `push_str`, and tells whether `text` holds a brace.
    fn push_text(&mut self, text: &str) -> bool;
    /// Appends the low `count` bytes of `word`.
    fn push_ascii(&mut self, word: u64, count: usize);
    fn push_buffer(&mut self, buffer: &Buffer);
}

/// A template with its values, as generated code writes it: `("user:", (&tag, Value(&page)))`.
pub trait Parts {
    fn write<S: Sink>(&self, writer: &mut Writer<'_, S>);
}

pub struct Value<'a, T: ?Sized>(pub &'a T);

impl Parts for &str {
    #[inline(always)]
    fn write<S: Sink>(&self, writer: &mut Writer<'_, S>) {
        writer.literal(self);
    }
}

impl<T: KeyPart + ?Sized> Parts for Value<'_, T> {
    #[inline(always)]
    fn write<S: Sink>(&self, writer: &mut Writer<'_, S>) {
        self.0.write_part(writer);
    }
}

impl<A: Parts, B: Parts> Parts for (A, B) {
    #[inline(always)]
    fn write<S: Sink>(&self, writer: &mut Writer<'_, S>) {
        self.0.write(writer);
        self.1.write(writer);
    }
}

/// Which of the text to find the slot of.
#[derive(Clone, Copy)]
pub(crate) enum Hashed {
    Nothing,
    All,
    BetweenBraces,
}

impl Hashed {
    #[inline(always)]
    pub(crate) fn range(self, len: usize) -> Option<Range<usize>> {
        match self {
            Self::Nothing => None,
            Self::All => Some(0..len),
            Self::BetweenBraces => Some(1..len - 1),
        }
    }
}

/// What the check after writing needs to know.
pub(crate) struct Notes {
    pub(crate) tag: Range<usize>,
    pub(crate) lengths: Lengths,
    pub(crate) values: usize,
    /// The first value that was refused on sight.
    pub(crate) refused: Option<Refused>,
}

impl Notes {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self {
            tag: 0..0,
            lengths: [0; MAX_VALUES],
            values: 0,
            refused: None,
        }
    }
}

/// The text of `parts`, and the slot of what is `hashed` of it.
#[inline(always)]
pub(crate) fn render(
    parts: &impl Parts,
    hashed: Hashed,
    notes: Option<&mut Notes>,
) -> (Buffer, u16) {
    #[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
    let mut notes = notes;
    #[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
    if let Some(cpu) = &*crate::slot::AVX512
        && let Some((text, crc)) = cpu.render(parts, hashed, notes.as_deref_mut())
    {
        return (Buffer::from_inline(text), crc % SLOT_COUNT);
    }
    let mut text = Buffer::EMPTY;
    let slot = render_portably(parts, hashed, notes, &mut text);
    (text, slot)
}

#[inline(never)]
fn render_portably(
    parts: &impl Parts,
    hashed: Hashed,
    notes: Option<&mut Notes>,
    text: &mut Buffer,
) -> u16 {
    parts.write(&mut Writer::new(text, notes));
    let bytes = text.as_str().as_bytes();
    hashed
        .range(bytes.len())
        .map_or(0, |range| checksum(&bytes[range]) % SLOT_COUNT)
}

/// What a value writes itself to. Everything is inlined, so that on the vector path it is all
/// compiled with that path's instructions.
pub struct Writer<'a, S> {
    sink: &'a mut S,
    notes: Option<&'a mut Notes>,
}

impl<'a, S: Sink> Writer<'a, S> {
    #[inline(always)]
    pub(crate) fn new(sink: &'a mut S, mut notes: Option<&'a mut Notes>) -> Self {
        // The vector path may have had a go already.
        if let Some(notes) = &mut notes {
            (notes.values, notes.refused) = (0, None);
        }
        Self { sink, notes }
    }

    #[inline(always)]
    pub fn literal(&mut self, text: &str) {
        self.sink.push_str(text);
    }

    #[inline(always)]
    pub(crate) fn tag(&mut self, tag: &Buffer) {
        let start = self.sink.written();
        self.sink.push_buffer(tag);
        if let Some(notes) = &mut self.notes {
            notes.tag = start..self.sink.written();
        }
    }

    /// Writes a value that is known to be neither empty nor to hold a brace.
    #[inline(always)]
    pub fn word(&mut self, word: &str) {
        self.sink.push_str(word);
        self.count(word.len());
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: &str) {
        if self.sink.push_text(text) {
            self.refuse_next(Refusal::Brace);
        } else if text.is_empty() {
            self.refuse_next(Refusal::Empty);
        }
        self.count(text.len());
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
            self.ascii([(b'-'.into(), 1), high, middle, low]);
        } else {
            self.ascii([high, middle, low]);
        }
    }

    /// Writes one value from words, each with how many of its low bytes count.
    #[inline(always)]
    pub(crate) fn ascii(&mut self, words: impl IntoIterator<Item = (u64, usize)>) {
        let start = self.sink.written();
        for (word, count) in words {
            self.sink.push_ascii(word, count);
        }
        self.count(self.sink.written() - start);
    }

    #[inline(always)]
    fn refuse_next(&mut self, refusal: Refusal) {
        if let Some(notes) = &mut self.notes {
            notes.refused.get_or_insert((notes.values, refusal));
        }
    }

    /// Notes that a value of this length has been written.
    #[inline(always)]
    fn count(&mut self, len: usize) {
        if let Some(notes) = &mut self.notes {
            notes.lengths[notes.values % MAX_VALUES] = len;
            notes.values += 1;
        }
    }
}
