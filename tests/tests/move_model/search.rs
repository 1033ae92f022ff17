//! Visits every world that a scenario can reach.

use foldhash::{HashMap, HashSet};
use keyschema::migration::{Move, OnConflict, Options, SideKey};

use crate::machine::{
    Command, Delivery, End, KeysId, Machine, MoveId, NAMES, NEW_NAME, NEW_PRIMARY, Next, OLD_NAMES,
};
use crate::server::{Keys, Server};
use crate::world::{APPLICATION, Actor, Cut, Fault, Role, Scenario, World};

/// The last run of `migrate` has its own row of first moves, after those of the actors.
const LAST_RUN: usize = 3;

/// More than that run ever needs.
const PASSES: usize = 3;

pub struct Search {
    scenario: Scenario,
    machine: Machine,
    /// By actor, request and old name. Each is made once, so that equal worlds have equal tokens.
    first_moves: HashMap<(usize, u8, usize), MoveId>,
    sweeps: HashMap<String, MoveId>,
    /// What has passed `check_last_run`.
    checked: HashSet<([KeysId; 3], Option<u8>, bool, bool)>,
}

impl Search {
    /// Gives the number of worlds, or the first harm that is done.
    pub fn run(scenario: Scenario, server: Server) -> Result<usize, String> {
        let mut search = Self {
            scenario,
            machine: Machine::new(server),
            first_moves: HashMap::default(),
            sweeps: HashMap::default(),
            checked: HashSet::default(),
        };

        let first = search.first_world();
        let mut seen = HashSet::from_iter([first]);
        let mut queue = vec![first];
        let mut successors = Vec::new();

        while let Some(world) = queue.pop() {
            search.check_last_run(&world)?;
            search.expand(&world, &mut successors)?;
            queue.extend(successors.drain(..).filter(|next| seen.insert(*next)));
        }
        Ok(seen.len())
    }

    fn first_world(&mut self) -> World {
        let Scenario { stored, fault, .. } = self.scenario;

        let keys = [0, 1, 2].map(|primary| {
            let key = stored[primary].map(|value| (NAMES[primary].to_owned(), value.to_string()));
            self.machine.number_keys(Keys::from_iter(key))
        });
        let actors = [0, 1, APPLICATION].map(|actor| match self.scenario.movers.get(actor) {
            Some(Role::Sweep) => Actor::Idle,
            Some(Role::Absent) => Actor::Finished,
            _ => Actor::Moving(self.first_move(actor, 0, 0), 0),
        });

        World {
            keys,
            actors,
            requests_done: 0,
            expected: stored[NEW_PRIMARY].or(stored[0]).or(stored[1]),
            has_deleted: false,
            fault,
            cut: None,
            is_degraded: false,
        }
    }

    fn first_move(&mut self, actor: usize, request: u8, old: usize) -> MoveId {
        let options = Options {
            on_conflict: match (actor, self.scenario.movers.get(actor)) {
                (APPLICATION, _) => OnConflict::Mark,
                (_, Some(Role::Migrate(on_conflict))) => *on_conflict,
                _ => OnConflict::Leave,
            },
            is_urgent: actor == APPLICATION,
            ..Options::default()
        };

        let make = || {
            self.machine
                .number_move(Move::new(OLD_NAMES[old], NEW_NAME, options))
        };
        *self
            .first_moves
            .entry((actor, request, old))
            .or_insert_with(make)
    }

    /// A move for each side key.
    fn sweeps(&mut self, keys: [KeysId; 3]) -> Vec<MoveId> {
        let stored = keys.iter().flat_map(|&keys| self.machine.keys(keys).keys());
        let names: Vec<String> = stored.cloned().collect();

        let mut sweeps = Vec::new();
        for name in names {
            if let Some(sweep) = Move::finish(&name) {
                let make = || self.machine.number_move(sweep);
                sweeps.push(*self.sweeps.entry(name).or_insert_with(make));
            }
        }
        sweeps
    }

    fn expand(&mut self, world: &World, next: &mut Vec<World>) -> Result<(), String> {
        for (actor, state) in world.actors.into_iter().enumerate() {
            match state {
                Actor::Moving(progress, old) => self.send(world, actor, progress, old, next),
                Actor::Adopted => self.use_key(world, next)?,
                Actor::Idle => {
                    for sweep in self.sweeps(world.keys) {
                        let mut begun = *world;
                        begun.actors[actor] = Actor::Moving(sweep, usize::MAX - 1);
                        next.push(begun);
                    }
                }
                Actor::Finished => {}
            }
        }

        if let Some(cut) = world.cut
            && !self.is_looking(world, cut.primary)
        {
            next.push(fail_over(world, cut));
        }
        Ok(())
    }

