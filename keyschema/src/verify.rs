//! Refuses a key that would read back as something else, by asking the matcher.

use crate::Error;
use crate::error::Refusal;
use crate::layout::read::{Lengths, Sections, fit};
use crate::layout::{Entry, Layout, MAX_VALUES, Piece, value_count};

/// The index of a value, counting each field of a composite, and what is wrong with it.
pub(crate) type Refused = (usize, Refusal);

pub(crate) fn tag(layout: &Layout, text: &str, written: &Lengths) -> Option<Refused> {
    let mut read = [0; MAX_VALUES];
    fit(layout.tag, text, "", &mut read);
    misread(written, &read)
}

/// `written` is needed only where several values could share the text in another way.
pub(crate) fn key(
    layout: &Layout,
    entry: &Entry,
    key: Sections<'_>,
    written: Option<&Lengths>,
) -> Option<Refused> {
    let mut read = [0; MAX_VALUES];
    if let Some(written) = written {
        entry.fits(key, &mut read);
        if let misread @ Some(_) = misread(written, &read) {
            return misread;
        }
    }
    for &rival in entry.rivals {
        let rival = &layout.entries[rival];
        if rival.fits(key, &mut read) && entry.has_text() && rival.rank() >= entry.rank() {
            let value = blame(entry, rival);
            return Some((value, Refusal::ClaimedBy(rival.template)));
        }
    }
    None
}

/// The text value that must hold the rival's literal text: the last if they end differently.
#[cold]
fn blame(entry: &Entry, rival: &Entry) -> usize {
    let (mut texts, mut index) = (Vec::new(), 0);
    for piece in entry.pieces() {
        texts.extend(matches!(piece, Piece::Value(_, shape) if shape.has_text()).then_some(index));
        index += value_count(&[*piece]);
    }
    let ends_differently =
        matches!(rival.after.last(), end @ Some(Piece::Literal(_)) if end != entry.after.last());
    if ends_differently {
        texts.last()
    } else {
        texts.first()
    }
    .copied()
    .unwrap_or(0)
}

/// The first value that reads back at another length than it was written.
fn misread(written: &Lengths, read: &Lengths) -> Option<Refused> {
    let value = written
        .iter()
        .zip(read)
        .position(|(written, read)| written != read)?;
    Some((value, Refusal::RunsOn))
}

#[cold]
pub(crate) fn error<'p>(
    template: &'static str,
    pieces: impl IntoIterator<Item = &'p Piece>,
    (mut value, refusal): Refused,
) -> Error {
    let placeholder = pieces.into_iter().find_map(|piece| {
        match (piece, value.checked_sub(value_count(&[*piece]))) {
            (Piece::Value(name, _), None) => Some(*name),
            (_, later) => {
                value = later.unwrap_or(0);
                None
            }
        }
    });
    Error::value(template, placeholder.unwrap_or_default(), refusal)
}
