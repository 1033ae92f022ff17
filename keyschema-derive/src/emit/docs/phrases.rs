//! Bits of Markdown that several docs use.

use keyschema_core::markdown::{code, rustdoc};

use crate::model::{Accessor, Key, TemplateView};

/// The user's description, if there is one, and then `facts`.
pub(super) fn described(accessor: &Accessor, facts: &str) -> String {
    let mut docs = String::new();
    for paragraph in accessor.description.split_terminator("\n\n") {
        docs += &rustdoc(paragraph);
        docs += "\n\n";
    }
    docs + facts
}

/// The first paragraph of the user's description.
pub(super) fn summary(accessor: &Accessor) -> String {
    let mut paragraphs = accessor.description.split_terminator("\n\n");
    rustdoc(paragraphs.next().unwrap_or_default())
}

/// A link to the handle's method, from the handle's page.
pub(super) fn link(accessor: &Accessor) -> String {
    let name = &accessor.name;
    format!("[`{name}`](Self::{name}())")
}

/// A value of an unknown type is shown by the type's name, since a guess could be impossible.
pub(super) fn example(template: TemplateView<'_>) -> String {
    template.fill(|_, value| match value.ty.likely_shape() {
        Some(shape) => shape.example(),
        None => format!("‹{}›", value.ty.name),
    })
}

/// A sentence with a space before it, or nothing.
pub(super) fn verbatim_note(key: &Key) -> String {
    match &key.verbatim {
        Some(reason) => format!(" Its text is written as it is. Reason: {}", rustdoc(reason)),
        None => String::new(),
    }
}

/// Angle brackets stand in a code span, or they would be taken for HTML.
pub(super) fn type_of(key: &Key) -> Option<String> {
    let written = key.written_type()?;
    Some(if key.stored.is_some() {
        code(&written)
    } else {
        written
    })
}
