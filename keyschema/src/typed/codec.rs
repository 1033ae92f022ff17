//! How a value is stored.

use keyschema_core::{Layout, Piece, Refusal, Shape};

use crate::part::{Spelled, Value};
use crate::writer::write;

pub(super) type EncodeError = Box<dyn std::error::Error + Send + Sync>;

/// A type that a typed key can hold.
///
/// Numbers, `bool`, `String`, `Vec<u8>` and `Json<T>` have it, and so has each type that derives
/// `KeyPart` or `StableId`. Implement it for another format:
///
/// ```
/// use keyschema::{Codec, KeySchema};
///
/// /// Eight bytes, as another service writes them.
/// struct BigEndian;
///
/// impl Codec for BigEndian {
///     type Input = u64;
///     type Output = u64;
///
///     const FORMAT: &'static str = "u64, big-endian";
///
///     fn encode(value: &u64) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
///         Ok(value.to_be_bytes().into())
///     }
///
///     fn decode(bytes: Vec<u8>) -> Option<u64> {
///         Some(u64::from_be_bytes(bytes.try_into().ok()?))
///     }
/// }
///
/// #[derive(KeySchema)]
/// #[keys(offset: string<BigEndian> = "topic:{id}:offset")]
/// struct Topic { #[hash_tag] id: u32 }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored in Redis: it has no codec",
    label = "not a `Codec`",
    note = "use a number, `bool`, `String` or `Vec<u8>`; for a type that serde knows, write `Json<{Self}>` (feature `json`)",
    note = "for a newtype or an enum, add `#[derive(KeyPart)]`; for another format, implement `keyschema::Codec`"
)]
pub trait Codec: 'static {
    /// What commands take, by value or by reference. For `str` they take any `AsRef<str>`, and for
    /// `[u8]` any `AsRef<[u8]>`.
    type Input: ?Sized;

    /// What replies give.
    type Output: 'static;

    /// What the contract calls these bytes. Change it when stored values become unreadable, and
    /// `keyschema diff` reports that.
    const FORMAT: &'static str;

    /// For a type that is spelled as in keys.
    #[doc(hidden)]
    const SHAPE: Option<&'static Shape> = None;

    /// The bytes to store.
    ///
    /// # Errors
    ///
    /// If the value has none. The command then fails with this message before anything is sent, so
    /// it must not quote the value.
    fn encode(value: &Self::Input) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>>;

    /// The value, or `None` if these bytes are none. There is no message, which could quote them.
    fn decode(bytes: Vec<u8>) -> Option<Self::Output>;
}

#[diagnostic::do_not_recommend]
impl<T: Spelled + 'static> Codec for T {
    type Input = T;
    type Output = T;

    const FORMAT: &'static str = match T::PART_SHAPE {
        _ if !T::PART_IS_OWNED => panic!("a stored value cannot borrow; give its type a `String`"),
        Shape::Integer(_) => "integer",
        Shape::Text => "text",
        _ => "spelled",
    };

    const SHAPE: Option<&'static Shape> = match T::PART_SHAPE {
        Shape::Text => None,
        shape => Some(shape),
    };

    fn encode(value: &T) -> Result<Vec<u8>, EncodeError> {
        // A value must read back whole, as one that stands alone in a tag must.
        let alone = const {
            &Layout {
                tag: &[Piece::Value("value", T::PART_SHAPE)],
                entries: &[],
                retired: &[],
            }
        };

        write(&Value(value), |writer| {
            let text = writer.text.as_str();
            match alone.check_tag(writer.values, || text) {
                Ok(()) => Ok(text.into()),
                Err(refused) => match explain(refused.refusal, T::PART_SHAPE) {
                    Some(reason) => Err(reason.into()),
                    None => Ok(text.into()),
                },
            }
        })
    }

    fn decode(bytes: Vec<u8>) -> Option<T> {
        let text = str::from_utf8(&bytes).ok()?;
        if Self::SHAPE.is_some_and(|shape| !shape.spells(text)) {
            return None;
        }
        T::read_part(text)
    }
}

/// Why a value that a key would refuse cannot be stored either. Plain text can always be.
fn explain(refusal: Refusal, shape: &Shape) -> Option<String> {
    match refusal {
        Refusal::Empty | Refusal::BraceInTag if matches!(shape, Shape::Text) => None,
        Refusal::BraceInTag => Some("it holds a brace, which its type does not spell".into()),
        Refusal::Ambiguous => Some("a field holds the separator after it".into()),
        _ => Some(format!("it {refusal}")),
    }
}

macro_rules! codec {
    ($type:ty, $input:ty, $format:literal, |$value:ident| $encode:expr, |$bytes:ident| $decode:expr) => {
        #[diagnostic::do_not_recommend]
        impl Codec for $type {
            type Input = $input;
            type Output = Self;

            const FORMAT: &'static str = $format;

            #[inline]
            fn encode($value: &$input) -> Result<Vec<u8>, EncodeError> {
                Ok($encode)
            }

            #[inline]
            fn decode($bytes: Vec<u8>) -> Option<Self> {
                $decode
            }
        }
    };
}

codec!(String, str, "text", |text| text.into(), |bytes| {
    String::from_utf8(bytes).ok()
});
codec!(Vec<u8>, [u8], "bytes", |bytes| bytes.into(), |bytes| Some(
    bytes
));
codec!(f32, f32, "float32", |number| float(number), |bytes| {
    str::from_utf8(&bytes).ok()?.parse().ok()
});
codec!(f64, f64, "float", |number| float(number), |bytes| {
    str::from_utf8(&bytes).ok()?.parse().ok()
});
codec!(
    bool,
    bool,
    "boolean",
    |flag| if *flag { b"1" } else { b"0" }.into(),
    |bytes| match bytes[..] {
        [b'0'] => Some(false),
        [b'1'] => Some(true),
        _ => None,
    }
);

/// A member of a set is found by its bytes, so a float is written just as the client writes one.
#[cfg(feature = "redis")]
fn float(number: &impl redis::ToRedisArgs) -> Vec<u8> {
    number.to_redis_args().concat()
}

#[cfg(not(feature = "redis"))]
fn float(number: &impl std::fmt::Debug) -> Vec<u8> {
    format!("{number:?}").into()
}
