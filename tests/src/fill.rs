//! Fills a cluster with keys.

use std::iter;

use redis::{Cmd, Connection, Pipeline};

use crate::layouts::{Product, User};
use crate::{Cluster, Server};

/// Sends each command straight to the primary of its first argument, pipelined.
pub fn load(cluster: &Cluster, commands: impl IntoIterator<Item = Cmd>) {
    let owners = cluster.owners();
    let mut connections: Vec<_> = cluster.primaries.iter().map(Server::connect).collect();
    let mut pipelines = vec![redis::pipe(); connections.len()];

    for command in commands {
        let Some(redis::Arg::Simple(key)) = command.args_iter().nth(1) else {
            panic!("a command without a key")
        };
        let owner = owners[usize::from(keyschema::slot(key))];

        let pipeline = &mut pipelines[owner];
        pipeline.add_command(command);
        if pipeline.len() == 1_000 {
            flush(pipeline, &mut connections[owner]);
        }
    }

    for (pipeline, connection) in pipelines.iter_mut().zip(&mut connections) {
        flush(pipeline, connection);
    }
}

fn flush(pipeline: &mut Pipeline, connection: &mut Connection) {
    if !pipeline.is_empty() {
        pipeline.exec(connection).unwrap();
        pipeline.clear();
    }
}

/// `count` commands that write good keys of `layouts::User` and `layouts::Product`.
pub fn good_keys(count: usize, rng: &mut fastrand::Rng) -> impl Iterator<Item = Cmd> {
    let batches = iter::repeat_with(|| {
        let user = User::keys(rng.u64(1_000_000..));
        let sku = format!("{:x}", rng.u64(..));
        let product = Product::keys(sku).unwrap();
        [
            Cmd::set(user.profile(), "name"),
            Cmd::set_ex(user.cart(), "3 items", 86_400),
            Cmd::set(user.unread(), 2),
            Cmd::rpush(user.feed(0), "post"),
            Cmd::set(product.price(), 1999),
            Cmd::set(product.stock(), 7),
        ]
    });
    batches.flatten().take(count)
}
