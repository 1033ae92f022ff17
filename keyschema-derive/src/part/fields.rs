//! The fields of a newtype or a composite.

use std::rc::Rc;

use proc_macro2::{Ident, TokenStream};
use quote::ToTokens;
use syn::{Fields, Member};

use crate::errors::Errors;
use crate::syntax::attributes::forbid;
use crate::syntax::options::Options;
use crate::value_type::ValueType;
use crate::{names, stability};

/// Whether a type must be stable, and how that is told.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stability {
    /// It is only a `KeyPart`.
    NotNeeded,
    JudgedByName,
    /// It has `#[keyschema(stable = "reason")]`.
    Declared,
}

#[derive(Default)]
pub(super) struct PartFields {
    pub(super) in_key: Vec<Rc<PartField>>,
    /// `PhantomData` fields, which have no place in a key.
    pub(super) markers: Vec<Member>,
    /// Why a field is stable although it does not look so, after its name.
    pub(super) reasons: Vec<String>,
}

pub(super) struct PartField {
    pub(super) member: Member,
    /// As a format writes it.
    pub(super) name: String,
    /// Its type as it is written, with any references.
    pub(super) declared: TokenStream,
    pub(super) ty: ValueType,
    /// Its name or its owner's has been reported, and its type would be the same mistake.
    pub(super) looks_unstable: bool,
}

impl PartFields {
    pub(super) fn new(
        owner: &Ident,
        declared: &Fields,
        stability: Stability,
        errors: &mut Errors,
    ) -> Self {
        let owner_objection = objection(&names::plain(owner), stability);
        if let Some(message) = &owner_objection {
            errors.add(owner, message);
        }

        let mut fields = Self::default();
        for (member, field) in declared.members().zip(declared) {
            let reason = stable_reason(field, stability, errors);
            let ty = ValueType::new(&field.ty, owner);
            if ty.name == "PhantomData" {
                fields.markers.push(member);
                continue;
            }

            let name = names::of_member(&member);
            let mut looks_unstable = owner_objection.is_some();
            if let Some(reason) = reason {
                fields.reasons.push(format!("{name}: {reason}"));
            } else if !looks_unstable && let Some(message) = objection(&name, stability) {
                errors.add(&member, &message);
                looks_unstable = true;
            }

            fields.in_key.push(Rc::new(PartField {
                member,
                name,
                declared: field.ty.to_token_stream(),
                ty,
                looks_unstable,
            }));
        }
        fields
    }
}

fn stable_reason(field: &syn::Field, stability: Stability, errors: &mut Errors) -> Option<String> {
    if stability == Stability::NotNeeded {
        forbid(&field.attrs, &["keyschema"], "on the type", errors);
        return None;
    }

    let options = Options::parse(&field.attrs, "keyschema", &["stable"], errors);
    Some(options.stable?.text)
}

/// The message, if `name` is judged and looks unstable.
fn objection(name: &str, stability: Stability) -> Option<String> {
    if stability != Stability::JudgedByName {
        return None;
    }

    let objection = stability::objection(name)?;
    Some(format!(
        "{objection}; keep it out of the ID, or, if it never changes, write \
         `#[keyschema(stable = \"reason\")]`"
    ))
}
