//! The whole name of a key, and the ways to write it out.

use crate::shape::{Piece, Shape};

/// Everything in a key's name: `prefix`, `before`, `{`, `tag`, `}` and `after`.
///
/// It only borrows the pieces, from the derive's model or from a [`Layout`](crate::Layout).
///
/// ```
/// use keyschema_core::{Piece, Shape, Template, written};
///
/// let template = Template {
///     prefix: "eu:",
///     before: &[Piece::Literal("user:")],
///     tag: &[Piece::Value("id", &Shape::Text)],
///     after: &[Piece::Literal(":lock:"), Piece::TagValue],
/// };
///
/// assert_eq!(written(&template.flatten()), "eu:user:{<id>}:lock:<id>");
/// assert_eq!(template.fill(|_, shape| shape.example()), "eu:user:{abc}:lock:abc");
/// ```
#[derive(Debug)]
pub struct Template<'a, Text = &'static str, Type = &'static Shape> {
    /// An environment's prefix, which may be empty.
    pub prefix: &'a str,
    /// What stands before the opening brace.
    pub before: &'a [Piece<Text, Type>],
    /// What stands between the braces: literals and at most one value. Empty if there is no tag.
    pub tag: &'a [Piece<Text, Type>],
    /// What stands after the closing brace, or the whole of a key without a tag.
    pub after: &'a [Piece<Text, Type>],
}

// The derived impls would ask the same of `Text` and `Type`.
impl<Text, Type> Copy for Template<'_, Text, Type> {}

impl<Text, Type> Clone for Template<'_, Text, Type> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, Text: AsRef<str>, Type: Clone> Template<'a, Text, Type> {
    /// A template with no tag of its own, such as an earlier name. Any braces in it are literals.
    pub const fn flat(pieces: &'a [Piece<Text, Type>]) -> Self {
        Self {
            prefix: "",
            before: &[],
            tag: &[],
            after: pieces,
        }
    }

    /// The same template behind `prefix`.
    pub const fn with_prefix(self, prefix: &'a str) -> Self {
        Self { prefix, ..self }
    }

    /// Every piece from the left. The braces are literals, and a repeat of the tag is its value.
    pub fn pieces(self) -> impl DoubleEndedIterator<Item = Piece<&'a str, Type>> {
        let borrow = move |piece: &'a Piece<Text, Type>| match piece {
            Piece::Literal(text) => Some(Piece::Literal(text.as_ref())),
            Piece::Value(name, ty) => Some(Piece::Value(name.as_ref(), ty.clone())),
            Piece::TagValue => {
                let (name, ty) = values(self.tag).next()?;
                Some(Piece::Value(name, ty.clone()))
            }
        };
        let brace = |text| (!self.tag.is_empty()).then_some(Piece::Literal(text));
        let prefix = (!self.prefix.is_empty()).then_some(Piece::Literal(self.prefix));

        prefix
            .into_iter()
            .chain(self.before.iter().filter_map(borrow))
            .chain(brace("{"))
            .chain(self.tag.iter().filter_map(borrow))
            .chain(brace("}"))
            .chain(self.after.iter().filter_map(borrow))
    }

    /// The [`pieces`](Self::pieces), with neighbouring literals made one.
    pub fn flatten(self) -> Vec<Piece<String, Type>> {
        join(self.pieces())
    }

    /// The text with each placeholder replaced by `value(name, type)`. Nothing is checked.
    pub fn fill(self, mut value: impl FnMut(&str, &Type) -> String) -> String {
        let mut key = String::new();
        for piece in self.pieces() {
            match piece {
                Piece::Literal(text) => key += text,
                Piece::Value(name, ty) => key += &value(name, &ty),
                Piece::TagValue => {}
            }
        }
        key
    }
}

/// The name and the type of each placeholder, from the left.
///
/// ```
/// use keyschema_core::{Piece, values};
///
/// let pieces = [Piece::Literal("feed:"), Piece::Value("page", "u32")];
/// assert!(values(&pieces).eq([("page", &"u32")]));
/// ```
pub fn values<Text: AsRef<str>, Type>(
    pieces: &[Piece<Text, Type>],
) -> impl DoubleEndedIterator<Item = (&str, &Type)> {
    pieces.iter().filter_map(|piece| match piece {
        Piece::Value(name, ty) => Some((name.as_ref(), ty)),
        _ => None,
    })
}

/// The same pieces, with neighbouring literals made one.
///
/// ```
/// use keyschema_core::{Piece, join};
///
/// let joined = join::<_, ()>([Piece::Literal("user:"), Piece::Literal("{")]);
/// assert_eq!(joined, [Piece::Literal("user:{".to_owned())]);
/// ```
pub fn join<Text: AsRef<str>, Type>(
    pieces: impl IntoIterator<Item = Piece<Text, Type>>,
) -> Vec<Piece<String, Type>> {
    let mut joined: Vec<Piece<String, Type>> = Vec::new();
    for piece in pieces {
        match (piece, joined.last_mut()) {
            (Piece::Literal(more), Some(Piece::Literal(text))) => *text += more.as_ref(),
            (Piece::Literal(text), _) => joined.push(Piece::Literal(text.as_ref().into())),
            (Piece::Value(name, ty), _) => joined.push(Piece::Value(name.as_ref().into(), ty)),
            (Piece::TagValue, _) => joined.push(Piece::TagValue),
        }
    }
    joined
}

/// The literal text, with `<>` for each value. Templates that differ only in their placeholders
/// have the same skeleton.
///
/// ```
/// use keyschema_core::{Piece, skeleton};
///
/// assert_eq!(skeleton(&[Piece::Literal("a<b:"), Piece::Value("page", ())]), "a<<b:<>");
/// ```
pub fn skeleton<Text: AsRef<str>, Type>(pieces: &[Piece<Text, Type>]) -> String {
    let mut skeleton = String::new();
    for piece in pieces {
        match piece.literal() {
            Some(text) => skeleton += &text.replace('<', "<<"),
            None => skeleton += "<>",
        }
    }
    skeleton
}
