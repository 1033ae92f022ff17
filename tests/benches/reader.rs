//! `Reader` beside redis-rs's `mget` across slots, end to end on three primaries. Needs a server.

use std::hint::black_box;
use std::io::{Read as _, Write as _};
use std::net::TcpStream;
use std::time::Duration;

use keyschema::command::mode::Read;
use keyschema::{Command, KeySchema, Reader};
use keyschema_tests::bench::{self, medians, time, verdict};
use keyschema_tests::{Cluster, Gate};
use redis::{AsyncCommands, Cmd, Commands};
use tokio::runtime::Runtime;

#[derive(KeySchema)]
#[keys(
    price: string<u32> = "product:{sku}:price",
    stock: string<u32> = "product:{sku}:stock",
    promo: string<u32> = "product:{sku}:promo",
    page = [price, stock, promo],
)]
struct Product {
    #[hash_tag]
    sku: u64,
}

const ENDS: [&str; 3] = ["price", "stock", "promo"];

/// How many entities, and how many times as fast as the async `mget` we mean to be.
const SIZES: [(usize, f64); 4] = [(20, 1.0), (200, 2.0), (2_000, 3.5), (20_000, 3.5)];
const SYNC_GOAL: f64 = 20.0;

/// One way to read an entity.
struct Shape<R> {
    keys: usize,
    read: fn(&u64) -> Command<R, Read>,
}

struct Bench<'a> {
    cluster: &'a Cluster,
    runtime: Runtime,
    skus: Vec<u64>,
}

fn main() {
    let cluster = Cluster::start();
    let mut rng = bench::rng();
    let skus = Vec::from_iter((0..20_000).map(|_| bench::integer(&mut rng)));

    let mut connection = cluster.connect();
    for sku in &skus {
        let values = Vec::from_iter(
            keys_by_hand(&[*sku], 3)
                .into_iter()
                .map(|key| (key, rng.u32(..100_000))),
        );
        Cmd::mset(&values).exec(&mut connection).unwrap();
    }

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let bench = Bench {
        cluster: &cluster,
        runtime: runtime.unwrap(),
        skus,
    };
    bench.table("on loopback", true);

    Gate::before_cluster(&cluster).set_delay(Duration::from_millis(1));
    bench.table("with a millisecond on the wire", false);
}

fn keys_by_hand(skus: &[u64], per_entity: usize) -> Vec<String> {
    let mut keys = Vec::with_capacity(skus.len() * per_entity);
    for sku in skus {
        keys.extend(
            ENDS[..per_entity]
                .iter()
                .map(|end| format!("product:{{{sku}}}:{end}")),
        );
    }
    keys
}

impl Bench<'_> {
    fn table(&self, title: &str, has_goals: bool) {
        println!("\n| {title} | keys each | ours | `mget` | ratio | goal | the servers alone |");
        println!("|---|---|---|---|---|---|---|");

        let one = Shape {
            keys: 1,
            read: |sku| Product::keys(sku).price().get(),
        };
        let three = Shape {
            keys: 3,
            read: |sku| Product::keys(sku).page().get(),
        };

        for (count, goal) in SIZES {
            let goal = if has_goals { goal } else { 0.0 };
            self.row("async", count, goal, &one, self.time_async(count, &one));
            self.row("async", count, goal, &three, self.time_async(count, &three));
        }

        let goal = if has_goals { SYNC_GOAL } else { 0.0 };
        self.row("sync", 200, goal, &one, self.time_sync(200, &one));
        self.row("sync", 200, goal, &three, self.time_sync(200, &three));
    }

    fn row<R>(
        &self,
        kind: &str,
        count: usize,
        goal: f64,
        shape: &Shape<R>,
        [ours, theirs]: [Duration; 2],
    ) {
        let ratio = theirs.as_secs_f64() / ours.as_secs_f64();
        let limit = self.time_servers(count, shape.keys);
        println!(
            "| {count}, {kind} | {} | {ours:.2?} | {theirs:.2?} | {ratio:.2}x | {} | {limit:.2?} |",
            shape.keys,
            verdict(ratio, goal)
        );
    }

    fn time_async<R>(&self, count: usize, shape: &Shape<R>) -> [Duration; 2] {
        let skus = &self.skus[..count];
        let connect = || {
            self.runtime
                .block_on(self.cluster.client().get_async_connection())
        };
        let mut ours = connect().unwrap();
        let mut theirs = connect().unwrap();
        let reader = Reader::new();

        let with_reader = || {
            time(|| {
                let read = reader.read_async(&mut ours, skus.iter().map(shape.read));
                black_box(self.runtime.block_on(read).unwrap());
            })
        };
        let with_mget = || {
            time(|| {
                let read = AsyncCommands::mget(&mut theirs, keys_by_hand(skus, shape.keys));
                black_box::<Vec<Option<u32>>>(self.runtime.block_on(read).unwrap());
            })
        };
        medians(passes(count), with_reader, with_mget)
    }

    fn time_sync<R>(&self, count: usize, shape: &Shape<R>) -> [Duration; 2] {
        let skus = &self.skus[..count];
        let mut ours = self.cluster.connect();
        let mut theirs = self.cluster.connect();
        let reader = Reader::new();

        let with_reader = || {
            time(|| {
                drop(black_box(
                    reader.read(&mut ours, skus.iter().map(shape.read)).unwrap(),
                ))
            })
        };
        let with_mget = || {
            time(|| {
                let read = Commands::mget(&mut theirs, keys_by_hand(skus, shape.keys));
                black_box::<Vec<Option<u32>>>(read.unwrap());
            })
        };
        medians(15, with_reader, with_mget)
    }

    /// The same commands as bytes that are ready, straight to the servers, with no reply decoded.
    fn time_servers(&self, count: usize, per_entity: usize) -> Duration {
        const END: &[u8] = b"+PONG\r\n";

        let owners = self.cluster.owners();
        let mut pipelines = [(); 3].map(|()| redis::pipe());
        for sku in &self.skus[..count] {
            let keys = keys_by_hand(&[*sku], per_entity);
            let name = if per_entity == 1 { "GET" } else { "MGET" };
            pipelines[owners[usize::from(keyschema::slot(&keys[0]))]]
                .cmd(name)
                .arg(keys);
        }
        let requests = pipelines.map(|mut pipeline| pipeline.cmd("PING").get_packed_pipeline());

        let connect = |port: u16| TcpStream::connect(("127.0.0.1", port)).unwrap();
        let sockets = Vec::from_iter(
            self.cluster
                .primaries
                .iter()
                .map(|server| connect(server.port())),
        );
        let mut buffer = vec![0; 1 << 20];

        let exchange = || {
            time(|| {
                for (mut socket, request) in sockets.iter().zip(&requests) {
                    socket.write_all(request).unwrap();
                }
                for mut socket in &sockets {
                    let mut len = 0;
                    while !buffer[..len].ends_with(END) {
                        len += socket.read(&mut buffer[len..]).unwrap();
                    }
                }
            })
        };
        medians(passes(count), exchange, Duration::default)[0]
    }
}

fn passes(count: usize) -> usize {
    (100_000 / count).clamp(15, 501)
}
