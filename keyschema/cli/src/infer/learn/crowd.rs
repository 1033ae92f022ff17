//! Tells values from constant words by how they vary.
//!
//! Take all keys that start with `user:`. What they have in the next segment are the *alternatives*,
//! such as `ann`, `bob` and `index`. Those that go on alike are a *family*: `ann` and `bob` are both
//! followed by `:cart`, and `index` is not. A family that has too many alternatives is a *crowd*, and
//! they are values.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use super::form::{Form, VALUE, ends_segment, is_letter};

/// More alternatives than this are suspect.
pub const MANY: usize = 20;
/// More than this are values, however many keys each has.
const TOO_MANY: usize = 200;
/// A keyspace may well have this many keys that are each the only one of their kind.
pub const MAX_LONE_KEYS: usize = 100;

/// So few alternatives are values only if they share the word after them, as queues do `:wait`.
const FEW: usize = 3;
/// An alternative with more families than this is itself followed by a value.
const MAX_FAMILIES: usize = 30;

/// An alternative with at most this many keys suggests that there are others that we have not seen.
const RARE: usize = 2;
const COMMON: usize = 10;

/// What stands before a segment. A word is most often a value if it follows another, its label.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Start,
    AfterWord,
    AfterValue,
}

/// One form of a segment, and the keys that have it.
pub struct Alternative<'a> {
    pub segment: &'a [u8],
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    /// Among the forms that were given.
    pub position: usize,
    /// How the key goes on, up to and with its next word.
    pub family: &'a [u8],
    form: &'a Form<'a>,
    start: usize,
}

/// For some members, the stretch of their segment that is to be a value.
pub type Cuts = Vec<(usize, Range<usize>)>;

impl<'a> Alternative<'a> {
    /// Of the segment at `start`, in the order of their first keys.
    pub fn all(forms: &'a [&mut Form<'_>], start: usize) -> Vec<Self> {
        let mut all = Vec::new();
        let mut positions = HashMap::<&[u8], usize>::default();

        for (position, form) in forms.iter().enumerate() {
            let (segment, rest) = cut_at(&form.bytes[start..], 0, ends_segment);
            let first_letter = rest.iter().position(is_letter).unwrap_or(rest.len());
            let (family, _) = cut_at(rest, first_letter, ends_segment);

            let index = *positions.entry(segment).or_insert(all.len());
            if index == all.len() {
                all.push(Self {
                    segment,
                    members: Vec::new(),
                });
            }
            all[index].members.push(Member {
                position,
                family,
                form,
                start,
            });
        }
        all
    }

    fn families(&self) -> BTreeSet<&'a [u8]> {
        self.members.iter().map(|member| member.family).collect()
    }

    /// Whether it has so many keys that it is a constant even beside a crowd. After a label, it is
    /// more likely a popular value.
    fn stands_out(&self, usual_keys: usize, place: Place) -> bool {
        let may_be_popular = place == Place::AfterWord && !self.segment.contains(&VALUE);
        !may_be_popular && self.members.len() >= COMMON * usual_keys
    }
}

/// The alternatives with words that are values.
pub fn crowd<'s, 'a>(
    alternatives: &'s [Alternative<'a>],
    place: Place,
) -> Vec<&'s Alternative<'a>> {
    let worded: Vec<_> = alternatives
        .iter()
        .filter(|each| each.segment.iter().any(is_letter))
        .collect();
    let families_of_each: Vec<_> = worded.iter().map(|each| each.families()).collect();

    let mut families = HashMap::<&[u8], Vec<usize>>::default();
    for (index, of_one) in families_of_each.iter().enumerate() {
        for family in of_one {
            families.entry(family).or_default().push(index);
        }
    }

    let mut values = BTreeSet::new();
    let mut shared_words = vec![0; worded.len()];
    let mut unshared = BTreeSet::new();

    for (family, indices) in families {
        if indices.len() < FEW {
            unshared.extend(indices);
            continue;
        }

        if starts_with_word(family) {
            let sharing = Vec::from_iter(
                indices
                    .iter()
                    .filter(|&&index| families_of_each[index].len() <= MAX_FAMILIES),
            );
            if sharing.len() >= FEW {
                sharing.iter().for_each(|&&index| shared_words[index] += 1);
            }
            if sharing.len() > MANY {
                values.extend(sharing);
            }
        }

        let is_uniform = place == Place::AfterWord
            && indices.len() > MANY
            && 10 * indices.len() >= 9 * worded.len();
        let has_word = family.iter().any(is_letter);
        let is_whole_list = is_uniform
            && (!has_word
                || indices
                    .iter()
                    .all(|&index| families_of_each[index].len() <= MAX_FAMILIES));
        if is_whole_list || is_crowded(&indices, &worded, MANY) {
            values.extend(without_constants(indices, &worded, place));
        }
    }

    // Where another value follows, no two keys need go on alike.
    let unshared = Vec::from_iter(unshared);
    let most_rare = if place == Place::Start {
        MAX_LONE_KEYS
    } else {
        MANY
    };
    if is_crowded(&unshared, &worded, most_rare) {
        values.extend(without_constants(unshared, &worded, place));
    }

    let needed = if place == Place::AfterWord { 1 } else { FEW };
    values.extend((0..worded.len()).filter(|&index| shared_words[index] >= needed));

    // Beside many users' carts, the only key of one more user is no constant either.
    if place == Place::AfterWord && values.len() > MANY {
        let goes_on = |index: usize| !families_of_each[index].contains(&[][..]);
        values.extend(
            (0..worded.len())
                .filter(|&index| worded[index].members.len() < COMMON && goes_on(index)),
        );
    }

    values.into_iter().map(|index| worded[index]).collect()
}

