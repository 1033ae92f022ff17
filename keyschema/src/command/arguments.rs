//! What commands take. None of these traits needs importing or implementing.

use std::borrow::Borrow;

use redis::{ToRedisArgs, ToSingleRedisArg};

use crate::typed::Codec;

/// A `T` or a `&T`; for `str` any `AsRef<str>`, and for `[u8]` any `AsRef<[u8]>`.
///
/// ```
/// fn takes<T: ?Sized>(_: impl keyschema::command::AsValue<T>) {}
///
/// takes::<u32>(7);
/// takes::<str>(&String::from("tea"));
/// ```
#[diagnostic::on_unimplemented(
    message = "this key holds `{T}`, not `{Self}`",
    label = "pass the declared type, or a reference to it"
)]
pub trait AsValue<T: ?Sized> {
    #[doc(hidden)]
    fn as_value(&self) -> &T;
}

#[diagnostic::do_not_recommend]
impl<T, A: Borrow<T>> AsValue<T> for A {
    fn as_value(&self) -> &T {
        self.borrow()
    }
}

#[diagnostic::do_not_recommend]
impl<A: AsRef<str>> AsValue<str> for A {
    fn as_value(&self) -> &str {
        self.as_ref()
    }
}

#[diagnostic::do_not_recommend]
impl<A: AsRef<[u8]>> AsValue<[u8]> for A {
    fn as_value(&self) -> &[u8] {
        self.as_ref()
    }
}

/// One [value](AsValue), or a collection or an iterator of them. The compiler works out `Count`.
///
/// ```
/// fn takes<Count>(_: impl keyschema::command::Values<u32, Count>) {}
///
/// takes(7);
/// takes([7, 8]);
/// takes(&vec![7, 8]);
/// ```
#[diagnostic::on_unimplemented(
    message = "this key holds `{T}`, so expected one or several of those, not `{Self}`",
    label = "pass the declared type, a reference to it, or several of either"
)]
pub trait Values<T: ?Sized, Count> {
    #[doc(hidden)]
    fn for_each_value(self, each: impl FnMut(&T));
}

/// Keeps the two impls of [`Values`] apart.
pub enum One {}
pub enum Many {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, A: AsValue<T>> Values<T, One> for A {
    fn for_each_value(self, mut each: impl FnMut(&T)) {
        each(self.as_value());
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized, I: IntoIterator<Item: AsValue<T>>> Values<T, Many> for I {
    fn for_each_value(self, mut each: impl FnMut(&T)) {
        for value in self {
            each(value.as_value());
        }
    }
}

/// A pair, or a reference to one, as the iterator of a slice or of a map gives it.
///
/// ```
/// fn takes(_: impl keyschema::command::Pair) {}
///
/// takes(("tea", 2));
/// takes(&("tea", 2));
/// ```
pub trait Pair {
    /// The type on the left.
    type First;
    /// The type on the right.
    type Second;

    #[doc(hidden)]
    fn as_pair(&self) -> (&Self::First, &Self::Second);
}

impl<A, B> Pair for (A, B) {
    type First = A;
    type Second = B;

    fn as_pair(&self) -> (&A, &B) {
        (&self.0, &self.1)
    }
}

impl<P: Pair> Pair for &P {
    type First = P::First;
    type Second = P::Second;

    fn as_pair(&self) -> (&P::First, &P::Second) {
        P::as_pair(self)
    }
}

/// A value that Redis can add to: an integer of up to 64 bits, or a float.
///
/// ```
/// fn takes<V: keyschema::command::Number>(_: V::Delta) {}
///
/// takes::<u32>(-1);
/// takes::<f32>(0.5);
/// ```
#[diagnostic::on_unimplemented(
    message = "Redis cannot add to `{Self}`",
    label = "this key does not hold a number",
    note = "declare it with an integer or a float, as in `string<i64>`"
)]
pub trait Number: Codec {
    /// `i64` or `f64`, as Redis computes.
    type Delta: ToRedisArgs + std::ops::Neg<Output = Self::Delta>;

    #[doc(hidden)]
    const IS_FLOAT: bool;
}

/// A number as the score of a member. Redis keeps it as an `f64`.
///
/// ```
/// fn takes(_: impl keyschema::command::Score) {}
///
/// takes(7_u64);
/// takes(0.5);
/// ```
#[diagnostic::on_unimplemented(message = "a score is an integer or a float, not `{Self}`")]
pub trait Score: ToSingleRedisArg + PartialOrd {}

#[diagnostic::do_not_recommend]
impl<S: Score> Score for &S {}

macro_rules! numbers {
    ($($type:ty),* => $delta:ty, $is_float:literal) => {$(
        #[diagnostic::do_not_recommend]
        impl Number for $type {
            type Delta = $delta;

            const IS_FLOAT: bool = $is_float;
        }

        #[diagnostic::do_not_recommend]
        impl Score for $type {}
    )*};
}

numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => i64, false);
numbers!(f32, f64 => f64, true);
