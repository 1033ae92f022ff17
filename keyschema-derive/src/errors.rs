//! Collects mistakes, so that one compilation shows them all.

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;

use crate::push::Push as _;

#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn add(&mut self, at: &dyn ToTokens, message: &str) {
        self.push(syn::Error::new_spanned(at, message));
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    /// Fills `cell` with a setting that may be given only once.
    pub(crate) fn set_once<T>(&mut self, cell: &mut Option<T>, name: &Ident, value: T) {
        match cell {
            Some(_) => self.add_repeated(name),
            None => *cell = Some(value),
        }
    }

    fn add_repeated(&mut self, name: &Ident) {
        self.add(name, &format!("`{name}` is given twice; keep one"));
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn to_compile_errors(&self) -> TokenStream {
        let mut tokens = TokenStream::new();
        for error in &self.0 {
            tokens.push(error.to_compile_error());
        }
        tokens
    }
}

/// An error for a parser to return.
pub(crate) fn error_at(name: &Ident, message: &str) -> syn::Error {
    syn::Error::new(name.span(), message)
}
