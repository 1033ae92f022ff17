//! All that one `derive(KeySchema)` declares.

use proc_macro2::TokenStream;
use syn::{DeriveInput, Fields, Path};

use super::call::Lookup;
use super::clashes::{self, GeneratedItems};
use super::group::Group;
use super::hash_tag::HashTag;
use super::key::Key;
use super::retired::RetiredName;
use super::scope::Scope;
#[cfg(feature = "lua")]
use super::script::{self, Script};
use super::value::ValueList;
use crate::errors::Errors;
use crate::syntax::attributes::forbid;
use crate::syntax::entries::{self, Body, Entry};
use crate::syntax::options::{Options, PrefixSource};

const OPTIONS: &[&str] = &["constant_tag", "untagged", "prefix", "retired", "crate"];

pub(crate) struct Schema<'a> {
    pub(crate) input: &'a DeriveInput,
    /// The path of the runtime crate.
    pub(crate) krate: TokenStream,
    pub(crate) prefix: Option<PrefixSource>,
    pub(crate) tag: HashTag,
    pub(crate) keys: Vec<Key>,
    /// Those of entries that are gone.
    pub(crate) retired: Vec<RetiredName>,
    pub(crate) groups: Vec<Group>,
    #[cfg(feature = "lua")]
    pub(crate) scripts: Vec<Script>,
}

impl<'a> Schema<'a> {
    pub(crate) fn new(input: &'a DeriveInput, fields: &'a Fields, errors: &mut Errors) -> Self {
        let options = Options::parse(&input.attrs, "keyschema", OPTIONS, errors);
        forbid_misplaced_attributes(input, fields, errors);
        let entries = entries::parse(&input.attrs, errors);
        if options.prefix.is_none() {
            forbid_unprefixed(&entries, errors);
        }

        let mut scope = Scope::new(input, fields);
        let tag = HashTag::new(&mut scope, &options, &entries, errors);

        let mut keys = Vec::new();
        for entry in &entries {
            if let Body::Key(literal) = &entry.body {
                let key = Key::new(keys.len(), entry, literal, &tag, &mut scope, errors);
                keys.push(key);
            }
        }

        let mut id = ValueList::default();
        id.add_all(tag.field.as_slice());
        let mut retired = Vec::new();
        for literal in &options.retired {
            retired.push(RetiredName::new(literal, &id, &scope.field_names(), errors));
        }

        let mut lookup = Lookup {
            tag: &tag,
            keys: &keys,
            entries: &entries,
            scope: &mut scope,
        };
        let mut groups = Vec::new();
        for entry in &entries {
            if let Body::Group(members) = &entry.body {
                groups.push(Group::new(entry, members, &mut lookup, errors));
            }
        }

        #[cfg(feature = "lua")]
        let scripts = script::resolve_all(&input.attrs, &mut lookup, errors);

        let mut schema = Self {
            input,
            krate: options.krate(),
            prefix: options.prefix,
            tag,
            keys,
            retired,
            groups,
            #[cfg(feature = "lua")]
            scripts,
        };
        schema.compare_entries(errors);
        schema
    }

    /// Those of its keys, and then its own.
    pub(crate) fn all_retired(&self) -> Vec<&RetiredName> {
        let mut all = Vec::new();
        for key in &self.keys {
            all.extend(&key.retired);
        }
        all.extend(&self.retired);
        all
    }

    /// The word `scripts` of the first `#[scripts]`.
    pub(crate) fn scripts_attribute(&self) -> Option<&'a Path> {
        for attr in &self.input.attrs {
            if attr.path().is_ident("scripts") {
                return Some(attr.path());
            }
        }
        None
    }

    fn compare_entries(&mut self, errors: &mut Errors) {
        let mut items = GeneratedItems::new(&self.input.ident);
        for key in &mut self.keys {
            items.claim_key(key, errors);
        }
        #[cfg(feature = "lua")]
        for script in &self.scripts {
            items.claim_methods(&script.accessor, "script", errors);
        }
        for group in &self.groups {
            items.claim_methods(&group.accessor, "keys", errors);
        }

        clashes::check_alike_names(&mut self.keys, &self.tag, errors);
        clashes::check_retired_names(&self.all_retired(), &self.keys, &self.tag, errors);
        clashes::find_rivals(&mut self.keys, &self.tag);
    }
}

fn forbid_misplaced_attributes(input: &DeriveInput, fields: &Fields, errors: &mut Errors) {
    let on_field = "on the field that identifies the entity";
    forbid(&input.attrs, &["hash_tag"], on_field, errors);

    for field in fields {
        let of_struct = ["keys", "keyschema", "scripts"];
        forbid(&field.attrs, &of_struct, "on the struct", errors);
    }
}

fn forbid_unprefixed(entries: &[Entry], errors: &mut Errors) {
    for entry in entries {
        for was in &entry.was {
            if let Some(flag) = &was.unprefixed {
                let message = "this struct has no prefix, so `unprefixed` changes nothing; remove \
                               it, or add `#[keyschema(prefix)]`";
                errors.add(flag, message);
            }
        }
    }
}
