//! Tells a key that surely has some name from one that only fits it.
//!
//! `product:<sku>:price` fits `product:8472:variant:3:price`, which is more likely another kind of key.

use keyschema_core::{MAX_VALUES, Piece, Shape, split, values};

/// The characters on both sides of a value, where it has literal text there.
#[derive(Clone, Copy, Default, PartialEq)]
struct Neighbours {
    before: Option<char>,
    after: Option<char>,
}

/// Whether some text runs over what may be the end of another service's key, or of another value.
pub fn holds_separator(pieces: &[Piece], texts: &[&str]) -> bool {
    runs_over(pieces, texts, Neighbours::default())
}

/// `outer` is what stands around all of `pieces`.
fn runs_over(pieces: &[Piece], texts: &[&str], outer: Neighbours) -> bool {
    let is_elastic = |shape: &Shape| shape.has_text() && shape.fixed_len().is_none();
    let has_several_elastic = values(pieces)
        .filter(|(_, shape)| is_elastic(shape))
        .count()
        > 1;

    let mut texts = texts.iter();

    for (index, piece) in pieces.iter().enumerate() {
        let Piece::Value(_, shape) = piece else {
            continue;
        };
        let text = texts.next().copied().unwrap_or_default();
        let neighbours = Neighbours::of(pieces, index, outer);

        let does_run_over = match shape {
            Shape::Text => neighbours.are_in(text),
            // These are meant to hold separators, but the key must have only one reading.
            Shape::Pattern(_) | Shape::Verbatim { .. } => {
                let may_be_cut_elsewhere =
                    has_several_elastic && is_elastic(shape) && neighbours.are_in(text);
                may_be_cut_elsewhere || neighbours == Neighbours::default()
            }
            Shape::Composite(fields) => match split::<MAX_VALUES>(shape, text) {
                Some(texts) => runs_over(fields, &texts, neighbours),
                None => true,
            },
            _ => false,
        };
        if does_run_over {
            return true;
        }
    }
    false
}

impl Neighbours {
    fn of(pieces: &[Piece], index: usize, outer: Self) -> Self {
        // No value holds a brace, so the character past one is the one that tells.
        let characters = |index: usize| {
            let text = pieces.get(index)?.literal()?;
            Some(
                text.chars()
                    .filter(|character| !matches!(character, '{' | '}')),
            )
        };

        Self {
            before: match index.checked_sub(1).and_then(characters) {
                Some(mut characters) => characters.next_back(),
                None => outer.before,
            },
            after: match characters(index + 1) {
                Some(mut characters) => characters.next(),
                None => outer.after,
            },
        }
    }

    /// With nothing around it, text could be any key at all, so that counts too.
    fn are_in(self, text: &str) -> bool {
        let mut neighbours = [self.before, self.after].into_iter().flatten();
        self == Self::default() || neighbours.any(|c| !c.is_alphanumeric() && text.contains(c))
    }
}