fn is_crowded(indices: &[usize], worded: &[&Alternative<'_>], most_rare: usize) -> bool {
    let rare = indices
        .iter()
        .filter(|&&index| worded[index].members.len() <= RARE);
    indices.len() > TOO_MANY || rare.count() > most_rare
}

fn without_constants(
    mut indices: Vec<usize>,
    worded: &[&Alternative<'_>],
    place: Place,
) -> Vec<usize> {
    let keys = |index: &usize| worded[*index].members.len();
    indices.sort_by_key(keys);

    let median = keys(&indices[indices.len() / 2]);
    indices.retain(|&index| !worded[index].stands_out(median, place));
    indices
}

/// Among random tokens, a few look like a word or hold a separator. This finds those keys.
pub fn strays(alternatives: &[Alternative<'_>], place: Place) -> Cuts {
    let mut hosts: Vec<Host<'_>> = alternatives.iter().filter_map(Host::new).collect();
    hosts.sort_by_key(|host| std::cmp::Reverse(host.keys));
    hosts.truncate(TOO_MANY);

    let mut cuts = Cuts::new();
    for guest in alternatives {
        let is_constant = !guest.segment.contains(&VALUE) && guest.stands_out(1, place);
        let larger = hosts
            .iter()
            .take_while(|host| host.keys >= 4 * guest.members.len());

        for member in guest.members.iter().filter(|_| !is_constant) {
            let stretch = larger
                .clone()
                .find_map(|host| host.stretch_in(guest.segment, member));
            cuts.extend(stretch.map(|stretch| (member.position, stretch)));
        }
    }
    cuts
}

/// An alternative whose first value is text.
struct Host<'a> {
    before: &'a [u8],
    after: &'a [u8],
    keys: usize,
    /// For each family, how short and how long that text has been.
    lengths: HashMap<&'a [u8], Range<usize>>,
}

impl<'a> Host<'a> {
    fn new(alternative: &Alternative<'a>) -> Option<Self> {
        let at = memchr::memchr(VALUE, alternative.segment)?;
        let mut host = Self {
            before: &alternative.segment[..at],
            after: &alternative.segment[at + 1..],
            keys: 0,
            lengths: HashMap::default(),
        };

        for member in &alternative.members {
            let text = member.text(at..at + 1);
            if text.contains(char::is_alphabetic) {
                let lengths = host.lengths.entry(member.family).or_insert(text.len()..0);
                *lengths = lengths.start.min(text.len())..lengths.end.max(text.len() + 1);
                host.keys += 1;
            }
        }
        Some(host)
    }

    /// Where its text would be in another segment, if that could be one of its own.
    fn stretch_in(&self, segment: &[u8], member: &Member<'_>) -> Option<Range<usize>> {
        let middle = segment
            .strip_prefix(self.before)?
            .strip_suffix(self.after)?;
        let stretch = self.before.len()..self.before.len() + middle.len();

        let lengths = self.lengths.get(member.family)?;
        lengths
            .contains(&member.text(stretch.clone()).len())
            .then_some(stretch)
    }
}

impl<'a> Member<'a> {
    fn text(&self, stretch: Range<usize>) -> &'a str {
        self.form
            .text(self.start + stretch.start..self.start + stretch.end)
    }
}

/// Whether no value comes between the segment and the family's word.
fn starts_with_word(family: &[u8]) -> bool {
    family
        .iter()
        .find(|byte| !ends_segment(byte))
        .is_some_and(|&byte| byte != VALUE)
        && family.iter().any(is_letter)
}

/// Cuts before the first byte from `from` on that `is_end`, or at the end.
fn cut_at(bytes: &[u8], from: usize, is_end: fn(&u8) -> bool) -> (&[u8], &[u8]) {
    let len = bytes[from..].iter().position(is_end);
    bytes.split_at(len.map_or(bytes.len(), |len| from + len))
}
