//! Joins generated code.

use std::iter;

use proc_macro2::TokenStream;

pub(crate) trait Push {
    /// Appends `tokens` whole. `extend(tokens)` would fetch them from the compiler and hand them
    /// back one by one, which shows in every user's compile time.
    fn push(&mut self, tokens: TokenStream);
}

impl Push for TokenStream {
    fn push(&mut self, tokens: TokenStream) {
        self.extend(iter::once(tokens));
    }
}
