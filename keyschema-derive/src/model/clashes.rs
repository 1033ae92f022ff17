//! The rules that compare entries with each other.

use std::collections::HashMap;

use super::{Accessor, Key, Piece, Schema, Tag, Template};
use crate::errors::Errors;

use crate::names;

pub(super) fn check(schema: &mut Schema<'_>, errors: &mut Errors) {
    method_names(schema, errors);
    alike_templates(schema, errors);
    find_rivals(&mut schema.keys);
}

fn method_names(schema: &mut Schema<'_>, errors: &mut Errors) {
    let (ty, mut owners) = (&schema.input.ident, HashMap::new());
    owners.insert(format!("{ty}::parse_key"), String::new());
    let mut claim = |accessor: &Accessor, items: Vec<String>| {
        let name = &accessor.name;
        for item in &items {
            let message = match owners.get(item).map(String::as_str) {
                None => continue,
                Some("") => {
                    format!("`{name}` would generate `{item}`, which reads keys back; rename it")
                }
                Some(owner) if owner == name => format!("`{name}` is declared twice; rename one"),
                Some(owner) => {
                    format!("`{owner}` and `{name}` would both generate `{item}`; rename one")
                }
            };
            errors.add(&accessor.ident, message);
            return false;
        }
        for item in items {
            owners.insert(item, name.clone());
        }
        true
    };
    for key in &mut schema.keys {
        let name = &key.accessor.name;
        let mut items = vec![
            format!("{ty}Keys::{name}"),
            format!("{ty}::{name}_key"),
            format!("Parsed{ty}Key::{}", names::variant(name)),
        ];
        items
            .extend((!key.accessor.inputs.is_empty()).then(|| format!("{ty}Keys::{name}_pattern")));
        items.extend((!key.was.is_empty()).then(|| format!("{ty}Keys::{name}_was")));
        key.is_sound &= claim(&key.accessor, items);
    }
    #[cfg(feature = "lua")]
    for script in &schema.scripts {
        let name = &script.accessor.name;
        claim(
            &script.accessor,
            vec![format!("{ty}Keys::{name}"), format!("{ty}::{name}_script")],
        );
    }
    for group in &schema.groups {
        let name = &group.accessor.name;
        claim(
            &group.accessor,
            vec![format!("{ty}Keys::{name}"), format!("{ty}::{name}_keys")],
        );
    }
}

/// A template's text with its placeholders unnamed.
fn skeleton(template: &Template, tag: &Tag) -> String {
    template.fill(tag, &|text| text.replace('<', "<<"), &|_| "<>".to_owned())
}

fn alike_templates(schema: &mut Schema<'_>, errors: &mut Errors) {
    let mut owners = HashMap::new();
    for key in schema.keys.iter_mut().filter(|key| key.is_sound) {
        let (skeleton, name) = (skeleton(&key.template, &schema.tag), &key.accessor.name);
        let Some(other) = owners.get(&skeleton) else {
            owners.insert(skeleton, name.clone());
            continue;
        };
        let how = match key.template.values().next() {
            Some(_) => "their templates differ only in their placeholders",
            None => "they have the same template",
        };
        errors.add(&key.template.literal, format!(
            "`{other}` and `{name}` collide: {how}, so one would overwrite the other; give one of them a \
             word of its own"
        ));
        key.is_sound = false;
    }
    for key in schema.keys.iter().filter(|key| key.is_sound) {
        for old in &key.was {
            if let Some(owner) = owners.get(&skeleton(old, &schema.tag)) {
                errors.add(&old.literal, format!(
                    "this earlier name is what `{owner}` is called now, so a migration would move keys that are in \
                     use; finish one rename before giving its name to another key"
                ));
            }
        }
    }
}

/// Rules out most pairs by their outer literals, which saves both the compiler and each call a check.
fn find_rivals(keys: &mut [Key]) {
    for later in 0..keys.len() {
        for earlier in 0..later {
            let (a, b) = (&keys[earlier].template, &keys[later].template);
            if keys[earlier].is_sound
                && keys[later].is_sound
                && may_agree(&a.after, &b.after)
                && may_agree(&a.before, &b.before)
            {
                keys[earlier].rivals.push(later);
                keys[later].rivals.push(earlier);
            }
        }
    }
}

fn may_agree(a: &[Piece], b: &[Piece]) -> bool {
    fn literal(piece: Option<&Piece>) -> &str {
        match piece {
            Some(Piece::Literal(text)) => text,
            _ => "",
        }
    }
    let is_fixed = |pieces: &[Piece]| matches!(pieces, [] | [Piece::Literal(_)]);
    let (a_first, a_last, b_first, b_last) = (
        literal(a.first()),
        literal(a.last()),
        literal(b.first()),
        literal(b.last()),
    );
    let surrounds = |text: &str, first: &str, last: &str| {
        text.len() > first.len() + last.len() && text.starts_with(first) && text.ends_with(last)
    };
    match (is_fixed(a), is_fixed(b)) {
        (true, true) => a_first == b_first,
        (true, false) => surrounds(a_first, b_first, b_last),
        (false, true) => surrounds(b_first, a_first, a_last),
        (false, false) => {
            (a_first.starts_with(b_first) || b_first.starts_with(a_first))
                && (a_last.ends_with(b_last) || b_last.ends_with(a_last))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn templates_that_share_a_key_are_never_ruled_out() {
        let words = |most: u32| {
            (0..=most).flat_map(|len| {
                (0..1 << len).map(move |bits: u32| {
                    (0..len)
                        .map(|bit| ['a', 'b'][(bits >> bit & 1) as usize])
                        .collect::<String>()
                })
            })
        };
        let literal = |text: &String| (!text.is_empty()).then(|| Piece::Literal(text.clone()));
        let mut templates: Vec<(Vec<Piece>, Vec<String>)> = words(4)
            .map(|text| (Vec::from_iter(literal(&text)), vec![text]))
            .collect();
        for (first, last) in
            words(2).flat_map(|first| words(2).map(move |last| (first.clone(), last)))
        {
            let pieces = [literal(&first), Some(Piece::Repeat), literal(&last)]
                .into_iter()
                .flatten()
                .collect();
            templates.push((
                pieces,
                words(5)
                    .skip(1)
                    .map(|value| format!("{first}{value}{last}"))
                    .collect(),
            ));
        }
        for (a, a_keys) in &templates {
            for (b, b_keys) in &templates {
                assert_eq!(
                    may_agree(a, b),
                    a_keys.iter().any(|key| b_keys.contains(key)),
                    "{} {}",
                    a_keys[0],
                    b_keys[0]
                );
            }
        }
    }
}
