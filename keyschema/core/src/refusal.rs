//! The rule that refuses a key: it must read back as the entry and the values that built it.
//!
//! Accessors, test vectors and migrations all build keys through this rule.

use std::fmt;

use crate::layout::{Entry, Layout};
use crate::read::{Lengths, Sections, fit};
use crate::shape::{MAX_VALUES, Piece, Shape, value_count};

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// It is empty.
    Empty,
    /// It holds `{` or `}`.
    Brace,
    /// The same, in the tag.
    BraceInTag,
    /// It does not match this pattern.
    NoMatch(&'static str),
    /// The key would read back with other values.
    Ambiguous,
    /// Its `FromStr` does not read back what its `Display` wrote.
    Unparsable,
    /// It was given as text, and its type is never written that way.
    Misspelled,
    /// It was to be given by name, and was not.
    Missing,
    /// The entry with this template has as good a claim to the key.
    ClaimedBy(&'static str),
}

/// A value that was refused. [`WrittenValues`] has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refused {
    /// Which value, from the left. Each field of a composite counts.
    pub value: usize,
    /// Why.
    pub refusal: Refusal,
}

/// What a writer has put into a tag, or into the rest of a key.
///
/// ```
/// use keyschema_core::{Layout, Piece, Refusal, Shape, WrittenValues};
///
/// const TEXT: Piece = Piece::Value("text", &Shape::Text);
/// static PAIR: Layout = Layout { tag: &[TEXT, Piece::Literal(":"), TEXT], entries: &[], retired: &[] };
///
/// // `a:b` and `c` would read back as `a` and `b:c`.
/// let mut values = WrittenValues::default();
/// values.push("a:b".len());
/// values.push("c".len());
///
/// let refused = PAIR.check_tag(&values, || "a:b:c").unwrap_err();
/// assert_eq!((refused.value, refused.refusal), (0, Refusal::Ambiguous));
/// ```
#[derive(Debug, Default)]
pub struct WrittenValues {
    lengths: Lengths,
    count: usize,
    /// How many of them are known to have the length that all of their type have.
    fixed_count: usize,
    /// The first value that was refused on sight.
    refused: Option<Refused>,
    has_verbatim: bool,
}

impl WrittenValues {
    /// Records that a value of this length has been written.
    #[inline(always)]
    pub fn push(&mut self, len: usize) {
        // No template has more values. The remainder only saves a bounds check.
        self.lengths[self.count % MAX_VALUES] = len;
        self.count += 1;
    }

    /// Records a value that is known to be spelled as `shape` says.
    #[inline(always)]
    pub fn push_spelled(&mut self, shape: &Shape, len: usize) {
        self.fixed_count += usize::from(shape.fixed_len().is_some());
        self.push(len);
    }

    /// Records a text value, and refuses it if no key may hold it.
    #[inline(always)]
    pub fn push_text(&mut self, len: usize, has_brace: bool) {
        if has_brace {
            self.refuse_next(Refusal::Brace);
        } else if len == 0 {
            self.refuse_next(Refusal::Empty);
        }
        self.push(len);
    }

    /// Records text that is written as it is. The key then need not read back with the same values.
    #[inline(always)]
    pub fn push_verbatim(&mut self, len: usize) {
        self.has_verbatim = true;
        self.push(len);
    }

    /// Whether the key could hold a brace that is not the tag's.
    #[inline(always)]
    pub fn has_verbatim(&self) -> bool {
        self.has_verbatim
    }

    /// Why the first value that was refused on sight was.
    pub fn refusal(&self) -> Option<Refusal> {
        Some(self.refused?.refusal)
    }

    /// Refuses the value that is about to be written, unless an earlier one has been refused.
    #[inline(always)]
    pub fn refuse_next(&mut self, refusal: Refusal) {
        let value = self.count;
        self.refused.get_or_insert(Refused { value, refusal });
    }

    /// A lone value of varying length takes all the text that the rest leaves, and cannot be misread.
    #[inline(always)]
    fn may_be_misread(&self) -> bool {
        self.count - self.fixed_count > 1 && !self.has_verbatim
    }

    /// Refuses the first value that reads back at another length than it was written.
    fn compare(&self, read: &Lengths) -> Result<(), Refused> {
        let mut pairs = self.lengths.iter().zip(read);
        match pairs.position(|(written, read)| written != read) {
            Some(value) => Err(Refused {
                value,
                refusal: Refusal::Ambiguous,
            }),
            None => Ok(()),
        }
    }
}

