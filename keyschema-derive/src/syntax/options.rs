//! `#[keyschema(..)]` and `#[hash_tag(..)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt as _;
use syn::parse::ParseStream;
use syn::{Attribute, ExprPath, LitStr, Path, Token};

use crate::errors::{Errors, nearest, unknown};

/// The options of all three derives. Each place says which of them it takes.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) constant_tag: Option<Reason>,
    pub(crate) untagged: Option<Ident>,
    pub(crate) prefix: Option<ExprPath>,
    pub(crate) format: Option<LitStr>,
    pub(crate) rename: Option<LitStr>,
    pub(crate) stable: Option<Reason>,
    pub(crate) display: Option<Ident>,
    krate: Option<Path>,
}

/// Why a rule does not apply.
pub(crate) struct Reason {
    pub(crate) option: Ident,
    pub(crate) text: String,
}

impl Options {
    pub(crate) fn parse(
        attrs: &[Attribute],
        attribute: &str,
        allowed: &[&str],
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self::default();
        super::merged(attrs, attribute, errors, |input, errors| {
            let name = input.call(Ident::parse_any)?;
            let text = name.to_string();
            if allowed.contains(&text.as_str()) {
                return options.parse_value(&text, &name, input, errors);
            }
            // Going on as if the slip were not there keeps it from causing more errors.
            if let Some(meant) = nearest(&text, allowed) {
                let _ = options.parse_value(meant, &name, input, &mut Errors::default());
            }
            Err(syn::Error::new(
                name.span(),
                unknown("option", &text, allowed),
            ))
        });
        options
    }

    fn parse_value(
        &mut self,
        option: &str,
        name: &Ident,
        input: ParseStream<'_>,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let expected = |example: &str| {
            syn::Error::new(name.span(), format!("expected `{option} = {example}`"))
        };
        let string = || {
            input
                .parse::<Token![=]>()
                .and_then(|_| input.parse::<LitStr>())
        };
        let equals = || input.parse::<Token![=]>();
        match option {
            "untagged" => errors.set_once(&mut self.untagged, name, name.clone()),
            "display" => errors.set_once(&mut self.display, name, name.clone()),
            "prefix" => errors.set_once(
                &mut self.prefix,
                name,
                equals()
                    .and_then(|_| input.parse())
                    .map_err(|_| expected("path::to::function"))?,
            ),
            "crate" => errors.set_once(
                &mut self.krate,
                name,
                equals()
                    .and_then(|_| Path::parse_mod_style(input))
                    .ok()
                    .filter(|path| path.segments.iter().all(|segment| segment.ident != "Self"))
                    .ok_or_else(|| expected("path::to::keyschema"))?,
            ),
            "format" => errors.set_once(
                &mut self.format,
                name,
                string().map_err(|_| expected("\"<a>:<b>\""))?,
            ),
            "rename" => errors.set_once(
                &mut self.rename,
                name,
                string().map_err(|_| expected("\"word\""))?,
            ),
            _ => {
                let text = string().map(|text| text.value()).unwrap_or_default();
                let is_blank = text.trim().is_empty();
                let cell = if option == "stable" {
                    &mut self.stable
                } else {
                    &mut self.constant_tag
                };
                errors.set_once(
                    cell,
                    name,
                    Reason {
                        option: name.clone(),
                        text,
                    },
                );
                if is_blank {
                    let message = format!(
                        "`{option}` needs a reason, for the docs: `{option} = \"why this is safe\"`"
                    );
                    return Err(syn::Error::new(name.span(), message));
                }
            }
        }
        Ok(())
    }

    /// The path of the runtime crate.
    pub(crate) fn krate(&self) -> TokenStream {
        self.krate
            .as_ref()
            .map_or_else(|| quote!(::keyschema), ToTokens::to_token_stream)
    }
}
