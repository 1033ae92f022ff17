//! Reads every primary's keys and asks about each, side by side and pipelined.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use redis::{Cmd, Connection, RedisError, RedisResult, Value};

use crate::coverage::Coverage;
use crate::facts::{Expiry, Facts};
use crate::heaviest::Weight;
use crate::progress::Progress;
use crate::rules::{Class, Rules};
use crate::server::{Node, Role, Scan, Servers, Topology, describe_at, is_refusal};

/// What PTTL replies for a key that never expires.
const PTTL_NEVER: i64 = -1;

const RESHARDED: &str = "slots were being moved, so some keys may have been missed; run again once \
                         the cluster is at rest";

/// How a look at all keys has gone.
#[derive(Default)]
pub struct Inspection {
    pub coverage: Coverage,
    pub problems: BTreeSet<String>,
    pub primaries: Vec<PrimaryCount>,
    /// Keys that were gone, or had moved, by the time we asked about them.
    pub vanished: u64,
    /// Whether the size of each key is asked for. It turns off if a server refuses that.
    pub has_memory: bool,
}

pub struct PrimaryCount {
    pub address: String,
    pub slots: usize,
    pub weight: Weight,
}

pub type Visit<'a> = dyn FnMut(&[u8], Class, &Facts) + Send + 'a;

impl Inspection {
    /// Calls `visit` with every key. Whatever goes wrong is noted among the problems.
    pub fn run(
        &mut self,
        servers: &Servers,
        rules: &Rules<'_>,
        progress: &Progress,
        visit: &mut Visit<'_>,
    ) {
        let topology = match self.survey(servers) {
            Ok(topology) => topology,
            Err(error) => {
                self.problems.insert(error.to_string());
                return;
            }
        };

        for (index, node) in topology.primaries.iter().enumerate() {
            self.primaries.push(PrimaryCount {
                address: node.to_string(),
                slots: topology.slot_count(index),
                weight: Weight::default(),
            });
        }

        let shared = Mutex::new(Shared {
            inspection: self,
            visit,
        });
        topology.side_by_side(|primary, node| {
            let scanner = Scanner {
                rules,
                progress,
                shared: &shared,
                primary,
                node,
            };
            if let Err(error) = scanner.run(servers) {
                scanner.note_problem(&error);
            }
        });

        let now = servers.any_topology(&topology);
        if now.is_ok_and(|now| now != topology) || servers.has_moving_slot(&topology) {
            self.problems.insert(RESHARDED.to_owned());
        }
    }

    fn survey(&mut self, servers: &Servers) -> Result<Topology> {
        let survey = servers.survey(&mut self.coverage)?;

        self.problems.extend(survey.topology.gaps());
        if let Err(error) = survey.cover_database(servers, &mut self.coverage) {
            self.problems.insert(error.to_string());
        }
        if survey.role == Role::CutOffReplica {
            let problem = "this replica is cut off from its primary, so its keys may be stale";
            self.problems.insert(problem.to_owned());
        }

        Ok(survey.topology)
    }
}

/// What all threads write to.
struct Shared<'s> {
    inspection: &'s mut Inspection,
    visit: &'s mut Visit<'s>,
}

/// Scans one primary.
struct Scanner<'a, 's> {
    rules: &'a Rules<'a>,
    progress: &'a Progress,
    shared: &'a Mutex<Shared<'s>>,
    /// An index into the inspection's primaries.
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

impl<'a, 's> Scanner<'a, 's> {
    fn run(&self, servers: &Servers) -> RedisResult<()> {
        let progress = self.progress;
        let mut connection = servers.connect(self.node)?;
        let mut scan = Scan::start(&mut connection, &progress.bar);
        let mut pipeline = Pipeline::default();

        while let Some(keys) = scan.next(&mut connection, progress.batch_size())? {
            progress.pace(keys.len());

            let classes: Vec<Class> = keys.iter().map(|key| self.rules.classify(key)).collect();
            let asks_memory = self.lock().inspection.has_memory;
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
                        self.lock().inspection.problems.insert(RESHARDED.to_owned());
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
        let Shared { inspection, visit } = &mut *self.lock();

        for ((key, &class), facts) in keys.iter().zip(classes).zip(answers) {
            let Some(facts) = facts else {
                inspection.vanished += 1;
                continue;
            };

            visit(key, class, facts);
            if !matches!(class, Class::Ignored) {
                inspection.primaries[self.primary]
                    .weight
                    .add(facts.bytes.unwrap_or(0));
            }
        }
    }

    /// Sizes only rank what has been found, so an audit is whole without them.
    fn note_error(&self, question: Question, error: &RedisError) {
        if matches!(question, Question::Memory) && is_refusal(error) {
            let inspection = &mut self.lock().inspection;
            inspection.has_memory = false;
            inspection
                .coverage
                .note_unknown("memory: MEMORY USAGE is refused, so keys were only counted");
        } else {
            self.note_problem(error);
        }
    }

    fn note_problem(&self, error: &RedisError) {
        self.lock()
            .inspection
            .problems
            .insert(describe_at(self.node, error));
    }

    fn lock(&self) -> MutexGuard<'a, Shared<'s>> {
        self.shared.lock().expect("no thread panics with the lock")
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
