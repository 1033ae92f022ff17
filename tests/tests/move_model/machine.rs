//! Runs single steps of real moves, and remembers them, so that the search deals only in numbers.

use std::hash::Hash;

use foldhash::HashMap;
use keyschema::migration::{Move, Outcome, Step};

use crate::server::{Keys, Server, words};

/// The first is declared first. Each of the three names is on a primary of its own.
pub const OLD_NAMES: [&str; 2] = ["user:1:n", "n/1"];
pub const NEW_NAME: &str = "user:{1}:n";
pub const NAMES: [&str; 3] = [OLD_NAMES[0], OLD_NAMES[1], NEW_NAME];
pub const NEW_PRIMARY: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MoveId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeysId(u32);

/// What becomes of one command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// It runs, and the replica gets it.
    Replicated,
    /// It runs, and any wait for the replica falls short.
    Unreplicated,
    /// It runs, the reply is lost, and the client will send it again.
    ReplyLost,
    /// The server refuses it.
    OutOfMemory,
}

/// What a move will do next.
#[derive(Clone, Copy)]
pub enum Next {
    Send(Command),
    Done(End),
}

#[derive(Clone, Copy)]
pub struct Command {
    pub primary: usize,
    /// Whether a server that is out of memory refuses it.
    pub needs_memory: bool,
    /// Whether it is the second of the two reads that start a look.
    pub reads_journal: bool,
}

/// As much of an outcome as decides what a driver does next.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Fine,
    Conflict,
    Unconfirmed,
    Failed,
}

#[derive(Clone, Copy)]
pub struct Stepped {
    pub progress: MoveId,
    pub keys: KeysId,
    /// The move waited for a replica in vain.
    pub fell_short: bool,
}

pub struct Machine {
    server: Server,
    moves: Numbered<String, (Move, Next)>,
    keys: Numbered<Keys, Keys>,
    steps: HashMap<(MoveId, KeysId, Delivery), Stepped>,
}

/// Gives equal things one number.
struct Numbered<K, V> {
    numbers: HashMap<K, u32>,
    values: Vec<V>,
}

impl Machine {
    pub fn new(server: Server) -> Self {
        Self {
            server,
            moves: Numbered::new(),
            keys: Numbered::new(),
            steps: HashMap::default(),
        }
    }

    pub fn number_move(&mut self, mut progress: Move) -> MoveId {
        let next = loop {
            match progress.step() {
                Step::Ready(_) => progress.proceed(),
                Step::Done(outcome) => break Next::Done(end(outcome)),
                Step::Send(request) => {
                    let is_in_slot = |name: &&str| keyschema::slot(name) == request.slot;
                    let words = words(&request.command);
                    break Next::Send(Command {
                        primary: NAMES.iter().position(is_in_slot).unwrap(),
                        // An install has four keys and five arguments.
                        needs_memory: words[0] == "APPEND" || words.len() == 12,
                        reads_journal: words[0] == "GET" && words[1].contains(":journal:"),
                    });
                }
                Step::AwaitReplicas => unreachable!("`step` answers that"),
            }
        };

        MoveId(self.moves.number(format!("{progress:?}"), (progress, next)))
    }

    pub fn number_keys(&mut self, keys: Keys) -> KeysId {
        KeysId(self.keys.number(keys.clone(), keys))
    }

    pub fn next(&self, progress: MoveId) -> Next {
        self.moves.values[progress.0 as usize].1
    }

    pub fn keys(&self, keys: KeysId) -> &Keys {
        &self.keys.values[keys.0 as usize]
    }

    /// Sends the move's next command to the primary that has `keys`.
    pub fn step(&mut self, progress: MoveId, keys: KeysId, delivery: Delivery) -> Stepped {
        if let Some(stepped) = self.steps.get(&(progress, keys, delivery)) {
            return *stepped;
        }

        let stepped = self.step_afresh(progress, keys, delivery);
        self.steps.insert((progress, keys, delivery), stepped);
        stepped
    }

    fn step_afresh(&mut self, progress: MoveId, keys: KeysId, delivery: Delivery) -> Stepped {
        let mut progress = self.moves.values[progress.0 as usize].0.clone();
        let mut keys = self.keys(keys).clone();
        let Step::Send(request) = progress.step() else {
            unreachable!("the move has ended");
        };

        let mut run = || self.server.run(&mut keys, request.slot, &request.command);
        match delivery {
            Delivery::Replicated | Delivery::Unreplicated => progress.on_reply(Ok(run())),
            Delivery::ReplyLost => drop(run()),
            Delivery::OutOfMemory => {
                progress.on_reply(Err(redis::make_extension_error("OOM".into(), None)));
            }
        }

        let fell_short = progress.awaits_replicas() && delivery == Delivery::Unreplicated;
        progress.on_replicated(!fell_short);

        Stepped {
            progress: self.number_move(progress),
            keys: self.number_keys(keys),
            fell_short,
        }
    }
}

fn end(outcome: &Outcome) -> End {
    match outcome {
        Outcome::Conflict => End::Conflict,
        Outcome::MovedUnconfirmed => End::Unconfirmed,
        Outcome::Failed(_) | Outcome::Unreplicated => End::Failed,
        _ => End::Fine,
    }
}

impl<K: Hash + Eq, V> Numbered<K, V> {
    fn new() -> Self {
        Self {
            numbers: HashMap::default(),
            values: Vec::new(),
        }
    }

    fn number(&mut self, identity: K, value: V) -> u32 {
        *self.numbers.entry(identity).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
