//! The impls of `KeyPart` and `StableId`.

use keyschema_core::markdown::{code, rustdoc};
use proc_macro2::TokenStream;
use quote::quote;

use super::bodies::{self, Bodies, probe};
use super::fields::PartField;
use super::form::{Form, Format};
use super::model::{Part, PartTrait};
use crate::emit::assertions::{guard, require_key_part, require_stable_id};
use crate::names;
use crate::push::Push as _;

pub(crate) fn emit(part: &Part<'_>) -> TokenStream {
    let mut items = key_part_impl(part);
    if part.derived == PartTrait::StableId {
        items.push(stable_id_impl(part));
    }
    items.push(required_traits(part));

    let spelled = impl_header(part, &quote!(__keyschema::Spelled for));
    items.push(quote!(#[automatically_derived] #[doc(hidden)] #spelled {}));

    match &part.form {
        Form::Displayed(field) => items.push(displayed_impl(part, field)),
        Form::Composite(format) if !is_generic(part) => {
            let ident = &part.input.ident;
            let shape = quote!(<#ident as __keyschema::KeyPart>::PART_SHAPE);
            let guard = format_guard(part, format, &shape);
            items.push(quote!(const _: () = #guard;));
        }
        _ => {}
    }

    let krate = &part.krate;
    quote! {
        #[allow(long_running_const_eval)]
        const _: () = {
            use #krate::__private::{self as __keyschema, NoKeyPart as _};

            #items
        };
    }
}

fn key_part_impl(part: &Part<'_>) -> TokenStream {
    let Bodies {
        mut shape,
        write,
        read,
    } = bodies::bodies(part);

    // The format of a generic type can be checked only where the type is used.
    if let Form::Composite(format) = &part.form
        && is_generic(part)
    {
        let guard = format_guard(part, format, &quote!(const { #shape }));
        shape = quote!({ #guard; #shape });
    }

    let mut is_owned = quote!(true);
    for field in &part.fields.in_key {
        let probe = probe(field);
        is_owned.push(quote!(&& #probe::IS_OWNED));
    }

    let docs = text_note(part);
    let header = impl_header(part, &quote!(__keyschema::KeyPart for));
    let writer = bodies::writer();
    let text = bodies::text();
    let opt_outs = opt_outs(part);
    quote! {
        #[doc = #docs]
        #[automatically_derived]
        #header {
            const PART_SHAPE: &'static __keyschema::Shape = #shape;
            const PART_IS_OWNED: ::core::primitive::bool = #is_owned;

            #[inline(always)]
            fn write_part(&self, #writer: &mut __keyschema::Writer<'_>) {
                #write
            }

            #[inline]
            fn read_part(#text: &::core::primitive::str) -> __keyschema::Option<Self> {
                #read
            }

            #opt_outs
        }
    }
}

fn stable_id_impl(part: &Part<'_>) -> TokenStream {
    let mut docs = TokenStream::new();
    for reason in &part.reasons {
        let paragraph = format!("Declared stable. Reason: {}\n", rustdoc(reason));
        docs.push(quote!(#[doc = #paragraph]));
    }

    let header = impl_header(part, &quote!(__keyschema::StableId for));
    quote! {
        #docs
        #[automatically_derived]
        #header {}
    }
}

/// The one place that needs `Display` and `FromStr`, so that a type without them gives one error.
fn displayed_impl(part: &Part<'_>, field: &PartField) -> TokenStream {
    let header = impl_header(part, &TokenStream::new());
    let ty = &field.declared;
    quote! {
        #header {
            #[inline]
            fn __keyschema_displayed() -> __keyschema::Displayed<#ty> {
                __keyschema::Displayed::<#ty>::new()
            }
        }
    }
}

/// All of an impl before its braces. `trait_for` is `Trait for`, or empty for an inherent one.
fn impl_header(part: &Part<'_>, trait_for: &TokenStream) -> TokenStream {
    let generics = &part.input.generics;
    let bound = match (&part.form, part.derived) {
        (Form::Displayed(_), _) => quote!(::core::fmt::Display + ::core::str::FromStr),
        _ if part.pattern.is_some() => quote!(__keyschema::KeyPart + __keyschema::Text),
        (_, PartTrait::KeyPart) => quote!(__keyschema::KeyPart),
        (_, PartTrait::StableId) => quote!(__keyschema::StableId),
    };

    let mut predicates = TokenStream::new();
    for field in &part.fields.in_key {
        if field.ty.is_generic(generics) {
            let ty = &field.declared;
            predicates.push(quote!(#ty: #bound,));
        }
    }
    if let Some(clause) = &generics.where_clause {
        let declared = &clause.predicates;
        predicates.push(quote!(#declared));
    }

    let ident = names::respan(&part.input.ident);
    let (impl_generics, ty_generics, _) = generics.split_for_impl();
    quote!(impl #impl_generics #trait_for #ident #ty_generics where #predicates)
}

/// Asserts the derived trait of each field whose type is concrete. The others have a bound.
fn required_traits(part: &Part<'_>) -> TokenStream {
    let mut statements = TokenStream::new();
    if matches!(part.form, Form::Displayed(_) | Form::Invalid) || part.pattern.is_some() {
        return statements;
    }

    for field in &part.fields.in_key {
        if field.looks_unstable || field.ty.is_generic(&part.input.generics) {
            continue;
        }

        statements.push(match part.derived {
            PartTrait::KeyPart => require_key_part(&field.ty),
            PartTrait::StableId => require_stable_id(&field.ty),
        });
    }
    statements
}

fn is_generic(part: &Part<'_>) -> bool {
    !part.input.generics.params.is_empty()
}

/// Checks that a format reads in only one way.
fn format_guard(part: &Part<'_>, format: &Format, shape: &TokenStream) -> TokenStream {
    let name = names::plain(&part.input.ident);
    let check = quote!(__keyschema::ambiguous_format(#shape, #name));
    guard(format.span, &check)
}

/// The method that tells a catalog which rules the type and its fields set aside.
fn opt_outs(part: &Part<'_>) -> TokenStream {
    if !cfg!(feature = "catalog") {
        return TokenStream::new();
    }

    let all = names::local("opt_outs");
    let subject = format!("{} is declared stable", names::plain(&part.input.ident));

    let mut statements = TokenStream::new();
    for reason in &part.reasons {
        statements.push(quote!(#all.push((#subject, #reason));));
    }
    for field in &part.fields.in_key {
        let probe = probe(field);
        statements.push(quote!(#probe::opt_outs(#all);));
    }
    quote!(fn part_opt_outs(#all: &mut __keyschema::OptOuts) { #statements })
}

/// Says whether the type holds text, which decides whether accessors return a `Result`.
fn text_note(part: &Part<'_>) -> String {
    const HOLDS_TEXT: &str = "It holds text, so an accessor that takes it returns a `Result`.";
    const HOLDS_NO_TEXT: &str = "It holds no text, so an accessor never refuses it.";

    if let Some(pattern) = &part.pattern {
        return format!("{HOLDS_TEXT} The text must match {}.", code(pattern.source));
    }
    if let Form::Displayed(_) = part.form {
        return HOLDS_TEXT.to_owned();
    }

    let mut unknown = Vec::new();
    for field in &part.fields.in_key {
        match field.ty.likely_shape() {
            Some(shape) if shape.has_text() => return HOLDS_TEXT.to_owned(),
            Some(_) => {}
            None => unknown.push(code(&field.ty.name)),
        }
    }

    if unknown.is_empty() {
        return HOLDS_NO_TEXT.to_owned();
    }
    format!(
        "It holds text if {} does, and then an accessor that takes it returns a `Result`.",
        unknown.join(" or "),
    )
}
