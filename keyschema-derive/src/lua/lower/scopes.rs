//! Resolves names to local variables, and records which of them are assigned to.
//!
//! ```lua
//! local key = ARGV[1]       -- declares variable 0
//! if ARGV[2] then
//!   key = KEYS[1]           -- assigns to 0
//!   local key = KEYS[2]     -- declares 1, which hides 0
//!   key = KEYS[3]           -- assigns to 1
//! end                       -- `key` means 0 again
//! ```
//!
//! Since each declaration gets a number of its own, the walk needs no scopes. It does need to
//! know what the `if` can change for the code after it, which here is variable 0 alone.

use std::collections::HashMap;

use crate::lua::program::{Variable, VariableId};

#[derive(Default)]
pub(super) struct Scopes {
    variables: Vec<Variable>,
    /// The variables in scope that have each name, innermost last.
    by_name: HashMap<String, Vec<VariableId>>,
    /// The names in scope, in the order of their declaration.
    names: Vec<String>,
    /// The variables assigned to so far.
    assignments: Vec<VariableId>,
}

/// Where a scope started.
pub(super) struct Scope {
    first_name: usize,
}

/// Where an `if` or a loop started.
pub(super) struct Checkpoint {
    first_assignment: usize,
    first_variable: VariableId,
}

impl Scopes {
    pub(super) fn open(&self) -> Scope {
        Scope {
            first_name: self.names.len(),
        }
    }

    pub(super) fn close(&mut self, scope: Scope) {
        for name in self.names.drain(scope.first_name..) {
            if let Some(variables) = self.by_name.get_mut(&name) {
                variables.pop();
            }
        }
    }

    /// Declares a local inside `depth` functions.
    pub(super) fn declare(&mut self, name: String, depth: usize) -> VariableId {
        let id = self.variables.len();
        self.variables.push(Variable {
            depth,
            is_reassigned: false,
            is_volatile: false,
        });

        self.by_name.entry(name.clone()).or_default().push(id);
        self.names.push(name);
        id
    }

    /// The local that `name` means here. A global has none.
    pub(super) fn resolve(&self, name: &str) -> Option<VariableId> {
        self.by_name.get(name)?.last().copied()
    }

    /// Records an assignment that stands inside `depth` functions.
    pub(super) fn assign(&mut self, id: VariableId, depth: usize) {
        let variable = &mut self.variables[id];
        variable.is_reassigned = true;
        if variable.depth < depth {
            variable.is_volatile = true;
        }

        self.assignments.push(id);
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            first_assignment: self.assignments.len(),
            first_variable: self.variables.len(),
        }
    }

    /// The variables that were declared before `start` and assigned to after it.
    pub(super) fn assigned_since(&mut self, start: Checkpoint) -> Vec<VariableId> {
        let mut assigned = self.assignments.split_off(start.first_assignment);
        assigned.retain(|&id| id < start.first_variable);
        assigned.sort_unstable();
        assigned.dedup();

        // An enclosing `if` or loop assigns to them too.
        self.assignments.extend(&assigned);
        assigned
    }

    pub(super) fn into_variables(self) -> Vec<Variable> {
        self.variables
    }
}
