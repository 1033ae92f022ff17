//! Finds the constant words inside a segment that varies, as in `task-meta-<name>` or `user_<name>_cart`.
//!
//! A word at either end is a constant if many of the crowd have it there. What is left between
//! such words is the value.

use std::collections::BTreeMap;

use super::crowd::{Alternative, Cuts, MANY, MAX_LONE_KEYS, Place};
use super::form::{Form, VALUE, is_letter};

/// How many kinds one segment may be carved into. More would be the first words of slugs or names.
const MAX_KINDS: usize = 4;
/// The same where the segment is the whole key, so that other separators do the work of `:`.
const MAX_KINDS_OF_WHOLE_KEYS: usize = 400;

/// After the first word, a constant must be in one of this many alternatives.
const MIN_SHARE: usize = 12;

/// Alternatives that have the same words at both ends.
struct Block<'s, 'a> {
    alternatives: Vec<&'s Alternative<'a>>,
    /// The bytes that those words take, on the left and on the right.
    left: usize,
    right: usize,
    max_kinds: usize,
}

#[derive(Clone, Copy)]
enum End {
    Left,
    Right,
}

pub fn carve(crowd: Vec<&Alternative<'_>>, place: Place) -> Cuts {
    let is_whole_key = |alternative: &&Alternative<'_>| {
        place == Place::Start
            && alternative
                .members
                .iter()
                .all(|member| member.family.is_empty())
    };
    let (whole_keys, others) = crowd.into_iter().partition(is_whole_key);

    let mut cuts = Cuts::new();
    Block::new(others, MAX_KINDS).carve(&mut cuts);

    let mut whole_keys = Block::new(whole_keys, MAX_KINDS_OF_WHOLE_KEYS);
    whole_keys.peel(End::Left, MANY, &mut cuts);
    whole_keys.peel(End::Right, MANY, &mut cuts);
    if whole_keys.alternatives.len() > MAX_LONE_KEYS {
        whole_keys.carve(&mut cuts);
    }
    cuts
}

impl<'s, 'a> Block<'s, 'a> {
    fn new(alternatives: Vec<&'s Alternative<'a>>, max_kinds: usize) -> Self {
        Self {
            alternatives,
            left: 0,
            right: 0,
            max_kinds,
        }
    }

    fn carve(mut self, cuts: &mut Cuts) {
        let least = MANY.max(self.alternatives.len() / MIN_SHARE);
        self.peel(End::Left, least, cuts);
        self.peel(End::Right, least, cuts);

        for alternative in self.alternatives {
            let stretch = self.left..alternative.segment.len() - self.right;
            cuts.extend(
                alternative
                    .members
                    .iter()
                    .map(|member| (member.position, stretch.clone())),
            );
        }
    }

    /// Takes out and carves the alternatives that share their word at this end with over `least` others.
    fn peel(&mut self, end: End, least: usize, cuts: &mut Cuts) {
        let word_of = |alternative: &Alternative<'a>| {
            let segment = alternative.segment;
            end.word(&segment[self.left..segment.len() - self.right])
        };

        let mut by_word = BTreeMap::<&[u8], Vec<_>>::new();
        for &alternative in &self.alternatives {
            if let Some(word) = word_of(alternative) {
                by_word.entry(word).or_default().push(alternative);
            }
        }
        by_word.retain(|_, alternatives| alternatives.len() > least);
        if by_word.is_empty() || by_word.len() > self.max_kinds {
            return;
        }

        self.alternatives
            .retain(|each| word_of(each).is_none_or(|word| !by_word.contains_key(word)));
        let max_kinds = self.max_kinds / by_word.len();

        for (word, alternatives) in by_word {
            let mut block = Block {
                alternatives,
                max_kinds,
                ..*self
            };
            match end {
                End::Left => block.left += word.len(),
                End::Right => block.right += word.len(),
            }
            block.carve(cuts);
        }
    }
}

impl End {
    /// With its separator. Something must be left beside it.
    fn word(self, text: &[u8]) -> Option<&[u8]> {
        let is_separator = |byte: &u8| !is_letter(byte) && *byte != VALUE;

        let word = match self {
            Self::Left => &text[..=text.iter().position(is_separator)?],
            Self::Right => &text[text.iter().rposition(is_separator)?..],
        };
        (word.len() < text.len()).then_some(word)
    }
}

/// `login_ann@x.test` could be one mail address, so it has been cut out whole. Where that leaves a
/// key with no word at all, this gives back the words that many such keys start with.
pub fn carve_before_mail(forms: &mut [&mut Form<'_>], start: usize) {
    let mut by_word = BTreeMap::<&str, Vec<&mut Form<'_>>>::new();

    for form in forms
        .iter_mut()
        .filter(|form| start == 0 && form.bytes.first() == Some(&VALUE))
    {
        let name = form.text(0..1).split_once('@').map(|(name, _)| name);
        if let Some((word, _)) = name.and_then(|name| name.split_once(['_', '-', '.'])) {
            by_word.entry(word).or_default().push(form);
        }
    }

    for forms in by_word.into_values().filter(|forms| forms.len() > MANY) {
        let first = forms[0].key;
        let agree_up_to = |end: &usize| {
            forms
                .iter()
                .all(|form| form.key.as_bytes().starts_with(&first.as_bytes()[..*end]))
        };

        let ends = first[..first.find('@').unwrap_or(0)]
            .match_indices(['_', '-', '.'])
            .map(|(at, _)| at + 1);
        let words = ends.take_while(agree_up_to).last().map(|end| &first[..end]);

        if let Some(words) = words.filter(|words| Form::new(words).values.is_empty()) {
            for form in forms {
                form.values[0].start += words.len();
                form.bytes.splice(0..0, words.bytes());
            }
        }
    }
}
