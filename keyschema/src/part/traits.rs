//! What a type must have to stand in a key, and in a hash tag.

use keyschema_core::Shape;

use crate::writer::{Parts, Writer};

/// A value that may fill a placeholder.
///
/// Integers, `NonZero*`, `bool`, IP addresses, `[u8; N]`, text and [`Escaped`](crate::Escaped) have it,
/// and with their features `Uuid`, `Ulid` and the dates of chrono, jiff and time. Your own types get it from
/// [`derive(KeyPart)`](macro@crate::KeyPart); it cannot be implemented by hand.
///
/// ```
/// use keyschema::{KeyPart, KeySchema};
///
/// #[derive(KeyPart)]
/// enum Outcome { Completed, TimedOut }
///
/// #[derive(KeySchema)]
/// #[keys(count(outcome: Outcome) = "queue:{id}:count:<outcome>")]
/// struct Queue { #[hash_tag] id: u32 }
///
/// assert_eq!(Queue::keys(7).count(Outcome::TimedOut), "queue:{7}:count:timed_out");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot fill a placeholder: it has no single spelling in a key",
    label = "not a `KeyPart`",
    note = "use an integer, text, an IP address, `[u8; N]`, `bool`, a `Uuid` or `Ulid` (features `uuid`, `ulid`) or a date (features `chrono`, `jiff`, `time`), or put `#[derive(KeyPart)]` on a newtype or an enum",
    note = "for a type of another crate that has `Display` and `FromStr`, wrap it in a newtype with `#[derive(KeyPart)]` and `#[keyschema(display)]`",
    note = "for a time, pass a whole number such as seconds; for an `Option`, declare two entries"
)]
pub trait KeyPart {
    #[doc(hidden)]
    const PART_SHAPE: &'static Shape;

    /// Whether any `AsRef<str>` may stand in for it.
    #[doc(hidden)]
    const PART_IS_STR: bool = false;

    /// Whether `read_part` can make one.
    #[doc(hidden)]
    const PART_IS_OWNED: bool = true;

    #[doc(hidden)]
    fn write_part(&self, writer: &mut Writer<'_>);

    /// Adds the reasons that the type and its fields give for being stable.
    #[doc(hidden)]
    fn part_opt_outs(_: &mut OptOuts) {}

    /// Converts text that has been matched against the shape.
    #[doc(hidden)]
    fn read_part(text: &str) -> Option<Self>
    where
        Self: Sized;
}

/// A [`KeyPart`] that never changes for an entity, and so may be its hash tag.
///
/// Every built-in part but a date and `bool` has it. Your own types get it from
/// [`derive(StableId)`](macro@crate::StableId).
///
/// ```
/// use keyschema::{KeySchema, StableId};
///
/// #[derive(StableId)]
/// struct UserId(u64);
///
/// #[derive(KeySchema)]
/// #[keys(cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: UserId }
///
/// assert_eq!(User::keys(UserId(42)).cart(), "user:{42}:cart");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a stable ID, so it cannot be in a hash tag",
    label = "not a `StableId`",
    note = "tag by what identifies the entity for life: an integer, text, a `Uuid` or `Ulid` (features `uuid`, `ulid`) or a `#[derive(StableId)]` type",
    note = "for an ID of another crate that has `Display` and `FromStr`, wrap it in a newtype with `#[derive(StableId)]` and `#[keyschema(display)]`",
    note = "if it is a time or a state, put it after the braces, as in \"log:{{id}}:<day>\": Redis Cluster picks a key's node from the text in them"
)]
pub trait StableId: KeyPart {
    /// For a derive to name, which asserts the trait.
    #[doc(hidden)]
    const PART_IS_STABLE: bool = true;
}

/// A part that a typed key stores just as it is spelled in keys.
#[doc(hidden)]
pub trait Spelled: KeyPart {}

/// What a newtype with a `pattern` may wrap.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`pattern` is for a newtype over text, and `{Self}` is none",
    note = "to hold its `Display` to the pattern, add `display`"
)]
pub trait Text {
    fn as_text(&self) -> &str;
}

/// Each rule that has been set aside, with the reason.
#[doc(hidden)]
pub type OptOuts = Vec<(&'static str, &'static str)>;

/// A value among the `Parts` of a key.
#[doc(hidden)]
pub struct Value<'a, T: ?Sized>(pub &'a T);

impl<T: KeyPart + ?Sized> Parts for Value<'_, T> {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        self.0.write_part(writer);
    }
}
