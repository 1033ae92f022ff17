//! Puts each `redis.call` to all the rules.

use super::comparisons::Tests;
use super::findings::{Context, Findings};
use super::keys::check_origin;
use super::lives::Lives;
use super::types::Types;
use crate::lua::commands::{Command, meant_by};
use crate::lua::program::Site;
use crate::lua::report::{Outcome, printable};
use crate::lua::value::{Origin, Since, Sort, Value, Values};

pub(in crate::lua) struct Rules<'p> {
    pub(in crate::lua) findings: Findings<'p>,
    pub(in crate::lua) tests: Tests,
    types: Types,
    lives: Lives,
}

impl<'p> Rules<'p> {
    pub(in crate::lua) fn new(context: Context<'p>) -> Self {
        Self {
            findings: Findings::new(context),
            tests: Tests::default(),
            types: Types::new(),
            lives: Lives::new(),
        }
    }

    pub(in crate::lua) fn finish(mut self) -> Outcome {
        self.lives.finish(&mut self.findings);
        self.types.finish(&mut self.findings);
        self.tests.finish(&mut self.findings);
        self.findings.finish()
    }

    /// Checks a call whose command is one of `names`, which were chosen `since`. It gives the reply.
    pub(in crate::lua) fn check_call(
        &mut self,
        names: &[&str],
        since: Since,
        args: &Values<'_>,
        site: Site,
    ) -> Value<'static> {
        for &value in &args.known {
            self.tests.check_argument(&self.findings, value, site.line);
        }

        let commands: Vec<_> = names
            .iter()
            .filter_map(|name| self.find(name, args, site.line))
            .collect();
        if commands.len() < names.len().max(1) {
            self.findings.mark_partial();
        }

        // A later condition may have ruled some of several commands out, and a helper may choose by type.
        let place = &self.findings.position;
        let is_each_sure = names.len() == 1 || place.is_reached_by_all(since);
        let is_type_sure = names.len() == 1 || (is_each_sure && place.calls.is_empty());

        let objections: Vec<_> = commands
            .iter()
            .filter_map(|command| self.objection(command, args))
            .collect();
        if is_each_sure || objections.len() == names.len() {
            objections
                .into_iter()
                .for_each(|message| self.findings.report(site.line, message));
        } else if !objections.is_empty() {
            self.findings.mark_partial();
        }

        for command in &commands {
            let is_like_others = commands.len() == names.len()
                && commands.iter().all(|other| other.is_like(command, args));
            if is_each_sure || is_like_others {
                self.check_keys(command, args, is_type_sure || is_like_others, site.line);
            } else {
                self.findings.mark_partial();
            }
        }

        // A reply that names one of the command's own keys may be used as a key.
        match &commands[..] {
            _ if commands.iter().any(Command::replies_with_key) => Value::Unknown,
            [command] if names.len() == 1 => {
                Value::Foreign(Origin::Reply(site), command.sort_of_reply(args))
            }
            _ => Value::Foreign(Origin::Reply(site), Sort::Any),
        }
    }

    fn find(&mut self, name: &str, args: &Values<'_>, line: usize) -> Option<Command> {
        let command = Command::find(name, args.get(1));

        if command.is_none()
            && let Some(meant) = meant_by(name)
        {
            let name = printable(name);
            self.findings.report(
                line,
                format!("`{name}` is no command, so this call fails; did you mean `{meant}`?"),
            );
        }
        command
    }

    /// Why the server would not run the command at all.
    fn objection(&self, command: &Command, args: &Values<'_>) -> Option<String> {
        let name = &command.name;

        if command.known.is_refused_in_scripts() {
            let cure = if command.is_among("DISCARD EXEC MULTI UNWATCH WATCH") {
                "remove it, since a script is atomic already"
            } else {
                "send it from the client"
            };
            return Some(format!(
                "`{name}` is not allowed in a script, so this call fails; {cure}"
            ));
        }

        if self.findings.context.is_read_only && command.known.is_write() {
            return Some(format!(
                "`{name}` counts as a write, so it fails in a script with the flag `no-writes`; remove the call or the flag"
            ));
        }

        wrong_count(command, args)
    }

    fn check_keys(
        &mut self,
        command: &Command,
        args: &Values<'_>,
        is_type_sure: bool,
        line: usize,
    ) {
        let findings = &mut self.findings;
        let positions = command.positions(args);
        if positions.is_partial {
            findings.mark_partial();
        }

        for position in positions.keys {
            let key = args.get(position);
            match key.keys() {
                Some(keys) => {
                    self.types
                        .check(findings, command, key, position, is_type_sure, line);
                    self.lives
                        .check(findings, command, args, position, keys, line);
                }
                None => check_origin(findings, command, key, line),
            }
        }
    }
}

fn wrong_count(command: &Command, args: &Values<'_>) -> Option<String> {
    let arity = command.known.arity();
    let count = args.known.len();

    let bound = if count < *arity.start() && args.more.is_none() {
        if arity.start() == arity.end() {
            ""
        } else {
            "at least "
        }
    } else if count > *arity.end() && !args.may_be_fewer {
        ""
    } else {
        return None;
    };

    // Arguments are counted as the manual of Redis does, without the command's own words.
    let own_words = command.name.split(' ').count();
    let wanted = arity.start() - own_words;
    let noun = if wanted == 1 { "argument" } else { "arguments" };
    let cure = if count < *arity.start() {
        "add what is missing"
    } else {
        "remove the rest"
    };

    Some(format!(
        "`{}` takes {bound}{wanted} {noun} and gets {}, so this call fails; {cure}",
        command.name,
        count.saturating_sub(own_words),
    ))
}
