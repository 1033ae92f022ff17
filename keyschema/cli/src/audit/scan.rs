//! Reads every primary's keys, side by side and pipelined.

use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use redis::{Cmd, Connection, RedisError, RedisResult, Value};

use super::census::{Census, PrimaryCount};
use crate::facts::{Expiry, Facts};
use crate::heaviest::Weight;
use crate::progress::Progress;
use crate::rules::{Class, Rules};
use crate::server::{Node, Role, Scan, Servers, Topology, describe_at, is_refusal};

/// What PTTL replies for a key that never expires.
const PTTL_NEVER: i64 = -1;

const RESHARDED: &str = "slots were being moved, so some keys may have been missed; run again once \
                         the cluster is at rest";

/// Whatever goes wrong is noted among the census's problems.
pub fn count(servers: &Servers, rules: &Rules<'_>, progress: &Progress, census: &mut Census) {
    let topology = match survey(servers, census) {
        Ok(topology) => topology,
        Err(error) => {
            census.problems.insert(error.to_string());
            return;
        }
    };

    scan_all(servers, &topology, rules, progress, census);

    let now = servers.any_topology(&topology);
    if now.is_ok_and(|now| now != topology) || servers.has_moving_slot(&topology) {
        census.problems.insert(RESHARDED.to_owned());
    }
}

fn survey(servers: &Servers, census: &mut Census) -> Result<Topology> {
    let survey = servers.survey(&mut census.coverage)?;

    census.problems.extend(survey.topology.gaps());
    if let Err(error) = survey.cover_database(servers, &mut census.coverage) {
        census.problems.insert(error.to_string());
    }
    if survey.role == Role::CutOffReplica {
        let problem = "this replica is cut off from its primary, so its keys may be stale";
        census.problems.insert(problem.to_owned());
    }

    Ok(survey.topology)
}

fn scan_all(
    servers: &Servers,
    topology: &Topology,
    rules: &Rules<'_>,
    progress: &Progress,
    census: &mut Census,
) {
    for (index, node) in topology.primaries.iter().enumerate() {
        census.primaries.push(PrimaryCount {
            address: node.to_string(),
            slots: topology.slot_count(index),
            weight: Weight::default(),
        });
    }

    census.has_memory = true;
    let census = Mutex::new(census);
    topology.side_by_side(|primary, node| {
        let scanner = Scanner {
            rules,
            progress,
            census: &census,
            primary,
            node,
        };
        if let Err(error) = scanner.run(servers) {
            scanner.note_problem(&error);
        }
    });
}

/// Scans one primary.
struct Scanner<'a, 'c> {
    rules: &'a Rules<'a>,
    progress: &'a Progress,
    census: &'a Mutex<&'c mut Census>,
    /// An index into the census's primaries.
    primary: usize,
    node: &'a Node,
}

#[derive(Clone, Copy)]
enum Question {
    Memory,
    Type,
    Ttl,
}

/// Sends the questions about a batch of keys at once. Its buffers are kept from batch to batch.
#[derive(Default)]
struct Pipeline {
    command: Cmd,
    packed: Vec<u8>,
}

impl<'a, 'c> Scanner<'a, 'c> {
    fn run(&self, servers: &Servers) -> RedisResult<()> {
        let progress = self.progress;
        let mut connection = servers.connect(self.node)?;
        let mut scan = Scan::start(&mut connection, &progress.bar);
        let mut pipeline = Pipeline::default();

        while let Some(keys) = scan.next(&mut connection, progress.batch_size())? {
            progress.pace(keys.len());

            let classes: Vec<Class> = keys.iter().map(|key| self.rules.classify(key)).collect();
            let asks_memory = self.census().has_memory;
            pipeline.ask(&keys, &classes, asks_memory, &mut connection)?;

            // All answers are read first, so that no thread waits for a server with the lock held.
            let mut answers = Vec::with_capacity(keys.len());
            for &class in &classes {
                answers.push(self.receive(class, asks_memory, &mut connection)?);
            }

            self.record(&keys, &classes, &answers);
            progress.bar.inc(keys.len() as u64);
        }
        Ok(())
    }

