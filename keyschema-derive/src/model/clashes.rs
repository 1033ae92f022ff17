//! The rules that compare entries with each other.

use keyschema_core::{rivals, skeleton};
use proc_macro2::Ident;

use super::accessor::Accessor;
use super::hash_tag::HashTag;
use super::key::Key;
use super::retired::RetiredName;
use crate::errors::Errors;
use crate::names;

/// The methods and variants that a struct's entries generate, so that no two generate the same.
pub(super) struct GeneratedItems {
    /// The struct's name.
    ty: String,
    claims: Vec<Claim>,
}

/// Something that only one entry may have.
struct Claim {
    /// A path, such as `UserKeys::cart`, or the skeleton of a template.
    item: String,
    entry: String,
}

impl GeneratedItems {
    pub(super) fn new(ty: &Ident) -> Self {
        Self {
            ty: ty.to_string(),
            claims: Vec::new(),
        }
    }

    /// A key that clashes is no longer sound.
    pub(super) fn claim_key(&mut self, key: &mut Key, errors: &mut Errors) {
        let ty = &self.ty;
        let name = &key.accessor.name;

        let mut items = vec![
            format!("{ty}Keys::{name}"),
            format!("{ty}::{name}_key"),
            format!("Parsed{ty}Key::{}", names::variant(name)),
        ];
        if key.has_pattern() {
            items.push(format!("{ty}Keys::{name}_pattern"));
        }
        if !key.was.is_empty() {
            items.push(format!("{ty}Keys::{name}_was"));
        }

        if let Err(clash) = self.claim(name, &items) {
            errors.add(&key.accessor.ident, &clash);
            key.is_sound = false;
        }
    }

    /// Claims the handle's `<name>` and the struct's `<name>_<suffix>`.
    pub(super) fn claim_methods(&mut self, accessor: &Accessor, suffix: &str, errors: &mut Errors) {
        let ty = &self.ty;
        let name = &accessor.name;

        let items = [
            format!("{ty}Keys::{name}"),
            format!("{ty}::{name}_{suffix}"),
        ];
        if let Err(clash) = self.claim(name, &items) {
            errors.add(&accessor.ident, &clash);
        }
    }

    /// Gives the entry `name` all of `items`, or none.
    fn claim(&mut self, name: &str, items: &[String]) -> Result<(), String> {
        for item in items {
            if let Some(clash) = self.clash(name, item) {
                return Err(clash);
            }
        }

        for item in items {
            self.claims.push(Claim {
                item: item.clone(),
                entry: name.to_owned(),
            });
        }
        Ok(())
    }

    fn clash(&self, name: &str, item: &str) -> Option<String> {
        if item.strip_suffix("::parse_key") == Some(&self.ty) {
            return Some(format!(
                "`{name}` would generate `{item}`, which reads keys back; rename it"
            ));
        }

        let owner = owner_of(item, &self.claims)?;
        Some(if owner == name {
            format!("`{name}` is declared twice; rename one")
        } else {
            format!("`{owner}` and `{name}` would both generate `{item}`; rename one")
        })
    }
}

/// Refuses names that differ at most in their placeholders. That needs no types.
pub(super) fn check_alike_names(keys: &mut [Key], tag: &HashTag, errors: &mut Errors) {
    let mut in_use: Vec<Claim> = Vec::new();

    for key in &mut *keys {
        if !key.is_sound {
            continue;
        }

        let skeleton = skeleton(&key.template(tag).flatten());
        match owner_of(&skeleton, &in_use) {
            Some(owner) => {
                errors.add(&key.current.literal, &collision(owner, key));
                key.is_sound = false;
            }
            None => in_use.push(Claim {
                item: skeleton,
                entry: key.accessor.name.clone(),
            }),
        }
    }

    for key in &*keys {
        if key.is_sound {
            check_earlier_names(key, &in_use, errors);
        }
    }
}

fn check_earlier_names(key: &Key, in_use: &[Claim], errors: &mut Errors) {
    for earlier in &key.was {
        // Its keys are spelled differently, even with the same template.
        if earlier.is_unprefixed || earlier.is_unescaped {
            continue;
        }

        if let Some(owner) = owner_of(&skeleton(&earlier.pieces), in_use) {
            let message = format!(
                "this earlier name is what `{owner}` is called now, so a migration would move \
                 keys that are in use; finish one rename before giving its name to another key"
            );
            errors.add(&earlier.literal, &message);
        }
    }
}

pub(super) fn check_retired_names(
    all: &[&RetiredName],
    keys: &[Key],
    tag: &HashTag,
    errors: &mut Errors,
) {
    for retired in all {
        let given_up = skeleton(&retired.pieces);

        for key in keys.iter().filter(|key| key.is_sound) {
            let name = &key.accessor.name;
            let is_earlier = key
                .was
                .iter()
                .any(|earlier| skeleton(&earlier.pieces) == given_up);

            if skeleton(&key.template(tag).flatten()) == given_up {
                let message = format!(
                    "this retired name is what `{name}` is called now, so it would read the \
                     abandoned keys; give `{name}` a new name, such as one with `v2` in it"
                );
                errors.add(&retired.literal, &message);
            } else if is_earlier {
                let message = format!(
                    "this is also an earlier name of `{name}`; keep `#[was]` to move its keys, or \
                     `#[retired]` to abandon them"
                );
                errors.add(&retired.literal, &message);
            }
        }
    }
}

fn owner_of<'a>(item: &str, claims: &'a [Claim]) -> Option<&'a str> {
    let claim = claims.iter().find(|claim| claim.item == item)?;
    Some(&claim.entry)
}

fn collision(owner: &str, key: &Key) -> String {
    let name = &key.accessor.name;
    let how = if key.current.values.is_empty() {
        "they have the same template"
    } else {
        "their templates differ only in their placeholders"
    };

    format!(
        "`{owner}` and `{name}` collide: {how}, so one would overwrite the other; give one of \
         them a word of its own"
    )
}

/// Notes which sound keys could collide. The compiler, and each call, need check only those.
pub(super) fn find_rivals(keys: &mut [Key], tag: &HashTag) {
    let mut templates = Vec::new();
    for key in &*keys {
        templates.push(key.template(tag));
    }
    let all_rivals = rivals(&templates);

    for index in 0..keys.len() {
        for &rival in &all_rivals[index] {
            if keys[index].is_sound && keys[rival].is_sound {
                keys[index].rivals.push(rival);
            }
        }
    }
}
