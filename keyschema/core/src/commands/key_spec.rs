//! One key specification, as the documentation of `COMMAND` describes them.
//!
//! It has two halves: where a run of keys begins, and how far it goes. For
//! `XREAD COUNT 2 STREAMS a b 0 0` they are "after the word STREAMS" and "half of the rest".

use std::borrow::Cow;
use std::iter::StepBy;
use std::ops::Range;

/// The positions of a run of keys, where the command's name is at zero.
pub type KeyPositions = StepBy<Range<usize>>;

/// What is known of a call's arguments. [`Command`](crate::Command) has an example.
#[derive(Clone, Copy)]
pub struct Arguments<'f, 'w> {
    /// How many there are, with the command's name.
    pub len: usize,
    /// Whether the last stands for any number of them, as Lua's `unpack` does.
    pub has_more: bool,
    /// The text at a position, if it is known.
    pub word: &'f dyn Fn(usize) -> Option<Cow<'w, str>>,
}

#[derive(Debug)]
pub(super) struct KeySpec {
    begin: Begin,
    extent: Extent,
    step: usize,
}

#[derive(Debug)]
enum Begin {
    At(usize),
    After { keyword: &'static str, from: usize },
}

/// Positions here count from where the run begins.
#[derive(Debug)]
enum Extent {
    /// Up to and including this position.
    To(usize),
    /// All the arguments but this many at the end.
    AllBut(usize),
    /// One part in this many of the remaining arguments.
    Share(usize),
    /// An argument says how many keys there are.
    Counted { count_at: usize, first_key: usize },
}

impl KeySpec {
    /// Reads `BEGIN:range,LAST,STEP,LIMIT` or `BEGIN:keynum,COUNT,FIRST,STEP`.
    pub(super) fn parse(text: &'static str) -> Option<Self> {
        let (begin, find) = text.split_once(':')?;
        let begin = match begin.split_once('@') {
            Some((keyword, from)) => Begin::After {
                keyword,
                from: from.parse().ok()?,
            },
            None => Begin::At(begin.parse().ok()?),
        };

        let fields: Vec<&str> = find.split(',').collect();
        let (extent, step) = match fields[..] {
            ["keynum", count_at, first_key, step] => {
                let extent = Extent::Counted {
                    count_at: count_at.parse().ok()?,
                    first_key: first_key.parse().ok()?,
                };
                (extent, step)
            }
            ["range", last, step, limit] => {
                let last: isize = last.parse().ok()?;
                let extent = match limit.parse().ok()? {
                    _ if last >= 0 => Extent::To(last.unsigned_abs()),
                    0 | 1 => Extent::AllBut(last.unsigned_abs() - 1),
                    parts => Extent::Share(parts),
                };
                (extent, step)
            }
            _ => return None,
        };

        Some(Self {
            begin,
            extent,
            step: step.parse::<usize>().ok()?.max(1),
        })
    }

    pub(super) fn is_open_ended(&self) -> bool {
        !matches!(self.extent, Extent::To(_))
    }

    pub(super) fn locate(&self, arguments: Arguments<'_, '_>) -> Option<KeyPositions> {
        let begin = self.begin.locate(arguments)?;

        let keys = match self.extent {
            Extent::To(last) => begin..begin + last + 1,
            Extent::AllBut(others) => begin..arguments.len.saturating_sub(others),
            Extent::Share(_) if arguments.has_more => return None,
            Extent::Share(parts) => begin..begin + arguments.len.saturating_sub(begin) / parts,
            Extent::Counted {
                count_at,
                first_key,
            } => {
                let count: usize = (arguments.word)(begin + count_at)?.parse().ok()?;
                let first = begin + first_key;
                first..first.saturating_add(count.saturating_mul(self.step))
            }
        };

        let end = keys.end.min(arguments.len);
        Some((keys.start..end).step_by(self.step))
    }
}

impl Begin {
    fn locate(&self, arguments: Arguments<'_, '_>) -> Option<usize> {
        let (keyword, from) = match *self {
            Self::At(position) => return Some(position),
            Self::After { keyword, from } => (keyword, from),
        };

        for position in from..arguments.len {
            let word = (arguments.word)(position);
            if word.is_some_and(|word| word.eq_ignore_ascii_case(keyword)) {
                return Some(position + 1);
            }
        }

        // Without its keyword the run is empty, unless the keyword is among the unknown arguments.
        (!arguments.has_more).then_some(arguments.len)
    }
}