    /// Reads the answers about one key. It gives `None` if the key is no longer there.
    fn receive(
        &self,
        class: Class,
        asks_memory: bool,
        connection: &mut Connection,
    ) -> RedisResult<Option<Facts>> {
        let mut facts = Facts::default();
        let mut is_there = true;

        for question in questions(class, asks_memory) {
            match (question, connection.recv_response()?) {
                (_, Value::ServerError(error)) => match error.code() {
                    "MOVED" | "ASK" => {
                        is_there = false;
                        self.census().problems.insert(RESHARDED.to_owned());
                    }
                    _ => self.note_error(question, &error.into()),
                },
                (Question::Memory, Value::Int(bytes)) => facts.bytes = Some(bytes.unsigned_abs()),
                (Question::Type, Value::SimpleString(name)) if name != "none" => {
                    facts.redis_type = Some(name);
                }
                (Question::Ttl, Value::Int(PTTL_NEVER)) => facts.expiry = Some(Expiry::Never),
                (Question::Ttl, Value::Int(left @ 0..)) => {
                    facts.expiry = Some(Expiry::InMilliseconds(left.unsigned_abs()));
                }
                // For a missing key, the three commands reply nil, `none` and -2.
                _ => is_there = false,
            }
        }

        Ok(is_there.then_some(facts))
    }

    fn record(&self, keys: &[Vec<u8>], classes: &[Class], answers: &[Option<Facts>]) {
        let mut census = self.census();
        let total_before = census.total;

        for ((key, &class), facts) in keys.iter().zip(classes).zip(answers) {
            match facts {
                Some(facts) => census.record(key, class, facts, self.rules),
                None => census.vanished += 1,
            }
        }

        let added = census.total - total_before;
        census.primaries[self.primary].weight += added;
    }

    /// Sizes only rank what has been found, so an audit is whole without them.
    fn note_error(&self, question: Question, error: &RedisError) {
        if matches!(question, Question::Memory) && is_refusal(error) {
            let mut census = self.census();
            census.has_memory = false;
            census
                .coverage
                .note_unknown("memory: MEMORY USAGE is refused, so keys were only counted");
        } else {
            self.note_problem(error);
        }
    }

    fn note_problem(&self, error: &RedisError) {
        self.census().problems.insert(describe_at(self.node, error));
    }

    fn census(&self) -> MutexGuard<'a, &'c mut Census> {
        self.census.lock().expect("no thread panics with the lock")
    }
}

impl Pipeline {
    fn ask(
        &mut self,
        keys: &[Vec<u8>],
        classes: &[Class],
        asks_memory: bool,
        connection: &mut Connection,
    ) -> RedisResult<()> {
        self.packed.clear();
        for (key, &class) in keys.iter().zip(classes) {
            for question in questions(class, asks_memory) {
                self.command.clear();
                self.command.arg(question.command()).arg(key);
                self.command.write_packed_command(&mut self.packed);
            }
        }

        if self.packed.is_empty() {
            return Ok(());
        }
        connection.send_packed_command(&self.packed)
    }
}

impl Question {
    fn command(self) -> &'static [&'static str] {
        match self {
            Self::Memory => &["MEMORY", "USAGE"],
            Self::Type => &["TYPE"],
            Self::Ttl => &["PTTL"],
        }
    }

    /// Of a known key, the type and the expiry matter only where the contract declares one.
    fn applies_to(self, class: Class, asks_memory: bool) -> bool {
        match (self, class) {
            (_, Class::Ignored) => false,
            (Self::Memory, _) => asks_memory,
            (Self::Type, Class::Known(entry)) => entry.redis_type().is_some(),
            (Self::Ttl, Class::Known(entry)) => entry.ttl().is_some(),
            (Self::Type | Self::Ttl, Class::Unknown) => true,
            (Self::Type | Self::Ttl, Class::Side(_)) => false,
        }
    }
}

fn questions(class: Class, asks_memory: bool) -> impl Iterator<Item = Question> {
    let all = [Question::Memory, Question::Type, Question::Ttl];
    all.into_iter()
        .filter(move |question| question.applies_to(class, asks_memory))
}
