// Where each command's keys are. The Lua checker uses this file, and `__key_specs!` hands the same
// source to the command-line tool, which cannot import from a macro crate.

use std::borrow::Cow;
use std::iter::StepBy;
use std::ops::Range;

pub(crate) struct Row {
    /// Of its keys, or `any`.
    #[allow(dead_code, reason = "the command-line tool does not need it")]
    pub(crate) redis_type: &'static str,
    /// `None` for one that the server cannot describe.
    pub(crate) specs: Vec<Option<Spec>>,
}

/// A key specification, as the documentation of `COMMAND` describes them.
pub(crate) struct Spec {
    /// If there is one, the keys begin after it, and the search for it at `index`.
    keyword: Option<&'static str>,
    index: usize,
    is_counted: bool,
    numbers: [isize; 3],
}

/// By command, or by `COMMAND|SUBCOMMAND`. The head of the table explains its format.
pub(crate) fn rows() -> impl Iterator<Item = (&'static str, Row)> {
    super::COMMANDS
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| {
            let mut fields = line.split_whitespace();
            Some((
                fields.next()?,
                Row {
                    redis_type: fields.next()?,
                    specs: fields.map(Spec::parse).collect(),
                },
            ))
        })
}

impl Spec {
    pub(crate) fn parse(text: &'static str) -> Option<Self> {
        let (begin, find) = text.split_once(':')?;
        let (keyword, index) = begin
            .split_once('@')
            .map_or((None, begin), |(keyword, from)| (Some(keyword), from));
        let mut fields = find.split(',');
        let is_counted = fields.next()? == "keynum";
        let mut number = || fields.next()?.parse().ok();
        Some(Self {
            keyword,
            index: index.parse().ok()?,
            is_counted,
            numbers: [number()?, number()?, number()?],
        })
    }

    /// Whether the number of keys depends on the arguments.
    #[allow(dead_code, reason = "the command-line tool does not need it")]
    pub(crate) fn is_open_ended(&self) -> bool {
        self.is_counted || self.numbers[0] < 0
    }

    /// The positions of the keys among `len` arguments, of which the command's name is the first.
    ///
    /// With `has_more` the last stands for any number. `word` gives those that are known.
    pub(crate) fn locate<'a>(
        &self,
        len: usize,
        has_more: bool,
        word: impl Fn(usize) -> Option<Cow<'a, str>>,
    ) -> Option<StepBy<Range<usize>>> {
        let first = match self.keyword {
            None => self.index,
            Some(keyword) => match (self.index..len)
                .find(|&index| word(index).is_some_and(|word| word.eq_ignore_ascii_case(keyword)))
            {
                Some(index) => index + 1,
                None if has_more => return None,
                None => len,
            },
        };
        let (first, end, step) = match self.numbers {
            [count_at, first_key, step] if self.is_counted => {
                let (count, first) = (
                    word(first + count_at as usize)?.parse::<usize>().ok()?,
                    first + first_key as usize,
                );
                (
                    first,
                    first.saturating_add(count.saturating_mul(step as usize)),
                    step,
                )
            }
            [last, step, _] if last >= 0 => (first, first + last as usize + 1, step),
            [last, step, 0 | 1] => (first, (len + 1).saturating_add_signed(last), step),
            _ if has_more => return None,
            [_, step, share] => (
                first,
                first + len.saturating_sub(first) / share as usize,
                step,
            ),
        };
        Some((first..end.min(len)).step_by(step.max(1) as usize))
    }
}
