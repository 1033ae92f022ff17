//! Identifiers: raw ones, and the words in them.

use proc_macro2::{Ident, Span};
use syn::Member;
use syn::ext::IdentExt as _;

/// A name as a template writes it: without `r#`.
pub(crate) fn plain(ident: &Ident) -> String {
    ident.unraw().to_string()
}

pub(crate) fn of_member(member: &Member) -> String {
    match member {
        Member::Named(ident) => plain(ident),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The same name as the macro's own token, so that the user's lints pass over it.
pub(crate) fn respan(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(Span::call_site());
    ident
}

/// A variable for a field. That of a tuple struct's `0` is `_0`.
pub(crate) fn variable(member: &Member) -> Ident {
    match member {
        Member::Named(ident) => respan(ident),
        Member::Unnamed(index) => derived(&format!("_{}", index.index)),
    }
}

pub(crate) fn derived(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

/// A variable that no name of the user's can clash with.
pub(crate) fn local(name: &str) -> Ident {
    // Hygiene alone would not keep a constant of the same name from becoming the pattern.
    Ident::new(&format!("__{name}"), Span::mixed_site())
}

/// The lower-case words of a name in any case: `HTTPError` and `http_error` have the same two.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split('_').filter(|part| !part.is_empty()) {
        let letters: Vec<char> = part.chars().collect();
        for (index, letter) in letters.iter().enumerate() {
            let starts_word = index == 0
                || letter.is_uppercase()
                    && (!letters[index - 1].is_uppercase()
                        || letters
                            .get(index + 1)
                            .is_some_and(|next| next.is_lowercase()));
            if starts_word {
                words.push(String::new());
            }
            if let Some(word) = words.last_mut() {
                word.extend(letter.to_lowercase());
            }
        }
    }
    words
}

/// An entry's name as an enum variant.
pub(crate) fn variant(name: &str) -> String {
    let mut camel = String::new();
    for word in words(name) {
        let mut letters = word.chars();
        camel.extend(
            letters
                .next()
                .into_iter()
                .flat_map(char::to_uppercase)
                .chain(letters),
        );
    }
    if camel.starts_with(char::is_alphabetic) && camel != "Self" {
        camel
    } else {
        format!("Key{camel}")
    }
}
