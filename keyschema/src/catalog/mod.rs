//! The keys of a whole program: checked together, and written out for people and other services.

pub(crate) mod collisions;
#[doc(hidden)]
pub mod contract;
#[doc(hidden)]
pub mod description;
mod markdown;
mod vectors;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use self::contract::Contract;
use self::description::Description;
use crate::Error;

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
        let mut schemas: Vec<&Description> = Vec::new();
        for schema in listed {
            if !schemas
                .iter()
                .any(|known| std::ptr::eq(known.layout, schema.layout))
            {
                schemas.push(schema);
            }
        }
        Self { schemas }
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
        let contract = Contract::new(&self.schemas);
        serde_json::to_string_pretty(&contract).expect("a contract has only string keys") + "\n"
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
        let may_write = env::var_os("KEYSCHEMA_UPDATE").is_some_and(|value| value == "1");
        let mut problems = String::new();
        for (extension, wanted) in [("md", self.to_markdown()), ("json", self.to_json())] {
            let path: PathBuf = stem.as_ref().with_added_extension(extension);
            let found = fs::read_to_string(&path)
                .map(|text| text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
            let name = path.display();
            problems += &match found {
                Ok(found) if found.trim_end() == wanted.trim_end() => continue,
                _ if may_write => match write(&path, &wanted) {
                    Ok(()) => continue,
                    Err(error) => panic!("cannot write {name}: {error}"),
                },
                Ok(found) => {
                    let diff = similar::TextDiff::from_lines(&found, &wanted);
                    format!(
                        "{name} is out of date:\n{}\n",
                        diff.unified_diff().header("on disk", "from the code")
                    )
                }
                Err(error) => format!("cannot read {name}: {error}\n"),
            };
        }
        assert!(
            problems.is_empty(),
            "{problems}To write the files, run this test with KEYSCHEMA_UPDATE=1."
        );
    }
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}
