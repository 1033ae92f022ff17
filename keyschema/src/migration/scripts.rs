//! The protocol's Lua. Their first lines need Redis 7.

use std::sync::LazyLock;

use redis::Cmd;

pub(super) struct Script {
    source: &'static str,
    sha: LazyLock<String>,
}

macro_rules! script {
    ($flags:literal, $file:literal) => {{
        const SOURCE: &str = concat!("#!lua flags=", $flags, "\n", include_str!($file));
        Script {
            source: SOURCE,
            sha: LazyLock::new(|| sha1_smol::Sha1::from(SOURCE).digest().to_string()),
        }
    }};
}

// All but an install must work on a server that is out of memory, so that a move can be undone.
pub(super) static CLAIM: Script = script!("allow-oom", "claim.lua");
pub(super) static INSTALL: Script = script!("", "install.lua");
pub(super) static REFUSE: Script = script!("allow-oom", "install.lua");
pub(super) static RELEASE: Script = script!("allow-oom", "release.lua");
pub(super) static REPLICAS: Script = script!("no-writes", "replicas.lua");

impl Script {
    /// The command so far, with room for `more` bytes of ARGV.
    pub(super) fn call(&self, with_source: bool, keys: &[&str], more: usize) -> Cmd {
        let (name, script) = if with_source {
            ("EVAL", self.source)
        } else {
            ("EVALSHA", self.sha.as_str())
        };
        let mut command = Cmd::with_capacity(
            12,
            16 + script.len() + keys.iter().map(|key| key.len()).sum::<usize>() + more,
        );
        command.arg(name).arg(script).arg(keys.len()).arg(keys);
        command
    }
}
