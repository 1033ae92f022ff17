//! The matcher: from a key back to its entry and values, in time linear in the key's length.

use std::cmp::Ordering;

use super::{Entry, Layout, MAX_VALUES, Piece, Shape};
use crate::slot::{find_brace, has_brace};

/// The length of each value in a key, from the left; a composite has one for each field.
pub(crate) type Lengths = [usize; MAX_VALUES];

/// A key cut at its braces. No section holds a brace.
#[derive(Clone, Copy)]
pub(crate) struct Sections<'k> {
    pub(crate) before: &'k str,
    /// Without the tag's literal text.
    pub(crate) tag_value: &'k str,
    pub(crate) after: &'k str,
}

/// What a key turned out to be.
pub struct Reading<'k> {
    /// An index into the layout's entries.
    pub entry: usize,
    pub tag_value: &'k str,
    /// The text of each placeholder outside the tag, from the left.
    pub(crate) values: [&'k str; MAX_VALUES],
}

impl<'k> Reading<'k> {
    #[inline]
    pub fn value(&self, position: usize) -> &'k str {
        self.values[position]
    }
}

impl Layout {
    /// Reads a key as it is stored.
    pub fn read<'k>(&self, key: &'k [u8]) -> Option<Reading<'k>> {
        self.read_unprefixed(without_prefix(str::from_utf8(key).ok()?, self.prefix())?)
    }

    #[inline(always)]
    pub fn read_unprefixed<'k>(&self, key: &'k str) -> Option<Reading<'k>> {
        let (key, mut lengths) = (self.cut(key)?, [0; MAX_VALUES]);
        let entry = self.best_fit(key, &mut lengths)?;
        Some(Reading {
            entry,
            tag_value: key.tag_value,
            values: self.entries[entry].values(key, &lengths),
        })
    }

    /// As `read_unprefixed`, for when only the entry matters.
    #[inline]
    pub fn owner(&self, key: &str) -> Option<usize> {
        self.best_fit(self.cut(key)?, &mut [0; MAX_VALUES])
    }

    #[inline(always)]
    fn best_fit(&self, key: Sections<'_>, lengths: &mut Lengths) -> Option<usize> {
        let first = self
            .entries
            .iter()
            .position(|entry| entry.fits(key, lengths))?;
        let (mut best, mut is_tied) = (first, false);
        for &rival in self.entries[first]
            .rivals
            .iter()
            .filter(|&&rival| rival > first)
        {
            let mut rival_lengths = [0; MAX_VALUES];
            if self.entries[rival].fits(key, &mut rival_lengths) {
                match self.entries[rival].rank().cmp(&self.entries[best].rank()) {
                    Ordering::Less => {}
                    Ordering::Equal => is_tied = true,
                    Ordering::Greater => (best, is_tied, *lengths) = (rival, false, rival_lengths),
                }
            }
        }
        (!is_tied).then_some(best)
    }

    /// Cuts a key at its braces, if they and the tag are as this layout has them.
    pub(crate) fn cut<'k>(&self, key: &'k str) -> Option<Sections<'k>> {
        let (before, tag_value, after) = if self.tag.is_empty() {
            ("", "", key)
        } else {
            let (before, rest) = key.split_at(find_brace(key.as_bytes())?);
            let rest = rest.strip_prefix('{')?;
            let (tag, rest) = rest.split_at(find_brace(rest.as_bytes())?);
            let (value, text) = strip_literals(self.tag, tag)?;
            fit_values(value, text, "", &mut [0; MAX_VALUES])?;
            (before, text, rest.strip_prefix('}')?)
        };
        (!has_brace(after.as_bytes())).then_some(Sections {
            before,
            tag_value,
            after,
        })
    }
}

impl Entry {
    /// Whether the template can give this key. If so, `lengths` says how it reads.
    #[inline(always)]
    pub(crate) fn fits(&self, key: Sections<'_>, lengths: &mut Lengths) -> bool {
        // Templates mostly differ after the tag, so that side is the quicker way to a "no".
        let Some((after, text)) = strip_literals(self.after, key.after) else {
            return false;
        };
        fit(self.before, key.before, key.tag_value, lengths)
            .and_then(|count| fit_values(after, text, key.tag_value, &mut lengths[count..]))
            .is_some()
    }

