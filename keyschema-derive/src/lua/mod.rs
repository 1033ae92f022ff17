//! Checks that a Lua script gets its keys through KEYS. It knows nothing of tokens or spans.
//!
//! `limits` refuses what would overflow the stack, `lower` turns the syntax tree into `program`,
//! and `walk` follows each `value` to the calls that `commands` knows the key positions of.

mod commands;
mod limits;
mod lower;
mod program;
#[cfg(test)]
mod tests;
mod value;
mod walk;

use full_moon::LuaVersion;

/// What a script is given.
#[derive(Default)]
pub(crate) struct Declared {
    pub(crate) keys: Vec<DeclaredKey>,
    pub(crate) has_more_keys: bool,
    /// For each of ARGV, whether it is a `prefix(..)`.
    pub(crate) args: Vec<bool>,
    pub(crate) has_more_args: bool,
}

pub(crate) struct DeclaredKey {
    pub(crate) name: String,
    pub(crate) redis_type: Option<&'static str>,
}

#[derive(Default)]
pub(crate) struct Report {
    /// Each with the line that it is about.
    pub(crate) errors: Vec<String>,
    /// Some command or key could not be followed.
    pub(crate) is_partial: bool,
}

/// A message about a line, counted from one.
struct Mistake {
    line: usize,
    message: String,
}

/// Enough for the parser, unoptimized, at the limits of nesting. Untouched pages cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Without `declared`, checks only the syntax.
pub(crate) fn check(source: &str, declared: Option<&Declared>) -> Report {
    let run = || match parse(source) {
        Ok(program) => declared
            .map(|declared| walk::check(&program, declared))
            .unwrap_or_default(),
        Err(mistake) => (vec![mistake], false),
    };
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, run);
        thread
            .map_err(|error| error.to_string())?
            .join()
            .map_err(|_| "the parser failed".to_owned())
    });
    match outcome {
        Ok((mistakes, is_partial)) => {
            let lines: Vec<&str> = source.lines().collect();
            Report {
                errors: mistakes
                    .iter()
                    .map(|mistake| mistake.show(&lines))
                    .collect(),
                is_partial,
            }
        }
        Err(cause) => Report {
            errors: vec![format!("cannot check this script: {cause}")],
            is_partial: true,
        },
    }
}

fn parse(source: &str) -> Result<program::Program, Mistake> {
    limits::check(source)?;
    let ast = full_moon::parse_fallible(source, LuaVersion::lua51())
        .into_result()
        .map_err(|errors| {
            // Later errors tend to follow from the first.
            let first = errors.iter().min_by_key(|error| error.range().0.bytes());
            let (line, cause) = first
                .map(|error| (error.range().0.line(), error.error_message()))
                .unwrap_or_default();
            Mistake::syntax(line, &cause)
        })?;
    lower::program(ast.nodes())
}

impl Mistake {
    fn syntax(line: usize, cause: &str) -> Self {
        Self {
            line,
            message: format!("Lua syntax error: {}; Redis runs Lua 5.1", printable(cause)),
        }
    }

    fn show(&self, lines: &[&str]) -> String {
        // An error at the end of the input is reported past the last line.
        let number = self.line.clamp(1, lines.len().max(1));
        let text = lines.get(number - 1).copied().unwrap_or_default();
        format!(
            "{}\n  Lua line {number}: {}",
            self.message,
            printable(text.trim())
        )
    }
}

/// Short, and safe for a terminal.
fn printable(text: &str) -> String {
    const WIDTH: usize = 160;
    let shown = text
        .chars()
        .take(WIDTH)
        .map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(WIDTH).map(|_| '…')).collect()
}
