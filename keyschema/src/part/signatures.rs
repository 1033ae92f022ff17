//! How to read a generated signature that depends on one of your own types.
//!
//! A derive sees only the name of a type such as `Sku`, so it leaves some choices to the compiler.
//! rustdoc shows the compiler's answer as the length of an array: 1 for yes, and 0 for no.
//!
//! | rustdoc shows | It is |
//! |---|---|
//! | `<[Error; 1] as Returned<Key>>::Type` | `Result<Key, Error>`, so write `?` |
//! | `<[Error; 0] as Returned<Key>>::Type` | `Key` |
//! | `impl AsPart<<[String; 0] as Passed<Sku>>::Type>` | a `Sku` or a `&Sku` |
//! | `impl AsPart<<[String; 1] as Passed<Name>>::Type>` | any `AsRef<str>` |
//! | `<[String; 0] as Parsed<Sku>>::Type` | `Sku` |
//! | `<[String; 1] as Parsed<Name>>::Type` | `String` |
//!
//! Your code uses the plain types on the right, and never needs to name these traits.

// The traits are for the arrays. Were they for `T`, rustdoc would list them on every type's page.

use super::as_part::Declared;
use super::traits::KeyPart;
use crate::error::Error;

/// What an accessor returns: `Result<T, Error>` for `[Error; 1]`, and `T` for `[Error; 0]`.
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
/// // Documented as `<[Error; 1] as Returned<ProductKeys>>::Type`.
/// let keys: Result<ProductKeys, Error> = Product::keys(Sku("8472".into()));
/// assert_eq!(keys?.price(), "product:{8472}:price");
/// # Ok::<(), Error>(())
/// ```
pub trait Returned<T> {
    /// `Result<T, Error>` or `T`.
    type Type;

    #[doc(hidden)]
    fn from_result(result: Result<T, Error>) -> Self::Type;

    #[doc(hidden)]
    fn into_result(returned: Self::Type) -> Result<T, Error>;
}

impl<T> Returned<T> for [Error; 1] {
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

impl<T> Returned<T> for [Error; 0] {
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

/// What a parameter takes: any `AsRef<str>` for `[String; 1]`, and `T` or `&T` for `[String; 0]`.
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
/// // Documented as `impl AsPart<<[String; 1] as Passed<Box<str>>>::Type>`.
/// assert_eq!(Queue::keys("mail")?.jobs(), "queue:{mail}:jobs");
/// # Ok::<(), keyschema::Error>(())
/// ```
pub trait Passed<T: ?Sized> {
    /// The parameter of [`AsPart`](crate::AsPart).
    type Type;
}

#[doc(hidden)]
impl<T: ?Sized, const TAKES: usize> Passed<T> for [String; TAKES] {
    type Type = Declared<T, TAKES>;
}

/// What a parsed key holds: a `String` for `[String; 1]`, and `T` for `[String; 0]`.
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
/// // The field is documented as `<[String; 1] as Parsed<Region>>::Type`.
/// let parsed = Datacenter::parse_key("region:{eu}:load");
/// assert_eq!(parsed, Some(ParsedDatacenterKey::Load { region: String::from("eu") }));
/// ```
pub trait Parsed<T: ?Sized> {
    /// `String` or `T`.
    type Type;
}

impl<T: ?Sized> Parsed<T> for [String; 1] {
    type Type = String;
}

impl<T: KeyPart> Parsed<T> for [String; 0] {
    type Type = T;
}
