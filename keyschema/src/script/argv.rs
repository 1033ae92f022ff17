//! How generated code puts ARGV together.

use super::arguments::ScriptArgument;
use crate::part::{KeyPart, Value};
use crate::typed::Codec;
use crate::writer::{Parts, write};

/// ARGV in the making.
pub struct Arguments {
    pub(super) list: Vec<Vec<u8>>,
    /// Why the script must not run with these.
    pub(super) refusal: Option<Refusal>,
    has_gap: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Refusal {
    Gap,
    Encoding,
}

impl Arguments {
    #[inline]
    pub fn with_capacity(count: usize) -> Self {
        Self {
            list: Vec::with_capacity(count),
            refusal: None,
            has_gap: false,
        }
    }

    /// Adds a value, or the start of a key, as it is written in keys.
    pub fn spell(&mut self, parts: impl Parts) {
        self.push(write(&parts, |writer| writer.text.as_str().into()));
    }

    pub fn encode<C: Codec>(&mut self, value: &C::Input) {
        match C::encode(value) {
            Ok(bytes) => self.push(bytes),
            Err(_) => self.refusal = Some(Refusal::Encoding),
        }
    }

    /// For an `Option` that is `None`.
    pub fn leave_out(&mut self) {
        self.has_gap = true;
    }

    #[inline]
    fn push(&mut self, bytes: Vec<u8>) {
        if self.has_gap {
            self.refusal = Some(Refusal::Gap);
        }
        self.list.push(bytes);
    }
}

impl Refusal {
    /// A script that only fails with the reason, and its SHA-1. It stands in for the declared one, so that
    /// any client gets an error.
    pub(super) fn script(self) -> [&'static str; 2] {
        match self {
            Self::Gap => [
                "return redis.error_reply('ERR an Option of this script is None, and a later one is not')",
                "16dee00d33050a1ef5a3baab8e3fc0494491ed4b",
            ],
            Self::Encoding => [
                "return redis.error_reply('ERR an argument of this script cannot be written as JSON')",
                "099f2a92c5b85396859fe80e19d3388087af292c",
            ],
        }
    }
}

/// A value of a type that the derive knows only by name.
///
/// `(&&&Argument(value)).append_to(..)` takes the first of the three traits below that fits, since method
/// lookup removes one `&` at a time. A blanket impl for `KeyPart` would conflict with those for numbers.
pub struct Argument<'a, T: ?Sized>(pub &'a T);

pub trait AsArgument {
    fn append_to(&self, arguments: &mut Arguments);
}

impl<T: ScriptArgument + ?Sized> AsArgument for &&Argument<'_, T> {
    #[inline]
    fn append_to(&self, arguments: &mut Arguments) {
        arguments.push(self.0.to_argument());
    }
}

pub trait AsKeyPart {
    fn append_to(&self, arguments: &mut Arguments);
}

impl<T: KeyPart + ?Sized> AsKeyPart for &Argument<'_, T> {
    #[inline]
    fn append_to(&self, arguments: &mut Arguments) {
        arguments.spell(Value(self.0));
    }
}

/// Its bound gives the compile error.
pub trait AsNeither<T: ?Sized> {
    fn append_to(&self, _: &mut Arguments)
    where
        T: ScriptArgument,
    {
    }
}

impl<T: ?Sized> AsNeither<T> for Argument<'_, T> {}
