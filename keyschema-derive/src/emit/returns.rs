//! Whether a method returns `T` or `Result<T, Error>`, and the expressions that go between the two.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::aliases::Place;
use super::context::Context;
use super::values::probe;
use crate::model::{Value, ValueList};
use crate::names;
use crate::value_type::Class;

/// Whether a call can refuse its values.
#[derive(Clone)]
pub(super) enum Fails {
    Never,
    /// It takes text, or a key to compare with the tag.
    Sometimes,
    /// If one of these holds text, which only the compiler can tell. No two have the same type.
    IfText(ValueList),
}

impl Fails {
    /// For a call that takes these values unchecked.
    pub(super) fn taking(values: &[Rc<Value>]) -> Self {
        let mut opaque = ValueList::default();
        for value in values {
            let is_new_type = !opaque.iter().any(|known| known.ty.text == value.ty.text);
            match value.ty.class {
                Class::Text => return Self::Sometimes,
                Class::Opaque if is_new_type => opaque.add(value),
                _ => {}
            }
        }

        if opaque.is_empty() {
            Self::Never
        } else {
            Self::IfText(opaque)
        }
    }

    /// For a call that makes both calls.
    pub(super) fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Sometimes, _) | (_, Self::Sometimes) => Self::Sometimes,
            (Self::Never, only) | (only, Self::Never) => only.clone(),
            (Self::IfText(values), Self::IfText(others)) => {
                let mut all = values.clone();
                all.add_all(others);
                Self::taking(&all)
            }
        }
    }

    /// As far as well-known names tell. Only docs may trust this.
    pub(super) fn by_name(&self) -> Self {
        let Self::IfText(values) = self else {
            return self.clone();
        };

        let mut unknown = ValueList::default();
        for value in values {
            match value.ty.likely_shape() {
                Some(shape) if shape.has_text() => return Self::Sometimes,
                Some(_) => {}
                None => unknown.add(value),
            }
        }
        Self::taking(&unknown)
    }
}

/// What a method returns.
#[derive(Clone)]
pub(super) struct Returns {
    /// The `T`.
    pub(super) value: TokenStream,
    pub(super) fails: Fails,
}

impl Returns {
    /// The return type in the signature.
    pub(super) fn ty(&self, cx: &Context<'_>) -> TokenStream {
        let value = &self.value;

        match &self.fails {
            Fails::Never => value.clone(),
            Fails::Sometimes => quote!(__keyschema::Result<#value, __keyschema::Error>),
            Fails::IfText(values) => {
                let alias = self.return_alias(cx, values);
                quote!(#alias<#value>)
            }
        }
    }

    /// Makes what the method returns out of a `Result`.
    pub(super) fn of_result(&self, cx: &Context<'_>, result: TokenStream) -> TokenStream {
        if let Fails::Sometimes = self.fails {
            return result;
        }

        let returned = self.returned_impl(cx);
        quote!(#returned::from_result(#result))
    }

    /// Makes what the method returns out of a `T`.
    pub(super) fn of_value(&self, cx: &Context<'_>, value: TokenStream) -> TokenStream {
        match self.fails {
            Fails::Never => value,
            _ => self.of_result(cx, quote!(__keyschema::Ok(#value))),
        }
    }

    /// Makes a `Result` out of a call of the method.
    pub(super) fn to_result(&self, cx: &Context<'_>, call: TokenStream) -> TokenStream {
        match self.fails {
            Fails::Never => quote!(__keyschema::Ok(#call)),
            Fails::Sometimes => call,
            Fails::IfText(_) => {
                let returned = self.returned_impl(cx);
                quote!(#returned::into_result(#call))
            }
        }
    }

    /// `result?`, in the method's body.
    pub(super) fn try_result(&self, cx: &Context<'_>, result: &TokenStream) -> TokenStream {
        let inside = names::local("value");
        let failure = self.of_result(cx, quote!(__keyschema::Err(#inside)));
        quote! {
            match #result {
                __keyschema::Ok(#inside) => #inside,
                __keyschema::Err(#inside) => return #failure,
            }
        }
    }

    fn returned_impl(&self, cx: &Context<'_>) -> TokenStream {
        let value = &self.value;

        match &self.fails {
            Fails::IfText(values) => {
                let errors = errors_alias(cx, values);
                quote!(<#errors as __keyschema::Returned<#value>>)
            }
            _ => quote!(<[__keyschema::Error; 0] as __keyschema::Returned<#value>>),
        }
    }

    /// An alias with the parameter `T`. Where well-known names decide it, docs show the plain type.
    fn return_alias(&self, cx: &Context<'_>, values: &ValueList) -> Ident {
        let errors = errors_alias(cx, values);

        let meaning = format!("returned {errors}");
        cx.aliases.get(meaning, Place::Inner, &|alias| {
            let real = quote!(type #alias<__T> = <#errors as __keyschema::Returned<__T>>::Type;);
            let documented = Self {
                value: quote!(__T),
                fails: self.fails.by_name(),
            };
            if let Fails::IfText(_) = documented.fails {
                return real;
            }

            let plain = documented.ty(cx);
            quote! {
                #[cfg(not(doc))]
                #real
                #[cfg(doc)]
                type #alias<__T> = #plain;
            }
        })
    }
}

/// `[Error; 1]` if one of `values` holds text, and else `[Error; 0]`.
///
/// It is an array because rustdoc evaluates the length of one, and no other constant in a type. So
/// the reader sees the answer, even through another crate.
fn errors_alias(cx: &Context<'_>, values: &ValueList) -> Ident {
    let mut meaning = "errors".to_owned();
    for value in values {
        meaning += " | ";
        meaning += &value.ty.text;
    }

    cx.aliases.get(meaning, Place::Inner, &|alias| {
        let mut probes = Vec::new();
        for value in values {
            probes.push(probe(&value.ty));
        }
        quote! {
            type #alias =
                [__keyschema::Error; (#(#probes::HAS_TEXT)||*) as ::core::primitive::usize];
        }
    })
}
