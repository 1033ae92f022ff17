//! Commands of redis-rs with our keys, beside the same with `format!`. Needs a server.

use std::hint::black_box;

use keyschema_tests::Cluster;
use keyschema_tests::bench::{self, compare, heading, inputs};
use keyschema_tests::layouts::{Product, User};
use redis::{Cmd, Commands as _};

fn home(id: &u64) -> [String; 3] {
    [
        format!("user:{{{id}}}:profile"),
        format!("user:{{{id}}}:cart"),
        format!("user:{{{id}}}:unread"),
    ]
}

fn page(sku: &String) -> [String; 3] {
    [
        format!("product:{{sku:{sku}}}:price"),
        format!("product:{{sku:{sku}}}:stock"),
        format!("promo:{{sku:{sku}}}:state"),
    ]
}

fn encode(command: &Cmd) {
    black_box(command.get_packed_command());
}

fn main() {
    let (ids, skus) = (inputs(bench::integer), inputs(bench::text));
    heading("a three-key MGET", "`format!` keys");
    compare(
        "built and encoded, integer",
        1.5,
        &ids,
        |id| encode(&Cmd::mget(User::keys(id).home())),
        |id| encode(&Cmd::mget(&home(id))),
    );
    compare(
        "built and encoded, text",
        1.5,
        &skus,
        |sku| encode(&Cmd::mget(Product::keys(sku).unwrap().page())),
        |sku| encode(&Cmd::mget(&page(sku))),
    );

    let cluster = Cluster::start();
    let (mut ours, mut theirs) = (cluster.connect(), cluster.connect());
    let few = &ids[..bench::scaled(3_000)];
    compare(
        "end to end",
        0.0,
        few,
        |id| ours.mget(User::keys(id).home()).unwrap(),
        |id| theirs.mget(&home(id)).unwrap(),
    );
}
