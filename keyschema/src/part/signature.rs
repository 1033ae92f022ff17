//! The names that users meet in generated signatures.

use std::borrow::Borrow;
use std::marker::PhantomData;

use super::probe::{ANY_TEXT, ANYTHING, Borrowed, Declared, ITSELF};

/// An argument for a placeholder of type `T`: a `T` or a `&T`, or any `AsRef<str>` if `T` is text.
///
/// It appears in generated signatures, and needs no importing or implementing.
///
/// ```
/// #[derive(keyschema::StableId)]
/// struct UserId(u64);
///
/// #[derive(keyschema::KeySchema)]
/// #[keys(cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: UserId }
///
/// assert_eq!(User::keys(&UserId(7)).cart(), User::keys(UserId(7)).cart());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the type that this key was declared with",
    label = "pass the declared type, or a reference to it",
    note = "a newtype is taken only as itself, so that one kind of ID cannot stand in for another"
)]
pub trait AsPart<T: ?Sized> {
    #[doc(hidden)]
    fn as_part(&self) -> &T::Target
    where
        T: Borrowed;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T: ?Sized, A: Borrow<T>> AsPart<Declared<T, ITSELF>> for A {
    #[inline(always)]
    fn as_part(&self) -> &<Declared<T, ITSELF> as Borrowed>::Target {
        self.borrow()
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T: ?Sized, A: AsRef<str>> AsPart<Declared<T, ANY_TEXT>> for A {
    #[inline(always)]
    fn as_part(&self) -> &<Declared<T, ANY_TEXT> as Borrowed>::Target {
        self.as_ref()
    }
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<T: ?Sized, A> AsPart<Declared<T, ANYTHING>> for A {
    fn as_part(&self) -> &<Declared<T, ANYTHING> as Borrowed>::Target {
        ""
    }
}

/// In generated docs, stands for `Result<T, Error>` if any of `Values` holds text, and else for `T`.
///
/// A derive cannot see through a type's name, so it leaves the choice to the compiler. No value of
/// this type ever exists.
///
/// ```
/// #[derive(keyschema::StableId)]
/// struct Sku(String);
///
/// #[derive(keyschema::KeySchema)]
/// #[keys(price = "product:{sku}:price")]
/// struct Product { #[hash_tag] sku: Sku }
///
/// // Documented as `ResultIfText<ProductKeys, Sku>`.
/// let keys: Result<ProductKeys, keyschema::Error> = Product::keys(Sku("8472".into()));
/// assert!(keys.is_ok());
/// ```
pub struct ResultIfText<T, Values: ?Sized>(PhantomData<T>, PhantomData<Values>);
