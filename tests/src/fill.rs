//! Fills a cluster with keys.

use redis::{Cmd, Connection};

use crate::Cluster;

/// Sends each command straight to the primary of its first argument, pipelined.
pub fn load(cluster: &Cluster, commands: impl IntoIterator<Item = Cmd>) {
    let owners = cluster.owners();
    let mut primaries: Vec<(Connection, redis::Pipeline)> = cluster
        .primaries
        .iter()
        .map(|primary| (primary.connect(), redis::pipe()))
        .collect();
    let flush = |(connection, pipeline): &mut (Connection, redis::Pipeline)| {
        if !pipeline.is_empty() {
            pipeline.exec(connection).unwrap();
            pipeline.clear();
        }
    };
    for command in commands {
        let Some(redis::Arg::Simple(key)) = command.args_iter().nth(1) else {
            panic!("a command without a key")
        };
        let primary = &mut primaries[owners[usize::from(keyschema::slot(key))]];
        if primary.1.add_command(command).len() == 1_000 {
            flush(primary);
        }
    }
    primaries.iter_mut().for_each(flush);
}

/// `count` commands that write good keys of `layouts::User` and `layouts::Product`.
pub fn good_keys(count: usize, rng: &mut fastrand::Rng) -> impl Iterator<Item = Cmd> {
    let entities = std::iter::repeat_with(|| (rng.u64(1_000_000..), format!("{:x}", rng.u64(..))));
    let commands = entities.flat_map(|(id, sku)| {
        let (user, product) = (
            crate::layouts::User::keys(id),
            crate::layouts::Product::keys(sku).unwrap(),
        );
        [
            Cmd::set(user.profile(), "name"),
            Cmd::set_ex(user.cart(), "3 items", 86_400),
            Cmd::set(user.unread(), 2),
            Cmd::rpush(user.feed(0), "post"),
            Cmd::set(product.price(), 1999),
            Cmd::set(product.stock(), 7),
        ]
    });
    commands.take(count)
}
