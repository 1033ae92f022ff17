//! Reads the stored keys and the log.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::learn::Learner;
use super::module::counted;
use super::together::Together;
use crate::facts::Facts;
use crate::inspect::Inspection;
use crate::key_list;
use crate::monitor::{Role, read_log};
use crate::progress::Progress;
use crate::rules::{Class, Rules};
use crate::server::Servers;

#[derive(Default)]
pub struct Evidence {
    pub learner: Learner,
    pub together: Together,
    /// Such as `120 keys in keys.txt`.
    pub sources: Vec<String>,
    /// Why some keys or requests are missing.
    pub problems: Vec<String>,
    stored_keys: u64,
}

impl Evidence {
    pub fn read_servers(
        &mut self,
        servers: &Servers,
        rules: &Rules<'_>,
        progress: &Progress,
    ) -> Result<()> {
        let mut inspection = Inspection::default();
        inspection.run(servers, rules, progress, &mut |key, class, facts| {
            self.add_stored(key, class, facts)
        });

        self.problems.extend(inspection.problems);
        if self.stored_keys == 0 && !self.problems.is_empty() {
            bail!("{}", self.problems.join("; "));
        }

        // The draft is going to be committed, so it does not name the servers.
        let place = if inspection.coverage.is_cluster {
            "a cluster"
        } else {
            "a server"
        };
        self.sources
            .push(format!("{} on {place}", counted(self.stored_keys, "key")));
        Ok(())
    }

    pub fn read_list(&mut self, path: &Path, rules: &Rules<'_>) -> Result<()> {
        let progress = Progress::new("bytes", None);
        let no_facts = Facts::default();
        let mut padded_keys = 0_u64;

        key_list::for_each_key(path, &progress.bar, |listed| {
            // No contract can tell whether white space is part of a key, and it hardly ever is.
            let key = if listed.is_quoted {
                listed.key
            } else {
                listed.key.trim_ascii()
            };
            padded_keys += u64::from(key.len() < listed.key.len());

            self.add_stored(key, rules.classify(key), &no_facts);
            Ok(())
        })?;

        if padded_keys > 0 {
            self.problems.push(format!(
                "{padded_keys} lines were read without the white space around them; remove it, or save the \
                 list with --no-raw if it is part of the keys"
            ));
        }
        self.sources
            .push(format!("{} in a list", counted(self.stored_keys, "key")));
        Ok(())
    }

    pub fn read_log(&mut self, path: &Path, rules: &Rules<'_>) -> Result<()> {
        let mut requests = 0;

        let problem = read_log(path, |request| {
            requests += 1;

            // SORT's patterns have a slot, but name no key.
            let is_pattern = |key: &[u8]| key.contains(&b'*') && request.name().contains("SORT");
            let uses = request
                .keys()
                .filter(|used| used.role == Role::Key && !is_pattern(used.key));
            let keys = uses
                .map(|used| used.key)
                .filter(|key| matches!(rules.classify(key), Class::Unknown));
            let keys: Vec<&[u8]> = keys.collect();

            for key in &keys {
                self.learner.add(key, |counts| counts.used += 1);
            }
            self.together
                .add(|| request.name(), &keys, &mut self.learner);
        })?;

        self.problems.extend(problem);
        self.sources
            .push(format!("{} in a log", counted(requests, "request")));
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        self.learner.learn_all();
        ensure!(
            !self.learner.kinds.is_empty(),
            "there is no key to draft a schema from, among {}",
            self.sources.join(" and ")
        );
        Ok(())
    }

    /// With no contract, every key that is neither ignored nor a migration's is unknown.
    fn add_stored(&mut self, key: &[u8], class: Class, facts: &Facts) {
        if matches!(class, Class::Unknown) {
            self.stored_keys += 1;
            self.learner.add(key, |counts| counts.add_stored(facts));
        }
    }
}
