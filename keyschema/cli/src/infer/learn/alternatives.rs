//! What keys that start alike have in their next segment.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use super::form::{Form, ends_segment, is_letter};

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
    /// Where the segment is in their forms.
    pub start: usize,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    /// Among the forms that were given.
    pub position: usize,
    /// How the key goes on, up to and with its next segment that has a word.
    pub family: &'a [u8],
    pub form: &'a Form<'a>,
}

/// For some members, the stretches of their segment that are to be values, from the left.
pub type Cuts = Vec<(usize, Vec<Range<usize>>)>;

impl<'a> Alternative<'a> {
    /// Of the segment at `start`, in the order of their first keys.
    pub fn all(forms: &'a [&mut Form<'_>], start: usize) -> Vec<Self> {
        let mut all = Vec::new();
        let mut indices = HashMap::<&[u8], usize>::default();

        for (position, form) in forms.iter().enumerate() {
            let (segment, rest) = cut_at_end_of_segment(&form.bytes[start..], 0);
            let first_letter = rest.iter().position(is_letter).unwrap_or(rest.len());
            let (family, _) = cut_at_end_of_segment(rest, first_letter);

            let index = *indices.entry(segment).or_insert(all.len());
            if index == all.len() {
                all.push(Self {
                    segment,
                    start,
                    members: Vec::new(),
                });
            }
            all[index].members.push(Member {
                position,
                family,
                form,
            });
        }
        all
    }

    pub fn families(&self) -> BTreeSet<&'a [u8]> {
        self.members.iter().map(|member| member.family).collect()
    }

    /// What a member's key has for a stretch of the segment.
    pub fn text(&self, member: &Member<'a>, stretch: Range<usize>) -> &'a str {
        member
            .form
            .text(self.start + stretch.start..self.start + stretch.end)
    }
}

/// Of the segment that `inside` is in.
fn cut_at_end_of_segment(bytes: &[u8], inside: usize) -> (&[u8], &[u8]) {
    let len = bytes[inside..].iter().position(ends_segment);
    bytes.split_at(len.map_or(bytes.len(), |len| inside + len))
}