    /// Reads a key by a template that is all in `after`, braces included, as an earlier name is.
    #[cfg(feature = "cli")]
    pub fn read_flat<'k>(&self, key: &'k str) -> Option<[&'k str; MAX_VALUES]> {
        let (key, mut lengths) = (
            Sections {
                before: "",
                tag_value: "",
                after: key,
            },
            [0; MAX_VALUES],
        );
        let values = self
            .fits(key, &mut lengths)
            .then(|| self.values(key, &lengths))?;
        (!values.iter().any(|value| has_brace(value.as_bytes()))).then_some(values)
    }

    pub(crate) fn values<'k>(&self, key: Sections<'k>, lengths: &Lengths) -> [&'k str; MAX_VALUES] {
        let mut values = [""; MAX_VALUES];
        let (mut slots, mut lengths) = (values.iter_mut(), lengths.iter());
        slice_values(
            self.before,
            key.before,
            key.tag_value,
            &mut lengths,
            &mut slots,
        );
        slice_values(
            self.after,
            key.after,
            key.tag_value,
            &mut lengths,
            &mut slots,
        );
        values
    }
}

/// `strip_prefix`, but quick for an empty prefix, whose dangling pointer slows `memcmp` tenfold.
#[inline]
pub fn without_prefix<'k>(key: &'k str, prefix: &str) -> Option<&'k str> {
    if prefix.is_empty() {
        Some(key)
    } else {
        key.strip_prefix(prefix)
    }
}

/// Splits the text of a composite value into that of its fields.
pub fn split<'k, const N: usize>(shape: &Shape, text: &'k str) -> Option<[&'k str; N]> {
    let Shape::Composite(pieces) = shape else {
        return None;
    };
    let (mut fields, mut lengths) = ([""; N], [0; MAX_VALUES]);
    fit(pieces, text, "", &mut lengths)?;
    slice_values(
        pieces,
        text,
        "",
        &mut lengths.iter(),
        &mut fields.iter_mut(),
    );
    Some(fields)
}

fn slice_values<'k>(
    pieces: &[Piece],
    mut text: &'k str,
    tag_value: &str,
    lengths: &mut std::slice::Iter<'_, usize>,
    values: &mut std::slice::IterMut<'_, &'k str>,
) {
    fn len(piece: &Piece, tag_value: &str, lengths: &mut std::slice::Iter<'_, usize>) -> usize {
        match piece {
            Piece::Literal(literal) => literal.len(),
            Piece::Repeat => tag_value.len(),
            Piece::Value(_, Shape::Composite(fields)) => fields
                .iter()
                .map(|field| len(field, tag_value, lengths))
                .sum(),
            Piece::Value(..) => lengths.next().copied().unwrap_or(0),
        }
    }
    for piece in pieces {
        let (head, rest) = text.split_at(len(piece, tag_value, lengths));
        if matches!(piece, Piece::Value(..))
            && let Some(value) = values.next()
        {
            *value = head;
        }
        text = rest;
    }
}

/// Matches one section, and returns how many lengths it wrote.
#[inline]
pub(crate) fn fit(
    pieces: &[Piece],
    text: &str,
    tag_value: &str,
    lengths: &mut [usize],
) -> Option<usize> {
    let (pieces, text) = strip_literals(pieces, text)?;
    fit_values(pieces, text, tag_value, lengths)
}

/// Takes the literal text off both ends. A loop beats `memcmp` here: most fail on their first byte.
#[inline(always)]
pub(super) fn strip_literals<'p, 'k>(
    mut pieces: &'p [Piece],
    mut text: &'k str,
) -> Option<(&'p [Piece], &'k str)> {
    if let [rest @ .., Piece::Literal(last)] = pieces {
        if !last
            .bytes()
            .rev()
            .zip(text.bytes().rev())
            .all(|(a, b)| a == b)
        {
            return None;
        }
        (pieces, text) = (rest, text.get(..text.len().checked_sub(last.len())?)?);
    }
    if let [Piece::Literal(first), rest @ ..] = pieces {
        if !first.bytes().zip(text.bytes()).all(|(a, b)| a == b) {
            return None;
        }
        (pieces, text) = (rest, text.get(first.len()..)?);
    }
    Some((pieces, text))
}

