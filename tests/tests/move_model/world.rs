//! One moment in the life of a cluster, its movers and its application.

use keyschema::migration::OnConflict;

use crate::machine::{KeysId, MoveId};

/// What the search is to cover.
#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    /// The counter under the first old name, under the second, and under the new name.
    pub stored: [Option<u8>; 3],
    /// How many old names are declared.
    pub old_names: usize,
    pub movers: [Role; 2],
    /// How often the application adopts, and then increments or deletes.
    pub requests: u8,
    /// What may go wrong once, besides any actor stalling or dying at any step.
    pub fault: Fault,
    /// `false` takes out the waits for replicas, to show that the test notices.
    pub waits: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Role {
    /// Moves each old name in turn.
    Migrate(OnConflict),
    /// Finishes one side key, of its choice and at a time of its choice.
    Sweep,
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    None,
    Replay,
    OutOfMemory,
    /// A replica stops getting writes, and may later take its primary's place.
    Failover,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct World {
    /// For each of the three primaries.
    pub keys: [KeysId; 3],
    /// Two movers, and then the application.
    pub actors: [Actor; 3],
    pub requests_done: u8,
    /// What the application must find under the new name, by its own writes.
    pub expected: Option<u8>,
    pub has_deleted: bool,
    /// The fault that is still to come.
    pub fault: Fault,
    pub cut: Option<Cut>,
    /// The application has gone on without a replica's answer, and that replica has taken over.
    /// From here on it may see what any client may see after such a failover, but the value must
    /// still be stored.
    pub is_degraded: bool,
}

pub const APPLICATION: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Actor {
    /// With the index of the old name.
    Moving(MoveId, usize),
    /// The application has adopted, and its own command comes next.
    Adopted,
    /// A sweeper that has not begun.
    Idle,
    Finished,
}

/// A replica that has stopped getting writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cut {
    pub primary: usize,
    pub keys: KeysId,
    /// As it was then. A failover of the new name's primary loses the writes since.
    pub expected: Option<u8>,
    /// Whether the application has relied on a write that this replica lacks.
    pub was_ignored: bool,
}
