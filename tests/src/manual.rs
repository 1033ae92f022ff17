//! Runs the examples in the README and the manual as doctests.

macro_rules! pages {
    ($($(#[$condition:meta])? $name:ident = $path:literal,)*) => {$(
        $(#[$condition])?
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme = "README.md",
    adopting = "docs/adopting.md",
    choosing_a_tag = "docs/choosing-a-tag.md",
    #[cfg(feature = "server")]
    clients = "docs/clients.md",
    compile_errors = "docs/compile-errors.md",
    contract = "docs/contract.md",
    #[cfg(feature = "server")]
    entities = "docs/entities.md",
    #[cfg(feature = "server")]
    migration = "docs/migration.md",
    readiness = "docs/readiness.md",
    schemas = "docs/schemas.md",
    #[cfg(feature = "server")]
    scripts = "docs/scripts.md",
    values = "docs/values.md",
}
