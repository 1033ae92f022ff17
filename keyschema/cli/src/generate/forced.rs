//! Whether a key can be read in only one way, so that a builder need not read it back.

use keyschema_core::{Piece, Shape, ambiguous_format};

/// `pieces` are one side of the tag, or the tag itself, with no composites.
pub fn has_one_reading(pieces: &[Piece]) -> bool {
    let is_text = |piece: &Piece| matches!(piece, Piece::Value(_, shape) if shape.has_text());
    let has_repeat = pieces.contains(&Piece::TagValue);

    if !has_repeat && !pieces.iter().any(is_text) {
        let whole = Box::leak(Box::new(Shape::Composite(pieces.to_vec().leak())));
        return ambiguous_format(whole, "").is_none();
    }

    // From each end, a value is plain to see if the text beside it cannot be part of it. One may be left.
    let values = Vec::from_iter(
        (0..pieces.len()).filter(|&position| matches!(pieces[position], Piece::Value(..))),
    );
    let ends_plainly = |&&at: &&usize| {
        stops_at(
            pieces[at],
            pieces
                .get(at + 1)
                .and_then(|next| next.literal()?.bytes().next()),
        )
    };
    let starts_plainly = |&&at: &&usize| {
        stops_at(
            pieces[at],
            pieces[..at]
                .last()
                .and_then(|last| last.literal()?.bytes().next_back()),
        )
    };

    let from_left = values.iter().take_while(ends_plainly).count();
    let from_right = values.iter().rev().take_while(starts_plainly).count();
    from_left + from_right + 1 >= values.len()
}

fn stops_at(value: Piece, neighbour: Option<u8>) -> bool {
    let Piece::Value(_, shape) = value else {
        return true;
    };
    shape.fixed_len().is_some() || neighbour.is_some_and(|byte| !shape.may_hold(byte))
}
