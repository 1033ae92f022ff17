//! Code that has the compiler refuse what a macro cannot see. All three derives use it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::names;
use crate::value_type::ValueType;

/// A statement that fails to compile, at `ty`, unless that is a `KeyPart`.
pub(crate) fn require_key_part(ty: &ValueType) -> TokenStream {
    let ty = ty.with_lifetime("static");
    quote!(let _ = <#ty as __keyschema::KeyPart>::PART_IS_STR;)
}

/// A statement that fails to compile, at `ty`, unless that is a `StableId`.
pub(crate) fn require_stable_id(ty: &ValueType) -> TokenStream {
    let ty = ty.with_lifetime("static");
    quote!(let _ = <#ty as __keyschema::StableId>::PART_IS_STABLE;)
}

/// A statement that fails to compile, at `ty`, unless that is a `Codec`.
pub(crate) fn require_codec(ty: &ValueType) -> TokenStream {
    let ty = ty.with_lifetime("static");
    quote!(let _ = <#ty as __keyschema::Codec>::FORMAT;)
}

/// An expression that fails to evaluate, at `span`, if `check` gives a message.
pub(crate) fn guard(span: Span, check: &TokenStream) -> TokenStream {
    let message = names::local("message");
    let fail = quote_spanned!(span=> ::core::panic!("{}", #message.as_str()));
    quote!(if let __keyschema::Some(#message) = #check { #fail })
}
