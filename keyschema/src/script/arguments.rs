//! What may go in ARGV.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

/// A plain value for a script's ARGV: a number, text, bytes or a `Duration`.
///
/// A [`Key`](crate::Key) is none, since Redis Cluster routes a script by its KEYS alone. Implement
/// this to pass a type of your own.
///
/// ```
/// use keyschema::ScriptArgument;
///
/// struct Cents(u32);
///
/// impl ScriptArgument for Cents {
///     fn to_argument(&self) -> Vec<u8> {
///         self.0.to_argument()
///     }
/// }
///
/// assert_eq!(Cents(1999).to_argument(), b"1999");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot go in a script's ARGV",
    note = "ARGV takes numbers, text, bytes, a `Duration`, `Json<T>`, any `KeyPart` and, last, `Option`s or a slice; a `Key` goes in `keys = [..]`, and is read from KEYS"
)]
pub trait ScriptArgument {
    /// The bytes that the script sees.
    fn to_argument(&self) -> Vec<u8>;
}

/// What a script's `&str` parameter takes: a string of any kind, but not a [`Key`](crate::Key).
///
/// ```
/// fn takes(_: impl keyschema::ScriptText) {}
///
/// takes("text");
/// takes(&String::from("text"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not text for a script's ARGV",
    note = "a `Key` goes in `keys = [..]`, as a `&Key` parameter, and is read from KEYS"
)]
pub trait ScriptText: ScriptArgument {}

macro_rules! arguments {
    ($($type:ty),* => |$value:ident| $bytes:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl ScriptArgument for $type {
            fn to_argument(&self) -> Vec<u8> {
                let $value = self;
                $bytes.into()
            }
        }
    )*};
}

arguments!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64 => |number| number.to_string());
arguments!([u8], Vec<u8> => |bytes| AsRef::<[u8]>::as_ref(bytes));
arguments!(bool => |flag| if *flag { "1" } else { "0" });
#[cfg(feature = "uuid")]
arguments!(uuid::Uuid => |id| id.to_string());

macro_rules! text {
    ($($type:ty),*) => {
        arguments!($($type),* => |text| text.as_bytes());

        $(#[diagnostic::do_not_recommend]
        impl ScriptText for $type {})*
    };
}

text!(str, String, Box<str>, Rc<str>, Arc<str>, Cow<'_, str>);

#[diagnostic::do_not_recommend]
impl<const N: usize> ScriptArgument for [u8; N] {
    fn to_argument(&self) -> Vec<u8> {
        self.to_vec()
    }
}

#[diagnostic::do_not_recommend]
impl<T: ScriptArgument + ?Sized> ScriptArgument for &T {
    fn to_argument(&self) -> Vec<u8> {
        T::to_argument(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: ScriptText + ?Sized> ScriptText for &T {}

/// In milliseconds. A part of one counts as a whole, since an expiry of 0 would delete a key.
#[diagnostic::do_not_recommend]
impl ScriptArgument for Duration {
    fn to_argument(&self) -> Vec<u8> {
        self.as_nanos().div_ceil(1_000_000).to_argument()
    }
}
