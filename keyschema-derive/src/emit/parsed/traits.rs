//! The enum's `Debug`, `Clone`, `PartialEq`, `Eq` and `Hash`, each where its values have it.
//!
//! Every variant holds the ID, and most hold nothing else. So one function finds the ID, and where
//! it can, an impl has arms only for the variants with more. That is quicker to compile.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::variants::Variant;
use crate::emit::context::Context;
use crate::emit::values;
use crate::model::{Value, ValueList};
use crate::names;
use crate::push::Push as _;
use crate::value_type::Class;

pub(in crate::emit) fn trait_impls(cx: &Context<'_>, variants: &[Variant<'_>]) -> TokenStream {
    let parsed = ParsedEnum {
        ident: &cx.parsed,
        id: cx.schema.tag.field.as_deref(),
        variants,
        opaque_types: opaque_types(cx, variants),
    };

    let mut impls = parsed.id_function(cx);
    impls.push(parsed.debug_impl());
    impls.push(parsed.clone_impl());
    impls.push(parsed.partial_eq_impl());
    impls.push(parsed.implement(&quote!(Eq), &TokenStream::new()));
    impls.push(parsed.hash_impl());
    impls
}

/// The fields' types that may lack a trait, each once.
fn opaque_types(cx: &Context<'_>, variants: &[Variant<'_>]) -> Vec<TokenStream> {
    let mut all = ValueList::default();
    for variant in variants {
        all.add_all(cx.schema.tag.field.as_slice());
        all.add_all(&variant.key.accessor.inputs);
    }

    let mut seen = Vec::new();
    let mut types = Vec::new();
    for value in &all {
        if value.ty.class == Class::Opaque && !seen.contains(&value.ty.text.as_str()) {
            seen.push(&value.ty.text);
            types.push(values::parsed_type(cx, &value.ty));
        }
    }
    types
}

struct ParsedEnum<'a> {
    ident: &'a Ident,
    id: Option<&'a Value>,
    variants: &'a [Variant<'a>],
    opaque_types: Vec<TokenStream>,
}

