//! Which primaries there are, and which slots they own.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::{panic, thread};

use keyschema::SLOT_COUNT;

use super::node::Node;

#[derive(Clone, PartialEq)]
pub struct Topology {
    /// In the order of their first slots.
    pub primaries: Vec<Node>,
    /// For each slot, an index into `primaries`.
    pub owners: Vec<Option<u16>>,
    pub is_cluster: bool,
    /// What the cluster calls each primary.
    pub ids: HashMap<Node, String>,
    /// Only CLUSTER NODES lists a primary that owns no slot yet, and the user may not run that.
    pub(super) may_lack_new_primaries: bool,
    /// It is a single server only by the user's word.
    pub(super) may_be_cluster: bool,
}

impl Topology {
    /// With no primaries yet.
    pub(super) fn of_cluster() -> Self {
        Self {
            primaries: Vec::new(),
            owners: vec![None; SLOT_COUNT.into()],
            is_cluster: true,
            ids: HashMap::new(),
            may_lack_new_primaries: false,
            may_be_cluster: false,
        }
    }

    /// A server outside a cluster, which has all the slots.
    pub(super) fn single(node: Node) -> Self {
        Self {
            primaries: vec![node],
            owners: vec![Some(0); SLOT_COUNT.into()],
            is_cluster: false,
            ..Self::of_cluster()
        }
    }

    /// Slots that no cluster has are ignored.
    pub(super) fn assign(&mut self, slots: RangeInclusive<usize>, primary: u16) {
        for slot in slots {
            let Some(owner) = self.owners.get_mut(slot) else {
                break;
            };
            *owner = Some(primary);
        }
    }

    /// The node's place in `primaries`. It is added if it is new.
    pub fn index(&mut self, node: Node) -> u16 {
        if let Some(index) = self.primaries.iter().position(|known| *known == node) {
            return index as u16;
        }

        self.primaries.push(node);
        (self.primaries.len() - 1) as u16
    }

    /// The place of the one primary that has this port, if there is just one.
    pub fn index_by_port(&self, port: u16) -> Option<u16> {
        let has_port = |node: &Node| node.port == Some(port);
        let first = self.primaries.iter().position(has_port)?;
        let last = self.primaries.iter().rposition(has_port)?;
        (first == last).then_some(first as u16)
    }

    pub fn first_slot(&self, primary: usize) -> Option<u16> {
        let is_its = |owner: &Option<u16>| *owner == Some(primary as u16);
        Some(self.owners.iter().position(is_its)? as u16)
    }

    pub fn slot_count(&self, primary: usize) -> usize {
        self.slots_owned_by(Some(primary as u16))
    }

    /// Why a walk over the primaries would not see everything.
    pub fn gaps(&self) -> Option<String> {
        match self.slots_owned_by(None) {
            0 => None,
            unserved => Some(format!("{unserved} slots have no primary")),
        }
    }

    /// Runs `job` for every primary at once, and gives the results in the primaries' order.
    pub fn side_by_side<T: Send>(&self, job: impl Fn(usize, &Node) -> T + Sync) -> Vec<T> {
        let job = &job;

        thread::scope(|scope| {
            let mut threads = Vec::new();
            for (index, node) in self.primaries.iter().enumerate() {
                threads.push(scope.spawn(move || job(index, node)));
            }

            let mut results = Vec::new();
            for thread in threads {
                match thread.join() {
                    Ok(result) => results.push(result),
                    Err(payload) => panic::resume_unwind(payload),
                }
            }
            results
        })
    }

    fn slots_owned_by(&self, primary: Option<u16>) -> usize {
        self.owners
            .iter()
            .filter(|owner| **owner == primary)
            .count()
    }
}
