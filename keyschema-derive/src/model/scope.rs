//! Makes values of the struct's fields, and of parameters.

use std::rc::Rc;

use quote::ToTokens;
use syn::{DeriveInput, Field, Fields, Member, Type};

use super::value::{Passing, Value, ValueList};
use crate::errors::Errors;
use crate::names;
use crate::syntax::params::Param;
use crate::value_type::ValueType;

pub(super) struct Scope<'a> {
    pub(super) input: &'a DeriveInput,
    pub(super) fields: Vec<StructField<'a>>,
    /// The fields that have been asked for. The others may have any type.
    used: ValueList,
}

pub(super) struct StructField<'a> {
    pub(super) name: String,
    pub(super) member: Member,
    pub(super) syntax: &'a Field,
}

impl<'a> Scope<'a> {
    pub(super) fn new(input: &'a DeriveInput, declared: &'a Fields) -> Self {
        let mut fields = Vec::new();
        for (member, syntax) in declared.members().zip(declared) {
            fields.push(StructField {
                name: names::of_member(&member),
                member,
                syntax,
            });
        }

        Self {
            input,
            fields,
            used: ValueList::default(),
        }
    }

    pub(super) fn field_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for field in &self.fields {
            names.push(field.name.as_str());
        }
        names
    }

    /// The value of a field. A mistake in its type is reported only the first time.
    pub(super) fn field(&mut self, name: &str, errors: &mut Errors) -> Option<Rc<Value>> {
        if let Some(value) = self.used.named(name) {
            return Some(Rc::clone(value));
        }

        let field = self.fields.iter().find(|field| field.name == name)?;
        let value = Rc::new(Value {
            name: name.to_owned(),
            variable: names::variable(&field.member),
            ty: self.value_type(&field.syntax.ty, errors),
            field: Some(field.member.to_token_stream()),
            passing: Passing::Part,
        });

        self.used.add(&value);
        Some(value)
    }

    /// The parameter that has this name, or else the field.
    pub(super) fn param_or_field(
        &mut self,
        name: &str,
        params: &ValueList,
        errors: &mut Errors,
    ) -> Option<Rc<Value>> {
        match params.named(name) {
            Some(param) => Some(Rc::clone(param)),
            None => self.field(name, errors),
        }
    }

    /// One value for each of `params`, in their order.
    pub(super) fn params(
        &self,
        params: &[Param],
        tag_name: Option<&str>,
        errors: &mut Errors,
    ) -> ValueList {
        let mut values = ValueList::default();
        for param in params {
            let value = self.param(param, &values, tag_name, errors);
            values.add(&Rc::new(value));
        }
        values
    }

    /// The value of the parameter that follows those in `earlier`.
    pub(super) fn param(
        &self,
        param: &Param,
        earlier: &ValueList,
        tag_name: Option<&str>,
        errors: &mut Errors,
    ) -> Value {
        let name = names::plain(&param.name);

        let variable = match name_mistake(&name, earlier, tag_name) {
            None => names::respan(&param.name),
            Some(mistake) => {
                errors.add(&param.name, &mistake);

                // Under its own name, rustc would report the clash again.
                names::local(&format!("unused{}", earlier.len()))
            }
        };

        Value {
            name,
            variable,
            ty: self.value_type(&param.ty, errors),
            field: None,
            passing: Passing::Part,
        }
    }

    fn value_type(&self, ty: &Type, errors: &mut Errors) -> ValueType {
        ValueType::concrete(ty, &self.input.ident, &self.input.generics, errors)
    }
}

fn name_mistake(name: &str, earlier: &ValueList, tag_name: Option<&str>) -> Option<String> {
    if tag_name == Some(name) {
        return Some(format!(
            "`{name}` is the `#[hash_tag]` field, which every key has already; remove or rename \
             this parameter"
        ));
    }
    if earlier.named(name).is_some() {
        return Some(format!(
            "there are two parameters named `{name}`; rename one"
        ));
    }
    None
}