#[inline]
fn fit_values(
    pieces: &[Piece],
    text: &str,
    tag_value: &str,
    lengths: &mut [usize],
) -> Option<usize> {
    match pieces {
        [] => text.is_empty().then_some(0),
        [Piece::Value(_, Shape::Text)] => {
            *lengths.first_mut()? = text.len();
            (!text.is_empty()).then_some(1)
        }
        [Piece::Value(_, shape)] if !matches!(shape, Shape::Composite(_)) => {
            *lengths.first_mut()? = text.len();
            (shape.longest_spelling(text.as_bytes())? == text.len()).then_some(1)
        }
        _ => {
            let tried = [(0, 0); MAX_VALUES];
            Search {
                text: text.as_bytes(),
                tag_value,
                lengths,
                tried,
                repeat_ends: None,
            }
            .read(pieces, None, 0, 0)
        }
    }
}

/// What is left to match once the fields of a composite are done.
struct Then<'a> {
    pieces: &'a [Piece],
    then: Option<&'a Then<'a>>,
}

struct Search<'a> {
    text: &'a [u8],
    tag_value: &'a str,
    lengths: &'a mut [usize],
    /// For each text value, a stretch in which every end has been tried and has failed. Whether
    /// the rest matches does not depend on where the value began, so no end is tried twice.
    tried: [(usize, usize); MAX_VALUES],
    /// Where a long tag value occurs. Comparing it afresh at each place would take quadratic time.
    repeat_ends: Option<Vec<usize>>,
}

impl Search<'_> {
    /// Matches from byte `at`, with `value` values behind. Returns how many there are in all.
    fn read(
        &mut self,
        pieces: &[Piece],
        then: Option<&Then<'_>>,
        at: usize,
        value: usize,
    ) -> Option<usize> {
        let (piece, rest) = match (pieces, then) {
            ([piece, rest @ ..], _) => (piece, rest),
            ([], Some(outer)) => return self.read(outer.pieces, outer.then, at, value),
            ([], None) => return (at == self.text.len()).then_some(value),
        };
        let literal = match piece {
            Piece::Literal(literal) => literal,
            Piece::Repeat if self.tag_value.len() > 64 => {
                let (text, tag) = (self.text, self.tag_value.as_bytes());
                let ends = self
                    .repeat_ends
                    .get_or_insert_with(|| occurrence_ends(text, tag));
                ends.binary_search(&(at + tag.len())).ok()?;
                return self.read(rest, then, at + tag.len(), value);
            }
            Piece::Repeat => self.tag_value,
            Piece::Value(_, Shape::Composite(fields)) => {
                return self.read(fields, Some(&Then { pieces: rest, then }), at, value);
            }
            Piece::Value(_, shape) => {
                let (end, count) = match shape {
                    Shape::Text => self.shortest(&Shape::Text, rest, then, at, value),
                    Shape::Escaped => self.shortest(&Shape::Escaped, rest, then, at, value),
                    _ => self.longest(shape, rest, then, at, value),
                }?;
                *self.lengths.get_mut(value)? = end - at;
                return Some(count);
            }
        };
        let found = self.text.get(at..at + literal.len())?;
        if !literal.bytes().zip(found).all(|(a, b)| a == *b) {
            return None;
        }
        self.read(rest, then, at + literal.len(), value)
    }

    /// Inlined, so that each shape gets a loop of its own.
    #[inline(always)]
    fn shortest(
        &mut self,
        shape: &Shape,
        rest: &[Piece],
        then: Option<&Then<'_>>,
        start: usize,
        value: usize,
    ) -> Option<(usize, usize)> {
        let (low, high) = *self.tried.get(value)?;
        let next_byte = match rest {
            [Piece::Literal(literal), ..] => literal.as_bytes().first(),
            _ => None,
        };
        let (mut end, mut state) = (start, 0);
        // What follows has one length, so only one end is worth trying.
        if let (Shape::Text, None, Some(len)) = (shape, then, fixed_len(rest)) {
            let end = self
                .text
                .len()
                .checked_sub(len)
                .filter(|&end| end > start)?;
            return Some((end, self.read(rest, then, end, value + 1)?));
        }
        while let Some(next) = self.text.get(end).and_then(|&byte| shape.step(state, byte)) {
            (end, state) = (end + 1, next);
            if !shape.is_complete(state) {
                continue;
            }
            // A value that begins inside an escape has two ends that an earlier one had not.
            if low < end && end <= high && end > start + 2 {
                self.tried[value] = (low.min(start), high);
                return None;
            }
            if next_byte.is_none_or(|byte| self.text.get(end) == Some(byte))
                && let Some(count) = self.read(rest, then, end, value + 1)
            {
                return Some((end, count));
            }
        }
        if end > high {
            self.tried[value] = (start, end);
        }
        None
    }

    fn longest(
        &mut self,
        shape: &Shape,
        rest: &[Piece],
        then: Option<&Then<'_>>,
        start: usize,
        value: usize,
    ) -> Option<(usize, usize)> {
        let mut candidate = &self.text[start..];
        loop {
            let len = shape.longest_spelling(candidate)?;
            if let Some(count) = self.read(rest, then, start + len, value + 1) {
                return Some((start + len, count));
            }
            candidate = &candidate[..len - 1];
        }
    }
}

