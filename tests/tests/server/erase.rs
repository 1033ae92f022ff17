//! `scan` and `erase`.

use std::collections::BTreeSet;
use std::thread;

use keyschema::{Entity as _, Escaped, KeySchema, Prefix, PrefixedEntity as _};
use keyschema_tests::{Cluster, Server, wait_for};
use redis::cluster::ClusterClient;
use redis::{Cmd, ConnectionLike};

use crate::migration::fixture::{Stage, product, stall};

#[derive(KeySchema)]
#[keyschema(prefix, retired = "user:<id>:old")]
#[keys(
    #[was = "user:<id>:cart"]
    #[was("cart:<id>", unprefixed)]
    cart: string = "user:{id}:cart",
    #[was = "feed:{id}:<page>"]
    feed(page: u32) = "user:{id}:feed:<page>",
    #[was = "user:<id>:<name>"]
    note(name: &str) = "user:{id}:note:<name>",
    events: channel = "user:{id}:events",
    erase = "user:{id}:erase",
)]
struct User {
    #[hash_tag]
    id: u64,
}

const CURRENT: [&str; 4] = [
    "eu:user:{1}:cart",
    "eu:user:{1}:erase",
    "eu:user:{1}:feed:2",
    "eu:user:{1}:note:a*",
];

const EARLIER: [&str; 5] = [
    "eu:user:1:cart",
    "cart:1",
    "eu:feed:{1}:7",
    "eu:user:1:todo",
    "eu:user:1:a:b",
];

const OTHERS: [&str; 14] = [
    // Another entity, and another prefix.
    "eu:user:{11}:cart",
    "eu:user:11:cart",
    "eu:user:11:todo",
    "us:user:{1}:cart",
    "us:user:1:todo",
    "user:{1}:cart",
    "eu:cart:1",
    // Another struct with the same tag.
    "eu:wallet:{1}",
    // They only fit a glob.
    "eu:user:{1}:feed:02",
    "eu:user:{1}:feed:2:x",
    "eu:user:{1}:cart:x",
    "eu:feed:{1}:x",
    // A channel stores nothing, and a retired name is not touched.
    "eu:user:{1}:events",
    "eu:user:1:old",
];

fn eu() -> Prefix {
    Prefix::new("eu:").unwrap()
}

fn store(keys: &[&str], connection: &mut dyn ConnectionLike) {
    for key in keys {
        Cmd::set(key, 1).exec(connection).unwrap();
    }
}

fn stored(servers: &[Server]) -> BTreeSet<String> {
    let of_server = |server: &Server| server.run::<Vec<String>>("KEYS *");
    servers.iter().flat_map(of_server).collect()
}

#[track_caller]
fn assert_stored(servers: &[Server], expected: &[&str]) {
    let expected = BTreeSet::from_iter(expected.iter().map(|key| key.to_string()));
    assert_eq!(stored(servers), expected);
}

#[tokio::test]
#[ignore = "needs a server"]
async fn erase_leaves_nothing_of_its_entity_and_touches_nothing_else() {
    let cluster = Cluster::start();
    let single = [Server::standalone(&[])];
    let without_cluster = [Server::standalone(&["--rename-command", "CLUSTER", ""])];
    let user = User::keys(&eu(), 1);
    let all = [&CURRENT[..], &EARLIER, &OTHERS].concat();

    let cases: [(&[Server], &mut dyn ConnectionLike); 3] = [
        (&cluster.primaries, &mut cluster.connect()),
        (&single, &mut single[0].connect()),
        (&without_cluster, &mut without_cluster[0].connect()),
    ];
    for (servers, connection) in cases {
        store(&all, connection);
        Cmd::set(b"eu:user:{1}:note:\xff", 1)
            .exec(connection)
            .unwrap();

        let found = user.scan(connection).unwrap();
        assert_eq!(found, CURRENT);
        assert_eq!(found[2].template(), "user:{id}:feed:<page>");
        Cmd::del(b"eu:user:{1}:note:\xff").exec(connection).unwrap();

        // The entry of that name wins over the method.
        assert_eq!(keyschema::Entity::erase(&user, connection), Ok(9));
        assert_stored(servers, &OTHERS);
        assert_eq!(keyschema::Entity::erase(&user, connection), Ok(0));
    }

    store(&all, &mut cluster.connect());
    let mut connection = cluster.client().get_async_connection().await.unwrap();
    let task = tokio::spawn(async move {
        assert_eq!(user.scan_async(&mut connection).await.unwrap(), CURRENT);
        user.erase_async(&mut connection).await
    });
    assert_eq!(task.await.unwrap(), Ok(9));
    assert_stored(&cluster.primaries, &OTHERS);
}