impl Layout {
    /// Checks a tag that has been written. `text` gives what stands between its braces.
    ///
    /// # Errors
    ///
    /// If a value was refused on sight, or the fields of a composite would read back as others.
    #[inline(always)]
    pub fn check_tag<'k>(
        &self,
        values: &WrittenValues,
        text: impl FnOnce() -> &'k str,
    ) -> Result<(), Refused> {
        match values.refused {
            Some(Refused {
                value,
                refusal: Refusal::Brace,
            }) => Err(Refused {
                value,
                refusal: Refusal::BraceInTag,
            }),
            Some(refused) => Err(refused),
            None if values.may_be_misread() => self.read_tag_back(values, text()),
            None => Ok(()),
        }
    }

    /// Checks a key of `entry` that has been written. `values` are those outside its tag.
    ///
    /// # Errors
    ///
    /// If a value was refused on sight, the key would read back with other values, or another entry
    /// has as good a claim to it.
    #[inline(always)]
    pub fn check_key<'k>(
        &self,
        entry: &Entry,
        values: &WrittenValues,
        key: impl FnOnce() -> Sections<'k>,
    ) -> Result<(), Refused> {
        match values.refused {
            Some(refused) => Err(refused),
            None if values.may_be_misread() || !entry.rivals.is_empty() => {
                self.read_key_back(entry, values, key())
            }
            None => Ok(()),
        }
    }

    fn read_tag_back(&self, values: &WrittenValues, text: &str) -> Result<(), Refused> {
        // If nothing fits, the lengths stay zero, and so differ from those that were written.
        let mut read = [0; MAX_VALUES];
        fit(self.tag, text, "", &mut read);
        values.compare(&read)
    }

    fn read_key_back(
        &self,
        entry: &Entry,
        values: &WrittenValues,
        key: Sections<'_>,
    ) -> Result<(), Refused> {
        let mut read = [0; MAX_VALUES];
        if values.may_be_misread() {
            entry.fits(key, &mut read);
            values.compare(&read)?;
        }

        for &rival in entry.rivals {
            let rival = &self.entries[rival];
            if rival.fits(key, &mut read) && rival.rank() >= entry.rank() {
                return Err(Refused {
                    value: blame(entry, rival),
                    refusal: Refusal::ClaimedBy(rival.template),
                });
            }
        }
        Ok(())
    }
}

/// The text value that must have taken in the rival's literal text.
#[cold]
fn blame(entry: &Entry, rival: &Entry) -> usize {
    let mut texts = Vec::new();
    let mut index = 0;
    for piece in entry.pieces() {
        if matches!(piece, Piece::Value(_, shape) if shape.has_text()) {
            texts.push(index);
        }
        index += value_count(&[*piece]);
    }

    let rival_end = rival.after.last();
    let ends_in_rivals_word =
        matches!(rival_end, Some(Piece::Literal(_))) && rival_end != entry.after.last();
    let blamed = if ends_in_rivals_word {
        texts.last()
    } else {
        texts.first()
    };
    blamed.copied().unwrap_or(0)
}

impl Refused {
    /// The name of the placeholder that holds the value, among the pieces that were written.
    pub fn placeholder<'p>(&self, pieces: impl IntoIterator<Item = &'p Piece>) -> &'static str {
        let mut values_so_far = 0;
        for piece in pieces {
            values_so_far += value_count(&[*piece]);
            if let Piece::Value(name, _) = piece
                && self.value < values_so_far
            {
                return name;
            }
        }
        ""
    }
}

/// Follows "the value of `name`".
impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "is empty",
            Self::Brace => {
                "holds a brace, which could change the key's slot; plain text after the tag may \
                 hold one in a `#[verbatim]` entry, and `Escaped` takes one anywhere, under \
                 another key"
            }
            Self::BraceInTag => {
                "holds a brace, which would change the key's slot; the template adds the braces \
                 of the tag, so pass the value without any"
            }
            Self::NoMatch(pattern) => return write!(f, "does not match `{pattern}`"),
            Self::Ambiguous => {
                "is ambiguous beside the template's own text, so the key would read back with \
                 other values; say where it ends, with a `pattern` or a type such as a date, or, \
                 for plain text outside the tag, mark the entry `#[verbatim]`"
            }
            Self::Unparsable => "displays as text that its `FromStr` does not read back",
            Self::Misspelled => "is not how its type is written in a key",
            Self::Missing => "is missing",
            Self::ClaimedBy(other) => return write!(f, "gives a key that collides with `{other}`"),
        })
    }
}
