//! The smallest script: two keys of one order, and one argument.

use keyschema::KeySchema;
use redis::TypedCommands as _;

#[derive(KeySchema)]
#[keys(
    meta: hash = "order:{id}:meta",
    counter: string = "order:{id}:counter",
)]
#[scripts(
    /// Adds to the counter; returns the status and the new count.
    bump(by: i64) -> (Option<String>, i64) {
        keys = [meta, counter],
        lua = "return { redis.call('HGET', KEYS[1], 'status'), \
            redis.call('INCRBY', KEYS[2], ARGV[1]) }",
    },
)]
pub struct Order {
    #[hash_tag]
    pub id: u64,
}

fn main() -> redis::RedisResult<()> {
    let cluster = keyschema_tests::Cluster::start();
    let mut connection = cluster.connect();

    let order = Order::keys(42);
    connection.hset(order.meta(), "status", "open")?;

    for by in [1, 10] {
        let (status, count) = order.bump(by).invoke(&mut connection)?;
        println!("status {status:?}, count {count}");
    }
    Ok(())
}
