//! Hashing, building and reading keys, beside what a redis-rs user would write.

use std::hint::black_box;

use keyschema::{Key, KeySchema, SameSlot, slot};
use keyschema_tests::bench::{self, compare, heading, inputs};
use keyschema_tests::layouts::{Asynq, Bull, ParsedAsynqKey, Product, User};
use redis::cluster_routing::Slot;
use regex::{Regex, RegexSet};
use uuid::Uuid;

#[derive(KeySchema)]
#[keys(data = "session:{id}:data", cart = "session:{id}:cart", seen = "session:{id}:seen", all = [data, cart, seen])]
struct Session {
    #[hash_tag]
    id: Uuid,
}

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(page(path: &str) = "cache:page:<path>", views(id: u64) = "cache:views:<id>")]
struct Cache;

#[derive(KeySchema)]
#[keys(lot = "lot:{id}")]
struct Lot {
    #[hash_tag]
    id: u64,
}

fn main() {
    let (integers, uuids, texts) = (
        inputs(bench::integer),
        inputs(bench::uuid),
        inputs(bench::text),
    );
    slots(&integers, &uuids, &texts);
    building(&integers, &uuids, &texts);
    reading();
}

fn slots(integers: &[u64], uuids: &[Uuid], texts: &[String]) {
    let kinds: [(&str, Vec<String>); 4] = [
        (
            "integer",
            integers
                .iter()
                .map(|id| format!("user:{{{id}}}:cart"))
                .collect(),
        ),
        (
            "UUID",
            uuids
                .iter()
                .map(|id| format!("session:{{{id}}}:data"))
                .collect(),
        ),
        (
            "text",
            texts
                .iter()
                .map(|sku| format!("product:{{sku:{sku}}}:price"))
                .collect(),
        ),
        (
            "untagged",
            texts
                .iter()
                .map(|path| format!("cache:page:{path}"))
                .collect(),
        ),
    ];
    heading("`slot(key)`", "`Slot::for_key`");
    let ratios = kinds.map(|(name, keys)| {
        compare(
            name,
            2.0,
            &keys,
            |key| _ = black_box(slot(key)),
            |key| _ = black_box(Slot::for_key(key)),
        )
    });
    let mean = ratios.iter().product::<f64>().powf(0.25);
    println!(
        "| geometric mean | | | {mean:.2}x | {} |",
        bench::verdict(mean, 4.0)
    );
}

#[inline(always)]
fn use_key(key: &Key) {
    black_box((key.as_str(), key.slot()));
}

#[inline(always)]
fn use_group(keys: &SameSlot) {
    keys.iter().for_each(use_key);
}

macro_rules! by_hand {
    ($($format:literal),+) => {{$(
        let key = format!($format);
        black_box((key.as_str(), Slot::for_key(&key)));
    )+}};
}

fn building(integers: &[u64], uuids: &[Uuid], texts: &[String]) {
    heading("one key and its slot", "`format!`, `Slot::for_key`");
    compare(
        "integer",
        2.5,
        integers,
        |id| use_key(&User::keys(id).cart()),
        |id| by_hand!("user:{{{id}}}:cart"),
    );
    compare(
        "UUID",
        2.5,
        uuids,
        |id| use_key(&Session::keys(id).data()),
        |id| by_hand!("session:{{{id}}}:data"),
    );
    compare(
        "text",
        2.5,
        texts,
        |sku| use_key(&Product::keys(sku).unwrap().price()),
        |sku| by_hand!("product:{{sku:{sku}}}:price"),
    );
    compare(
        "untagged, text",
        2.5,
        texts,
        |path| use_key(&Cache::keys().page(path).unwrap()),
        |path| by_hand!("cache:page:{path}"),
    );
    compare(
        "untagged, integer",
        2.5,
        integers,
        |id| use_key(&Cache::keys().views(id)),
        |id| by_hand!("cache:views:{id}"),
    );
    compare(
        "integer with a parameter",
        2.5,
        integers,
        |id| use_key(&User::keys(id).feed(*id as u32 % 1000)),
        |id| {
            let page = *id as u32 % 1000;
            by_hand!("user:{{{id}}}:feed:{page}");
        },
    );
    compare(
        "integer, tag last",
        2.5,
        integers,
        |id| use_key(&Lot::keys(id).lot()),
        |id| by_hand!("lot:{{{id}}}"),
    );
    let products: Vec<_> = texts
        .iter()
        .map(|sku| Product { sku: sku.clone() })
        .collect();
    compare(
        "text, from the struct",
        2.5,
        &products,
        |product| use_key(&product.price_key().unwrap()),
        |Product { sku }| by_hand!("product:{{sku:{sku}}}:price"),
    );
    let jobs = inputs(|rng| (bench::text(rng), bench::text(rng)));
    compare(
        "BullMQ job, checked against 13 other entries",
        1.5,
        &jobs,
        |(queue, job)| use_key(&Bull::keys(queue).unwrap().job(job).unwrap()),
        |(queue, job)| by_hand!("bull:{{{queue}}}:{job}"),
    );

    heading("a group of three", "three of those");
    compare(
        "integer",
        4.5,
        integers,
        |id| use_group(&User::keys(id).home()),
        |id| {
            by_hand!(
                "user:{{{id}}}:profile",
                "user:{{{id}}}:cart",
                "user:{{{id}}}:unread"
            )
        },
    );
    compare(
        "UUID",
        4.5,
        uuids,
        |id| use_group(&Session::keys(id).all()),
        |id| {
            by_hand!(
                "session:{{{id}}}:data",
                "session:{{{id}}}:cart",
                "session:{{{id}}}:seen"
            )
        },
    );
    compare(
        "text",
        4.5,
        texts,
        |sku| use_group(&Product::keys(sku).unwrap().page()),
        |sku| {
            by_hand!(
                "product:{{sku:{sku}}}:price",
                "product:{{sku:{sku}}}:stock",
                "promo:{{sku:{sku}}}:state"
            )
        },
    );
}

