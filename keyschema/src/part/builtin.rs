//! `KeyPart` for types of other crates.
//!
//! `do_not_recommend` keeps rustc from listing them all under an error that already says what to use.

use std::borrow::Cow;
use std::fmt::Display;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::num::NonZero;
use std::rc::Rc;
use std::sync::Arc;

use keyschema_core::{Integer, Shape};

use super::traits::{KeyPart, Spelled, StableId, Text};
use crate::buffer::Buffer;
use crate::digits::{self, Digits};
use crate::writer::Writer;

/// Implements `KeyPart` for a type whose `FromStr` reads its spelling.
macro_rules! part {
    ($type:ty, $shape:expr, |$value:ident, $writer:ident| $write:expr) => {
        #[diagnostic::do_not_recommend]
        impl KeyPart for $type {
            const PART_SHAPE: &'static Shape = &$shape;

            #[inline(always)]
            fn write_part(&self, $writer: &mut Writer<'_>) {
                let $value = *self;
                $write;
            }

            #[inline]
            fn read_part(text: &str) -> Option<Self> {
                text.parse().ok()
            }
        }
    };
}

macro_rules! stable_id {
    ($type:ty, $($part:tt)*) => {
        part!($type, $($part)*);

        #[diagnostic::do_not_recommend]
        impl StableId for $type {}

        impl Spelled for $type {}
    };
}

macro_rules! integers {
    ($($($type:ty),+: $min:literal ..= $max:literal;)*) => {$($(
        stable_id!(
            $type,
            Shape::Integer(Integer { min: $min, max: $max, allows_zero: true }),
            |value, writer| write_integer(writer, value)
        );
        stable_id!(
            NonZero<$type>,
            Shape::Integer(Integer { min: $min, max: $max, allows_zero: false }),
            |value, writer| write_integer(writer, value.get())
        );
    )+)*};
}

// `usize` has the range of `u64` everywhere, so that all machines agree on who owns a key.
integers! {
    u8: "0" ..= "255";
    u16: "0" ..= "65535";
    u32: "0" ..= "4294967295";
    u64, usize: "0" ..= "18446744073709551615";
    u128: "0" ..= "340282366920938463463374607431768211455";
    i8: "-128" ..= "127";
    i16: "-32768" ..= "32767";
    i32: "-2147483648" ..= "2147483647";
    i64, isize: "-9223372036854775808" ..= "9223372036854775807";
    i128: "-170141183460469231731687303715884105728" ..= "170141183460469231731687303715884105727";
}

#[inline(always)]
fn write_integer(
    writer: &mut Writer<'_>,
    value: impl TryInto<u64> + TryInto<i64> + Display + Copy,
) {
    if let Ok(magnitude) = value.try_into() {
        writer.decimal(false, magnitude);
    } else if let Ok(negative) = value.try_into() {
        writer.decimal(true, i64::unsigned_abs(negative));
    } else {
        write_displayed(writer, value);
    }
}

#[inline(always)]
fn write_displayed(writer: &mut Writer<'_>, value: impl Display) {
    writer.word(Buffer::displayed(value).as_str());
}

#[inline(always)]
fn write_ipv4(writer: &mut Writer<'_>, address: Ipv4Addr) {
    let [a, b, c, d] = address.octets().map(|octet| {
        let [_, _, lowest] = digits::decimal(octet.into());
        lowest
    });
    let dot = Digits::byte(b'.');
    writer.digits([a, dot, b, dot, c, dot, d]);
}

stable_id!(Ipv4Addr, Shape::Ipv4, |address, writer| write_ipv4(
    writer, address
));
stable_id!(Ipv6Addr, Shape::Ipv6, |address, writer| write_displayed(
    writer, address
));
stable_id!(IpAddr, Shape::Ip, |address, writer| match address {
    IpAddr::V4(address) => write_ipv4(writer, address),
    IpAddr::V6(address) => write_displayed(writer, address),
});

#[cfg(feature = "uuid")]
stable_id!(uuid::Uuid, Shape::Uuid, |id, writer| writer
    .digits(digits::uuid(id.as_bytes())));

#[cfg(feature = "ulid")]
stable_id!(ulid::Ulid, Shape::Ulid, |id, writer| {
    writer.word(id.array_to_str(&mut [0; ulid::ULID_LEN]))
});

#[cfg(feature = "ulid")]
stable_id!(ulid1::Ulid, Shape::Ulid, |id, writer| {
    writer.word(id.array_to_str(&mut [0; ulid1::ULID_LEN]))
});

part!(bool, Shape::Words(&["false", "true"]), |value, writer| {
    writer.word(if value { "true" } else { "false" })
});

#[diagnostic::do_not_recommend]
impl<const N: usize> KeyPart for [u8; N] {
    const PART_SHAPE: &'static Shape = {
        assert!(N > 0, "`[u8; 0]` would leave its place in the key empty");
        &Shape::Hex(N)
    };

    #[inline(always)]
    fn write_part(&self, writer: &mut Writer<'_>) {
        writer.digits(self.chunks(4).map(digits::hex));
    }

    fn read_part(text: &str) -> Option<Self> {
        let mut bytes = [0; N];
        for (index, byte) in bytes.iter_mut().enumerate() {
            let pair = text.get(2 * index..2 * index + 2)?;
            *byte = u8::from_str_radix(pair, 16).ok()?;
        }
        Some(bytes)
    }
}

#[diagnostic::do_not_recommend]
impl<const N: usize> StableId for [u8; N] {}

macro_rules! text {
    ($($type:ty $(: |$text:ident| $read:expr)?;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl KeyPart for $type {
            const PART_SHAPE: &'static Shape = &Shape::Text;
            const PART_IS_STR: bool = true;

            #[inline(always)]
            fn write_part(&self, writer: &mut Writer<'_>) {
                writer.text(self);
            }

            $(#[inline]
            fn read_part($text: &str) -> Option<Self> {
                Some($read)
            })?
        }

        #[diagnostic::do_not_recommend]
        impl StableId for $type {}

        #[diagnostic::do_not_recommend]
        impl Text for $type {
            #[inline(always)]
            fn as_text(&self) -> &str {
                self
            }
        }
    )*};
}

text! {
    str;
    String: |text| text.into();
    Box<str>: |text| text.into();
    Rc<str>: |text| text.into();
    Arc<str>: |text| text.into();
    Cow<'_, str>: |text| Cow::Owned(text.into());
}

#[diagnostic::do_not_recommend]
impl<T: KeyPart + ?Sized> KeyPart for &T {
    const PART_SHAPE: &'static Shape = T::PART_SHAPE;
    const PART_IS_STR: bool = T::PART_IS_STR;
    const PART_IS_OWNED: bool = false;

    #[inline(always)]
    fn write_part(&self, writer: &mut Writer<'_>) {
        T::write_part(self, writer);
    }

    fn read_part(_: &str) -> Option<Self> {
        None
    }
}

#[diagnostic::do_not_recommend]
impl<T: StableId + ?Sized> StableId for &T {}