    /// The two reads of a look go over one connection. A failover between them breaks it, and then
    /// the look fails or is sent again whole.
    fn is_looking(&self, world: &World, primary: usize) -> bool {
        world.actors.iter().any(|actor| {
            let Actor::Moving(progress, _) = *actor else {
                return false;
            };
            let next = self.machine.next(progress);
            matches!(next, Next::Send(command) if command.reads_journal && command.primary == primary)
        })
    }

    /// Each way in which an actor's next command can go.
    fn send(
        &mut self,
        world: &World,
        actor: usize,
        progress: MoveId,
        old: usize,
        next: &mut Vec<World>,
    ) {
        let Next::Send(Command {
            primary,
            needs_memory,
            ..
        }) = self.machine.next(progress)
        else {
            unreachable!("an actor does not keep a move that has ended");
        };

        // It makes no difference how long before a write the replica was cut off.
        let keys = world.keys[primary];
        let writes = self.machine.step(progress, keys, Delivery::Replicated).keys != keys;
        if writes && world.fault == Fault::Failover {
            self.send(&cut_off(world, primary), actor, progress, old, next);
        }

        let is_cut = world.cut.is_some_and(|cut| cut.primary == primary);
        let usual = if is_cut && self.scenario.waits {
            Delivery::Unreplicated
        } else {
            Delivery::Replicated
        };
        let faulty = match world.fault {
            Fault::Replay => Some(Delivery::ReplyLost),
            Fault::OutOfMemory if needs_memory => Some(Delivery::OutOfMemory),
            _ => None,
        };

        for delivery in [usual].into_iter().chain(faulty) {
            let stepped = self.machine.step(progress, keys, delivery);

            let mut world = *world;
            world.keys[primary] = stepped.keys;
            if delivery != usual {
                world.fault = Fault::None;
            }

            // A mark is relied on as soon as it is read, whoever has written it.
            let end = self.machine.next(stepped.progress);
            let relies_on_mark = is_cut && matches!(end, Next::Done(End::Conflict));
            if let Some(cut) = &mut world.cut {
                cut.was_ignored |= actor == APPLICATION && (stepped.fell_short || relies_on_mark);
            }

            world.actors[actor] = match end {
                Next::Send(_) => Actor::Moving(stepped.progress, old),
                Next::Done(end) => self.after_move(&world, actor, old, end),
            };
            next.push(world);
        }
    }

    /// As `adopt` and `migrate` do, an actor goes on to the next old name unless this one failed.
    fn after_move(&mut self, world: &World, actor: usize, old: usize, end: End) -> Actor {
        let is_application = actor == APPLICATION;
        let request = if is_application {
            world.requests_done
        } else {
            0
        };

        if end == End::Failed || (end == End::Unconfirmed && !is_application) {
            Actor::Finished
        } else if old + 1 < self.scenario.old_names {
            Actor::Moving(self.first_move(actor, request, old + 1), old + 1)
        } else if is_application {
            Actor::Adopted
        } else {
            Actor::Finished
        }
    }

    /// The application reads the new name, and then increments or deletes it.
    fn use_key(&mut self, world: &World, next: &mut Vec<World>) -> Result<(), String> {
        let found = self.value(world.keys, NEW_PRIMARY);
        if !world.is_degraded {
            compare(found, world.expected)?;
        }

        if world.fault == Fault::Failover {
            self.use_key(&cut_off(world, NEW_PRIMARY), next)?;
        }

        for written in [Some(found.unwrap_or(0) + 1), None] {
            let mut keys = self.machine.keys(world.keys[NEW_PRIMARY]).clone();
            match written {
                Some(value) => keys.insert(NEW_NAME.to_owned(), value.to_string()),
                None => keys.remove(NEW_NAME),
            };

            let mut world = *world;
            world.keys[NEW_PRIMARY] = self.machine.number_keys(keys);
            world.expected = written;
            world.has_deleted |= written.is_none();
            world.requests_done += 1;

            world.actors[APPLICATION] = if world.requests_done < self.scenario.requests {
                Actor::Moving(self.first_move(APPLICATION, world.requests_done, 0), 0)
            } else {
                Actor::Finished
            };
            next.push(world);
        }
        Ok(())
    }

