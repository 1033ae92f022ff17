//! Side keys as the first release stores them, byte for byte. Every later one must finish them.

use keyschema::Adoption;
use keyschema_tests::{Cluster, fill};
use redis::{Cmd, TypedCommands as _};

use super::fixture::{assert_all_moved, assert_report, keys, old_price, product, run};

const TOKEN: &str = "0123456789abcdef-7";

/// `N` is the smallest number in the slot of `owner`.
fn side_key(owner: &str, kind: &str, subject: &str) -> String {
    let slot = keyschema::slot(owner);
    let is_in_slot = |number: &u32| keyschema::slot(number.to_string()) == slot;
    let number = (0..).find(is_in_slot).unwrap();

    format!("keyschema:move:{{{number}}}:{kind}:{subject}")
}

/// What each step of a move of one price writes.
struct Writes {
    sku: u32,
    old: String,
    new: String,
}

impl Writes {
    fn of(sku: u32) -> Self {
        Self {
            sku,
            old: old_price(sku),
            new: product(sku).price().into(),
        }
    }

    fn journal(&self) -> Cmd {
        let key = side_key(&self.old, "journal", &self.old);
        Cmd::set(key, format!("{TOKEN} {}", self.new))
    }

    fn stash(&self) -> Cmd {
        Cmd::set(side_key(&self.old, "stash", &self.old), self.sku)
    }

    fn value(&self) -> Cmd {
        Cmd::set(&self.new, self.sku)
    }

    fn receipt(&self) -> Cmd {
        let key = side_key(&self.new, "receipt", &self.new);
        Cmd::set(key, format!("{TOKEN} {}", self.old))
    }

    fn refusal(&self, word: &str) -> Cmd {
        Cmd::set(side_key(&self.new, "refusal", TOKEN), word)
    }
}

/// Prices 0 to 3, with the mover dead after each of its steps.
fn load_half_done_moves(cluster: &Cluster) {
    let [claimed, installed, released, failed] = [0, 1, 2, 3].map(Writes::of);

    fill::load(cluster, [claimed.journal(), claimed.stash()]);
    fill::load(cluster, [installed.journal(), installed.stash()]);
    fill::load(cluster, [installed.value(), installed.receipt()]);
    fill::load(cluster, [released.value(), released.receipt()]);
    fill::load(
        cluster,
        [failed.journal(), failed.stash(), failed.refusal("failed")],
    );
}

#[test]
#[ignore = "needs a server"]
fn migrate_finishes_its_moves() {
    let cluster = Cluster::start();
    load_half_done_moves(&cluster);

    assert_report(&run(&cluster.url(), &[]), 1, &[("unfinished", 3)]);
    assert_report(&run(&cluster.url(), &["--apply"]), 0, &[("moved", 3)]);
    assert_all_moved(&cluster, 4);
}

#[test]
#[ignore = "needs a server"]
fn adopt_finishes_its_moves() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    load_half_done_moves(&cluster);

    for sku in 0..4 {
        let adoption = product(sku).price_was().adopt(&mut connection).unwrap();
        assert!(adoption <= Adoption::Moved, "{sku}: {adoption:?}");

        let price = connection.get(product(sku).price()).unwrap();
        assert_eq!(price, Some(sku.to_string()));
    }

    // Only a scan finds a receipt whose journal is gone.
    assert_eq!(keys(&cluster, "keyschema:*").len(), 1);
    assert_report(&run(&cluster.url(), &["--apply"]), 0, &[]);
    assert_all_moved(&cluster, 4);
}

#[test]
#[ignore = "needs a server"]
fn a_value_that_it_installed_stays_deleted() {
    let cluster = Cluster::start();
    let deleted = Writes::of(1);
    fill::load(
        &cluster,
        [deleted.journal(), deleted.stash(), deleted.receipt()],
    );

    assert_eq!(run(&cluster.url(), &["--apply"]).status, 0);
    assert_eq!(keys(&cluster, "*"), [""; 0]);
}

#[test]
#[ignore = "needs a server"]
fn a_value_that_it_refused_gets_its_old_name_back() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    let refused = Writes::of(1);
    fill::load(
        &cluster,
        [
            refused.journal(),
            refused.stash(),
            refused.refusal("conflict"),
        ],
    );
    connection.set(&refused.new, "newer").unwrap();

    assert_report(&run(&cluster.url(), &["--apply"]), 1, &[("conflict", 1)]);

    assert_eq!(connection.get(&refused.old).unwrap().unwrap(), "1");
    assert_eq!(connection.get(&refused.new).unwrap().unwrap(), "newer");
    assert_eq!(keys(&cluster, "*:refusal:*"), [""; 0]);
}

#[test]
#[ignore = "needs a server"]
fn a_stale_receipt_fakes_no_conflict() {
    let cluster = Cluster::start();
    let rolled_back = Writes::of(0);
    fill::load(
        &cluster,
        [Cmd::set(&rolled_back.old, 0), rolled_back.receipt()],
    );

    assert_report(&run(&cluster.url(), &["--apply"]), 0, &[("moved", 1)]);
    assert_all_moved(&cluster, 1);
}

#[test]
#[ignore = "needs a server"]
fn a_stash_whose_journal_was_evicted_is_not_lost() {
    let cluster = Cluster::start();
    fill::load(&cluster, [Writes::of(0).stash()]);

    // It may have been installed and then deleted, so the operator has to choose.
    assert_report(&run(&cluster.url(), &["--apply"]), 1, &[("new_deleted", 1)]);

    let chosen = run(&cluster.url(), &["--apply", "--on-deleted", "move-old"]);
    assert_report(&chosen, 0, &[("moved", 1)]);
    assert_all_moved(&cluster, 1);
}
