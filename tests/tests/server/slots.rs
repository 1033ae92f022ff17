//! Slots and patterns, with the server as the oracle.

use keyschema::__private::portable_slot;
use keyschema::{Key, KeySchema, slot};
use keyschema_tests::Server;
use keyschema_tests::layouts::{Bull, ParsedBullKey, RedissonLock, User};
use redis::Commands as _;

fn keyslots(server: &Server, keys: &[impl AsRef<[u8]>]) -> Vec<u16> {
    let mut pipeline = redis::pipe();
    for key in keys {
        pipeline.cmd("CLUSTER").arg("KEYSLOT").arg(key.as_ref());
    }
    pipeline.query(&mut server.connect()).unwrap()
}

#[test]
#[ignore = "needs a server"]
fn slot_equals_cluster_keyslot_on_every_path() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut keys: Vec<Vec<u8>> = keyschema_tests::SLOT_CASES
        .iter()
        .map(|(key, _)| key.to_vec())
        .collect();
    keys.extend((0..100_000).map(|index| {
        let one_in = 1 << rng.u32(1..9);
        let byte = |_| {
            if rng.u32(..one_in) == 0 {
                b"{}"[rng.usize(..2)]
            } else {
                rng.u8(..)
            }
        };
        (0..index % 301).map(byte).collect()
    }));
    for (key, expected) in keys.iter().zip(keyslots(&Server::cluster_node(&[]), &keys)) {
        assert_eq!(
            (slot(key), portable_slot(key)),
            (expected, expected),
            "{}",
            key.escape_ascii()
        );
    }
}

#[derive(KeySchema)]
#[keys(entry = "e:{é:<id>}:x")]
struct Labelled {
    #[hash_tag]
    id: String,
}

#[test]
#[ignore = "needs a server"]
fn built_keys_know_their_slot() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut keys: Vec<Key> = Vec::new();
    for len in (1..=300).cycle().take(6_000) {
        let text: String = (0..len)
            .map(|_| {
                if rng.u8(..20) == 0 {
                    'ß'
                } else {
                    rng.alphanumeric()
                }
            })
            .collect();
        keys.push(Labelled::keys(&text).unwrap().entry());
        keys.push(RedissonLock::keys().lock(&text).unwrap());
        let user = User::keys(rng.u64(..) >> rng.u32(..64));
        keys.extend([user.feed(rng.u32(..)), user.cart_was()[0].clone()]);
    }
    for (key, expected) in keys.iter().zip(keyslots(&Server::cluster_node(&[]), &keys)) {
        assert_eq!(key.slot(), expected, "{key}");
    }
}

#[test]
#[ignore = "needs a server"]
fn a_pattern_scans_one_entity_whatever_its_id() {
    let server = Server::standalone(&[]);
    let mut connection = server.connect();
    let queues = [
        "a[12]", "a1", "a2", "a*", "a?", r"a\", r"a\1", "a[^x]", "a]",
    ];
    for queue in queues {
        let keys = Bull::keys(queue).unwrap();
        let () = connection.set(keys.job("7").unwrap().as_str(), 1).unwrap();
        let () = connection.set(keys.meta().as_str(), 1).unwrap();
    }
    for queue in queues {
        let pattern = Bull::keys(queue).unwrap().job_pattern();
        let hits: Vec<String> = connection
            .scan_match(pattern)
            .unwrap()
            .map(Result::unwrap)
            .collect();
        assert_eq!(hits.len(), 2, "{queue}: {hits:?}");
        let parsed = hits.iter().filter_map(Bull::parse_key);
        let jobs: Vec<_> = parsed
            .filter(|key| matches!(key, ParsedBullKey::Job { .. }))
            .collect();
        assert_eq!(
            jobs,
            [ParsedBullKey::Job {
                queue: queue.into(),
                job: "7".into()
            }]
        );
    }
}
