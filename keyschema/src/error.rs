//! The error type. It never holds a value, since a value may be a secret.

use std::fmt;

use keyschema_core::{Piece, Refusal, Refused};

/// Why a key, a [`SameSlot`](crate::SameSlot), a [`Prefix`](crate::Prefix) or a contract was refused.
///
/// It names templates, placeholders and slots but never a value, so it is safe to log.
///
/// ```
/// use keyschema::{ErrorKind, KeySchema};
///
/// #[derive(KeySchema)]
/// #[keys(session(token: &str) = "user:{id}:session:<token>")]
/// struct User { #[hash_tag] id: u64 }
///
/// let error = User::keys(1).session("s3cr{et").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Brace);
/// assert_eq!(error.template(), Some("user:{id}:session:<token>"));
/// assert_eq!(error.placeholder(), Some("token"));
/// assert!(!error.to_string().contains("s3cr"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Repr>);

/// The cause of an [`Error`], which has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A text value is empty.
    Empty,
    /// A text value holds `{` or `}`.
    Brace,
    /// A text value does not match the `pattern` of its type.
    Pattern,
    /// The key would read back with other values.
    Ambiguous,
    /// The key would also fit another entry, which has as good a claim to it; or two structs of a
    /// catalog can give one key.
    Collision,
    /// Redis would not hash the same text for all the keys.
    CrossSlot,
    /// There are no keys.
    NoKeys,
    /// A prefix holds a brace, or ends in a letter or digit.
    Prefix,
    /// A value that was given as text is not how its type is written in a key.
    Misspelled,
    /// A value that was to be given by name is missing.
    Missing,
    /// The JSON is no contract that this version can use.
    Contract,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Repr {
    Value {
        template: &'static str,
        placeholder: &'static str,
        refusal: Refusal,
    },
    /// The template and the slot of each key.
    CrossSlot(Vec<(&'static str, u16)>),
    NoKeys,
    #[cfg(feature = "catalog")]
    Collisions(Vec<String>),
    #[cfg(feature = "catalog")]
    Contract(String),
    Prefix(&'static str),
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        match *self.0 {
            Repr::Value { refusal, .. } => match refusal {
                Refusal::Empty => ErrorKind::Empty,
                Refusal::Brace | Refusal::BraceInTag => ErrorKind::Brace,
                Refusal::NoMatch(_) => ErrorKind::Pattern,
                Refusal::Ambiguous | Refusal::Unparsable => ErrorKind::Ambiguous,
                Refusal::Misspelled => ErrorKind::Misspelled,
                Refusal::Missing => ErrorKind::Missing,
                Refusal::ClaimedBy(_) => ErrorKind::Collision,
            },
            Repr::CrossSlot(_) => ErrorKind::CrossSlot,
            Repr::NoKeys => ErrorKind::NoKeys,
            #[cfg(feature = "catalog")]
            Repr::Collisions(_) => ErrorKind::Collision,
            #[cfg(feature = "catalog")]
            Repr::Contract(_) => ErrorKind::Contract,
            Repr::Prefix(_) => ErrorKind::Prefix,
        }
    }

    /// The template that a refused value was meant for. From `T::keys(id)`, it is the tag's.
    pub fn template(&self) -> Option<&'static str> {
        match *self.0 {
            Repr::Value { template, .. } => Some(template),
            _ => None,
        }
    }

    /// The name of the placeholder that a refused value was meant for.
    pub fn placeholder(&self) -> Option<&'static str> {
        match *self.0 {
            Repr::Value { placeholder, .. } => Some(placeholder),
            _ => None,
        }
    }

    /// `pieces` are those of `template` that were being written.
    #[cold]
    pub(crate) fn refused<'p>(
        template: &'static str,
        pieces: impl IntoIterator<Item = &'p Piece>,
        refused: Refused,
    ) -> Self {
        Self::of_value(template, refused.placeholder(pieces), refused.refusal)
    }

    #[cold]
    pub(crate) fn of_value(
        template: &'static str,
        placeholder: &'static str,
        refusal: Refusal,
    ) -> Self {
        Self(Box::new(Repr::Value {
            template,
            placeholder,
            refusal,
        }))
    }

    #[cold]
    pub(crate) fn in_template(mut self, whole: &'static str) -> Self {
        if let Repr::Value { template, .. } = &mut *self.0 {
            *template = whole;
        }
        self
    }

    #[cold]
    pub(crate) fn cross_slot(templates_and_slots: Vec<(&'static str, u16)>) -> Self {
        Self(Box::new(Repr::CrossSlot(templates_and_slots)))
    }

    #[cfg(feature = "catalog")]
    pub(crate) fn contract(cause: String) -> Self {
        Self(Box::new(Repr::Contract(cause)))
    }

    #[cfg(feature = "catalog")]
    pub(crate) fn collisions(pairs: Vec<String>) -> Self {
        Self(Box::new(Repr::Collisions(pairs)))
    }

    pub(crate) fn no_keys() -> Self {
        Self(Box::new(Repr::NoKeys))
    }

    pub(crate) fn prefix(reason: &'static str) -> Self {
        Self(Box::new(Repr::Prefix(reason)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Repr::Value {
                template,
                placeholder,
                refusal,
            } => {
                write!(
                    f,
                    "cannot build `{template}`: the value of `{placeholder}` {refusal}"
                )
            }
            Repr::CrossSlot(keys) => {
                f.write_str("the keys do not share a hash tag")?;
                if keys.iter().all(|(_, slot)| *slot == keys[0].1) {
                    f.write_str(", and are in one slot only by luck")?;
                }

                for (index, (template, slot)) in keys.iter().enumerate() {
                    let lead = if index == 0 { ':' } else { ',' };
                    write!(f, "{lead} `{template}` is in slot {slot}")?;
                }
                Ok(())
            }
            Repr::NoKeys => f.write_str("there are no keys, and an empty list has no slot"),
            #[cfg(feature = "catalog")]
            Repr::Collisions(pairs) => {
                write!(
                    f,
                    "keys collide, so one would overwrite the other: {}. Declare such keys in one \
                     struct, whose accessors refuse a key that is another entry's; or give the \
                     value a `pattern` or a type that cannot spell the other key; or give one of \
                     them a word of its own",
                    pairs.join("; ")
                )
            }
            #[cfg(feature = "catalog")]
            Repr::Contract(cause) => f.write_str(cause),
            Repr::Prefix(reason) => write!(f, "the key prefix {reason}"),
        }
    }
}

impl std::error::Error for Error {}
