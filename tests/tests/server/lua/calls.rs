//! What a script gets from each kind of declaration.

use std::collections::BTreeMap;
use std::time::Duration;

use keyschema::{ErrorKind, Json, KeyPart, KeySchema};
use keyschema_tests::{Cluster, Server};
use redis::TypedCommands as _;

const LIMIT: u32 = 10;

#[derive(KeyPart)]
enum Priority {
    VeryHigh,
}

#[derive(KeyPart)]
struct Sku(String);

#[derive(KeySchema)]
#[keys(
    stock: string = "shop:{id}:stock",
    #[ttl = "90s"] lock: string = "shop:{id}:lock",
    task(task: u64): hash = "shop:{id}:task:<task>",
    note(name: &str) = "shop:{id}:note:<name>",
)]
#[scripts(
    constants(task: u64) -> Vec<String> {
        keys = [stock],
        args = [5, -1.5, "text", true, LIMIT, u8::MAX, Priority::VeryHigh, ttl(lock), name(stock), name(task(task))],
        lua = "return ARGV",
    },
    typed(priority: Priority, sku: &Sku, wait: Duration, body: Json<Vec<u8>>, day: chrono::NaiveDate) -> Vec<String> {
        keys = [stock],
        lua = "return ARGV",
    },
    named(name: &str) -> Vec<String> { keys = [stock], args = [name(note(name)), name], lua = "return ARGV" },
    optional(first: u8, second: Option<&str>, third: Option<Json<bool>>) -> Vec<String> {
        keys = [stock],
        lua = "redis.call('INCR', KEYS[1]) if #ARGV > 2 then return ARGV end return { ARGV[1], ARGV[2] or 'none' }",
    },
    pairs(pairs: &[(Sku, u32, Json<String>)]) -> Vec<String> { keys = [stock], lua = "return ARGV" },
    documents(all: &[Json<BTreeMap<(u8, u8), u8>>]) -> Vec<String> { keys = [stock], lua = "return ARGV" },
    each(tasks: &[u64]) -> Vec<String> {
        keys = [stock, ..task(tasks)],
        args = [..tasks],
        lua = "for i, id in ipairs(ARGV) do redis.call('HSET', KEYS[i + 1], 'id', id) end return KEYS",
    },
    only_each(names: &[&str]) -> Vec<String> { keys = [..note(names)], lua = "return KEYS" },
    take(amount: u8) -> i64 { keys = [stock], file = ["lua/shared.lua", "lua/take.lua"] },
    #[derives_keys = "the time is kept beside the stock"]
    stamp() { keys = [stock], lua = "redis.call('SET', KEYS[1] .. ':at', 7)" },
    peek() -> Option<u8> { keys = [stock], lua = "#!lua flags=no-writes\nreturn redis.call('GET', KEYS[1])" },
)]
struct Shop {
    #[hash_tag]
    id: u64,
}

#[test]
#[ignore = "needs a server"]
fn argv_has_each_kind_of_argument() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let shop = Shop::keys(1);
    let tea = || Sku("tea".into());

    assert_eq!(
        shop.constants(7).invoke(connection).unwrap(),
        [
            "5",
            "-1.5",
            "text",
            "1",
            "10",
            "255",
            "very_high",
            "90000",
            "shop:{1}:stock",
            "shop:{1}:task:7"
        ]
    );

    let day = chrono::NaiveDate::from_ymd_opt(2027, 1, 4).unwrap();
    let typed = Shop { id: 1 }.typed_script(
        Priority::VeryHigh,
        &tea(),
        Duration::from_micros(1_500),
        &vec![1, 2],
        day,
    );
    assert_eq!(
        typed.invoke(connection).unwrap(),
        ["very_high", "tea", "2", "[1,2]", "2027-01-04"]
    );

    assert_eq!(
        shop.named("a").unwrap().invoke(connection).unwrap(),
        ["shop:{1}:note:a", "a"]
    );
    assert_eq!(shop.named("").unwrap_err().kind(), ErrorKind::Empty);

    let text = "x".to_owned();
    let pairs = shop.pairs(&[(tea(), 2, &text), (tea(), 3, &text)]);
    assert_eq!(
        pairs.invoke(connection).unwrap(),
        ["tea", "2", "\"x\"", "tea", "3", "\"x\""]
    );

    assert_eq!(
        shop.optional(1, None, None).invoke(connection).unwrap(),
        ["1", "none"]
    );
    assert_eq!(
        shop.optional(1, Some("a"), Some(&true))
            .invoke(connection)
            .unwrap(),
        ["1", "a", "true"]
    );
}

#[test]
#[ignore = "needs a server"]
fn arguments_that_cannot_be_sent_run_nothing() {
    let server = Server::standalone(&[]);
    let connection = &mut server.connect();
    let shop = Shop::keys(1);

    let with_gap = shop.optional(1, None, Some(&true));
    let not_json = shop.documents(&[BTreeMap::from([((1, 2), 3)])]);

    for (call, cause) in [(&with_gap, "is None"), (&not_json, "JSON")] {
        assert!(
            call.invoke(connection)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
        assert!(
            call.evalsha_cmd()
                .exec(connection)
                .unwrap_err()
                .to_string()
                .contains(cause)
        );

        let transaction = keyschema::atomic((shop.take(1), call.clone()));
        assert!(transaction.query(connection).is_err());
    }
    assert_eq!(server.run::<u8>("DBSIZE"), 0);
}

#[test]
#[ignore = "needs a server"]
fn keys_come_from_a_slice_or_are_derived() {
    let cluster = Cluster::start();
    let connection = &mut cluster.connect();
    let shop = Shop::keys(1);

    assert_eq!(
        shop.each(&[]).invoke(connection).unwrap(),
        ["shop:{1}:stock"]
    );
    assert_eq!(
        shop.each(&[7, 8]).invoke(connection).unwrap(),
        ["shop:{1}:stock", "shop:{1}:task:7", "shop:{1}:task:8"]
    );
    assert_eq!(connection.hget(shop.task(8), "id").unwrap().unwrap(), "8");

    assert_eq!(
        shop.only_each(&["a"]).unwrap().invoke(connection).unwrap(),
        ["shop:{1}:note:a"]
    );
    assert!(shop.only_each(&[]).is_err());
    assert_eq!(
        shop.only_each(&["a", "{"]).unwrap_err().kind(),
        ErrorKind::Brace
    );

    shop.stamp().invoke(connection).unwrap();
    assert_eq!(connection.get_int("shop:{1}:stock:at").unwrap(), Some(7));

    let page = keyschema::catalog![Shop].to_markdown();
    assert!(
        page.contains("Checked. Builds keys from KEYS: not portable"),
        "{page}"
    );
    assert!(page.contains("the time is kept beside the stock"), "{page}");
}

#[test]
#[ignore = "needs a server"]
fn files_are_joined_under_the_header() {
    let server = Server::standalone(&[]);
    let call = Shop::keys(1).take(3);

    assert!(
        call.source()
            .starts_with("#!lua flags=allow-oom\n-- Helpers")
    );
    assert_eq!(call.invoke(&mut server.connect()), Ok(-3));
}

#[test]
#[ignore = "needs a server"]
fn a_script_with_no_writes_goes_as_a_read() {
    let cluster = Cluster::start();
    let connection = &mut cluster.connect();

    for _ in 0..3 {
        assert_eq!(Shop::keys(1).peek().invoke(connection), Ok(None));
    }

    let calls = ["evalsha_ro", "eval_ro", "evalsha", "eval"].map(|command| cluster.calls(command));
    assert_eq!(calls, [3, 1, 0, 0]);
}
