//! What the tool finds out about the servers before it looks at any key.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use redis::Connection;

use super::connect::Servers;
use super::databases;
use super::info::info;
use super::node::Node;
use super::topology::Topology;
use crate::coverage::Coverage;

pub struct Survey {
    pub topology: Topology,
    /// What the URL leads to. In a cluster, the tool always goes on to the primaries.
    pub role: Role,
    /// Those with keys on some primary, unless the user may not find out.
    databases: Option<BTreeSet<i64>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Primary,
    Replica,
    CutOffReplica,
}

/// What one primary says of itself.
struct Answers {
    id: Option<String>,
    role: Role,
    databases: Option<BTreeSet<i64>>,
}

impl Servers {
    /// It notes in `coverage` which servers there are.
    pub fn survey(&self, coverage: &mut Coverage) -> Result<Survey> {
        let topology = self.topology(&self.seed())?;
        let answers = topology.side_by_side(|_, node| self.ask(node, &topology));

        let mut role = Role::Primary;
        let mut databases = Some(BTreeSet::new());
        for (node, answers) in topology.primaries.iter().zip(answers) {
            // The job itself reports a node that is down.
            let Some(answers) = answers else { continue };

            let announced_id = topology.ids.get(node).filter(|id| !id.is_empty());
            let ids = answers.id.as_ref().zip(announced_id);
            ensure!(
                ids.is_none_or(|(found, announced)| found == announced),
                "{node} leads to another node than the cluster has announced there"
            );

            role = answers.role;
            databases = databases.zip(answers.databases).map(|(a, b)| &a | &b);
        }

        coverage.servers = topology.primaries.iter().map(Node::to_string).collect();
        coverage.is_cluster = topology.is_cluster;
        coverage.is_replica = role != Role::Primary;
        if topology.may_lack_new_primaries {
            coverage.note_unknown(
                "whether a slot is being moved, or a new primary has none yet: CLUSTER NODES is \
                 refused",
            );
        }
        if topology.may_be_cluster {
            coverage.note_unknown(
                "whether there are other nodes: only --single says that there are none",
            );
        }

        Ok(Survey {
            topology,
            role,
            databases,
        })
    }

    fn ask(&self, node: &Node, topology: &Topology) -> Option<Answers> {
        let mut connection = self.connect(node).ok()?;
        let mut answers = Answers {
            id: None,
            role: Role::Primary,
            databases: None,
        };

        if topology.is_cluster {
            answers.id = redis::cmd("CLUSTER")
                .arg("MYID")
                .query(&mut connection)
                .ok();
        } else {
            answers.role = role(&mut connection);
        }

        answers.databases = databases::with_keys(&mut connection);
        Some(answers)
    }
}

impl Survey {
    /// For a job that scans one database. An error says why that is not enough.
    pub fn cover_database(&self, servers: &Servers, coverage: &mut Coverage) -> Result<()> {
        let scanned = servers.database();
        coverage.database = Some(scanned);

        let Some(with_keys) = &self.databases else {
            if !servers.names_database {
                coverage
                    .note_unknown("whether other databases have keys: INFO and SELECT are refused");
            }
            return Ok(());
        };

        let others = with_keys.iter().filter(|&&number| number != scanned);
        coverage.other_databases = others.copied().collect();
        let Some(first) = coverage.other_databases.first() else {
            return Ok(());
        };

        let others = coverage.other_databases_in_words();
        ensure!(
            with_keys.contains(&scanned),
            "database {scanned} is empty, and there are keys in {others}; end the URL in /{first}"
        );
        ensure!(
            servers.names_database,
            "there are also keys in {others}; say which one is meant, by ending the URL in /0 or \
             /{first}"
        );
        Ok(())
    }
}

fn role(connection: &mut Connection) -> Role {
    let link =
        info(connection, "replication").and_then(|info| info.get::<String>("master_link_status"));

    match link.as_deref() {
        None => Role::Primary,
        Some("up") => Role::Replica,
        Some(_) => Role::CutOffReplica,
    }
}
