//! The errors that a server has counted.

use redis::InfoDict;

const SCRIPT_COMMANDS: [&str; 6] = [
    "eval",
    "evalsha",
    "eval_ro",
    "evalsha_ro",
    "fcall",
    "fcall_ro",
];

pub struct Errors {
    /// After too many kinds of error, Redis stops counting any. Before 6.2 it never counts them.
    pub are_counted: bool,
    pub crossslot: u64,
    pub moved: u64,
    pub ask: u64,
    /// Those with the code ERR.
    generic: u64,
    /// Commands that were refused before they ran, in a script or not.
    rejected: u64,
    script_calls: u64,
}

impl Errors {
    /// `info` has all sections.
    pub fn read(info: &InfoDict) -> Self {
        let errors = |code: &str| field(info, &format!("errorstat_{code}"), "count");
        let commands = info.keys().filter(|line| line.starts_with("cmdstat_"));
        let calls = |command| field(info, &format!("cmdstat_{command}"), "calls");

        Self {
            are_counted: info.contains_key(&"total_error_replies")
                && !info.contains_key(&"errorstat_ERRORSTATS_DISABLED"),
            crossslot: errors("CROSSSLOT"),
            moved: errors("MOVED"),
            ask: errors("ASK"),
            generic: errors("ERR"),
            rejected: commands
                .map(|line| field(info, line, "rejected_calls"))
                .sum(),
            script_calls: SCRIPT_COMMANDS.into_iter().map(calls).sum(),
        }
    }

    pub fn since(&self, before: &Self) -> Self {
        Self {
            are_counted: self.are_counted && before.are_counted,
            crossslot: self.crossslot.saturating_sub(before.crossslot),
            moved: self.moved.saturating_sub(before.moved),
            ask: self.ask.saturating_sub(before.ask),
            generic: self.generic.saturating_sub(before.generic),
            rejected: self.rejected.saturating_sub(before.rejected),
            script_calls: self.script_calls.saturating_sub(before.script_calls),
        }
    }

    /// How often a script may have used a key of another slot. The server then rejects that command
    /// with a plain ERR, as it does one with the wrong number of arguments.
    pub fn suspects_in_scripts(&self) -> u64 {
        if self.script_calls == 0 {
            return 0;
        }

        let unexplained = self
            .rejected
            .saturating_sub(self.crossslot + self.moved + self.ask);
        unexplained.min(self.generic)
    }
}

/// Reads a line such as `errorstat_MOVED:count=3`. What never happened has no line.
fn field(info: &InfoDict, line: &str, name: &str) -> u64 {
    let fields: String = info.get(line).unwrap_or_default();
    let value = |field: &str| field.strip_prefix(name)?.strip_prefix('=')?.parse().ok();
    fields.split(',').find_map(value).unwrap_or(0)
}
