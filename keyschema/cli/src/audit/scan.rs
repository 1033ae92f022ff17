//! Reads every primary's keys, side by side and pipelined.

use std::sync::{Mutex, MutexGuard};

use redis::{Cmd, Connection, RedisResult, Value};

use super::census::{Census, Class, Facts, PrimaryCount, Rules};
use crate::heaviest::Weight;
use crate::progress::Progress;
use crate::server::{Node, Scan, Servers, describe};

/// Whatever goes wrong is noted among the census's problems.
pub fn all(servers: &Servers, rules: &Rules<'_>, progress: &Progress, census: &mut Census) {
    let topology = match servers.topology(&servers.seed()) {
        Ok(topology) => topology,
        Err(error) => return census.problems.extend([error.to_string()]),
    };
    census.problems.extend(topology.gaps());
    let count = |(index, node): (usize, &Node)| PrimaryCount {
        address: node.to_string(),
        slots: topology.slot_count(index),
        weight: Weight::default(),
    };
    census.primaries = topology.primaries.iter().enumerate().map(count).collect();

    let census = Mutex::new(census);
    topology.side_by_side(|primary, node| {
        let mut scanner = Scanner {
            rules,
            progress,
            census: &census,
            primary,
            node,
            command: Cmd::new(),
            packed: Vec::new(),
        };
        if let Err(error) = servers
            .connect(node)
            .and_then(|mut connection| scanner.run(&mut connection))
        {
            scanner
                .census()
                .problems
                .insert(format!("{node}: {}", describe(&error)));
        }
    });
}

struct Scanner<'a, 'c> {
    rules: &'a Rules<'a>,
    progress: &'a Progress,
    census: &'a Mutex<&'c mut Census>,
    primary: usize,
    node: &'a Node,
    command: Cmd,
    packed: Vec<u8>,
}

#[derive(Clone, Copy)]
enum Question {
    Memory,
    Type,
    Ttl,
}

impl<'a, 'c> Scanner<'a, 'c> {
    fn census(&self) -> MutexGuard<'a, &'c mut Census> {
        self.census.lock().expect("no thread panics with the lock")
    }

    fn run(&mut self, connection: &mut Connection) -> RedisResult<()> {
        let mut scan = Scan::start(connection, &self.progress.bar, self.progress.batch_size());
        while let Some(keys) = scan.next(connection)? {
            self.progress.pace(keys.len());
            let classes: Vec<Class> = keys.iter().map(|key| self.rules.classify(key)).collect();
            self.ask(&keys, &classes, connection)?;
            let facts = classes
                .iter()
                .map(|class| self.answers(*class, connection))
                .collect::<RedisResult<Vec<_>>>()?;

            let mut census = self.census();
            let before = census.total;
            for ((key, class), facts) in keys.iter().zip(classes).zip(facts) {
                match facts {
                    Some(facts) => census.record(key, class, &facts, self.rules),
                    None => census.vanished += 1,
                }
            }
            let (after, own) = (census.total, &mut census.primaries[self.primary].weight);
            own.count += after.count - before.count;
            own.bytes += after.bytes - before.bytes;
            self.progress.bar.inc(keys.len() as u64);
        }
        Ok(())
    }

    /// Only what the contract has something to say about.
    fn questions(&self, class: Class) -> impl Iterator<Item = Question> + use<> {
        let declared = if let Class::Known(entry) = class {
            Some(entry.declared())
        } else {
            None
        };
        let memory = (!matches!(class, Class::Ignored)).then_some(Question::Memory);
        let redis_type = declared
            .and_then(|key| key.redis_type)
            .map(|_| Question::Type);
        [
            memory,
            redis_type,
            declared.and_then(|key| key.ttl_ms).map(|_| Question::Ttl),
        ]
        .into_iter()
        .flatten()
    }

    fn ask(
        &mut self,
        keys: &[Vec<u8>],
        classes: &[Class],
        connection: &mut Connection,
    ) -> RedisResult<()> {
        self.packed.clear();
        for (key, class) in keys.iter().zip(classes) {
            for question in self.questions(*class) {
                let words: &[&str] = match question {
                    Question::Memory => &["MEMORY", "USAGE"],
                    Question::Type => &["TYPE"],
                    Question::Ttl => &["PTTL"],
                };
                self.command.clear();
                self.command
                    .arg(words)
                    .arg(key)
                    .write_packed_command(&mut self.packed);
            }
        }
        if self.packed.is_empty() {
            Ok(())
        } else {
            connection.send_packed_command(&self.packed)
        }
    }

    /// Nothing if the key is no longer there.
    fn answers(&self, class: Class, connection: &mut Connection) -> RedisResult<Option<Facts>> {
        let (mut facts, mut is_there) = (Facts::default(), true);
        for question in self.questions(class) {
            match (question, connection.recv_response()?) {
                (_, Value::ServerError(error)) if ["MOVED", "ASK"].contains(&error.code()) => {
                    is_there = false
                }
                (_, Value::ServerError(error)) => {
                    _ = self.census().problems.insert(format!(
                        "{}: {}",
                        self.node,
                        describe(&error.into())
                    ))
                }
                (Question::Memory, Value::Int(bytes)) => facts.bytes = Some(bytes.unsigned_abs()),
                (Question::Type, Value::SimpleString(name)) if name != "none" => {
                    facts.redis_type = Some(name)
                }
                (Question::Ttl, Value::Int(left)) if left != -2 => facts.pttl = Some(left),
                _ => is_there = false,
            }
        }
        Ok(is_there.then_some(facts))
    }
}
