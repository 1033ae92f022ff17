//! How generated code asks about a type that it knows only by name.
//!
//! A signature that named `<T as KeyPart>::…` would repeat one wrong field's error at every call.
//! [`Probe`] answers for any type instead, and the derive asserts the trait once, at the field.

use std::marker::PhantomData;

use keyschema_core::Shape;

use super::as_part::{ANY_TEXT, ANYTHING, ITSELF};
use super::traits::{KeyPart, OptOuts};
use crate::writer::Writer;

/// Its inherent items win where `T` is a `KeyPart`; those of [`NoKeyPart`] serve for the rest.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: KeyPart + ?Sized> Probe<T> {
    pub const SHAPE: &'static Shape = T::PART_SHAPE;
    pub const HAS_TEXT: bool = T::PART_SHAPE.has_text();
    pub const IS_OWNED: bool = T::PART_IS_OWNED;

    /// Which arguments a parameter of this type takes.
    pub const TAKES: usize = if T::PART_IS_STR { ANY_TEXT } else { ITSELF };

    /// 1 if a parsed key holds a `String` in its place, and else 0.
    pub const PARSED_STRINGS: usize = (T::PART_IS_STR || !T::PART_IS_OWNED) as usize;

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

/// The answers for a type that has been reported. They raise no further errors.
pub trait NoKeyPart<T: ?Sized> {
    /// Matches nothing, so it collides with nothing.
    const SHAPE: &'static Shape = &Shape::Words(&[]);
    const HAS_TEXT: bool = false;
    const IS_OWNED: bool = true;
    const TAKES: usize = ANYTHING;
    const PARSED_STRINGS: usize = 1;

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
