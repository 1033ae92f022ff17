//! A type that stands in keys, with its rules checked.

use keyschema_core::Pattern;
use proc_macro2::TokenStream;
use syn::{Data, DeriveInput, LitStr};

use super::fields::{PartFields, Stability};
use super::form::{self, Form};
use super::pattern;
use crate::errors::Errors;
use crate::syntax::options::Options;
use crate::value_type::Class;

/// Which of the two derives it is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PartTrait {
    KeyPart,
    StableId,
}

pub(crate) struct Part<'a> {
    pub(super) input: &'a DeriveInput,
    pub(super) derived: PartTrait,
    /// The path of the runtime crate.
    pub(super) krate: TokenStream,
    /// Why the type, or a field, is stable although it does not look so.
    pub(super) reasons: Vec<String>,
    pub(super) fields: PartFields,
    pub(super) form: Form,
    /// Only a newtype has one.
    pub(super) pattern: Option<Pattern>,
}

impl<'a> Part<'a> {
    pub(crate) fn new(input: &'a DeriveInput, derived: PartTrait, errors: &mut Errors) -> Self {
        let allowed = allowed_options(input, derived);
        let options = Options::parse(&input.attrs, "keyschema", &allowed, errors);
        let krate = options.krate();

        let mut reasons = Vec::new();
        let stability = match (derived, &options.stable) {
            (PartTrait::KeyPart, _) => Stability::NotNeeded,
            (PartTrait::StableId, None) => Stability::JudgedByName,
            (PartTrait::StableId, Some(reason)) => {
                reasons.push(reason.text.clone());
                Stability::Declared
            }
        };

        let mut fields = PartFields::default();
        let form = match &input.data {
            Data::Struct(data) => {
                fields = PartFields::new(&input.ident, &data.fields, stability, errors);
                form::of_struct(&input.ident, &fields.in_key, &options, errors)
            }
            Data::Enum(data) => form::of_enum(&input.ident, data, stability, errors),
            Data::Union(data) => {
                let message = "a union has no single spelling in a key; use a newtype or an enum";
                errors.add(&data.union_token, message);
                Form::Invalid
            }
        };
        let pattern = options
            .pattern
            .and_then(|literal| pattern_of(&form, &literal, errors));
        reasons.extend_from_slice(&fields.reasons);

        Self {
            input,
            derived,
            krate,
            reasons,
            fields,
            form,
            pattern,
        }
    }
}

fn allowed_options(input: &DeriveInput, derived: PartTrait) -> Vec<&'static str> {
    let mut allowed = vec!["crate"];
    if derived == PartTrait::StableId {
        allowed.push("stable");
    }
    if let Data::Struct(_) = input.data {
        allowed.extend_from_slice(&["format", "display", "pattern"]);
    }
    allowed
}

fn pattern_of(form: &Form, literal: &LitStr, errors: &mut Errors) -> Option<Pattern> {
    let mistake = match form {
        Form::Newtype(field) if field.ty.class == Class::Integer => {
            "an integer has its own spelling; remove `pattern`, or add `display` to hold it to one"
        }
        Form::Newtype(_) | Form::Displayed(_) => return pattern::parse(literal, errors),
        Form::Composite(_) => "`pattern` is for a newtype; put it on the type of a field",
        Form::Words(_) | Form::Invalid => return None,
    };

    errors.add(literal, mistake);
    None
}
