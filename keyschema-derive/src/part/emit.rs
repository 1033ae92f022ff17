//! The impls of `KeyPart` and `StableId`.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Field, Form, Part};
use crate::emit::{escape, guard, require};
use crate::names;
use crate::template::Token;
use crate::value_type::ValueType;

/// The bodies of a `KeyPart` impl.
struct Bodies {
    shape: TokenStream,
    write: TokenStream,
    read: TokenStream,
}

impl Part<'_> {
    pub(super) fn emit(&self) -> TokenStream {
        let (krate, ident) = (&self.krate, names::respan(&self.input.ident));
        let private = quote!(#krate::__private);
        let (writer, text) = (names::local("writer"), names::local("text"));
        let Bodies { shape, write, read } = self.bodies(&private, &quote!(#writer), &quote!(#text));

        let part_trait = if self.is_stable_id {
            quote!(#krate::StableId)
        } else {
            quote!(#krate::KeyPart)
        };
        let (mut bounds, mut requirements, mut is_owned) =
            (TokenStream::new(), TokenStream::new(), quote!(true));
        for Field {
            ty, looks_unstable, ..
        } in &self.fields
        {
            let value = ValueType::new(ty, &self.input.ident);
            let is_displayed = matches!(self.form, Form::Displayed);
            if value.is_generic(&self.input.generics) {
                let bound = if is_displayed {
                    quote!(::core::fmt::Display + ::core::str::FromStr)
                } else {
                    part_trait.clone()
                };
                bounds.extend(quote!(#ty: #bound,));
            } else if !is_displayed && !looks_unstable && !matches!(self.form, Form::Invalid) {
                requirements.extend(require(
                    krate,
                    &value.with_lifetime("static"),
                    self.is_stable_id,
                ));
            }
            is_owned.extend(quote!(&& #private::Probe::<#ty>::IS_OWNED));
        }
        let (impl_generics, ty_generics, declared) = self.input.generics.split_for_impl();
        let declared = declared.map(|clause| &clause.predicates);
        let where_clause = quote!(where #bounds #declared);
        let shape = self.guarded(&private, shape, &mut requirements);

        if let (Form::Displayed, [Field { ty, .. }]) = (&self.form, &self.fields[..]) {
            requirements.extend(quote! {
                impl #impl_generics #ident #ty_generics #where_clause {
                    #[inline]
                    fn __keyschema_displayed() -> #private::Displayed<#ty> {
                        #private::Displayed::<#ty>::new()
                    }
                }
            });
        }

        let opt_outs = cfg!(feature = "catalog").then(|| {
            let (all, types, reasons) = (
                names::local("opt_outs"),
                self.fields.iter().map(|field| field.ty),
                &self.reasons,
            );
            let subject = format!("{} is declared stable", names::plain(&ident));
            quote! {
                fn part_opt_outs(#all: &mut #private::OptOuts) {
                    #(#all.push((#subject, #reasons));)*
                    #(#private::Probe::<#types>::opt_outs(#all);)*
                }
            }
        });
        let stable_id = self.is_stable_id.then(|| {
            let docs = self
                .reasons
                .iter()
                .map(|reason| format!("Declared stable. Reason: {}\n", escape(reason)));
            quote! {
                #(#[doc = #docs])*
                #[automatically_derived]
                impl #impl_generics #krate::StableId for #ident #ty_generics #where_clause {}
            }
        });
        quote! {
            #[allow(long_running_const_eval)]
            const _: () = {
                use #private::NoKeyPart as _;

                #[automatically_derived]
                impl #impl_generics #krate::KeyPart for #ident #ty_generics #where_clause {
                    const PART_SHAPE: &'static #private::Shape = #shape;
                    const PART_IS_OWNED: ::core::primitive::bool = #is_owned;

                    #[inline(always)]
                    fn write_part(&self, #writer: &mut #private::Writer<'_>) {
                        #write
                    }

                    #[inline]
                    fn read_part(#text: &::core::primitive::str) -> #private::Option<Self> {
                        #read
                    }

                    #opt_outs
                }

                #stable_id
                #requirements
            };
        }
    }

    /// Checks that a format reads in one way: at once, or for a generic type wherever it is used.
    fn guarded(
        &self,
        private: &TokenStream,
        shape: TokenStream,
        checks: &mut TokenStream,
    ) -> TokenStream {
        let Form::Format(format, _) = &self.form else {
            return shape;
        };
        let (krate, ident, name) = (
            &self.krate,
            &self.input.ident,
            names::plain(&self.input.ident),
        );
        let check = |shape: &TokenStream| {
            guard(
                private,
                format.span(),
                &quote!(#private::ambiguous_format(#shape, #name)),
            )
        };
        if self.input.generics.params.is_empty() {
            let check = check(&quote!(<#ident as #krate::KeyPart>::PART_SHAPE));
            checks.extend(quote!(const _: () = #check;));
            shape
        } else {
            let check = check(&quote!(const { #shape }));
            quote!({ #check; #shape })
        }
    }

    fn bodies(&self, private: &TokenStream, writer: &TokenStream, text: &TokenStream) -> Bodies {
        let markers = &self.markers;
        let build = |values: TokenStream| quote!(#private::Some(Self { #values #(#markers: ::core::marker::PhantomData,)* }));
        match (&self.form, &self.fields[..]) {
            (Form::Newtype, [Field { member, ty, .. }]) => Bodies {
                shape: quote!(#private::Probe::<#ty>::SHAPE),
                write: quote!(#private::Probe::<#ty>::write(&self.#member, #writer);),
                read: build(quote!(#member: #private::Probe::<#ty>::read(#text)?,)),
            },
            (Form::Displayed, [Field { member, .. }]) => Bodies {
                shape: quote!(&#private::Shape::Text),
                write: quote!(Self::__keyschema_displayed().write(&self.#member, #writer);),
                read: build(quote!(#member: Self::__keyschema_displayed().read(#text)?,)),
            },
            (Form::Format(_, tokens), fields) => {
                let (mut pieces, mut write, mut values) =
                    (Vec::new(), TokenStream::new(), Vec::new());
                let split = names::local("fields");
                for token in tokens {
                    if let Token::Literal(literal) = token {
                        pieces.push(quote!(#private::Piece::Literal(#literal)));
                        write.extend(quote!(#writer.literal(#literal);));
                    } else if let Some(Field {
                        member, name, ty, ..
                    }) = fields
                        .iter()
                        .find(|field| *token == Token::Placeholder(field.name.clone()))
                    {
                        let position = values.len();
                        pieces.push(
                            quote!(#private::Piece::Value(#name, #private::Probe::<#ty>::SHAPE)),
                        );
                        write
                            .extend(quote!(#private::Probe::<#ty>::write(&self.#member, #writer);));
                        values.push(
                            quote!(#member: #private::Probe::<#ty>::read(#split[#position])?,),
                        );
                    }
                }
                let (krate, count, built) = (&self.krate, values.len(), build(quote!(#(#values)*)));
                Bodies {
                    shape: quote!(&#private::Shape::Composite(&[#(#pieces),*])),
                    write,
                    read: quote! {
                        let #split = #private::split::<#count>(<Self as #krate::KeyPart>::PART_SHAPE, #text)?;
                        #built
                    },
                }
            }
            (Form::Words(words), _) => {
                let (variants, words): (Vec<_>, Vec<_>) = words
                    .iter()
                    .map(|(variant, word)| (names::respan(variant), word))
                    .unzip();
                Bodies {
                    shape: quote!(&#private::Shape::Words(&[#(#words),*])),
                    write: quote!(#writer.word(match *self { #(Self::#variants {} => #words,)* });),
                    read: quote!(match #text { #(#words => #private::Some(Self::#variants {}),)* _ => #private::None }),
                }
            }
            // Text among the fields still decides whether callers expect a `Result`.
            (_, fields) => {
                let types = fields.iter().map(|field| field.ty);
                Bodies {
                    shape: quote!(if false #(|| #private::Probe::<#types>::HAS_TEXT)* { &#private::Shape::Text } else { &#private::Shape::Words(&[]) }),
                    write: TokenStream::new(),
                    read: quote!(#private::None),
                }
            }
        }
    }
}
