//! Walks through the segments of all keys together, from the left, and makes values of those that vary.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::carve::{carve, carve_before_mail};
use super::crowd::{Alternative, Cuts, Place, crowd, strays};
use super::form::{Form, VALUE, ends_segment};

/// A word that is hard to say is taken for a token, unless this many keys have it.
const MIN_KEYS_OF_DOUBTFUL_WORD: usize = 10;

/// Afterwards, the keys of one kind have the same form.
pub fn find_values(forms: &mut [Form<'_>]) {
    settle_doubtful_words(forms);
    walk(forms.iter_mut().collect(), 0, Place::Start);

    for form in forms {
        form.fit_into_template();
    }
}

fn settle_doubtful_words(forms: &mut [Form<'_>]) {
    let mut keys_by_word = HashMap::<&str, usize>::default();
    for form in &*forms {
        for word in &form.doubtful {
            *keys_by_word.entry(&form.key[word.clone()]).or_default() += 1;
        }
    }

    for form in forms {
        while let Some(word) = form.doubtful.pop() {
            if keys_by_word[&form.key[word.clone()]] < MIN_KEYS_OF_DOUBTFUL_WORD {
                form.make_word_a_value(word);
            }
        }
    }
}

/// All `forms` agree before `start`, where a segment starts.
fn walk(mut forms: Vec<&mut Form<'_>>, start: usize, place: Place) {
    if forms.len() < 2 {
        return;
    }

    // Each step looks at what the one before has left.
    for step in [words_that_vary, strays] {
        let alternatives = Alternative::all(&forms, start);
        for (member, stretch) in step(&alternatives, place) {
            forms[member].make_value(start + stretch.start..start + stretch.end);
        }
    }
    carve_before_mail(&mut forms, start);

    let mut branches = BTreeMap::<Vec<u8>, Vec<&mut Form<'_>>>::new();
    for form in forms {
        let rest = &form.bytes[start..];
        if let Some(end) = rest.iter().position(ends_segment) {
            branches
                .entry(rest[..=end].to_vec())
                .or_default()
                .push(form);
        }
    }

    for (segment, branch) in branches {
        let next_place = match segment[..] {
            [_] => place,
            [.., VALUE, _] => Place::AfterValue,
            _ => Place::AfterWord,
        };
        walk(branch, start + segment.len(), next_place);
    }
}

fn words_that_vary(alternatives: &[Alternative<'_>], place: Place) -> Cuts {
    carve(crowd(alternatives, place), place)
}
