//! A script reduced to what matters for following values, with every name resolved.

use std::cmp::Ordering;

/// An index into a table of all the script's local variables.
pub(super) type Variable = usize;

pub(super) struct Program {
    pub(super) main: Vec<Statement>,
    pub(super) functions: Vec<Function>,
    pub(super) variables: Vec<VariableInfo>,
    /// How many expressions there are.
    pub(super) size: usize,
}

pub(super) struct Function {
    pub(super) params: Vec<Variable>,
    pub(super) body: Vec<Statement>,
}

pub(super) struct VariableInfo {
    /// How many functions enclose its declaration.
    pub(super) depth: usize,
    pub(super) is_reassigned: bool,
    /// An inner function assigns to it, so any call may change it.
    pub(super) is_volatile: bool,
}

pub(super) enum Statement {
    Assign(Vec<Expr>, Vec<Expr>),
    Evaluate(Expr),
    /// An `else` has no condition. The list is of the outer variables that any arm assigns to.
    If(Vec<(Option<Expr>, Vec<Statement>)>, Vec<Variable>),
    Loop(Loop),
    Return(Vec<Expr>),
    Break,
}

pub(super) struct Loop {
    /// Evaluated once: the bounds, or the iterator.
    pub(super) head: Vec<Expr>,
    pub(super) variables: Vec<Variable>,
    pub(super) body: Vec<Statement>,
    /// The outer variables that the body assigns to.
    pub(super) assigned: Vec<Variable>,
}

pub(super) struct Expr {
    pub(super) kind: Kind,
    pub(super) line: usize,
}

pub(super) enum Kind {
    Nil,
    Bool(bool),
    Number(f64),
    /// Nothing if it has escapes, which are not worked out.
    Text(Option<String>),
    Varargs,
    Local(Variable),
    Global(String),
    Index(Box<[Expr; 2]>),
    /// The function, and then its arguments.
    Call(Vec<Expr>),
    /// The receiver, and then the arguments.
    Method(String, Vec<Expr>),
    Function(usize),
    /// Cuts a call down to its first result.
    Parentheses(Box<Expr>),
    Not(Box<Expr>),
    Length(Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    /// A table, or an operation whose result does not matter.
    Other(Vec<Expr>),
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    And,
    Or,
    Equal,
    NotEqual,
    /// `<`, `<=`, `>` or `>=`, with the orders of its operands that make it true.
    Compare(fn(Ordering) -> bool),
    Add,
    Concatenate,
}
