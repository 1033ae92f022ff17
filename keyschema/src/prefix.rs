//! An environment's namespace.

use std::fmt;
use std::str::FromStr;

use keyschema_core::bytes::has_brace;

use crate::error::Error;
use crate::writer::{Parts, Writer};

/// Text in front of every key of a struct, such as an environment's name. The default is empty.
///
/// ```
/// use std::sync::LazyLock;
/// use keyschema::{KeySchema, Prefix};
///
/// fn region() -> &'static Prefix {
///     static PREFIX: LazyLock<Prefix> = LazyLock::new(|| Prefix::new("eu:").unwrap());
///     &PREFIX
/// }
///
/// #[derive(KeySchema)]
/// #[keyschema(prefix = region)]
/// #[keys(cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// assert_eq!(User::keys(42).cart(), "eu:user:{42}:cart");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prefix(Box<str>);

impl Prefix {
    /// Checks `text`, which may be empty.
    ///
    /// # Errors
    ///
    /// If it holds a brace, or its last character is a letter or digit.
    ///
    /// ```
    /// use keyschema::Prefix;
    ///
    /// assert!(Prefix::new("eu:").is_ok());
    /// assert!(Prefix::new("{eu}:").is_err());
    /// assert!(Prefix::new("eu").is_err());
    /// ```
    pub fn new(text: impl AsRef<str>) -> Result<Self, Error> {
        let text = text.as_ref();

        if has_brace(text) {
            return Err(Error::prefix(
                "holds a brace, which would take the place of every key's hash tag",
            ));
        }
        if text.ends_with(char::is_alphanumeric) {
            return Err(Error::prefix(
                "ends in a letter or digit, which would run into the key; end it with a \
                 separator such as `:`",
            ));
        }

        Ok(Self(text.into()))
    }

    /// The prefix as it stands in a key.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[doc(hidden)]
impl Parts for &Prefix {
    #[inline(always)]
    fn write(&self, writer: &mut Writer<'_>) {
        writer.prefix(self.as_str());
    }
}

impl FromStr for Prefix {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::new(text)
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
