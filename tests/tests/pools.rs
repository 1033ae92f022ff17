//! Typed commands on each kind of connection that redis-rs and its pools have.

use keyschema::{Command, Entity as _, KeySchema, Reader, atomic};
use keyschema_tests::{Cluster, Server};
use redis::{ConnectionLike, aio};

#[derive(KeySchema)]
#[keys(
    #[ttl = "1m"] count: string<i64> = "user:{id}:count",
    #[ttl = "1m"] seen: set<u8> = "user:{id}:seen",
)]
struct User {
    #[hash_tag]
    id: u64,
}

/// A plain command, a script and a transaction. After them, the count is 1.
fn commands() -> [Command<()>; 3] {
    let user = User::keys(1);
    [
        user.count().set(0).ignore(),
        user.seen().sadd(1).ignore(),
        atomic((user.count().incr(1), user.seen().srem(1))).ignore(),
    ]
}

fn check(connection: &mut impl ConnectionLike) {
    for command in commands() {
        command.query(connection).unwrap();
    }
    assert_eq!(User::keys(1).count().get().query(connection), Ok(Some(1)));

    let reads = (1..50).map(|id| User::keys(id).count().get());
    assert_eq!(Reader::new().read(connection, reads).unwrap()[0], Some(1));
    assert_eq!(User::keys(1).erase(connection), Ok(1));
}

/// The return type makes sure that the futures are `Send`.
#[allow(clippy::manual_async_fn)]
fn check_async(
    connection: &mut (impl aio::ConnectionLike + Send + 'static),
) -> impl Future<Output = ()> + Send {
    async {
        for command in commands() {
            command.query_async(connection).await.unwrap();
        }
        let count = User::keys(1).count().get().query_async(connection).await;
        assert_eq!(count, Ok(Some(1)));

        let reads = (1..50).map(|id| User::keys(id).count().get());
        let counts = Reader::new().read_async(connection, reads).await.unwrap();
        assert_eq!(counts.into_iter().flatten().collect::<Vec<_>>(), [1]);
        assert_eq!(User::keys(1).erase_async(connection).await, Ok(1));
    }
}

#[tokio::test]
#[ignore = "needs a server"]
async fn on_a_single_server() {
    let server = Server::standalone(&[]);
    let client = redis::Client::open(server.url()).unwrap();

    check(&mut client.get_connection().unwrap());
    check_async(&mut client.get_multiplexed_async_connection().await.unwrap()).await;
    check_async(&mut client.get_connection_manager().await.unwrap()).await;

    let r2d2 = r2d2::Pool::new(client.clone()).unwrap();
    check(&mut r2d2.get().unwrap());

    let bb8 = bb8::Pool::builder().build(client).await.unwrap();
    check_async(&mut *bb8.get().await.unwrap()).await;

    let deadpool = deadpool_redis::Config::from_url(server.url()).create_pool(None);
    check_async(&mut deadpool.unwrap().get().await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs a server"]
async fn on_a_cluster() {
    let cluster = Cluster::start();
    let client = cluster.client();

    check(&mut client.get_connection().unwrap());
    check_async(&mut client.get_async_connection().await.unwrap()).await;

    let r2d2 = r2d2::Pool::new(client.clone()).unwrap();
    check(&mut r2d2.get().unwrap());

    let bb8 = bb8::Pool::builder().build(client).await.unwrap();
    check_async(&mut *bb8.get().await.unwrap()).await;

    let deadpool = deadpool_redis::cluster::Config::from_urls([cluster.url()]).create_pool(None);
    check_async(&mut deadpool.unwrap().get().await.unwrap()).await;
}
