//! The static description, and the checks that the compiler runs on it and on the types.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::Emitter;
use crate::model::{Key, Piece, Template, Value, push_unique};
use crate::names;
use crate::template::Token;
use crate::value_type::Class;

impl Emitter<'_> {
    pub(super) fn layout(&self) -> TokenStream {
        let (schema, private, layout) = (self.schema, &self.private, &self.layout);
        let tag = schema.tag.tokens.iter().filter_map(|token| match token {
            Token::Literal(text) => Some(quote!(#private::Piece::Literal(#text))),
            Token::Placeholder(_) => schema
                .tag
                .field
                .as_ref()
                .map(|field| self.value_piece(field)),
            Token::Open | Token::Close => None,
        });
        let krate = self.krate;
        let prefix = schema.prefix.as_ref().map(|function| {
            quote!(const __KEYSCHEMA_PREFIX: fn() -> &'static #krate::Prefix = #function;)
        });
        let entries = schema.keys.iter().map(|key| {
            let was: Vec<_> = key
                .was
                .iter()
                .map(|old| self.entry(key, old, None))
                .collect();
            self.entry(key, &key.template, Some(&was))
        });
        let (requirements, guards) = (self.requirements(), self.guards());
        quote! {
            static #layout: #private::Layout =
                #private::Layout { tag: &[#(#tag),*], entries: &[#(#entries),*] };
            #prefix
            #requirements
            #guards
        }
    }

    /// The environment's prefix, as a `&str`.
    pub(super) fn prefix_text(&self) -> TokenStream {
        match self.schema.prefix {
            Some(_) => quote!(__KEYSCHEMA_PREFIX().as_str()),
            None => quote!(""),
        }
    }

    pub(super) fn option(&self, value: Option<impl quote::ToTokens>) -> TokenStream {
        let private = &self.private;
        value.map_or_else(
            || quote!(#private::None),
            |value| quote!(#private::Some(#value)),
        )
    }

    /// `was` is `None` if `template` is itself an earlier name.
    fn entry(&self, key: &Key, template: &Template, was: Option<&[TokenStream]>) -> TokenStream {
        let private = &self.private;
        let piece = |piece: &Piece| match (piece, &self.schema.tag.field, was) {
            (Piece::Literal(text), ..) => quote!(#private::Piece::Literal(#text)),
            (Piece::Value(value), ..) | (Piece::Repeat, Some(value), None) => {
                self.value_piece(value)
            }
            (Piece::Repeat, ..) => quote!(#private::Piece::TagValue),
        };
        let (before, after) = (
            template.before.iter().map(piece),
            template.after.iter().map(piece),
        );
        let (text, ttl) = (
            &template.text,
            self.option(key.ttl.as_ref().map(|ttl| ttl.millis)),
        );
        let (rivals, was) = was.map_or((&[][..], &[][..]), |was| (&key.rivals[..], was));
        let name = &key.accessor.name;
        let redis_type = self.option(key.redis_type.map(|redis_type| {
            let variant = names::derived(&format!("{redis_type:?}"));
            quote!(#private::RedisType::#variant)
        }));
        quote! {
            #private::Entry {
                name: #name,
                redis_type: #redis_type,
                template: #text,
                before: &[#(#before),*],
                after: &[#(#after),*],
                ttl_ms: #ttl,
                rivals: &[#(#rivals),*],
                was: &[#(#was),*],
            }
        }
    }

    fn value_piece(&self, value: &Value) -> TokenStream {
        let (private, name, shape) = (&self.private, &value.name, self.shape(&value.ty));
        quote!(#private::Piece::Value(#name, #shape))
    }

    /// Asserts each value's trait once, where its type is written.
    fn requirements(&self) -> TokenStream {
        let tag = &self.schema.tag;
        let mut parts: Vec<Rc<Value>> = Vec::new();
        for key in &self.schema.keys {
            let opaque = key
                .was_inputs()
                .into_iter()
                .filter(|input| input.ty.class == Class::Opaque);
            opaque.for_each(|input| push_unique(&mut parts, &input));
        }
        let id = tag
            .field
            .iter()
            .filter(|id| id.ty.class == Class::Opaque && !tag.looks_unstable && !tag.is_disputed);
        let values = id
            .map(|id| (id, true))
            .chain(parts.iter().map(|part| (part, false)));
        let requirements: TokenStream = values
            .map(|(value, stable)| require(self.krate, &value.ty.with_lifetime("static"), stable))
            .collect();
        if requirements.is_empty() {
            requirements
        } else {
            quote!(const _: () = { #requirements };)
        }
    }

    fn guards(&self) -> TokenStream {
        let (keys, layout) = (&self.schema.keys, &self.layout);
        let is_text = |key: &Key| {
            key.template
                .values()
                .any(|value| value.ty.class == Class::Text)
        };
        let mut guards = Vec::new();
        for (index, key) in keys.iter().enumerate().filter(|(_, key)| key.is_sound) {
            let span = key.template.literal.span();
            if key.template.values().count() > 1 {
                guards.push(guard(
                    &self.private,
                    span,
                    &quote!(#layout.ambiguity(#index)),
                ));
            }
            // One guard for all rivals: an entry that collides with three others is one mistake.
            let rivals = key
                .rivals
                .iter()
                .filter(|&&rival| rival < index && !is_text(key) && !is_text(&keys[rival]));
            if rivals.count() > 0 {
                guards.push(guard(
                    &self.private,
                    span,
                    &quote!(#layout.collision(#index)),
                ));
            }
        }
        quote!(#(#[allow(long_running_const_eval)] const _: () = #guards;)*)
    }
}

/// A statement that fails to compile, at `ty`, unless that is a `StableId` or a `KeyPart`.
pub(crate) fn require(krate: &TokenStream, ty: &TokenStream, stable: bool) -> TokenStream {
    if stable {
        quote!(let _ = <#ty as #krate::StableId>::PART_IS_STABLE;)
    } else {
        quote!(let _ = <#ty as #krate::KeyPart>::PART_IS_STR;)
    }
}

/// An expression that fails to evaluate, at `span`, if `check` gives a message.
pub(crate) fn guard(private: &TokenStream, span: Span, check: &TokenStream) -> TokenStream {
    let message = names::local("message");
    let fail = quote_spanned!(span=> ::core::panic!("{}", #message.as_str()));
    quote!(if let #private::Some(#message) = #check { #fail })
}
