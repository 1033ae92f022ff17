//! Keys in calls of redis-rs and fred, and the client behaviour that the manual warns of.

use fred::prelude::{
    Builder, ClientLike as _, Config, KeysInterface as _, ServerConfig, TransactionInterface as _,
};
use keyschema::{SameSlot, by_slot};
use keyschema_tests::layouts::User;
use keyschema_tests::{Cluster, Server};
use redis::TypedCommands;

fn use_every_kind_of_argument(connection: &mut impl TypedCommands) {
    let user = User::keys(7);
    let cart = user.cart();
    let home = user.home();

    connection.set(&cart, "3 items").unwrap();
    connection.set(user.profile(), "name").unwrap();

    assert_eq!(connection.get(cart).unwrap().as_deref(), Some("3 items"));
    assert_eq!(
        connection.mget(&home).unwrap(),
        [Some("name".into()), Some("3 items".into()), None]
    );
    assert_eq!(
        connection.mget(SameSlot::from(user.cart())).unwrap(),
        [Some("3 items".into())]
    );

    assert_eq!(connection.del(user.cart_was()).unwrap(), 0);
    assert_eq!(connection.del(home).unwrap(), 2);

    // This command sends the number of keys, which comes from `num_of_args`.
    connection.zadd(user.feed(1), "post", 1).unwrap();
    let feeds = SameSlot::new([user.feed(1), user.feed(2)]).unwrap();
    assert_eq!(connection.zunionstore(user.feed(3), &feeds).unwrap(), 1);
}

#[test]
#[ignore = "needs a server"]
fn redis_rs_on_a_single_node() {
    use_every_kind_of_argument(&mut Server::standalone(&[]).connect());
}

#[test]
#[ignore = "needs a server"]
fn redis_rs_on_a_cluster() {
    let cluster = Cluster::start();
    let mut connection = cluster.connect();
    use_every_kind_of_argument(&mut connection);

    let before = cluster.calls("mget");
    for id in 0..100 {
        assert_eq!(connection.mget(User::keys(id).home()).unwrap().len(), 3);
    }
    assert_eq!(cluster.calls("mget") - before, 100);

    // Untagged keys raise no error: the client splits the command.
    connection
        .mget(&["user:1:profile", "user:1:cart", "user:1:unread"])
        .unwrap();
    assert_eq!(cluster.calls("mget") - before, 103);
    assert_eq!(cluster.errors("CROSSSLOT"), 0);

    // Each key holds its own name, so a reply in the wrong position shows.
    let keys: Vec<_> = (0..50).flat_map(|id| User::keys(id).home()).collect();
    for key in &keys {
        connection.set(key, key).unwrap();
    }

    let mut replies = vec![None; keys.len()];
    for batch in by_slot(&keys) {
        let values = connection.mget(&batch).unwrap();
        for (&position, value) in batch.positions().iter().zip(values) {
            replies[position] = value;
        }
    }
    assert_eq!(replies.into_iter().flatten().collect::<Vec<_>>(), keys);

    // A sync cluster connection refuses a transaction, even within one slot.
    let mut transaction = redis::pipe();
    transaction.atomic().set(&keys[0], 1).set(&keys[1], 1);
    let error = transaction.exec(&mut connection).unwrap_err();
    assert!(error.to_string().contains("does not support pipelining"));
}

#[tokio::test]
#[ignore = "needs a server"]
async fn fred_on_a_cluster() {
    type Values = Vec<Option<u8>>;

    let cluster = Cluster::start();
    let server = ServerConfig::new_clustered(vec![("127.0.0.1", cluster.primaries[0].port())]);
    let config = Config {
        server,
        ..Config::default()
    };
    let client = Builder::from_config(config).build().unwrap();
    client.init().await.unwrap();

    let user = User::keys(7);
    let cart = user.cart();
    let home = user.home();

    let transaction = client.multi();
    let () = transaction.set(&cart, 1, None, None, false).await.unwrap();
    let () = transaction
        .set(user.unread(), 2, None, None, false)
        .await
        .unwrap();
    let () = transaction.exec(true).await.unwrap();

    let values: Values = client.mget(&home).await.unwrap();
    assert_eq!(values, [None, Some(1), Some(2)]);

    let values: Values = client.mget(SameSlot::from(cart)).await.unwrap();
    assert_eq!(values, [Some(1)]);

    let values: Values = client.mget(SameSlot::from(user.profile())).await.unwrap();
    assert_eq!(values, [None]);

    assert_eq!(cluster.calls("mget"), 3);
    assert_eq!(client.del::<u8, _>(home).await.unwrap(), 2);

    let untagged = vec!["user:1:profile", "user:1:cart"];
    let error = client.mget::<Values, _>(untagged).await.unwrap_err();
    assert!(error.to_string().contains("CROSSSLOT"));
}
