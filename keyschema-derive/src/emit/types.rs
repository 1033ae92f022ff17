//! Signatures for values whose types the macro may know only by name.
//!
//! Integers and text get plain signatures. Any other type gets aliases that the compiler works
//! out through `Probe`, each with a readable twin under `cfg(doc)`.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Emitter;
use crate::model::Value;
use crate::names;
use crate::value_type::{Class, ValueType};

#[derive(Default)]
pub(super) struct Aliases {
    by_meaning: HashMap<String, Ident>,
    /// For inside the anonymous constant.
    pub(super) inner: TokenStream,
    /// For beside the struct, where the parsed enum is.
    pub(super) outer: TokenStream,
}

/// Whether a call returns `T` or `Result<T, Error>`.
#[derive(Clone)]
pub(super) enum Outcome {
    Plain,
    Checked,
    /// Named by a `Flag` and by an alias that applies it.
    Depends {
        flag: Ident,
        alias: Ident,
    },
}

impl Emitter<'_> {
    /// The name of the alias with this meaning. `define` runs only the first time.
    fn alias(&self, meaning: String, define: impl FnOnce(&Ident, &mut Aliases)) -> Ident {
        let aliases = &mut *self.aliases.borrow_mut();
        if let Some(name) = aliases.by_meaning.get(&meaning) {
            return name.clone();
        }
        let name = names::derived(&format!("__{}{}", self.handle, aliases.by_meaning.len()));
        define(&name, aliases);
        aliases.by_meaning.insert(meaning, name.clone());
        name
    }

    pub(super) fn probe(&self, ty: &ValueType) -> TokenStream {
        let (private, ty) = (&self.private, ty.with_lifetime("static"));
        quote!(#private::Probe::<#ty>)
    }

    pub(super) fn shape(&self, ty: &ValueType) -> TokenStream {
        let (krate, private, tokens) = (self.krate, &self.private, ty.with_lifetime("static"));
        match ty.class {
            Class::Integer | Class::Text => quote!(<#tokens as #krate::KeyPart>::PART_SHAPE),
            Class::Opaque => {
                let probe = self.probe(ty);
                quote!(#probe::SHAPE)
            }
            Class::Invalid => quote!(&#private::Shape::Words(&[])),
        }
    }

    /// The `Declared` that says which arguments an opaque type takes.
    fn declared(&self, ty: &ValueType) -> TokenStream {
        let lifetime = ty.has_lifetime().then(|| quote!(<'key>));
        let (private, named, probe) = (&self.private, ty.with_lifetime("key"), self.probe(ty));
        let name = self.alias(format!("declared {named}"), |name, aliases| {
            aliases.inner.extend(quote! {
                #[cfg(not(doc))]
                type #name #lifetime = #private::Declared<#named, { #probe::TAKES }>;
                #[cfg(doc)]
                type #name #lifetime = #named;
            });
        });
        quote!(#name #lifetime)
    }

    /// `<'key>`, if a parameter needs it.
    pub(super) fn lifetime<'v>(
        values: impl IntoIterator<Item = &'v Rc<Value>>,
    ) -> Option<TokenStream> {
        let mut types = values.into_iter().map(|value| &value.ty);
        types
            .any(|ty| ty.class == Class::Opaque && ty.has_lifetime())
            .then(|| quote!(<'key>))
    }

    pub(super) fn parameter(&self, value: &Value) -> TokenStream {
        let (krate, variable, ty) = (self.krate, &value.variable, &value.ty.tokens);
        if let Some(signature) = &value.signature {
            return quote!(#variable: #signature);
        }
        match value.ty.class {
            Class::Integer => quote!(#variable: impl ::core::borrow::Borrow<#ty>),
            Class::Text => quote!(#variable: impl ::core::convert::AsRef<::core::primitive::str>),
            Class::Opaque => {
                let declared = self.declared(&value.ty);
                quote!(#variable: impl #krate::AsPart<#declared>)
            }
            Class::Invalid => quote!(#variable: impl ::core::marker::Sized),
        }
    }

    /// A parameter as a reference to its declared type, or to `str`.
    pub(super) fn borrowed(&self, value: &Value) -> TokenStream {
        let (krate, variable, ty) = (self.krate, &value.variable, &value.ty.tokens);
        match value.ty.class {
            Class::Integer => quote!(::core::borrow::Borrow::<#ty>::borrow(&#variable)),
            Class::Text => {
                quote!(::core::convert::AsRef::<::core::primitive::str>::as_ref(&#variable))
            }
            Class::Opaque => {
                let declared = self.declared(&value.ty);
                quote!(#krate::AsPart::<#declared>::as_part(&#variable))
            }
            Class::Invalid => quote!(""),
        }
    }

    /// A parameter as one of a key's `Parts`.
    pub(super) fn part(&self, value: &Value) -> TokenStream {
        let (private, borrowed) = (&self.private, self.borrowed(value));
        quote!(#private::Value(#borrowed))
    }

    /// What a parsed key holds for a value, and the function that makes it from text.
    pub(super) fn owned(&self, ty: &ValueType) -> (TokenStream, TokenStream) {
        let (krate, private, tokens) = (self.krate, &self.private, ty.with_lifetime("static"));
        match ty.class {
            Class::Integer => (
                tokens.clone(),
                quote!(<#tokens as #krate::KeyPart>::read_part),
            ),
            Class::Text | Class::Invalid => (
                quote!(#private::String),
                quote!(<#private::String as #krate::KeyPart>::read_part),
            ),
            Class::Opaque => {
                let probe = self.probe(ty);
                let flag = self.alias(format!("parses {tokens}"), |name, aliases| {
                    aliases.outer.extend(quote! {
                        type #name = #private::Flag<{ use #private::NoKeyPart as _; #probe::PARSES_AS_ITSELF }>;
                    });
                });
                let parse = quote!(<#flag as #private::Parse<#tokens>>);
                let owned = self.alias(format!("owned {tokens}"), |name, aliases| {
                    aliases.outer.extend(quote! {
                        #[cfg(not(doc))]
                        type #name = #parse::Owned;
                        #[cfg(doc)]
                        type #name = #tokens;
                    });
                });
                (quote!(#owned), quote!(#parse::parse))
            }
        }
    }

    /// The outcome of a call that takes these values unchecked.
    pub(super) fn outcome<'v>(&self, values: impl IntoIterator<Item = &'v Rc<Value>>) -> Outcome {
        let mut opaque: Vec<&ValueType> = Vec::new();
        for value in values {
            match value.ty.class {
                Class::Text => return Outcome::Checked,
                Class::Opaque => opaque.push(&value.ty),
                Class::Integer | Class::Invalid => {}
            }
        }
        if opaque.is_empty() {
            return Outcome::Plain;
        }
        let private = &self.private;
        let probes = opaque.iter().map(|ty| self.probe(ty));
        let has_text = quote!(#(#probes::HAS_TEXT)||*);
        let flag = self.alias(format!("flag {has_text}"), |name, aliases| {
            aliases
                .inner
                .extend(quote!(type #name = #private::Flag<{ #has_text }>;));
        });
        let alias = self.alias(format!("outcome {flag}"), |name, aliases| {
            let documented = self.documented_outcome(&opaque);
            aliases.inner.extend(quote! {
                #[cfg(not(doc))]
                type #name<__T> = <#flag as #private::Fallibility>::Of<__T>;
                #[cfg(doc)]
                type #name<__T> = #documented;
            });
        });
        Outcome::Depends { flag, alias }
    }

    /// Docs may trust a well-known name. Code may not: `Uuid` could be the user's own.
    fn documented_outcome(&self, opaque: &[&ValueType]) -> TokenStream {
        let krate = self.krate;
        let unknown = opaque
            .iter()
            .filter(|ty| super::docs::known_example(ty).is_none());
        let unknown: Vec<_> = unknown.map(|ty| ty.with_lifetime("static")).collect();
        match &unknown[..] {
            _ if opaque.iter().any(|ty| ty.name == "Escaped") => {
                self.returns(&Outcome::Checked, &quote!(__T))
            }
            [] => quote!(__T),
            [ty] => quote!(#krate::ResultIfText<__T, #ty>),
            types => quote!(#krate::ResultIfText<__T, (#(#types),*)>),
        }
    }

    pub(super) fn returns(&self, outcome: &Outcome, ty: &TokenStream) -> TokenStream {
        let krate = self.krate;
        match outcome {
            Outcome::Plain => ty.clone(),
            Outcome::Checked => quote!(::core::result::Result<#ty, #krate::Error>),
            Outcome::Depends { alias, .. } => quote!(#alias<#ty>),
        }
    }

    /// Turns a `Result` into what a call with this outcome returns.
    pub(super) fn settle(&self, outcome: &Outcome, result: &TokenStream) -> TokenStream {
        let private = &self.private;
        match outcome {
            Outcome::Plain => {
                quote!(<#private::Flag<false> as #private::Fallibility>::settle(#result))
            }
            Outcome::Checked => result.clone(),
            Outcome::Depends { flag, .. } => {
                quote!(<#flag as #private::Fallibility>::settle(#result))
            }
        }
    }

    /// Turns what a call with this outcome returns into a `Result`.
    pub(super) fn lift(&self, outcome: &Outcome, call: &TokenStream) -> TokenStream {
        let private = &self.private;
        match outcome {
            Outcome::Plain => quote!(::core::result::Result::Ok(#call)),
            Outcome::Checked => call.clone(),
            Outcome::Depends { flag, .. } => quote!(<#flag as #private::Fallibility>::lift(#call)),
        }
    }

    /// `Ok(value)`, for a function with this outcome.
    pub(super) fn succeed(&self, outcome: &Outcome, value: &TokenStream) -> TokenStream {
        match outcome {
            Outcome::Plain => value.clone(),
            _ => self.settle(outcome, &self.lift(&Outcome::Plain, value)),
        }
    }

    /// `call?`, for a call with the outcome `inner` in a function with the outcome `outer`.
    pub(super) fn attempt(
        &self,
        inner: &Outcome,
        call: &TokenStream,
        outer: &Outcome,
    ) -> TokenStream {
        if let Outcome::Plain = inner {
            return call.clone();
        }
        let (value, result) = (names::local("value"), self.lift(inner, call));
        let failure = self.settle(outer, &quote!(::core::result::Result::Err(#value)));
        quote! {
            match #result {
                ::core::result::Result::Ok(#value) => #value,
                ::core::result::Result::Err(#value) => return #failure,
            }
        }
    }
}
