//! A sliding-window rate limiter, with its script in a file.
//!
//! The tag is the client, and time appears in no key, so clients spread over the cluster.

use std::net::IpAddr;
use std::thread;
use std::time::Duration;

use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    /// When each recent request was admitted.
    log: zset = "limit:{client}:log",
    /// Tells apart requests of one millisecond.
    sequence: string = "limit:{client}:sequence",
)]
#[scripts(
    /// Whether to serve one more request.
    admit(limit: u32, window_ms: u64) -> bool {
        keys = [log, sequence],
        file = "lua/sliding_window.lua",
    },
)]
struct Limiter {
    #[hash_tag]
    client: IpAddr,
}

fn main() -> redis::RedisResult<()> {
    let cluster = keyschema_tests::Cluster::start();
    let mut connection = cluster.connect();

    let limiter = Limiter::keys(IpAddr::from([192, 0, 2, 1]));
    for request in 0..10 {
        let is_admitted = limiter.admit(3, 500).invoke(&mut connection)?;
        let verdict = if is_admitted { "admitted" } else { "refused" };
        println!("after {:>3} ms: {verdict}", request * 100);
        thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