#[test]
#[ignore = "needs a server"]
fn a_field_in_a_template_keeps_tenants_apart() {
    #[derive(KeySchema)]
    #[keys(
        #[was = "<tenant>/<id>/<page>"]
        feed(page: u32) = "<tenant>:u:{id}:f:<page>",
        invited(tenant: u8) = "invited:{id}:<tenant>",
    )]
    struct Member<'a> {
        #[hash_tag]
        id: u64,
        tenant: &'a str,
    }

    #[derive(KeySchema)]
    #[keyschema(prefix)]
    #[keys(cart = "cart:{id}:<shop>")]
    struct Shopper {
        #[hash_tag]
        id: String,
        shop: u16,
    }

    let cluster = Cluster::start();
    let connection = &mut cluster.connect();
    let others = [
        "acme:eu:u:{1}:f:2",
        "acm:u:{1}:f:2",
        "acme/eu/1/2",
        "eu:cart:{1}:8",
        "us:cart:{1}:7",
    ];
    store(&others, connection);
    store(
        &[
            "acme:u:{1}:f:2",
            "acme/1/2",
            "invited:{1}:5",
            "eu:cart:{1}:7",
        ],
        connection,
    );

    let member = Member {
        id: 1,
        tenant: "acme",
    };
    assert_eq!(member.slot(), keyschema::slot("1"));
    assert_eq!(
        member.scan(connection).unwrap(),
        ["acme:u:{1}:f:2", "invited:{1}:5"]
    );
    assert_eq!(member.erase(connection), Ok(3));

    let shopper = Shopper {
        id: "1".into(),
        shop: 7,
    };
    assert_eq!(shopper.erase(&eu(), connection), Ok(1));
    assert_stored(&cluster.primaries, &others);

    let no_tenant = Member { id: 1, tenant: "" };
    assert!(
        no_tenant
            .erase(connection)
            .unwrap_err()
            .to_string()
            .contains("is empty")
    );
}

#[test]
#[ignore = "needs a server"]
fn an_earlier_name_that_may_not_be_ours_is_left() {
    #[derive(KeySchema)]
    #[keys(
        #[was("box:<owner>:<name>", unescaped)]
        folder(name: &str): string = "box:{owner}:<name>",
    )]
    struct Mailbox {
        #[hash_tag]
        owner: Escaped,
    }

    let server = [Server::standalone(&[])];
    let connection = &mut server[0].connect();
    store(
        &["box:a@x:sent", "box:{a%40x}:sent", "box:b@x:a:b"],
        connection,
    );
    server[0].run::<()>("LPUSH box:a@x:list 1");

    let mailbox = |owner| Mailbox::keys(Escaped::new(owner)).unwrap();
    assert_eq!(mailbox("a@x").erase(connection), Ok(2));
    assert_stored(&server, &["box:a@x:list", "box:b@x:a:b"]);

    // It is the folder `a:b` of one, or `b` of the other.
    for owner in ["b@x", "b@x:a"] {
        let error = mailbox(owner).erase(connection).unwrap_err();
        assert!(error.to_string().contains("another entity's"), "{error}");
    }
    assert_stored(&server, &["box:a@x:list", "box:b@x:a:b"]);
}