fn reading() {
    let keys = inputs(|rng| {
        let (queue, text) = (Asynq::keys(bench::text(rng)).unwrap(), bench::text(rng));
        let date = chrono::NaiveDate::from_yo_opt(2027, rng.u32(1..=365)).unwrap();
        let fixed = [
            queue.pending(),
            queue.active(),
            queue.lease(),
            queue.scheduled(),
            queue.retry(),
            queue.paused(),
        ];
        String::from(match rng.usize(..12) {
            6 => queue.processed(),
            7 => queue.processed_on(date),
            8 => queue.task(text).unwrap(),
            9 => queue
                .unique(format!("email:{text}"), rng.u128(..).to_be_bytes())
                .unwrap(),
            10 => queue.group(text).unwrap(),
            11 => queue.aggregation(text, bench::uuid(rng)).unwrap(),
            index => fixed[index].clone(),
        })
    });
    // In order of precedence. The regexes only find the values; `parse_key` also converts them.
    let patterns = [
        "pending",
        "active",
        "lease",
        "scheduled",
        "retry",
        "paused",
        "processed",
        "processed:([0-9]{4}-[0-9]{2}-[0-9]{2})",
        "t:([^{}]+)",
        "unique:([^{}]+?):([0-9a-f]{32})",
        "g:([^{}]+?):([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})",
        "g:([^{}]+)",
    ]
    .map(|rest| format!(r"^asynq:\{{([^{{}}]+)\}}:{rest}$"));
    let set = RegexSet::new(&patterns).unwrap();
    let regexes = patterns.map(|pattern| Regex::new(&pattern).unwrap());
    let mut locations = regexes.each_ref().map(Regex::capture_locations);

    heading("`parse_key`", "`RegexSet` and captures");
    compare(
        "asynq",
        2.0,
        &keys,
        |key| _ = black_box::<ParsedAsynqKey>(Asynq::parse_key(key).unwrap()),
        |key| {
            let index = set.matches(key).iter().next().unwrap();
            black_box(
                regexes[index]
                    .captures_read(&mut locations[index], key)
                    .unwrap(),
            );
        },
    );

    let [small, large] = [100_000, 1_000_000].map(|len| format!("h:{{1}}:{}!", ":".repeat(len)));
    let read = |key: &str| bench::time(|| assert!(Hostile::parse_key(key).is_none()));
    let [small, large] = bench::medians(15, || read(&small), || read(&large));
    let growth = large.as_secs_f64() / small.as_secs_f64();
    println!(
        "\nA key of separators against four text placeholders: {small:.1?} for 100 kB, {large:.1?} for 1 MB ({growth:.1}x)."
    );
}

/// It ends in a number, so that no look at the key's last bytes can settle the match.
#[derive(KeySchema)]
#[keys(entry(a: &str, b: &str, c: &str, d: &str, n: u8) = "h:{id}:<a>:<b>:<c>:<d>:<n>")]
struct Hostile {
    #[hash_tag]
    id: u8,
}
