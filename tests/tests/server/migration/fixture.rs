//! The schema that most of these tests rename, and ways to run and check its migration.

use std::fmt::Display;
use std::process::Command;
use std::sync::LazyLock;

use keyschema::migration::{Move, Options, Step};
use keyschema::{Catalog, KeySchema, catalog};
use keyschema_tests::tool::{self, File, Run};
use keyschema_tests::{Cluster, Server, fill};
use redis::{Cmd, ConnectionLike, TypedCommands as _};
use serde_json::{Value, json};

#[derive(KeySchema)]
#[keys(
    #[was = "product:<sku>:price"]
    #[was = "price/{all}/<sku>"]
    price: string = "product:{sku:<sku>}:price",
    #[was = "product:<sku>:any"]
    any = "product:{sku:<sku>}:any",
    #[was = "either:<sku>"]
    first = "first:{sku:<sku>}",
    #[was = "<sku>:either"]
    second = "second:{sku:<sku>}",
)]
pub struct Product {
    #[hash_tag]
    sku: String,
}

/// The release that takes the rename of `price` back.
#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(
    #[was = "product:{sku:<sku>}:price"]
    price(sku: u32): string = "product:<sku>:price",
)]
pub struct RolledBack;

/// A step of a move, in the order in which they are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Announce,
    Claim,
    Install,
    Release,
    Clean,
}

impl Stage {
    pub const ALL: [Self; 5] = [
        Self::Announce,
        Self::Claim,
        Self::Install,
        Self::Release,
        Self::Clean,
    ];

    /// Text that a move first sends at this step.
    pub fn text(self) -> &'static str {
        match self {
            Self::Announce => "\nAPPEND\r",
            Self::Claim => ":stash:",
            // The end of the nonce, with more arguments after it.
            Self::Install => "]\r\n$",
            Self::Release => "\ninstalled\r",
            Self::Clean => "\nDEL\r",
        }
    }
}

pub fn product(sku: impl ToString) -> ProductKeys {
    Product::keys(sku.to_string()).unwrap()
}

pub fn old_price(sku: impl Display) -> String {
    format!("product:{sku}:price")
}

/// Each old price is its SKU.
pub fn load_prices(cluster: &Cluster, count: u32) {
    fill::load(cluster, (0..count).map(|sku| Cmd::set(old_price(sku), sku)));
}

/// The path of `Product`'s contract.
pub fn contract() -> &'static str {
    static PATH: LazyLock<String> = LazyLock::new(|| {
        let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/migration.json");
        std::fs::write(path, catalog![Product].to_json()).unwrap();
        path.to_owned()
    });
    &PATH
}

/// `keyschema migrate` for `Product`.
pub fn migrate(url: &str, options: &[&str]) -> Command {
    migrate_with(contract(), url, options)
}

pub fn run(url: &str, options: &[&str]) -> Run {
    tool::finish(&mut migrate(url, options), b"")
}

/// As `run`, for other structs.
pub fn run_for(catalog: &Catalog, url: &str, options: &[&str]) -> Run {
    let contract = File::new(catalog.to_json());
    tool::finish(&mut migrate_with(&contract, url, options), b"")
}

fn migrate_with(contract: &str, url: &str, options: &[&str]) -> Command {
    let mut command = tool::command(&["migrate", "--json", "--schema", contract, "--url", url]);
    command.args(options);
    command
}

/// `outcomes` has an outcome and its number of keys for each line of the report.
#[track_caller]
pub fn assert_report(run: &Run, status: i32, outcomes: &[(&str, u64)]) {
    let report = run.json();
    let lines = report["templates"].as_array().unwrap().iter();
    let found: Value = lines
        .map(|line| json!([line["outcome"], line["keys"]]))
        .collect();

    assert_eq!(found, json!(outcomes), "{run:?}");
    assert_eq!(run.status, status, "{run:?}");
}

#[track_caller]
pub fn assert_stopped(run: &Run, reason: &str) {
    assert!(run.out.contains(reason), "{run:?}");
    assert_eq!(run.status, 2, "{run:?}");
}

/// Every price is under its new name only, and no side key is left.
#[track_caller]
pub fn assert_all_moved(cluster: &Cluster, count: u32) {
    let owners = cluster.owners();
    let mut reads = vec![redis::pipe(); cluster.primaries.len()];
    let mut expected = vec![Vec::new(); cluster.primaries.len()];

    for sku in 0..count {
        let key = product(sku).price();
        let owner = owners[usize::from(key.slot())];
        reads[owner].get(key);
        expected[owner].push(Some(sku));
    }
    for ((primary, reads), expected) in cluster.primaries.iter().zip(reads).zip(expected) {
        if !expected.is_empty() {
            let found: Vec<Option<u32>> = reads.query(&mut primary.connect()).unwrap();
            assert!(found == expected, "a price is missing or wrong");
        }
    }

    assert_eq!(keys(cluster, "product:[0-9]*"), [""; 0]);
    assert_eq!(keys(cluster, "keyschema:*"), [""; 0]);
}

pub fn keys(cluster: &Cluster, pattern: &str) -> Vec<String> {
    let of_primary = |primary: &Server| primary.connect().keys(pattern).unwrap();
    cluster.primaries.iter().flat_map(of_primary).collect()
}

/// In alphabetical order.
pub fn all_keys(server: &Server) -> Vec<String> {
    let mut keys: Vec<String> = server.run("KEYS *");
    keys.sort();
    keys
}

pub fn get(server: &Server, key: &str) -> Option<String> {
    server.connect().get(key).unwrap()
}

/// How many changes to their data the primaries have seen.
pub fn writes(cluster: &Cluster) -> u64 {
    total(cluster, "persistence", "rdb_changes_since_last_save")
}

/// Sums a field of INFO over the primaries.
pub fn total(cluster: &Cluster, section: &str, field: &str) -> u64 {
    let of_primary = |primary: &Server| primary.info(section, field).parse::<u64>().unwrap();
    cluster.primaries.iter().map(of_primary).sum()
}

/// A mover that has stalled just before a step.
pub fn stall(old: &str, new: &str, stage: Stage, connection: &mut dyn ConnectionLike) -> Move {
    let mut mover = Move::new(old, new, Options::default());

    let has_stalled = advance(&mut mover, Some(stage), connection);
    assert!(has_stalled, "the move ended before {stage:?}");
    mover
}

pub fn resume(mover: &mut Move, connection: &mut dyn ConnectionLike) {
    advance(mover, None, connection);
}

/// Returns whether it stopped at `stage`, and not at the end.
fn advance(mover: &mut Move, stage: Option<Stage>, connection: &mut dyn ConnectionLike) -> bool {
    loop {
        match mover.step() {
            Step::Send(request) => {
                let packed = request.command.get_packed_command();
                let packed = String::from_utf8_lossy(&packed);
                if stage.is_some_and(|stage| packed.contains(stage.text())) {
                    return true;
                }
                mover.on_reply(request.command.query(connection));
            }
            Step::AwaitReplicas => mover.on_replicated(true),
            Step::Ready(_) => mover.proceed(),
            Step::Done(_) => return false,
        }
    }
}
