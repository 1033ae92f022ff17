//! Collects mistakes, so that one compilation shows them all.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn add(&mut self, at: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(at, message));
    }

    /// Notes the error, if there is one, and goes on.
    pub(crate) fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    /// Fills `cell` with a setting that may be given only once.
    pub(crate) fn set_once<T>(&mut self, cell: &mut Option<T>, name: &syn::Ident, value: T) {
        match cell {
            Some(_) => self.add(name, format!("`{name}` is given twice; keep one")),
            None => *cell = Some(value),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_tokens(self) -> TokenStream {
        self.0
            .into_iter()
            .map(syn::Error::into_compile_error)
            .collect()
    }
}

/// "unknown `what` `name`", and then the nearest valid name, or else all of them.
pub(crate) fn unknown(what: &str, name: &str, valid: &[&str]) -> String {
    let advice = match (nearest(name, valid), valid) {
        (Some(near), _) => format!("; did you mean `{near}`?"),
        (None, []) => String::new(),
        (None, _) if valid.len() > 12 => String::new(),
        (None, [only]) => format!("; expected `{only}`"),
        (None, _) => format!("; expected one of `{}`", valid.join("`, `")),
    };
    format!("unknown {what} `{name}`{advice}")
}

/// The valid name that `name` is likely a slip for.
pub(crate) fn nearest<'a>(name: &str, valid: &[&'a str]) -> Option<&'a str> {
    let name = name.to_lowercase();
    let limit = name.len().max(3) / 3;
    let close = valid
        .iter()
        .filter(|valid| valid.len().abs_diff(name.len()) <= limit);
    let scored = close.map(|valid| {
        (
            edits(name.as_bytes(), valid.to_lowercase().as_bytes()),
            *valid,
        )
    });
    scored
        .filter(|(edits, _)| *edits <= limit)
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, valid)| valid)
}

/// Edit distance, in which swapping two neighbours is one edit. A library for it would be one more
/// crate in every user's build.
fn edits(a: &[u8], b: &[u8]) -> usize {
    let mut rows = vec![Vec::new(), (0..=b.len()).collect()];
    for i in 0..a.len() {
        let mut row = vec![i + 1];
        for j in 0..b.len() {
            let replace = rows[1][j] + usize::from(a[i] != b[j]);
            let swapped = i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j];
            let swap = if swapped {
                rows[0][j - 1] + 1
            } else {
                usize::MAX
            };
            row.push(replace.min(swap).min(row[j] + 1).min(rows[1][j + 1] + 1));
        }
        rows.remove(0);
        rows.push(row);
    }
    rows[1][b.len()]
}
