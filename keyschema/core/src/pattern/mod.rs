//! A small part of regular expressions, for text with a known spelling.
//!
//! A pattern is a row of runs. `org_[0-9a-z]{27}` has four runs of one byte each, and then one of 27
//! bytes out of 36. There are no groups and no alternatives, which keeps reading linear.

mod parse;

pub use self::parse::PatternError;

/// The most runs that a pattern may have. Each literal byte is one.
pub(crate) const MAX_RUNS: usize = 128;

/// How the values of a type are spelled.
///
/// ```
/// use keyschema_core::{Pattern, Shape};
///
/// let pattern = Pattern::parse("org_[0-9a-z]{3}")?;
/// assert_eq!(pattern.example(), "org_aaa");
/// assert!(Shape::Pattern(pattern).spells("org_x1z"));
/// assert!(!Shape::Pattern(pattern).spells("org_X1Z"));
///
/// assert_eq!(Pattern::parse("[a-z]*").unwrap_err().at, 5);
/// # Ok::<(), keyschema_core::PatternError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    /// As it is declared.
    pub source: &'static str,
    /// From the left.
    pub runs: &'static [Run],
}

/// Some bytes in a row, all out of one set. [`Pattern`] has an example.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Run {
    /// One bit for each byte value.
    pub bytes: [u64; 4],
    /// The fewest bytes.
    pub min: usize,
    /// The most bytes, which is `usize::MAX` for `+`.
    pub max: usize,
}

impl Pattern {
    /// Reads a pattern. The result stays in memory until the program ends, as a derived one does.
    ///
    /// # Errors
    ///
    /// If it has other syntax, or could match a brace or the empty text.
    pub fn parse(source: &str) -> Result<Self, PatternError> {
        Ok(Self {
            runs: parse::runs(source)?.leak(),
            source: source.to_owned().leak(),
        })
    }

    /// A short, plain text that it matches.
    pub fn example(&self) -> String {
        self.spell(|run| (run.plain_byte(), run.min.max(run.max.min(3))))
    }

    /// A text that it matches, with bytes from the other end of each set.
    pub fn awkward_example(&self) -> String {
        self.spell(|run| {
            let byte = (0..=u8::MAX).find(|&byte| run.holds(byte)).unwrap_or(0);
            (byte, run.max.min(run.min + 8))
        })
    }

    /// `true` only if it matches all that `other` does. It does not find every such case.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        if let [only] = self.runs {
            let whole = Run {
                bytes: only.bytes,
                min: other.runs.iter().map(|run| run.min).sum(),
                max: other
                    .runs
                    .iter()
                    .fold(0, |sum, run| run.max.saturating_add(sum)),
            };
            return only.covers(&whole) && other.runs.iter().all(|run| only.holds_all_of(run));
        }

        let mut pairs = self.runs.iter().zip(other.runs);
        self.runs.len() == other.runs.len() && pairs.all(|(run, other)| run.covers(other))
    }

    /// The length that all its matches have, if they have one.
    #[inline(always)]
    pub(crate) const fn fixed_len(&self) -> Option<usize> {
        let mut len = 0;
        let mut runs = self.runs;
        while let [run, rest @ ..] = runs {
            if run.min != run.max {
                return None;
            }
            len += run.min;
            runs = rest;
        }
        Some(len)
    }

    /// Whether `text` matches if each run takes all that it can. Most texts that match do so.
    #[inline(always)]
    pub(crate) fn matches_at_once(&self, mut text: &[u8]) -> bool {
        for run in self.runs {
            let len = run.longest(text);
            if len < run.min {
                return false;
            }
            text = &text[len..];
        }
        text.is_empty()
    }

    fn spell(&self, choose: impl Fn(&Run) -> (u8, usize)) -> String {
        let mut bytes = Vec::new();
        for run in self.runs {
            let (byte, count) = choose(run);
            bytes.resize(bytes.len() + count, byte);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Run {
    #[inline(always)]
    /// Whether it may have this byte.
    pub const fn holds(&self, byte: u8) -> bool {
        self.bytes[byte as usize / 64] >> (byte % 64) & 1 == 1
    }

    /// How many bytes at the start of `text` it can take, even if those are too few.
    #[inline(always)]
    pub(crate) fn longest(&self, text: &[u8]) -> usize {
        let text = &text[..text.len().min(self.max)];
        text.iter()
            .position(|&byte| !self.holds(byte))
            .unwrap_or(text.len())
    }

    /// One of its bytes, for examples: a letter in lower case if it has one.
    pub(crate) const fn plain_byte(&self) -> u8 {
        let mut step = 0;
        while step < u8::MAX && !self.holds(plainest_first(step)) {
            step += 1;
        }
        plainest_first(step)
    }

    fn covers(&self, other: &Self) -> bool {
        self.holds_all_of(other) && self.min <= other.min && self.max >= other.max
    }

    fn holds_all_of(&self, other: &Self) -> bool {
        let mut words = self.bytes.iter().zip(other.bytes);
        words.all(|(ours, theirs)| ours & theirs == theirs)
    }
}

/// Goes through all bytes as `step` does: the small letters, then from the digits on, then the rest.
pub(crate) const fn plainest_first(step: u8) -> u8 {
    const LETTERS: u8 = 26;
    const UP_TO_LETTERS: u8 = LETTERS + (b'a' - b'0');

    match step {
        ..LETTERS => b'a' + step,
        LETTERS..UP_TO_LETTERS => b'0' + (step - LETTERS),
        _ => (step - UP_TO_LETTERS).wrapping_add(b'z' + 1),
    }
}
