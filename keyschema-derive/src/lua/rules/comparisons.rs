//! Tests that cannot come out as the script means them, and arguments that need a test.

use std::collections::HashSet;

use super::findings::{Findings, Suspicion};
use crate::lua::declared::DeclaredArg;
use crate::lua::program::Operator;
use crate::lua::value::{Origin, Sort, Value};

#[derive(Default)]
pub(in crate::lua) struct Tests {
    suspicions: Vec<(Suspicion, Vec<Excuse>)>,
    excuses: HashSet<Excuse>,
}

/// Something that a script does anywhere, and that makes a suspect line harmless.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Excuse {
    /// It also tests whether this reply is `false`.
    TestsForFalse(Origin),
    /// It also compares this reply with a value, which `false` is not equal to.
    ComparesReply(Origin),
    /// With RESP3, a missing value is `nil`.
    SetsProtocol,
    /// It also compares the argument at this position with text.
    ComparesWithText(Option<usize>),
    /// It tests the argument at this position, or the length of ARGV.
    TestsArgument(Option<usize>),
}

impl Tests {
    /// `value` is a condition, or its type is asked for.
    pub(in crate::lua) fn note_test(&mut self, value: Value<'_>) {
        match value {
            Value::Foreign(_, Sort::Argument(position)) => {
                self.excuses.insert(Excuse::TestsArgument(position))
            }
            Value::Foreign(origin, _) => self.excuses.insert(Excuse::TestsForFalse(origin)),
            _ => false,
        };
    }

    pub(in crate::lua) fn note_length_of_argv(&mut self) {
        self.excuses.insert(Excuse::TestsArgument(None));
    }

    pub(in crate::lua) fn note_protocol(&mut self, version: Value<'_>) {
        if version != Value::Number(2.0) {
            self.excuses.insert(Excuse::SetsProtocol);
        }
    }

    /// It is called for the operands in both orders.
    pub(in crate::lua) fn check_comparison(
        &mut self,
        findings: &mut Findings<'_>,
        operator: Operator,
        value: Value<'_>,
        other: Value<'_>,
        line: usize,
    ) {
        let is_order = matches!(operator, Operator::Compare(_));

        match (value, other) {
            (Value::Foreign(_, Sort::Argument(_)), _) if is_order && other.is_number() => {
                let message = "ARGV holds text, and Lua fails when it compares text with a number; \
                               read the argument with `tonumber(..)`";
                findings.confirm(
                    findings
                        .suspect(line, message.to_owned())
                        .identified_by(format!("order on {line}")),
                );
            }
            _ if is_order => {}

            (Value::Foreign(_, Sort::Argument(position)), Value::Number(_)) => {
                let message = "ARGV holds text, which is never equal to a number; \
                               read the argument with `tonumber(..)`, or put the number in quotes";
                self.suspect(
                    findings,
                    line,
                    message,
                    vec![Excuse::ComparesWithText(position)],
                );
            }
            (Value::Foreign(_, Sort::Argument(_)), Value::Nil) => self.note_test(value),
            (Value::Foreign(_, Sort::Argument(position)), Value::Text(_)) => {
                self.excuses.insert(Excuse::ComparesWithText(position));
            }

            (Value::Foreign(origin, Sort::FalseIfMissing), Value::Nil) => {
                let mut excuses = vec![Excuse::TestsForFalse(origin), Excuse::SetsProtocol];
                if let Operator::NotEqual = operator {
                    excuses.push(Excuse::ComparesReply(origin));
                }

                let message = "a reply is never nil: a missing value comes as `false`, so this test always comes \
                               out the same; test the reply itself, as in `if not reply`";
                self.suspect(findings, line, message, excuses);
            }
            (Value::Foreign(origin, _), Value::Bool(false)) => {
                self.excuses.insert(Excuse::TestsForFalse(origin));
            }
            (Value::Foreign(origin, Sort::FalseIfMissing), _) => {
                self.excuses.insert(Excuse::ComparesReply(origin));
            }
            _ => {}
        }
    }

    /// `value` is an argument of a command, which may not be `nil`.
    pub(super) fn check_argument(
        &mut self,
        findings: &Findings<'_>,
        value: Value<'_>,
        line: usize,
    ) {
        let Value::Foreign(_, Sort::Argument(Some(position))) = value else {
            return;
        };
        let args = &findings.context.declared.args;
        if args.get(position) != Some(&DeclaredArg::Optional) {
            return;
        }

        // An `Option` is there if any after it is.
        let mut excuses =
            Vec::from_iter((position..args.len()).map(|later| Excuse::TestsArgument(Some(later))));
        excuses.push(Excuse::TestsArgument(None));

        let argument = format!("ARGV[{}]", position + 1);
        let message = format!(
            "`{argument}` is an `Option`, so it may be nil, and then this call fails; \
             test it first, or write `{argument} or` a default"
        );
        self.suspect(findings, line, &message, excuses);
    }

    pub(super) fn finish(self, findings: &mut Findings<'_>) {
        for (suspicion, excuses) in self.suspicions {
            if !excuses.iter().any(|excuse| self.excuses.contains(excuse)) {
                findings.confirm(suspicion);
            }
        }
    }

    fn suspect(
        &mut self,
        findings: &Findings<'_>,
        line: usize,
        message: &str,
        excuses: Vec<Excuse>,
    ) {
        let suspicion = findings.suspect(line, message.to_owned());
        self.suspicions.push((
            suspicion.identified_by(format!("{message} {line}")),
            excuses,
        ));
    }
}
