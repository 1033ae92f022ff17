//! `#[was = "template"]`, and `#[was("template", flag, ..)]`.

use proc_macro2::Ident;
use syn::parse::{ParseStream, Parser as _};
use syn::{Attribute, LitStr, Meta, Token};

use super::attributes::{copy, string_value};
use super::list::read_items;
use crate::errors::Errors;
use crate::suggest::unknown;

pub(crate) struct Was {
    pub(crate) template: LitStr,
    /// The name dates from before the struct had a prefix.
    pub(crate) unprefixed: Option<Ident>,
    /// It dates from before its text became `Escaped`.
    pub(crate) unescaped: Option<Ident>,
}

impl Was {
    pub(super) fn parse(attr: &Attribute, errors: &mut Errors) -> Option<Self> {
        let was = match &attr.meta {
            Meta::List(list) => {
                let read = |input: ParseStream<'_>| Self::with_flags(input, errors);
                read.parse2(list.tokens.clone()).ok()
            }
            _ => string_value(attr).map(copy).map(Self::new),
        };

        if was.is_none() {
            errors.add(attr, "expected `#[was = \"earlier template\"]`");
        }
        was
    }

    fn new(template: LitStr) -> Self {
        Self {
            template,
            unprefixed: None,
            unescaped: None,
        }
    }

    fn with_flags(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Self> {
        let mut was = Self::new(input.parse()?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }

        read_items(input.parse()?, errors, &mut |input, errors| {
            was.set_flag(&input.parse()?, errors);
            Ok(())
        });
        Ok(was)
    }

    fn set_flag(&mut self, flag: &Ident, errors: &mut Errors) {
        match flag.to_string().as_str() {
            "unprefixed" => errors.set_once(&mut self.unprefixed, flag, flag.clone()),
            "unescaped" => errors.set_once(&mut self.unescaped, flag, flag.clone()),
            other => errors.add(flag, &unknown("flag", other, &["unprefixed", "unescaped"])),
        }
    }
}
