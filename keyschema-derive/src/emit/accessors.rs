//! The methods of the handle, and those of the struct, which forward to them.

use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::Emitter;
use super::types::Outcome;
use crate::model::{Accessor, Argument, Call, Group, Key, Piece, Template, Value};
use crate::names;
use crate::template::{Token, Written, flatten};

/// A method of the handle.
pub(super) struct Method<'a> {
    pub(super) ident: Ident,
    pub(super) docs: String,
    pub(super) inputs: &'a [Rc<Value>],
    pub(super) returns: TokenStream,
    pub(super) body: TokenStream,
}

impl Emitter<'_> {
    /// The handle's methods, and the struct's.
    pub(super) fn accessors(&self) -> (TokenStream, TokenStream) {
        let krate = self.krate;
        let (mut on_handle, mut on_struct) = (TokenStream::new(), self.constructor());
        for (index, key) in self.schema.keys.iter().enumerate() {
            let docs = self.key_docs(key);
            let template = &key.template.text;
            let Some(method) = self.method(self.key(index, key, docs.clone())) else {
                continue;
            };
            on_handle.extend(method);
            on_struct.extend(self.forward(
                &key.accessor,
                "key",
                &docs,
                &key.accessor.inputs,
                &quote!(#krate::Key),
                Some(template),
            ));
            if !key.accessor.inputs.is_empty() {
                on_handle.extend(self.method(self.pattern(index, key)));
            }
            if !key.was.is_empty() {
                on_handle.extend(self.method(self.old_names(index, key, &key.was_inputs())));
            }
        }
        for group in &self.schema.groups {
            let (docs, checked) = (self.group_docs(group), self.checked_by(&group.members));
            let Some(method) = self.method(self.group(group, docs.clone(), &checked)) else {
                continue;
            };
            on_handle.extend(method);
            on_struct.extend(self.forward(
                &group.accessor,
                "keys",
                &docs,
                &checked,
                &quote!(#krate::SameSlot),
                None,
            ));
        }
        #[cfg(feature = "lua")]
        for (of_handle, of_struct) in self
            .schema
            .scripts
            .iter()
            .filter_map(|script| self.script(script))
        {
            on_handle.extend(of_handle);
            on_struct.extend(of_struct);
        }
        (on_handle, on_struct)
    }

    pub(super) fn method(
        &self,
        Method {
            ident,
            docs,
            inputs,
            returns,
            body,
        }: Method<'_>,
    ) -> Option<TokenStream> {
        let (vis, lifetime) = (&self.schema.input.vis, Self::lifetime(inputs));
        let parameters = inputs.iter().map(|input| self.parameter(input));
        self.define("handle", &names::plain(&ident)).then(|| {
            quote! {
                #[doc = #docs]
                #[inline]
                #vis fn #ident #lifetime(&self, #(#parameters),*) -> #returns {
                    #body
                }
            }
        })
    }

    /// `T::keys(id)`.
    fn constructor(&self) -> TokenStream {
        let (tag, vis) = (&self.schema.tag, &self.schema.input.vis);
        let (private, handle, layout) = (&self.private, &self.handle, &self.layout);
        let parts = nest(flatten(&tag.tokens).iter().filter_map(|token| match token {
            Token::Literal(text) => Some(quote!(#text)),
            _ => tag.field.as_ref().map(|field| self.part(field)),
        }));
        let outcome = self.outcome(&tag.field);
        let body = match outcome {
            Outcome::Plain if tag.is_untagged() => quote!(#handle(#private::Tag::NONE)),
            Outcome::Plain => quote!(#handle(#private::Tag::new(#parts))),
            _ => {
                let template = Written(&tag.tokens).to_string();
                self.settle(
                    &outcome,
                    &quote!(#private::Tag::checked(&#layout, #template, #parts, #handle)),
                )
            }
        };
        let (docs, lifetime) = (self.constructor_docs(), Self::lifetime(&tag.field));
        let (parameter, returns) = (
            tag.field.as_ref().map(|id| self.parameter(id)),
            self.returns(&outcome, &quote!(#handle)),
        );
        quote! {
            #[doc = #docs]
            #[inline(always)]
            #vis fn keys #lifetime(#parameter) -> #returns {
                #body
            }
        }
    }

    /// The struct's `<name>_<suffix>`. `checked` is what the handle's method may refuse.
    pub(super) fn forward(
        &self,
        accessor: &Accessor,
        suffix: &str,
        docs: &str,
        checked: &[Rc<Value>],
        ty: &TokenStream,
        template: Option<&str>,
    ) -> Option<TokenStream> {
        let (private, id) = (&self.private, &self.schema.tag.field);
        let argument = |value: &Rc<Value>| match (&value.field, &value.variable) {
            (Some(member), _) => value.ty.borrow(&quote!(self.#member)),
            (None, variable) => quote!(#variable),
        };
        let (method, arguments, id_argument) = (
            names::respan(&accessor.ident),
            accessor.inputs.iter().map(argument),
            id.as_ref().map(argument),
        );
        let (handle, call) = (
            quote!(Self::keys(#id_argument)),
            quote!(.#method(#(#arguments),*)),
        );

        let outcome = self.outcome(id.iter().chain(checked));
        let body = match self.outcome(id) {
            Outcome::Plain => quote!(#handle #call),
            of_tag => {
                let mut handle = self.lift(&of_tag, &handle);
                if let Some(template) = template {
                    handle = quote!(#private::tag_for(#handle, #template));
                }
                let handle = self.attempt(&Outcome::Checked, &handle, &outcome);
                self.settle(
                    &outcome,
                    &self.lift(&self.outcome(checked), &quote!((#handle) #call)),
                )
            }
        };
        let name = format!("{}_{suffix}", accessor.name);
        let (vis, ident, returns) = (
            &self.schema.input.vis,
            names::derived(&name),
            self.returns(&outcome, ty),
        );
        let (lifetime, parameters) = (
            Self::lifetime(accessor.params()),
            accessor.params().map(|param| self.parameter(param)),
        );
        self.define("struct", &name).then(|| {
            quote! {
                #[doc = #docs]
                #[inline]
                #vis fn #ident #lifetime(&self, #(#parameters),*) -> #returns {
                    #body
                }
            }
        })
    }

    fn key<'k>(&self, index: usize, key: &'k Key, docs: String) -> Method<'k> {
        let (krate, layout, inputs) = (self.krate, &self.layout, &key.accessor.inputs);
        let outcome = self.outcome(inputs);
        let body = self.fixed_key(index).unwrap_or_else(|| {
            let parts = self.parts(&key.template);
            match outcome {
                Outcome::Plain => quote!(self.0.key(&#layout, #index, #parts)),
                _ => self.settle(
                    &outcome,
                    &quote!(self.0.checked_key(&#layout, #index, #parts)),
                ),
            }
        });
        Method {
            ident: names::respan(&key.accessor.ident),
            docs,
            inputs,
            returns: self.returns(&outcome, &quote!(#krate::Key)),
            body,
        }
    }

    /// Builds a key that has nothing but literal text around its tag.
    fn fixed_key(&self, index: usize) -> Option<TokenStream> {
        let (key, layout) = (&self.schema.keys[index], &self.layout);
        let (before, after) = (fixed(&key.template.before)?, fixed(&key.template.after)?);
        let is_fixed = key.accessor.inputs.is_empty()
            && self.schema.prefix.is_none()
            && !self.schema.tag.is_untagged();
        is_fixed.then(|| quote!(self.0.fixed_key(&#layout, #index, #before, #after)))
    }

    pub(super) fn parts(&self, template: &Template) -> TokenStream {
        let layout = &self.layout;
        let part = |piece: &Piece| match piece {
            Piece::Literal(text) => quote!(#text),
            Piece::Value(value) => self.part(value),
            Piece::Repeat => quote!(self.0.value(&#layout)),
        };
        let prefix = self
            .schema
            .prefix
            .is_some()
            .then(|| quote!(__KEYSCHEMA_PREFIX()));
        let before = prefix.into_iter().chain(template.before.iter().map(part));
        nest(
            before
                .chain(template.has_tag.then(|| quote!(&self.0)))
                .chain(template.after.iter().map(part)),
        )
    }

    fn pattern(&self, index: usize, key: &Key) -> Method<'_> {
        let (private, layout) = (&self.private, &self.layout);
        let prefix = self.prefix_text();
        Method {
            ident: names::derived(&format!("{}_pattern", key.accessor.name)),
            docs: self.pattern_docs(key),
            inputs: &[],
            returns: quote!(#private::String),
            body: quote!(#private::pattern(&#layout, #index, #prefix, &self.0)),
        }
    }

    fn old_names<'k>(&self, index: usize, key: &Key, inputs: &'k [Rc<Value>]) -> Method<'k> {
        let (krate, private, layout) = (self.krate, &self.private, &self.layout);
        let outcome = self.outcome(inputs);
        let args = key
            .accessor
            .inputs
            .iter()
            .map(|input| Argument::Value(Rc::clone(input), Span::call_site()));
        let current = self.call(
            &Call {
                key: index,
                args: args.collect(),
            },
            &outcome,
        );
        let prefix = self.prefix_text();
        let old = key.was.iter().enumerate().map(|(position, template)| {
            let parts = self.parts(template);
            quote!(#private::earlier_name(&#layout.entries[#index].was[#position], #parts))
        });
        Method {
            ident: names::derived(&format!("{}_was", key.accessor.name)),
            docs: self.old_names_docs(key),
            inputs,
            returns: self.returns(&outcome, &quote!(#krate::OldNames)),
            body: self.succeed(
                &outcome,
                &quote!(#private::old_names(&#layout, #prefix, #current, #private::vec![#(#old),*])),
            ),
        }
    }

    fn group<'g>(&self, group: &'g Group, docs: String, checked: &[Rc<Value>]) -> Method<'g> {
        let (krate, outcome) = (self.krate, self.outcome(checked));
        let keys: Vec<_> = group
            .members
            .iter()
            .map(|member| self.call(member, &outcome))
            .collect();
        Method {
            ident: names::respan(&group.accessor.ident),
            docs,
            inputs: &group.accessor.inputs,
            returns: self.returns(&outcome, &quote!(#krate::SameSlot)),
            body: self.succeed(&outcome, &self.same_slot(&keys)),
        }
    }

    pub(super) fn same_slot(&self, keys: &[TokenStream]) -> TokenStream {
        let private = &self.private;
        match ["One", "Two", "Three", "Four"]
            .get(keys.len().wrapping_sub(1))
            .map(|name| names::derived(name))
        {
            Some(variant) => quote!(#private::group(#private::Keys::#variant([#(#keys),*]))),
            None => quote!(#private::group(#private::Keys::Many(#private::vec![#(#keys),*]))),
        }
    }

    /// The inputs of the keys that `calls` build, any of which could be refused.
    pub(super) fn checked_by<'c>(
        &self,
        calls: impl IntoIterator<Item = &'c Call>,
    ) -> Vec<Rc<Value>> {
        calls
            .into_iter()
            .flat_map(|call| &self.schema.keys[call.key].accessor.inputs)
            .cloned()
            .collect()
    }

    /// Builds one key inside a method of the handle that has the outcome `outer`.
    pub(super) fn call(&self, call: &Call, outer: &Outcome) -> TokenStream {
        // Unlike a call, this is sure to be inlined, which saves moving the key.
        if let Some(key) = self.fixed_key(call.key) {
            return key;
        }
        let accessor = &self.schema.keys[call.key].accessor;
        let args = call.args.iter().map(|arg| match arg {
            Argument::Value(value, span) => locate(self.borrowed(value), *span),
            Argument::Constant(constant) => quote!(#constant),
        });
        let method = names::respan(&accessor.ident);
        self.attempt(
            &self.outcome(&accessor.inputs),
            &quote!(Self::#method(self, #(#args),*)),
            outer,
        )
    }
}

/// `(a, (b, c))`.
fn nest(parts: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    parts
        .rev()
        .reduce(|rest, part| quote!((#part, #rest)))
        .unwrap_or_else(|| quote!(""))
}

fn fixed(pieces: &[Piece]) -> Option<&str> {
    match pieces {
        [] => Some(""),
        [Piece::Literal(text)] => Some(text),
        _ => None,
    }
}

/// Makes errors in `tokens` point at `span`, without changing what their names refer to.
pub(super) fn locate(tokens: TokenStream, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        token.set_span(token.span().located_at(span));
        token
    };
    tokens.into_iter().map(relocate).collect()
}
