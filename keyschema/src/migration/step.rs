//! What a [`Move`](super::Move), which has an example, and its driver tell each other.

use std::fmt;

use keyschema_core::RedisType;
use redis::{Cmd, RedisError};

/// Dumping or restoring a value of more bytes than this keeps a server busy for a tenth of a second
/// or longer, so neither `adopt` nor, by default, `keyschema migrate` touches one.
pub const LARGE_VALUE_BYTES: u64 = 16 << 20;

/// How to treat the key.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// An old key of another type is not ours, and is left.
    pub redis_type: Option<RedisType>,
    /// What to do if both names exist.
    pub on_conflict: OnConflict,
    /// What to do if both names existed, and the new one has since been deleted.
    pub on_deleted: OnDeleted,
    /// Whether to make the new name ready even if the old name's replicas do not answer.
    pub is_urgent: bool,
}

/// What to do if both names exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnConflict {
    /// Write nothing.
    #[default]
    Leave,
    /// Record the conflict, so that the old value is not moved in once the new one is deleted.
    Mark,
    /// Delete the old key, unless the new one has itself lost a conflict before a roll-back.
    DeleteOld,
}

/// What to do with a marked old key whose new name has been deleted, or has expired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OnDeleted {
    /// Write nothing.
    #[default]
    Leave,
    /// Delete it too.
    DeleteOld,
    /// Move it after all.
    MoveOld,
}

/// What the driver is to do next.
#[derive(Debug)]
pub enum Step<'a> {
    /// Send this, and call [`on_reply`](super::Move::on_reply).
    Send(Request),
    /// Find out whether the replicas have the last command, and call
    /// [`on_replicated`](super::Move::on_replicated).
    AwaitReplicas,
    /// The move is about to write. Call [`proceed`](super::Move::proceed) or
    /// [`decline`](super::Move::decline), or drop it, as a dry run does.
    Ready(Intent),
    /// There is no more to do.
    Done(&'a Outcome),
}

/// One command. It is safe to send twice.
pub struct Request {
    /// The slot of its keys.
    pub slot: u16,
    /// The command.
    pub command: Cmd,
    /// Whether [`Step::AwaitReplicas`] may come next.
    pub may_need_replicas: bool,
}

/// Leaves out the command, which may hold a value.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("slot", &self.slot)
            .finish_non_exhaustive()
    }
}

/// What a move is about to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// Copy the value to the new name.
    Copy {
        /// The value's size in memory, unless the server refuses MEMORY USAGE.
        bytes: Option<u64>,
    },
    /// Go on with a move that has begun, whose value is in its stash.
    Finish,
    /// Delete the old key.
    Delete,
    /// Forget that a key which is in use again has lost a conflict, and may be stale.
    ForgetConflict,
    /// Write or delete a side key that holds no value.
    Record,
}

/// How a move ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// There was nothing to move.
    Absent,
    /// The old name holds another type than the entry's.
    WrongType,
    /// The value is under the new name.
    Moved,
    /// The same, and another mover gets the credit.
    MovedByAnother,
    /// The old key was deleted, as the options asked.
    Deleted,
    /// Both values are under their own names.
    Conflict,
    /// There was a conflict, and the new name has since been deleted.
    NewDeleted,
    /// A value was taken out of its stash, and has its old name again.
    PutBack,
    /// The driver declined. The value is under its old name.
    Declined,
    /// The value was moved, and something wrote the old name meanwhile.
    CameBack,
    /// The old name is taken, so an earlier value has to stay in the stash.
    Stuck,
    /// The value is under the new name. Side keys remain, since a replica did not confirm it.
    MovedUnconfirmed,
    /// A replica did not answer, so nothing was moved or deleted.
    Unreplicated,
    /// Nothing is lost, but the value may be in its stash.
    Failed(RedisError),
}
