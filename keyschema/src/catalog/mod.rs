//! The keys of a whole program: checked together, and written out for people and other services.

mod collisions;
#[doc(hidden)]
pub(crate) mod description;
mod export;
mod files;
mod markdown;
mod vectors;

use std::path::Path;
use std::ptr;

use keyschema_core::Layout;

use self::description::Description;
use crate::error::Error;

/// Makes a [`Catalog`] of the given structs, each of which derives `KeySchema`.
///
/// ```
/// #[derive(keyschema::KeySchema)]
/// #[keys(cart = "user:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// assert!(keyschema::catalog![User].to_markdown().contains("`user:{id}:cart`"));
/// ```
#[macro_export]
macro_rules! catalog {
    ($($schema:ty),* $(,)?) => {
        $crate::Catalog::new(&[$(<$schema as $crate::__private::Described>::DESCRIPTION),*])
    };
}

/// The key layouts of several structs, from [`catalog!`].
///
/// ```
/// use keyschema::KeySchema;
///
/// #[derive(KeySchema)]
/// #[keys(cart = "shop:{id}:cart")]
/// struct User { #[hash_tag] id: u64 }
///
/// #[derive(KeySchema)]
/// #[keys(part(name: &str) = "shop:{sku}:<name>")]
/// struct Product { #[hash_tag] sku: String }
///
/// let error = keyschema::catalog![User, Product].check().unwrap_err();
/// assert!(error.to_string().contains("`shop:{1}:cart`"));
/// ```
#[derive(Clone, Debug)]
pub struct Catalog {
    schemas: Vec<&'static Description>,
}

impl Catalog {
    #[doc(hidden)]
    pub fn new(listed: &[&'static Description]) -> Self {
        // A struct that is listed twice would collide with itself.
        let mut schemas: Vec<&Description> = Vec::new();
        for schema in listed {
            let is_same = |known: &&Description| ptr::eq(known.layout, schema.layout);
            if !schemas.iter().any(is_same) {
                schemas.push(schema);
            }
        }

        Self { schemas }
    }

    /// For a tool that makes layouts while it runs. Each comes with its struct's name.
    ///
    /// What it adds to them stays in memory until the program ends, as the layouts do.
    ///
    /// ```
    /// use keyschema::{Catalog, Contract, Prefix};
    ///
    /// let released = Contract::from_json(r#"{"version": 1, "schemas": []}"#, &Prefix::default())?;
    /// let layouts = released.schemas().iter().map(|schema| (schema.name(), schema.layout()));
    ///
    /// assert!(Catalog::from_layouts(layouts).check().is_ok());
    /// # Ok::<(), keyschema::Error>(())
    /// ```
    pub fn from_layouts(
        layouts: impl IntoIterator<Item = (&'static str, &'static Layout)>,
    ) -> Self {
        let describe = |(name, layout)| &*Box::leak(Box::new(Description::bare(name, layout)));
        Self {
            schemas: layouts.into_iter().map(describe).collect(),
        }
    }

    /// Does across structs what the derive does within one.
    ///
    /// # Errors
    ///
    /// If templates of different structs can give one key, even if one of them is a `#[was]`. The
    /// error shows such a key for each pair.
    pub fn check(&self) -> Result<(), Error> {
        let found = collisions::between(&self.schemas);
        if found.is_empty() {
            Ok(())
        } else {
            Err(Error::collisions(found))
        }
    }

    /// The key layout, for people.
    pub fn to_markdown(&self) -> String {
        markdown::document(&self.schemas)
    }

    /// The contract, for other services and the command-line tool. It does not depend on any prefix.
    pub fn to_json(&self) -> String {
        let document = export::document(&self.schemas);
        serde_json::to_string_pretty(&document).expect("a contract has only string keys") + "\n"
    }

    /// For a test: runs [`check`](Self::check), and compares `<stem>.md` and `<stem>.json` with what
    /// they should be. With `KEYSCHEMA_UPDATE=1` in the environment, writes them instead.
    ///
    /// A relative path starts in the working directory, which in a test is the package's root.
    ///
    /// # Panics
    ///
    /// If the check fails, or a file is missing or differs in more than its line ends.
    ///
    /// ```no_run
    /// # #[derive(keyschema::KeySchema)]
    /// # #[keys(cart = "user:{id}:cart")]
    /// # struct User { #[hash_tag] id: u64 }
    /// keyschema::catalog![User].assert_current("docs/keys");
    /// ```
    #[track_caller]
    pub fn assert_current(&self, stem: impl AsRef<Path>) {
        if let Err(error) = self.check() {
            panic!("{error}");
        }

        let mut problems = String::new();
        for (extension, wanted) in [(".md", self.to_markdown()), (".json", self.to_json())] {
            // The stem may have a dot of its own, which `with_extension` would cut off.
            let mut path = stem.as_ref().as_os_str().to_owned();
            path.push(extension);

            if let Err(problem) = files::compare_or_update(Path::new(&path), &wanted) {
                problems += &problem;
            }
        }

        assert!(problems.is_empty(), "{problems}");
    }
}