impl ParsedEnum<'_> {
    /// The standard derives would demand the trait of every value. A bound under `for<>` is
    /// allowed to be false, and then the impl just does not apply.
    fn implement(&self, trait_name: &TokenStream, items: &TokenStream) -> TokenStream {
        let ident = self.ident;
        let types = &self.opaque_types;
        quote! {
            #[automatically_derived]
            impl __keyschema::#trait_name for #ident
            where
                #(for<'key> #types: __keyschema::#trait_name),*
            {
                #items
            }
        }
    }

    /// An enum with no variants has no value, and rustc would warn of code that pretends it has.
    fn unless_empty(&self, body: TokenStream) -> TokenStream {
        if self.variants.is_empty() {
            quote!(match *self {})
        } else {
            body
        }
    }

    fn id_function(&self, cx: &Context<'_>) -> TokenStream {
        let (Some(id), [_, ..]) = (self.id, self.variants) else {
            return TokenStream::new();
        };

        let parsed = self.ident;
        let key = names::local("key");
        let field = &id.variable;
        let ty = values::parsed_type(cx, &id.ty);

        let mut patterns = TokenStream::new();
        for Variant { ident, .. } in self.variants {
            patterns.push(quote!(| #parsed::#ident { ref #field, .. }));
        }
        quote! {
            #[inline]
            fn __keyschema_id(#key: &#parsed) -> &#ty {
                match *#key { #patterns => #field }
            }
        }
    }

    /// Statements that run `visit(label, reference)` for each field of `self`.
    fn for_each_field(&self, visit: &dyn Fn(&str, &TokenStream) -> TokenStream) -> TokenStream {
        let mut statements = match self.id {
            Some(id) => visit(&names::plain(&id.variable), &quote!(__keyschema_id(self))),
            None => TokenStream::new(),
        };

        let mut arms = TokenStream::new();
        for variant in self.variants {
            let mut visits = TokenStream::new();
            for input in &variant.key.accessor.inputs {
                let field = &input.variable;
                visits.push(visit(&names::plain(field), &quote!(#field)));
            }

            if !visits.is_empty() {
                let pattern = pattern(variant);
                arms.push(quote!(#pattern => { #visits }));
            }
        }

        statements.push(quote!(match *self { #arms _ => {} }));
        statements
    }

    fn debug_impl(&self) -> TokenStream {
        let formatter = names::local("formatter");
        let output = names::local("output");

        let mut name_arms = TokenStream::new();
        for Variant { ident, name, .. } in self.variants {
            name_arms.push(quote!(Self::#ident { .. } => #name,));
        }
        let fields = self.for_each_field(&|label, value| quote!(#output.field(#label, #value);));

        let body = self.unless_empty(quote! {
            let mut #output = #formatter.debug_struct(match *self { #name_arms });
            #fields
            #output.finish()
        });
        let method = quote! {
            fn fmt(&self, #formatter: &mut __keyschema::Formatter<'_>) -> __keyschema::fmt::Result {
                #body
            }
        };
        self.implement(&quote!(Debug), &method)
    }

    fn clone_impl(&self) -> TokenStream {
        let mut clone_id = TokenStream::new();
        let mut id_field = TokenStream::new();
        if let Some(id) = self.id {
            let field = &id.variable;
            let copy = names::local("id");
            clone_id = quote!(let #copy = __keyschema::Clone::clone(__keyschema_id(self)););
            id_field = quote!(#field: #copy,);
        }

        let mut arms = TokenStream::new();
        for variant in self.variants {
            let mut fields = id_field.clone();
            for input in &variant.key.accessor.inputs {
                let field = &input.variable;
                fields.push(quote!(#field: __keyschema::Clone::clone(#field),));
            }

            let pattern = pattern(variant);
            let ident = &variant.ident;
            arms.push(quote!(#pattern => Self::#ident { #fields },));
        }

        let body = self.unless_empty(quote!(#clone_id match *self { #arms }));
        let method = quote! {
            #[inline]
            fn clone(&self) -> Self { #body }
        };
        self.implement(&quote!(Clone), &method)
    }

    fn partial_eq_impl(&self) -> TokenStream {
        let other = names::local("other");

        let mut conditions = Vec::new();
        conditions.push(quote! {
            __keyschema::discriminant(self) == __keyschema::discriminant(#other)
        });
        if self.id.is_some() {
            conditions.push(quote!(*__keyschema_id(self) == *__keyschema_id(#other)));
        }

        let mut arms = TokenStream::new();
        for variant in self.variants {
            if !variant.key.accessor.inputs.is_empty() {
                arms.push(equality_arm(variant));
            }
        }
        conditions.push(quote!(match (self, #other) { #arms _ => true }));

        let body = self.unless_empty(quote!(#(#conditions)&&*));
        let method = quote! {
            #[inline]
            fn eq(&self, #other: &Self) -> ::core::primitive::bool { #body }
        };
        self.implement(&quote!(PartialEq), &method)
    }

    fn hash_impl(&self) -> TokenStream {
        let hasher = names::local("hasher");
        let hash = |value: &TokenStream| quote!(__keyschema::Hash::hash(#value, #hasher););

        let mut statements = hash(&quote!(&__keyschema::discriminant(self)));
        statements.push(self.for_each_field(&|_, value| hash(value)));

        let body = self.unless_empty(statements);
        let method = quote! {
            #[inline]
            fn hash<H: __keyschema::Hasher>(&self, #hasher: &mut H) { #body }
        };
        self.implement(&quote!(Hash), &method)
    }
}

/// Matches `*self`, and borrows each field but the ID under its own name.
fn pattern(variant: &Variant<'_>) -> TokenStream {
    let mut bindings = TokenStream::new();
    for input in &variant.key.accessor.inputs {
        let field = &input.variable;
        bindings.push(quote!(ref #field,));
    }

    let ident = &variant.ident;
    quote!(Self::#ident { #bindings .. })
}

/// Matches `(self, other)`, and compares each field but the ID.
fn equality_arm(variant: &Variant<'_>) -> TokenStream {
    let mut other_bindings = TokenStream::new();
    let mut comparisons = Vec::new();
    for input in &variant.key.accessor.inputs {
        let field = &input.variable;
        let other = names::local(&format!("other{}", comparisons.len()));
        other_bindings.push(quote!(#field: ref #other,));
        comparisons.push(quote!(*#field == *#other));
    }

    let pattern = pattern(variant);
    let ident = &variant.ident;
    quote!((&#pattern, &Self::#ident { #other_bindings .. }) => #(#comparisons)&&*,)
}
