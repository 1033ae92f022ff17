//! A type that stands in keys, with its rules checked.

use proc_macro2::TokenStream;
use syn::{Data, DeriveInput};

use super::fields::{PartFields, Stability};
use super::form::{self, Form};
use crate::errors::Errors;
use crate::syntax::options::Options;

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
        reasons.extend_from_slice(&fields.reasons);

        Self {
            input,
            derived,
            krate,
            reasons,
            fields,
            form,
        }
    }
}

fn allowed_options(input: &DeriveInput, derived: PartTrait) -> Vec<&'static str> {
    let mut allowed = vec!["crate"];
    if derived == PartTrait::StableId {
        allowed.push("stable");
    }
    if let Data::Struct(_) = input.data {
        allowed.extend_from_slice(&["format", "display"]);
    }
    allowed
}
