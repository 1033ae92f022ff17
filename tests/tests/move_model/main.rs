//! Every interleaving of two movers and an application, with no server.
//!
//! The movers are the real state machine, and its real scripts run against a model of Redis. The
//! application adopts a counter and then increments or deletes it, and must always find what it
//! wrote. In every world that is reached, everyone may also die, and a last run of `migrate` must
//! then leave the value under the new name alone.

mod machine;
mod search;
mod server;
mod world;

use std::env;

use keyschema::migration::OnConflict;

use crate::search::Search;
use crate::server::Server;
use crate::world::{Fault, Role, Scenario};

const MIGRATE: Role = Role::Migrate(OnConflict::Leave);
const KEEP_NEW: Role = Role::Migrate(OnConflict::DeleteOld);

const ONE_OLD_NAME: Scenario = Scenario {
    stored: [Some(10), None, None],
    old_names: 1,
    movers: [MIGRATE, MIGRATE],
    requests: 2,
    fault: Fault::None,
    waits: true,
};

const TWO_OLD_NAMES: Scenario = Scenario {
    stored: [Some(10), Some(20), None],
    old_names: 2,
    ..ONE_OLD_NAME
};

/// The search without a fault is part of each search with one.
#[track_caller]
fn assert_safe(scenario: Scenario) {
    let with = |fault| Scenario { fault, ..scenario };
    let mut scenarios = vec![with(Fault::Replay), with(Fault::OutOfMemory)];

    // With a failover, two movers and two requests make up to twenty million worlds. Unless a long
    // run is asked for, that search is made once with one request, and once with one mover.
    let failover = with(Fault::Failover);
    if env::var_os("FUZZ_ROUNDS").is_some() {
        scenarios.push(failover);
    } else {
        let movers = [Role::Absent, failover.movers[1]];
        scenarios.push(Scenario {
            requests: 1,
            ..failover
        });
        scenarios.push(Scenario { movers, ..failover });
    }

    for scenario in scenarios {
        let worlds = Search::run(scenario, Server::new(str::to_owned));
        println!("{scenario:?}: {worlds:?}");
        assert!(worlds.is_ok_and(|worlds| worlds > 100));
    }
}

#[test]
fn one_old_name() {
    assert_safe(ONE_OLD_NAME);
}

#[test]
fn two_old_names() {
    assert_safe(TWO_OLD_NAMES);
}

#[test]
fn only_the_second_old_name() {
    assert_safe(Scenario {
        stored: [None, Some(20), None],
        ..TWO_OLD_NAMES
    });
}

#[test]
fn beside_a_run_that_finishes_whatever_it_finds() {
    assert_safe(Scenario {
        movers: [MIGRATE, Role::Sweep],
        ..ONE_OLD_NAME
    });
}

#[test]
fn both_names_stored() {
    assert_safe(Scenario {
        stored: [Some(10), None, Some(30)],
        movers: [MIGRATE, KEEP_NEW],
        ..ONE_OLD_NAME
    });
}

#[test]
fn keep_new_never_takes_a_move_for_a_conflict() {
    assert_safe(Scenario {
        movers: [MIGRATE, KEEP_NEW],
        ..ONE_OLD_NAME
    });
}

#[test]
fn without_the_fence_a_deleted_value_is_brought_back() {
    const FENCE: &str = "if not nonces:find(nonce, 1, true) then return nil end";
    let server = Server::new(|script| script.replace(FENCE, ""));

    assert_eq!(
        Search::run(ONE_OLD_NAME, server),
        Err("brought back".to_owned())
    );
}

#[test]
fn without_the_mark_a_deleted_value_is_brought_back() {
    const MARK: &str = "redis.call('SET', journal, 'conflict')";
    let server = Server::new(|script| script.replace(MARK, ""));

    assert_eq!(
        Search::run(TWO_OLD_NAMES, server),
        Err("brought back".to_owned())
    );
}

#[test]
fn without_the_waits_a_failover_does_harm() {
    let scenario = Scenario {
        fault: Fault::Failover,
        waits: false,
        ..ONE_OLD_NAME
    };

    assert!(Search::run(scenario, Server::new(str::to_owned)).is_err());
}
