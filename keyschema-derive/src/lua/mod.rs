//! Checks that a Lua script gets its keys through KEYS. It knows nothing of tokens or spans.
//!
//! 1. `limits` refuses a script that would overflow the parser's stack.
//! 2. full_moon parses it, and `lower` reduces the syntax tree to a `program`.
//! 3. `walk` follows each `value` to the calls of Redis, and `commands` says which of their
//!    arguments are keys.
//! 4. `report` quotes the line of each mistake.

mod commands;
mod declared;
mod limits;
mod lower;
mod program;
mod report;
#[cfg(test)]
mod tests;
mod value;
mod walk;

use std::thread;

use full_moon::LuaVersion;

pub(crate) use self::declared::{Declared, DeclaredKey};
use self::program::Program;
pub(crate) use self::report::Report;
use self::report::{Mistake, Outcome};

/// Enough for the parser, unoptimized, at the limits of nesting. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Checks a script against what it is given. Without `declared`, checks only the syntax.
pub(crate) fn check(source: &str, declared: Option<&Declared>) -> Report {
    // Only a new thread can be given a stack of a known size.
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let checker = match builder.spawn_scoped(scope, || find_mistakes(source, declared)) {
            Ok(checker) => checker,
            Err(error) => return Report::failure(&error.to_string()),
        };

        match checker.join() {
            Ok(outcome) => outcome.into_report(source),
            Err(_) => Report::failure("the parser failed"),
        }
    })
}

fn find_mistakes(source: &str, declared: Option<&Declared>) -> Outcome {
    let program = match parse(source) {
        Ok(program) => program,
        Err(mistake) => {
            return Outcome {
                mistakes: vec![mistake],
                is_partial: false,
            };
        }
    };

    match declared {
        Some(declared) => walk::check(&program, declared),
        None => Outcome::default(),
    }
}

fn parse(source: &str) -> Result<Program, Mistake> {
    limits::check(source)?;

    match full_moon::parse_fallible(source, LuaVersion::lua51()).into_result() {
        Ok(ast) => lower::program(ast.nodes()),
        Err(errors) => Err(first_syntax_error(&errors)),
    }
}

/// Only the first is worth showing, since later errors tend to follow from it.
fn first_syntax_error(errors: &[full_moon::Error]) -> Mistake {
    let start = |error: &full_moon::Error| error.range().0;

    match errors.iter().min_by_key(|error| start(error).bytes()) {
        Some(first) => Mistake::syntax(start(first).line(), &first.error_message()),
        None => Mistake::syntax(1, ""),
    }
}
