//! Whether two templates can give one key, or one template can give a key in two ways.
//!
//! Each template is an automaton: its literals and its values' spellings, one after another. The
//! search feeds both the same bytes, breadth first, and succeeds if both reach their ends together.
//! Take `n:<a>`, where `a` is a `u8`, beside `n:1<b>`, where `b` is one too.
//!
//! ```text
//! bytes   first template       second template
//! n:      before `a`           in its literal     the literal allows only `1`
//! n:1     one digit into `a`   before `b`         two values, so a few telling bytes are tried
//! n:11    two digits into `a`  one digit into `b` both may end here, so `n:11` is a common key
//! ```
//!
//! There are finitely many pairs of states, and none is visited twice, so the search ends. It is all
//! `const fn`, since the compiler runs it for the derive. The catalog runs it across structs.

mod atoms;
mod search;

use self::atoms::{Atoms, TagValues};
use self::search::Goal;
pub use self::search::Overlap;
use crate::shape::{Piece, has_verbatim};
use crate::template::Template;

impl Template<'_> {
    /// Looks for a key that fits both templates.
    ///
    /// ```
    /// use keyschema_core::{Overlap, Piece, Shape, Template};
    ///
    /// let job = Template::flat(&[Piece::Literal("q:"), Piece::Value("id", &Shape::Text)]);
    /// let meta = Template::flat(&[Piece::Literal("q:meta")]);
    ///
    /// assert!(matches!(job.overlap(meta), Overlap::Found(key) if key.as_str() == "q:meta"));
    /// ```
    #[inline]
    pub fn overlap(self, other: Self) -> Overlap {
        // The quick test takes it that a key without a tag has no braces.
        let has_verbatim = has_verbatim(self.after) || has_verbatim(other.after);
        if !has_verbatim && !self.may_overlap(other) {
            return Overlap::None;
        }

        let is_same = |pair: (&Piece, &Piece)| match pair {
            (Piece::Value(_, shape), Piece::Value(_, other)) => shape == other,
            (piece, other) => piece == other,
        };
        let has_same_tag =
            self.tag.len() == other.tag.len() && self.tag.iter().zip(other.tag).all(is_same);

        if has_same_tag {
            with_same_tag(self, other)
        } else {
            between(self, other, TagValues::Unrelated)
        }
    }
}

pub(crate) const fn with_same_tag(a: Template<'_>, b: Template<'_>) -> Overlap {
    between(a, b, TagValues::Shared)
}

/// Looks for a key that `template` can give with two different sets of values.
pub(crate) const fn with_itself(template: Template<'_>) -> Overlap {
    let atoms = Atoms::new(template, TagValues::Shared);
    search::run(&atoms, &atoms, Goal::TwoReadings)
}

const fn between(a: Template<'_>, b: Template<'_>, tag_values: TagValues) -> Overlap {
    let a = Atoms::new(a, tag_values);
    let b = Atoms::new(b, tag_values);
    search::run(&a, &b, Goal::CommonKey)
}
