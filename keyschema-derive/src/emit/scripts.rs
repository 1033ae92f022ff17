//! The methods that prepare a script's call, and their docs.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::quote;
use syn::spanned::Spanned as _;

use super::Emitter;
use super::accessors::{Method, locate};
use super::docs::{code, described, escape, link, row, summary};
use super::types::Outcome;
use crate::model::{Checking, Piece, Script, ScriptArg, ScriptKey, Template, Value};
use crate::names;
use crate::value_type::Class;

impl Emitter<'_> {
    /// The handle's method, and the struct's.
    pub(super) fn script(&self, script: &Script) -> Option<(TokenStream, TokenStream)> {
        let (krate, private, reply, source) =
            (self.krate, &self.private, &script.reply, &script.source);
        let mut checked = self.checked_by(script.keys.iter().filter_map(ScriptKey::call));
        checked.extend(script.keys.iter().filter_map(ScriptKey::passed).cloned());
        let outcome = self.outcome(&checked);

        let (keys, args) = (self.script_keys(script, &outcome), names::local("args"));
        let pushes = script
            .args
            .iter()
            .map(|arg| self.push_arg(arg, &quote!(#args)));
        let (sha, count) = (sha(script), script.args.len());
        let watched = script
            .file
            .as_ref()
            .and_then(|path| path.to_str())
            .map(|path| {
                quote!(
                    const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);
                )
            });
        let call = self.succeed(
            &outcome,
            &quote!(#private::script_call(#source, #sha, #keys, #args)),
        );
        let ty = quote!(#krate::ScriptCall<#reply>);
        let docs = described(&script.accessor, &self.script_facts(script));
        let method = self.method(Method {
            ident: names::respan(&script.accessor.ident),
            docs: docs.clone(),
            inputs: &script.accessor.inputs,
            returns: self.returns(&outcome, &ty),
            body: quote! {
                #watched
                let mut #args = #private::Arguments::with_capacity(#count);
                #(#pushes)*
                #call
            },
        })?;
        Some((
            method,
            self.forward(&script.accessor, "script", &docs, &checked, &ty, None)?,
        ))
    }

    fn script_keys(&self, script: &Script, outcome: &Outcome) -> TokenStream {
        let (krate, private) = (self.krate, &self.private);
        let (mut keys, mut more) = (Vec::new(), quote!([]));
        for key in &script.keys {
            match key {
                ScriptKey::Entry(call) => keys.push(self.call(call, outcome)),
                ScriptKey::Passed(key) => {
                    let key = &key.variable;
                    keys.push(quote!(#krate::Key::clone(&#key)));
                }
                ScriptKey::More(rest) => {
                    let rest = &rest.variable;
                    more = quote!(#rest[..]);
                }
            }
        }
        if script.keys.iter().all(|key| key.call().is_some()) {
            return self.same_slot(&keys);
        }
        let template = crate::template::Written(&self.schema.tag.tokens).to_string();
        let joined = quote!(#private::join(&self.0, #template, #private::vec![#(#keys),*], &#more));
        self.attempt(&Outcome::Checked, &joined, outcome)
    }

    fn push_arg(&self, arg: &ScriptArg, args: &TokenStream) -> TokenStream {
        let layout = &self.layout;
        let at_type = |value: &Rc<Value>| {
            let variable = &value.variable;
            locate(quote!(&#variable), value.ty.tokens.span())
        };
        match arg {
            ScriptArg::Plain(value) if value.ty.class == Class::Integer => {
                self.push_arg(&ScriptArg::Part(Rc::clone(value)), args)
            }
            ScriptArg::Plain(value) => {
                let value = at_type(value);
                quote!(#args.push(#value);)
            }
            ScriptArg::Slice(value) => {
                let value = at_type(value);
                quote!(#args.extend(#value);)
            }
            ScriptArg::Part(value) => {
                let part = self.part(value);
                quote!(#args.spell(#part);)
            }
            ScriptArg::TagValue => quote!(#args.spell(self.0.value(&#layout));),
            ScriptArg::Prefix(key) => {
                let Template {
                    literal,
                    before,
                    after,
                    ..
                } = &self.schema.keys[*key].template;
                let known = |pieces: &[Piece]| {
                    pieces
                        .iter()
                        .take_while(|piece| !matches!(piece, Piece::Value(_)))
                        .cloned()
                        .collect()
                };
                let parts = self.parts(&Template {
                    literal: literal.clone(),
                    text: String::new(),
                    has_tag: true,
                    before: known(before),
                    after: known(after),
                });
                quote!(#args.spell(#parts);)
            }
        }
    }

    /// KEYS and ARGV as they are declared.
    pub(super) fn script_lists(&self, script: &Script) -> [Vec<String>; 2] {
        let keys = script.keys.iter().map(|key| match key {
            ScriptKey::Entry(call) => self.written_call(call),
            ScriptKey::Passed(value) => value.name.clone(),
            ScriptKey::More(value) => format!("..{}", value.name),
        });
        let args = script.args.iter().map(|arg| match arg {
            ScriptArg::Plain(value) | ScriptArg::Part(value) => value.name.clone(),
            ScriptArg::Slice(value) => format!("..{}", value.name),
            ScriptArg::TagValue => self.schema.tag.name().unwrap_or_default().to_owned(),
            ScriptArg::Prefix(key) => format!("prefix({})", self.schema.keys[*key].accessor.name),
        });
        [keys.collect(), args.collect()]
    }

    fn script_cells(&self, script: &Script) -> [String; 3] {
        let [keys, args] = self.script_lists(script).map(|names| match &names[..] {
            [] => "none".to_owned(),
            names => names
                .iter()
                .map(|name| code(name))
                .collect::<Vec<_>>()
                .join(", "),
        });
        let mut notes = match &script.checking {
            Checking::Full => "Checked.".to_owned(),
            Checking::Partial => {
                "Only partly checked: some command or key could not be followed.".to_owned()
            }
            Checking::Off(reason) => format!("Unchecked. Reason: {}", escape(reason)),
        };
        if !script.is_portable() {
            notes.insert_str(0, "It builds keys from a prefix, so it is not portable to servers that insist on declared keys. ");
        }
        [keys, args, notes]
    }

    fn script_facts(&self, script: &Script) -> String {
        let [keys, args, notes] = self.script_cells(script);
        format!("Prepares a call of a Lua script. KEYS: {keys}. ARGV: {args}. {notes}")
    }

    pub(super) fn script_table(&self) -> String {
        let rows = self.schema.scripts.iter().map(|script| {
            let [keys, args, notes] = self.script_cells(script);
            row(&[
                &link(&script.accessor),
                &keys,
                &args,
                &notes,
                &summary(&script.accessor),
            ])
        });
        let heading = "\n# Scripts\n\n| Script | KEYS | ARGV | Checks | Description |\n|---|---|---|---|---|\n";
        if self.schema.scripts.is_empty() {
            String::new()
        } else {
            heading.to_owned() + &rows.collect::<String>()
        }
    }
}

pub(super) fn sha(script: &Script) -> String {
    sha1_smol::Sha1::from(&script.source).digest().to_string()
}
