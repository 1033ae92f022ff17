//! `#[keyschema(..)]` and `#[hash_tag(..)]`.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt as _;
use syn::parse::ParseStream;
use syn::{Attribute, ExprPath, LitStr, Path, Token};

use super::list::read_attributes;
use crate::errors::{Errors, error_at};
use crate::suggest::{nearest, unknown};

/// The options of all three derives. Each place says which of them it takes.
#[derive(Default)]
pub(crate) struct Options {
    pub(crate) constant_tag: Option<Reason>,
    pub(crate) untagged: Option<Ident>,
    pub(crate) prefix: Option<PrefixSource>,
    pub(crate) retired: Vec<LitStr>,
    pub(crate) pattern: Option<LitStr>,
    pub(crate) format: Option<LitStr>,
    pub(crate) rename: Option<LitStr>,
    pub(crate) stable: Option<Reason>,
    pub(crate) display: Option<Ident>,
    krate: Option<TokenStream>,
}

pub(crate) enum PrefixSource {
    /// With its path.
    Function(TokenStream),
    /// Each call takes it.
    Argument,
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
        read_attributes(attrs, attribute, errors, &mut |input, errors| {
            options.read_option(input, allowed, errors)
        });
        options
    }

    /// The path of the runtime crate.
    pub(crate) fn krate(&self) -> TokenStream {
        match &self.krate {
            Some(path) => path.clone(),
            None => quote!(::keyschema),
        }
    }

    fn read_option(
        &mut self,
        input: ParseStream<'_>,
        allowed: &[&str],
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let name = Ident::parse_any(input)?;
        let option = name.to_string();
        if allowed.contains(&option.as_str()) {
            return self.read_value(&option, &name, input, errors);
        }

        // Going on as if the slip were not there keeps it from causing more errors.
        if let Some(meant) = nearest(&option, allowed) {
            let _ = self.read_value(meant, &name, input, &mut Errors::default());
        }
        Err(error_at(&name, &unknown("option", &option, allowed)))
    }

    /// `name` is how `option` was spelled.
    fn read_value(
        &mut self,
        option: &str,
        name: &Ident,
        input: ParseStream<'_>,
        errors: &mut Errors,
    ) -> syn::Result<()> {
        let expected = |example: &str| error_at(name, &format!("expected `{option} = {example}`"));

        match option {
            "untagged" => errors.set_once(&mut self.untagged, name, name.clone()),
            "display" => errors.set_once(&mut self.display, name, name.clone()),
            "prefix" if !input.peek(Token![=]) => {
                errors.set_once(&mut self.prefix, name, PrefixSource::Argument)
            }
            "prefix" => match function_path(input) {
                Some(path) => errors.set_once(&mut self.prefix, name, PrefixSource::Function(path)),
                None => return Err(expected("path::to::function")),
            },
            "crate" => match crate_path(input) {
                Some(path) => errors.set_once(&mut self.krate, name, path),
                None => return Err(expected("path::to::keyschema")),
            },
            "format" => match string(input) {
                Some(format) => errors.set_once(&mut self.format, name, format),
                None => return Err(expected("\"<a>:<b>\"")),
            },
            "pattern" => match string(input) {
                Some(pattern) => errors.set_once(&mut self.pattern, name, pattern),
                None => return Err(expected("\"[a-z0-9]+\"")),
            },
            "retired" => match string(input) {
                Some(template) => self.retired.push(template),
                None => return Err(expected("\"template\"")),
            },
            "rename" => match string(input) {
                Some(word) => errors.set_once(&mut self.rename, name, word),
                None => return Err(expected("\"word\"")),
            },
            "stable" => read_reason(&mut self.stable, option, name, input, errors)?,
            _ => read_reason(&mut self.constant_tag, option, name, input, errors)?,
        }
        Ok(())
    }
}

fn read_reason(
    cell: &mut Option<Reason>,
    option: &str,
    name: &Ident,
    input: ParseStream<'_>,
    errors: &mut Errors,
) -> syn::Result<()> {
    let text = match string(input) {
        Some(literal) => literal.value(),
        None => String::new(),
    };
    let is_blank = text.trim().is_empty();

    // Even a blank reason sets the rule aside, or one mistake would give two errors.
    let reason = Reason {
        option: name.clone(),
        text,
    };
    errors.set_once(cell, name, reason);

    if is_blank {
        let message =
            format!("`{option}` needs a reason, for the docs: `{option} = \"why this is safe\"`");
        return Err(error_at(name, &message));
    }
    Ok(())
}

/// `= "text"`.
fn string(input: ParseStream<'_>) -> Option<LitStr> {
    input.parse::<Token![=]>().ok()?;
    input.parse().ok()
}

/// `= path::to::function`.
fn function_path(input: ParseStream<'_>) -> Option<TokenStream> {
    input.parse::<Token![=]>().ok()?;
    let path: ExprPath = input.parse().ok()?;
    Some(path.to_token_stream())
}

/// `= path::to::keyschema`, which must be fit for a `use`.
fn crate_path(input: ParseStream<'_>) -> Option<TokenStream> {
    input.parse::<Token![=]>().ok()?;
    let path = Path::parse_mod_style(input).ok()?;

    for segment in &path.segments {
        if segment.ident == "Self" {
            return None;
        }
    }
    Some(path.to_token_stream())
}