    /// Everyone may die here. A new run of `migrate` must then leave all as it should be.
    fn check_last_run(&mut self, world: &World) -> Result<(), String> {
        let identity = (
            world.keys,
            world.expected,
            world.is_degraded,
            world.has_deleted,
        );
        if !self.checked.insert(identity) {
            return Ok(());
        }

        let keys = self.last_run(world.keys);
        let values = [0, 1, 2].map(|primary| self.value(keys, primary));
        self.check_side_keys(keys)?;

        let stored = self.scenario.stored;
        let winner = [NEW_PRIMARY, 0, 1]
            .into_iter()
            .find(|&primary| stored[primary].is_some());
        let deletes_old = |role: &Role| matches!(role, Role::Migrate(OnConflict::DeleteOld));
        let may_delete = self.scenario.movers.iter().any(deletes_old);

        if world.is_degraded {
            let first = stored[winner.unwrap()].unwrap();
            let is_kept = values
                .iter()
                .flatten()
                .any(|value| (first..first + 5).contains(value));
            if is_kept || world.has_deleted || may_delete {
                return Ok(());
            }
            return Err("lost".to_owned());
        }
        compare(values[NEW_PRIMARY], world.expected)?;

        for old in 0..OLD_NAMES.len() {
            match (values[old], stored[old]) {
                (Some(_), _) if winner == Some(old) => return Err("doubled".to_owned()),
                (None, Some(_)) if winner != Some(old) && !may_delete => {
                    return Err("lost, from an old name that was in conflict".to_owned());
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn last_run(&mut self, mut keys: [KeysId; 3]) -> [KeysId; 3] {
        for pass in 0..PASSES {
            let mut moves = self.sweeps(keys);

            // Each old name waits for a pass over those that are declared before it.
            for old in 0..self.scenario.old_names.min(pass + 1) {
                moves.push(self.first_move(LAST_RUN, pass as u8, old));
            }

            for mut progress in moves {
                while let Next::Send(Command { primary, .. }) = self.machine.next(progress) {
                    let stepped = self
                        .machine
                        .step(progress, keys[primary], Delivery::Replicated);
                    progress = stepped.progress;
                    keys[primary] = stepped.keys;
                }
            }
        }
        keys
    }

    /// Only a journal of one word may outlast a run, and only beside its old key.
    fn check_side_keys(&self, keys: [KeysId; 3]) -> Result<(), String> {
        for keys in keys.map(|keys| self.machine.keys(keys)) {
            for (name, value) in keys {
                match SideKey::read(name.as_bytes()) {
                    Some((SideKey::Journal, old))
                        if !value.contains(' ') && keys.contains_key(old) => {}
                    Some(_) => return Err(format!("{name} is left over")),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn value(&self, keys: [KeysId; 3], primary: usize) -> Option<u8> {
        let value = self.machine.keys(keys[primary]).get(NAMES[primary])?;
        Some(value.parse().unwrap())
    }
}

fn cut_off(world: &World, primary: usize) -> World {
    let cut = Cut {
        primary,
        keys: world.keys[primary],
        expected: world.expected,
        was_ignored: false,
    };

    World {
        fault: Fault::None,
        cut: Some(cut),
        ..*world
    }
}

fn fail_over(world: &World, cut: Cut) -> World {
    let mut world = World {
        cut: None,
        ..*world
    };
    world.keys[cut.primary] = cut.keys;

    if cut.primary == NEW_PRIMARY {
        world.expected = cut.expected;

        // The next request adopts again, and finds the stash. Only one that is under way cannot.
        let is_under_way = match world.actors[APPLICATION] {
            Actor::Adopted => true,
            Actor::Moving(_, old) => old > 0,
            Actor::Idle | Actor::Finished => false,
        };
        world.is_degraded = cut.was_ignored && is_under_way;
    } else {
        world.is_degraded = cut.was_ignored;
    }
    world
}

fn compare(found: Option<u8>, expected: Option<u8>) -> Result<(), String> {
    match (found, expected) {
        _ if found == expected => Ok(()),
        (None, _) => Err("lost".to_owned()),
        (_, None) => Err("brought back".to_owned()),
        _ => Err(format!("replaced: {found:?} in place of {expected:?}")),
    }
}