/// Knuth, Morris and Pratt, since the standard library skips occurrences that overlap.
fn occurrence_ends(text: &[u8], needle: &[u8]) -> Vec<usize> {
    let step = |borders: &[usize], mut matched: usize, byte: u8| {
        while matched > 0 && needle.get(matched) != Some(&byte) {
            matched = borders[matched - 1];
        }
        matched + usize::from(needle[matched] == byte)
    };
    let mut borders = vec![0];
    for &byte in &needle[1..] {
        borders.push(step(&borders, borders[borders.len() - 1], byte));
    }
    let mut matched = 0;
    let is_end = |end: &usize| {
        matched = step(&borders, matched, text[end - 1]);
        matched == needle.len()
    };
    (1..=text.len()).filter(is_end).collect()
}

fn fixed_len(pieces: &[Piece]) -> Option<usize> {
    let len = |piece: &Piece| match piece {
        Piece::Literal(text) => Some(text.len()),
        Piece::Value(_, Shape::Uuid) => Some(36),
        Piece::Value(_, Shape::Hex(bytes)) => Some(2 * bytes),
        _ => None,
    };
    pieces.iter().map(len).sum()
}

impl Shape {
    /// The length of the longest start of `text` that is a value of this shape.
    fn longest_spelling(&self, text: &[u8]) -> Option<usize> {
        // Most numbers are shorter than their bound, and so need no comparing with it.
        if let (Self::Integer(range), [b'1'..=b'9', ..]) = (self, text) {
            let digits = text
                .iter()
                .take(range.max.len())
                .take_while(|byte| byte.is_ascii_digit())
                .count();
            if digits < range.max.len() {
                return Some(digits);
            }
        }
        // Naming the shape again gives each a loop of its own.
        match self {
            Self::Integer(range) => Self::Integer(*range).scan(text),
            Self::Uuid => Self::Uuid.scan(text),
            Self::Hex(bytes) => Self::Hex(*bytes).scan(text),
            Self::Date => Self::Date.scan(text),
            _ => self.scan(text),
        }
    }

    #[inline(always)]
    fn scan(&self, text: &[u8]) -> Option<usize> {
        let (mut state, mut longest) = (0, None);
        for (index, &byte) in text.iter().enumerate() {
            let Some(next) = self.step(state, byte) else {
                break;
            };
            state = next;
            if self.is_complete(state) {
                longest = Some(index + 1);
            }
        }
        longest
    }
}
