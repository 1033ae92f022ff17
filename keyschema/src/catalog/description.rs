//! What the derive says of a struct beyond its `Layout`. Only a program with a catalog links it in.

use crate::layout::Layout;

#[diagnostic::on_unimplemented(
    message = "`{Self}` has no keys to list",
    label = "add `#[derive(KeySchema)]` to it"
)]
pub trait Described {
    const DESCRIPTION: &'static Description;
}

/// Where a rule has been set aside, and why.
pub type OptOuts = Vec<(&'static str, &'static str)>;

#[derive(Debug)]
pub struct Description {
    pub name: &'static str,
    pub description: &'static str,
    pub layout: &'static Layout,
    /// As it is declared, with its braces.
    pub tag: &'static str,
    /// One for each of the layout's entries.
    pub keys: &'static [KeyDescription],
    pub groups: &'static [GroupDescription],
    pub scripts: &'static [ScriptDescription],
    pub opt_outs: fn(&mut OptOuts),
}

#[derive(Debug)]
pub struct KeyDescription {
    pub name: &'static str,
    pub description: &'static str,
    pub redis_type: Option<&'static str>,
    /// As it is declared.
    pub ttl: Option<&'static str>,
}

#[derive(Debug)]
pub struct GroupDescription {
    pub name: &'static str,
    pub description: &'static str,
    pub keys: &'static [&'static str],
}

#[derive(Debug)]
pub struct ScriptDescription {
    pub name: &'static str,
    pub description: &'static str,
    pub keys: &'static [&'static str],
    pub args: &'static [&'static str],
    /// `full`, `partial` or `syntax`.
    pub checked: &'static str,
    pub is_portable: bool,
}

impl Description {
    pub(super) fn all_opt_outs(&self) -> OptOuts {
        let (mut all, mut seen) = (OptOuts::new(), std::collections::HashSet::new());
        (self.opt_outs)(&mut all);
        all.retain(|opt_out| seen.insert(*opt_out));
        all
    }
}
