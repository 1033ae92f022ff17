//! How generated code asks about a type that it knows only by name.
//!
//! A signature that named `<T as KeyPart>::…` would repeat one wrong field's error at every call.
//! [`Probe`] answers for any type instead, and the derive asserts the trait once, at the field.

use std::fmt::Display;
use std::marker::PhantomData;
use std::str::FromStr;

use keyschema_core::Shape;

use super::traits::{KeyPart, OptOuts};
use crate::buffer::Buffer;
use crate::error::Error;
use crate::writer::Writer;

/// Its inherent items win where `T` is a `KeyPart`; those of [`NoKeyPart`] serve for the rest.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: KeyPart + ?Sized> Probe<T> {
    pub const SHAPE: &'static Shape = T::PART_SHAPE;
    pub const HAS_TEXT: bool = T::PART_SHAPE.has_text();
    pub const TAKES: u8 = if T::PART_IS_STR { ANY_TEXT } else { ITSELF };
    pub const IS_OWNED: bool = T::PART_IS_OWNED;
    /// Otherwise a parsed key holds its text as a `String`.
    pub const PARSES_AS_ITSELF: bool = T::PART_IS_OWNED && !T::PART_IS_STR;

    #[inline(always)]
    pub fn write(value: &T, writer: &mut Writer<'_>) {
        value.write_part(writer);
    }

    pub fn opt_outs(all: &mut OptOuts) {
        T::part_opt_outs(all);
    }

    #[inline]
    pub fn read(text: &str) -> Option<T>
    where
        T: Sized,
    {
        T::read_part(text)
    }
}

pub trait NoKeyPart<T: ?Sized> {
    /// Matches nothing, so it collides with nothing.
    const SHAPE: &'static Shape = &Shape::Words(&[]);
    const HAS_TEXT: bool = false;
    const TAKES: u8 = ANYTHING;
    const IS_OWNED: bool = true;
    const PARSES_AS_ITSELF: bool = false;

    fn write(_: &T, _: &mut Writer<'_>) {}

    fn opt_outs(_: &mut OptOuts) {}

    fn read(_: &str) -> Option<T>
    where
        T: Sized,
    {
        None
    }
}

impl<T: ?Sized> NoKeyPart<T> for Probe<T> {}

/// One of `Probe`'s answers, as a type.
pub struct Flag<const SET: bool>;

/// Chooses between `T` and `Result<T, Error>`, by whether a call takes text.
pub trait Fallibility {
    type Of<T>;

    fn settle<T>(result: Result<T, Error>) -> Self::Of<T>;
    fn lift<T>(outcome: Self::Of<T>) -> Result<T, Error>;
}

impl Fallibility for Flag<true> {
    type Of<T> = Result<T, Error>;

    #[inline(always)]
    fn settle<T>(result: Result<T, Error>) -> Result<T, Error> {
        result
    }

    #[inline(always)]
    fn lift<T>(outcome: Result<T, Error>) -> Result<T, Error> {
        outcome
    }
}

impl Fallibility for Flag<false> {
    type Of<T> = T;

    #[inline(always)]
    fn settle<T>(result: Result<T, Error>) -> T {
        result.expect("only text is ever refused")
    }

    #[inline(always)]
    fn lift<T>(outcome: T) -> Result<T, Error> {
        Ok(outcome)
    }
}

/// Chooses what a parsed key holds for a `T`.
pub trait Parse<T: ?Sized> {
    type Owned;

    fn parse(text: &str) -> Option<Self::Owned>;
}

impl<T: KeyPart> Parse<T> for Flag<true> {
    type Owned = T;

    #[inline]
    fn parse(text: &str) -> Option<T> {
        T::read_part(text)
    }
}

impl<T: ?Sized> Parse<T> for Flag<false> {
    type Owned = String;

    #[inline]
    fn parse(text: &str) -> Option<String> {
        Some(text.into())
    }
}

// Which arguments a parameter takes.
pub const ITSELF: u8 = 0;
pub const ANY_TEXT: u8 = 1;
/// Its type has been reported as no `KeyPart`.
pub const ANYTHING: u8 = 2;

/// A parameter's type, with which arguments it takes.
pub struct Declared<T: ?Sized, const TAKES: u8>(PhantomData<T>);

/// Chooses what an argument is borrowed as.
pub trait Borrowed {
    type Target: ?Sized;
}

impl<T: ?Sized> Borrowed for Declared<T, ITSELF> {
    type Target = T;
}

impl<T: ?Sized> Borrowed for Declared<T, ANY_TEXT> {
    type Target = str;
}

impl<T: ?Sized> Borrowed for Declared<T, ANYTHING> {
    type Target = str;
}

/// How a `#[keyschema(display)]` value is spelled. Only `new` has bounds, so that a type without
/// the traits gives its error once.
pub struct Displayed<T> {
    display: fn(&T) -> &dyn Display,
    parse: fn(&str) -> Option<T>,
}

impl<T> Displayed<T> {
    #[expect(clippy::new_without_default, reason = "only generated code makes one")]
    pub fn new() -> Self
    where
        T: Display + FromStr,
    {
        Self {
            display: |value| value,
            parse: |text| text.parse().ok(),
        }
    }

    /// Gives a value only if `text` is how it displays.
    pub fn read(&self, text: &str) -> Option<T> {
        (self.parse)(text).filter(|value| Buffer::displayed((self.display)(value)).as_str() == text)
    }

    #[inline(always)]
    pub fn write(&self, value: &T, writer: &mut Writer<'_>) {
        writer.displayed((self.display)(value), |text| self.read(text).is_some());
    }
}
