//! How to read a generated signature that depends on one of your own types.
//!
//! A derive sees only the name of a type such as `Sku`, so it leaves some choices to the compiler.
//! rustdoc shows the compiler's answer as the length of an array: 1 for yes, and 0 for no.
//!
//! | rustdoc shows | It is |
//! |---|---|
//! | `<Key as Returned<[Error; 1]>>::Type` | `Result<Key, Error>`, so write `?` |
//! | `<Key as Returned<[Error; 0]>>::Type` | `Key` |
//! | `impl AsPart<<Sku as Passed<[String; 0]>>::Type>` | a `Sku` or a `&Sku` |
//! | `impl AsPart<<Name as Passed<[String; 1]>>::Type>` | any `AsRef<str>` |
//! | `<Sku as Parsed<[String; 0]>>::Type` | `Sku` |
//! | `<Name as Parsed<[String; 1]>>::Type` | `String` |
//!
//! Your code uses the plain types on the right, and never needs to name these traits.

// The impls are hidden, or rustdoc would list them on the page of every type there is.

use super::as_part::Declared;
use super::traits::KeyPart;
use crate::error::Error;

/// What an accessor returns: `Result<Self, Error>` with `[Error; 1]`, and `Self` with `[Error; 0]`.
///
/// It is a `Result` if a value that the accessor takes holds text, since text can be refused.
///
/// ```
/// use keyschema::{Error, KeySchema, StableId};
///
/// #[derive(StableId)]
/// struct Sku(String);
///
/// #[derive(KeySchema)]
/// #[keys(price = "product:{sku}:price")]
/// struct Product { #[hash_tag] sku: Sku }
///
/// // Documented as `<ProductKeys as Returned<[Error; 1]>>::Type`.
/// let keys: Result<ProductKeys, Error> = Product::keys(Sku("8472".into()));
/// assert_eq!(keys?.price(), "product:{8472}:price");
/// # Ok::<(), Error>(())
/// ```
pub trait Returned<Errors>: Sized {
    /// `Result<Self, Error>` or `Self`.
    type Type;

    #[doc(hidden)]
    fn from_result(result: Result<Self, Error>) -> Self::Type;

    #[doc(hidden)]
    fn into_result(returned: Self::Type) -> Result<Self, Error>;
}

#[doc(hidden)]
impl<T> Returned<[Error; 1]> for T {
    type Type = Result<T, Error>;

    #[inline(always)]
    fn from_result(result: Result<T, Error>) -> Result<T, Error> {
        result
    }

    #[inline(always)]
    fn into_result(returned: Result<T, Error>) -> Result<T, Error> {
        returned
    }
}

#[doc(hidden)]
impl<T> Returned<[Error; 0]> for T {
    type Type = T;

    #[inline(always)]
    fn from_result(result: Result<T, Error>) -> T {
        result.expect("only text is ever refused")
    }

    #[inline(always)]
    fn into_result(returned: T) -> Result<T, Error> {
        Ok(returned)
    }
}

/// What a parameter takes: any `AsRef<str>` with `[String; 1]`, and `Self` or `&Self` with
/// `[String; 0]`.
///
/// It takes any text if its type is an alias of a string type. A newtype is taken only as itself.
///
/// ```
/// type Name = Box<str>;
///
/// #[derive(keyschema::KeySchema)]
/// #[keys(jobs = "queue:{name}:jobs")]
/// struct Queue { #[hash_tag] name: Name }
///
/// // Documented as `impl AsPart<<Box<str> as Passed<[String; 1]>>::Type>`.
/// assert_eq!(Queue::keys("mail")?.jobs(), "queue:{mail}:jobs");
/// # Ok::<(), keyschema::Error>(())
/// ```
pub trait Passed<Strings> {
    /// The `T` of [`AsPart<T>`](crate::AsPart).
    type Type;
}

#[doc(hidden)]
impl<T: ?Sized, const TAKES: usize> Passed<[String; TAKES]> for T {
    type Type = Declared<T, TAKES>;
}

/// What a parsed key holds: a `String` with `[String; 1]`, and `Self` with `[String; 0]`.
///
/// It is a `String` if the type is an alias of a string type, or if it borrows.
///
/// ```
/// #[derive(keyschema::StableId)]
/// struct Region(&'static str);
///
/// #[derive(keyschema::KeySchema)]
/// #[keys(load = "region:{region}:load")]
/// struct Datacenter { #[hash_tag] region: Region }
///
/// // The field is documented as `<Region as Parsed<[String; 1]>>::Type`.
/// let parsed = Datacenter::parse_key("region:{eu}:load");
/// assert_eq!(parsed, Some(ParsedDatacenterKey::Load { region: String::from("eu") }));
/// ```
pub trait Parsed<Strings> {
    /// `String` or `Self`.
    type Type;
}

#[doc(hidden)]
impl<T: ?Sized> Parsed<[String; 1]> for T {
    type Type = String;
}

#[doc(hidden)]
impl<T: KeyPart> Parsed<[String; 0]> for T {
    type Type = T;
}
