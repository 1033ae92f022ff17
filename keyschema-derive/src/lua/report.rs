//! What the check found, and how that is shown.

#[derive(Default)]
pub(crate) struct Report {
    /// Each quotes the line of Lua that it is about.
    pub(crate) errors: Vec<String>,
    /// Some command or key could not be followed.
    pub(crate) is_partial: bool,
}

impl Report {
    /// The checker itself failed, so nothing is known of the script.
    pub(super) fn failure(cause: &str) -> Self {
        Self {
            errors: vec![format!("cannot check this script: {cause}")],
            is_partial: true,
        }
    }
}

/// A `Report` whose mistakes do not quote the source yet.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) mistakes: Vec<Mistake>,
    pub(super) is_partial: bool,
}

impl Outcome {
    pub(super) fn into_report(self, source: &str) -> Report {
        let lines: Vec<&str> = source.lines().collect();
        let errors = self.mistakes.iter().map(|mistake| mistake.show(&lines));

        Report {
            errors: errors.collect(),
            is_partial: self.is_partial,
        }
    }
}

pub(super) struct Mistake {
    /// Counted from one.
    pub(super) line: usize,
    pub(super) message: String,
}

impl Mistake {
    pub(super) fn syntax(line: usize, cause: &str) -> Self {
        let cause = printable(cause);
        Self {
            line,
            message: format!("Lua syntax error: {cause}; Redis runs Lua 5.1"),
        }
    }

    fn show(&self, lines: &[&str]) -> String {
        // The parser puts an error at the end of the input past the last line.
        let last = lines.len().max(1);
        let number = self.line.clamp(1, last);

        let text = lines.get(number - 1).copied().unwrap_or_default();
        let quoted = printable(text.trim());
        format!("{}\n  Lua line {number}: {quoted}", self.message)
    }
}

/// Makes text from a script short, and safe for a terminal.
fn printable(text: &str) -> String {
    const WIDTH: usize = 160;

    let mut shown: String = text
        .chars()
        .take(WIDTH)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    if text.chars().nth(WIDTH).is_some() {
        shown.push('…');
    }
    shown
}
