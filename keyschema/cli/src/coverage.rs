//! What a report covers, and what it could not know. Every report opens with this.

use keyschema::Prefix;
use serde::Serialize;

use crate::output::printable;

/// More addresses than this are listed only in the JSON.
const MAX_LISTED_SERVERS: usize = 6;

/// All of its text is safe to print.
#[derive(Default, Serialize)]
pub struct Coverage {
    pub file: Option<String>,
    pub servers: Vec<String>,
    #[serde(rename = "cluster")]
    pub is_cluster: bool,
    #[serde(rename = "replica")]
    pub is_replica: bool,
    /// `None` where the job is not confined to one.
    pub database: Option<i64>,
    /// Those that have keys, and were left out.
    pub other_databases: Vec<i64>,
    prefix: String,
    unknown: Vec<String>,
}

/// One line at the head of a report.
pub struct Fact {
    pub label: &'static str,
    pub text: String,
}

impl Coverage {
    pub fn new(prefix: &Prefix) -> Self {
        Self {
            prefix: printable(prefix.as_str()),
            ..Self::default()
        }
    }

    /// `what` is the thing that is not known, a colon and the reason.
    pub fn note_unknown(&mut self, what: impl Into<String>) {
        let what = what.into();
        if !self.unknown.contains(&what) {
            self.unknown.push(what);
        }
    }

    /// `database 3`, or `databases 3, 5`.
    pub fn other_databases_in_words(&self) -> String {
        let numbers: Vec<String> = self.other_databases.iter().map(i64::to_string).collect();
        let noun = if numbers.len() == 1 {
            "database"
        } else {
            "databases"
        };
        format!("{noun} {}", numbers.join(", "))
    }

    /// `amount` says how many keys or requests were looked at.
    pub fn facts(&self, amount: Fact) -> Vec<Fact> {
        let mut facts = Vec::new();

        match &self.file {
            Some(file) => facts.push(Fact::new("File", file)),
            None => facts.push(Fact::new("Servers", self.servers_in_words())),
        }
        if !self.servers.is_empty() {
            facts.push(Fact::new("Database", self.database_in_words()));
        }

        let prefix = if self.prefix.is_empty() {
            "none"
        } else {
            &self.prefix
        };
        facts.push(Fact::new("Prefix", prefix));
        facts.push(amount);

        for unknown in &self.unknown {
            facts.push(Fact::new("Unknown", unknown));
        }
        facts
    }

    fn servers_in_words(&self) -> String {
        match &self.servers[..] {
            [] => "none was reached".to_owned(),
            [server] if self.is_replica => format!("{server}, which is a replica"),
            [server] if !self.is_cluster => format!("{server}, a single server"),
            servers if servers.len() > MAX_LISTED_SERVERS => {
                format!("the {} primaries of a cluster", servers.len())
            }
            servers => format!("the primaries of a cluster: {}", servers.join(", ")),
        }
    }

    fn database_in_words(&self) -> String {
        match self.database {
            None => "all".to_owned(),
            Some(number) if self.other_databases.is_empty() => number.to_string(),
            Some(number) => format!("{number}, and not {}", self.other_databases_in_words()),
        }
    }
}

impl Fact {
    pub fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self {
            label,
            text: text.into(),
        }
    }
}
