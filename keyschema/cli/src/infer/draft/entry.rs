//! One entry of a draft.

use crate::infer::counts::Counts;
use crate::infer::learn::Kind;
use crate::infer::outline::Outline;

/// The name of every tag's field.
pub const TAG_FIELD: &str = "id";

pub struct Entry {
    pub name: String,
    pub outline: Outline,
    /// One for each value.
    pub value_names: Vec<String>,
    /// The literals of each name that its keys have now, if they are to get a tag.
    pub was: Vec<Vec<String>>,
    pub counts: Counts,
    /// The positions of its kinds. It has several if some keys have their new name already.
    pub(super) kinds: Vec<usize>,
    /// Entries with the same number are used together, and so belong in one struct.
    pub(super) entity: usize,
}

impl Entry {
    pub(super) fn new((position, kind): (usize, &Kind)) -> Self {
        Self {
            name: String::new(),
            outline: kind.outline.clone(),
            value_names: Vec::new(),
            was: Vec::new(),
            counts: kind.counts.clone(),
            kinds: vec![position],
            entity: position,
        }
    }

    /// `other` has the same literals.
    pub(super) fn absorb(&mut self, other: Self) {
        for (column, theirs) in self.outline.columns.iter_mut().zip(&other.outline.columns) {
            column.widen(theirs);
        }
        self.outline.is_verbatim |= other.outline.is_verbatim;
        self.counts.absorb(&other.counts);
        self.was.extend(other.was);
        self.kinds.extend(other.kinds);
    }

    pub fn template(&self) -> String {
        self.written(&self.outline.literals)
    }

    /// This or an earlier name, as `#[keys]` takes it.
    pub fn written(&self, literals: &[String]) -> String {
        let mut template = String::new();

        for (position, literal) in literals.iter().enumerate() {
            template += &literal.replace('<', "<<").replace('>', ">>");

            if let Some(name) = self.value_names.get(position) {
                let is_whole_tag =
                    literal.ends_with('{') && literals[position + 1].starts_with('}');
                template += &if is_whole_tag {
                    name.clone()
                } else {
                    format!("<{name}>")
                };
            }
        }
        template
    }
}
