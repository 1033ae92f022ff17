//! What the derive says of a struct beyond its `Layout`. Only a program with a catalog links it in.

use std::collections::HashSet;

use keyschema_core::{Entry, Layout, Piece, Shape, written};

use crate::part::OptOuts;
use crate::prefix::Prefix;
use crate::writer::{Parts, write};

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no keys to list",
    label = "add `#[derive(KeySchema)]` to it"
)]
pub trait Described {
    const DESCRIPTION: &'static Description;
}

#[derive(Debug)]
pub struct Description {
    pub name: &'static str,
    pub description: &'static str,
    pub layout: &'static Layout,
    pub prefix: Option<PrefixSource>,
    /// As it is declared, with its braces.
    pub tag: &'static str,
    /// One for each of the layout's entries.
    pub keys: &'static [KeyDescription],
    pub groups: &'static [GroupDescription],
    pub scripts: &'static [ScriptDescription],
    pub opt_outs: fn(&mut OptOuts),
}

#[derive(Clone, Copy, Debug)]
pub enum PrefixSource {
    Function(fn() -> &'static Prefix),
    /// Each call takes it.
    Argument,
}

#[derive(Debug)]
pub struct KeyDescription {
    pub description: &'static str,
    /// As it is declared.
    pub ttl: Option<&'static str>,
    /// None for a key that is not typed.
    pub values: &'static [ValueDescription],
    /// The names of what the handle's method takes, in order, with those that only `_was` takes.
    pub parameters: &'static [&'static str],
}

#[derive(Debug)]
pub struct ValueDescription {
    pub rust_type: &'static str,
    pub format: &'static str,
    pub shape: Option<&'static Shape>,
}

#[derive(Debug)]
pub struct GroupDescription {
    pub name: &'static str,
    pub description: &'static str,
    pub keys: &'static [&'static str],
    pub parameters: &'static [&'static str],
    /// For each key, its position in the layout and its arguments.
    pub members: &'static [(usize, &'static [ArgumentDescription])],
}

#[derive(Debug)]
pub enum ArgumentDescription {
    Parameter(&'static str),
    /// It gives the constant as it is spelled in a key.
    Constant(fn() -> String),
}

pub fn spelled(parts: impl Parts) -> String {
    write(&parts, |writer| writer.text.as_str().to_owned())
}

#[derive(Debug)]
pub struct ScriptDescription {
    pub name: &'static str,
    pub description: &'static str,
    pub keys: &'static [&'static str],
    pub args: &'static [&'static str],
    pub checked: Checked,
    pub is_portable: bool,
    pub source: &'static str,
}

/// How much of a script the derive has checked.
#[derive(Clone, Copy, Debug)]
pub enum Checked {
    Full,
    Partial,
    Syntax,
}

impl Checked {
    /// As the contract has it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Partial => "partial",
            Self::Syntax => "syntax",
        }
    }
}

impl Description {
    /// With nothing but what the layout says.
    pub(super) fn bare(name: &'static str, layout: &'static Layout) -> Self {
        let tag = match layout.tag {
            [Piece::Value(field, _)] => format!("{{{field}}}"),
            pieces => format!("{{{}}}", written(pieces)),
        };
        let key = |entry: &Entry| KeyDescription {
            description: "",
            ttl: entry.ttl_ms.map(|ttl| &*format!("{ttl}ms").leak()),
            values: &[],
            parameters: &[],
        };

        Self {
            name,
            description: "",
            layout,
            prefix: None,
            tag: tag.leak(),
            keys: Vec::from_iter(layout.entries.iter().map(key)).leak(),
            groups: &[],
            scripts: &[],
            opt_outs: |_| {},
        }
    }

    pub(super) fn all_opt_outs(&self) -> OptOuts {
        let mut all = OptOuts::new();
        (self.opt_outs)(&mut all);

        // A type that stands in several keys has given its reasons each time.
        let mut seen = HashSet::new();
        all.retain(|opt_out| seen.insert(*opt_out));
        all
    }
}
