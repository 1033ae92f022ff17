//! Which arguments an accessor takes for a type that the derive knows only by name.

use std::borrow::Borrow;
use std::marker::PhantomData;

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

/// The parameter takes its own type, or a reference to it.
pub(super) const ITSELF: usize = 0;
/// It takes any `AsRef<str>`.
pub(super) const ANY_TEXT: usize = 1;
/// Its type has been reported as no `KeyPart`, so no argument is a further mistake.
pub(super) const ANYTHING: usize = 2;

/// A parameter's type, with which arguments it takes.
pub struct Declared<T: ?Sized, const TAKES: usize>(PhantomData<T>);

/// Chooses what an argument is borrowed as.
pub trait Borrowed {
    /// The declared type, or `str`.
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