#[test]
#[ignore = "needs a server"]
fn a_move_that_has_stalled_cannot_bring_the_value_back() {
    let cluster = Cluster::start();
    let connection = &mut cluster.connect();
    let keys = product(7);

    for stage in Stage::ALL {
        store(&["product:7:price"], connection);
        let mut mover = stall("product:7:price", &keys.price(), stage, connection);

        assert!(keys.erase(connection).unwrap() > 0, "{stage:?}");
        assert_stored(&cluster.primaries, &[]);

        crate::migration::fixture::resume(&mut mover, connection);
        assert_stored(&cluster.primaries, &[]);
    }
}

#[test]
#[ignore = "needs a server"]
fn many_keys_go_in_batches_and_no_other_slot_is_looked_at() {
    #[derive(KeySchema)]
    #[keys(#[was = "page:{id}:<page>"] page(page: u32) = "book:{id}:<page>")]
    struct Book {
        #[hash_tag]
        id: u64,
    }

    let cluster = Cluster::start();
    let connection = &mut cluster.connect();
    let pages = Vec::from_iter((0..20_000).map(|page| (Book::keys(1).page(page), 1)));
    Cmd::mset(&pages).exec(connection).unwrap();

    assert_eq!(Book::keys(1).erase(connection), Ok(20_000));
    assert_stored(&cluster.primaries, &[]);
    assert_eq!(cluster.calls("unlink"), 40);
    assert_eq!(cluster.calls("scan"), 0);
}

#[tokio::test]
#[ignore = "needs a server"]
async fn a_half_moved_slot_gives_all_or_an_error() {
    let cluster = Cluster::start();
    store(&CURRENT, &mut cluster.connect());
    let user = User::keys(&eu(), 1);

    let source = &cluster.primaries[cluster.owner(user.slot())];
    let target = &cluster.primaries[(cluster.owner(user.slot()) + 1) % 3];
    cluster.begin_to_move_slot(user.slot());
    source.run::<()>(&format!(
        "MIGRATE 127.0.0.1 {} {} 0 5000",
        target.port(),
        CURRENT[0]
    ));

    let hasty = ClusterClient::builder([cluster.url()]).retries(3);
    let hasty = hasty
        .min_retry_wait(1)
        .retry_wait_formula(1, 1)
        .build()
        .unwrap();
    let mut asynchronous = hasty.get_async_connection().await.unwrap();
    user.scan(&mut hasty.get_connection().unwrap()).unwrap_err();
    user.scan_async(&mut asynchronous).await.unwrap_err();
    user.erase_async(&mut asynchronous).await.unwrap_err();

    // A plain connection to one node is no single server.
    for node in &cluster.primaries {
        user.scan(&mut node.connect()).unwrap_err();
    }

    let mut patient = cluster.connect();
    let waits_so_far = cluster.errors("TRYAGAIN");
    thread::scope(|scope| {
        let scan = scope.spawn(|| user.scan(&mut patient));
        wait_for("the scan", || cluster.errors("TRYAGAIN") > waits_so_far);

        cluster.give_slot_to(target, user.slot());
        assert_eq!(scan.join().unwrap().unwrap(), CURRENT);
    });
}

#[test]
#[ignore = "needs a server"]
fn an_earlier_name_that_can_be_anywhere_needs_a_cluster_at_rest() {
    let cluster = Cluster::start();
    let connection = &mut cluster.connect();
    cluster.begin_to_move_slot(16_000);

    let error = keyschema::Entity::erase(&User::keys(&eu(), 1), connection).unwrap_err();
    assert!(
        error.to_string().contains("slots are being moved"),
        "{error}"
    );
}

