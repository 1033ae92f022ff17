//! The line `#!lua flags=..` that a script may start with.

use super::environment;
use super::report::Mistake;
use crate::suggest::unknown;

pub(super) const LIBRARY: &str = "this is a library for FUNCTION LOAD, and EVAL runs only scripts; put the \
    function's body in the script, with KEYS and ARGV for its two parameters";

#[derive(Default)]
pub(super) struct Header {
    /// It has the flag `no-writes`.
    pub(super) is_read_only: bool,
}

impl Header {
    pub(super) fn read(text: &str) -> Result<Self, Mistake> {
        if !text.starts_with("#!") {
            return Ok(Self::default());
        }

        let line = text.split_once('\n').map(|(line, _)| line);
        let line = line.ok_or_else(|| {
            "a line break must follow the `#!lua` line; put the code on the next line".to_owned()
        });
        line.and_then(Self::parse)
            .map_err(|message| Mistake::new(1, message))
    }

    fn parse(line: &str) -> Result<Self, String> {
        // Servers take an option in quotes too.
        let line = line.replace(['"', '\''], "");
        let mut words = line.split_whitespace();
        if !words
            .next()
            .is_some_and(|engine| engine.eq_ignore_ascii_case("#!lua"))
        {
            return Err(
                "the server knows no such language; write `#!lua`, or remove the line".to_owned(),
            );
        }

        let mut header = Self::default();
        for option in words {
            match option.split_once('=') {
                Some(("flags", flags)) => flags
                    .split_terminator(',')
                    .try_for_each(|flag| header.add_flag(flag))?,
                Some(("name", _)) => return Err(LIBRARY.to_owned()),
                _ => {
                    return Err(
                        "after `#!lua`, the server takes only `flags=`, with commas and no spaces"
                            .to_owned(),
                    );
                }
            }
        }
        Ok(header)
    }

    fn add_flag(&mut self, flag: &str) -> Result<(), String> {
        if !environment::FLAGS.contains(&flag) {
            return Err(unknown(
                "script flag",
                &flag.escape_debug().to_string(),
                &environment::FLAGS,
            ));
        }

        self.is_read_only |= flag == "no-writes";
        Ok(())
    }
}