#[test]
#[ignore = "needs a server"]
fn a_user_who_may_not_list_a_slot_gets_an_error() {
    let cluster = Cluster::start();
    for primary in &cluster.primaries {
        primary.run::<()>("ACL SETUSER default -cluster|getkeysinslot");
    }

    let error = User::keys(&eu(), 1)
        .scan(&mut cluster.connect())
        .unwrap_err();
    assert!(error.to_string().contains("getkeysinslot"), "{error}");
}

/// Stores one key, and tells whether `erase` has succeeded and whether the key is still there.
fn erasing(key: &str, entity: &impl keyschema::Erasable, cluster: &Cluster) -> (bool, bool) {
    let connection = &mut cluster.connect();
    store(&[key], connection);

    let has_succeeded = entity.erase(connection).is_ok();
    (has_succeeded, Cmd::del(key).query(connection).unwrap())
}

const DELETED: (bool, bool) = (true, false);
const LEFT: (bool, bool) = (true, true);
const LEFT_WITH_ERROR: (bool, bool) = (false, true);

#[test]
#[ignore = "needs a server"]
fn every_way_to_cut_an_earlier_name_is_tried() {
    #[derive(KeySchema)]
    #[keys(
        #[was = "<tenant>:<id>:cart"]
        cart = "<tenant>:{id}:cart",
        #[was = "seen:<id>:<address>"]
        seen(address: std::net::IpAddr) = "seen:{id}:<address>",
    )]
    struct Member {
        #[hash_tag]
        id: &'static str,
        tenant: &'static str,
    }

    let cluster = Cluster::start();
    for (key, tenant, id, outcome) in [
        ("acme:bob:cart", "acme", "bob", DELETED),
        ("acme:eu:bob:cart", "acme", "bob", LEFT),
        ("acme:eu:bob:cart", "acme", "eu:bob", LEFT_WITH_ERROR),
        ("acme:eu:bob:cart", "acme:eu", "bob", LEFT_WITH_ERROR),
        ("seen:a:1.2.3.4", "acme", "a", DELETED),
        ("seen:a:1:1.2.3.4", "acme", "a", LEFT),
        ("seen:a:1:2::3", "acme", "a", LEFT_WITH_ERROR),
        ("seen:a:1:2::3", "acme", "a:1", LEFT_WITH_ERROR),
    ] {
        assert_eq!(
            erasing(key, &Member { id, tenant }, &cluster),
            outcome,
            "{key} {tenant} {id}"
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn earlier_names_from_before_a_prefix_or_escaping() {
    #[derive(KeySchema)]
    #[keyschema(prefix)]
    #[keys(
        #[was("<kind>:{id}:n", unprefixed)]
        count(kind: &str) = "<kind>:{id}:n",
        #[was("saved:<query>:{id}", unescaped)]
        saved(query: Escaped) = "saved:<query>:{id}",
    )]
    struct User {
        #[hash_tag]
        id: u64,
    }

    let cluster = Cluster::start();
    for (key, outcome) in [
        ("likes:{1}:n", DELETED),
        ("us:likes:{1}:n", LEFT_WITH_ERROR),
        (r#"eu:saved:{"a":1}:{1}"#, DELETED),
        (r#"eu:saved:{"a":1}:{2}"#, LEFT),
    ] {
        assert_eq!(
            erasing(key, &User::keys(&eu(), 1), &cluster),
            outcome,
            "{key}"
        );
    }
}

#[test]
#[ignore = "needs a server"]
fn a_field_that_verbatim_keys_do_not_give_back_is_refused() {
    #[derive(KeySchema)]
    #[keys(#[verbatim = "any name"] note(name: &str) = "u:{id}:<tenant>:<name>")]
    struct Member {
        #[hash_tag]
        id: u64,
        tenant: &'static str,
    }

    let member = Member {
        id: 1,
        tenant: "acme:eu",
    };
    let key = member.note_key("x").unwrap();
    assert_eq!(erasing(&key, &member, &Cluster::start()), LEFT_WITH_ERROR);
}
