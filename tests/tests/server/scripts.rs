//! Scripts on a real cluster.

#[allow(dead_code, reason = "its `main`")]
#[path = "../../../examples/order_counter.rs"]
mod order_counter;
#[allow(dead_code, reason = "its `main`")]
#[path = "../../../examples/reservation.rs"]
mod reservation;

use std::thread;

use keyschema_tests::{Cluster, Server, wait_for};
use redis::TypedCommands as _;
use redis::cluster::ClusterConnection;

use self::order_counter::Order;
use self::reservation::{Inventory, Reservation};

#[tokio::test]
#[ignore = "needs a server"]
async fn scripts_run_wherever_their_slot_is() {
    let mut cluster = Cluster::with_replicas();
    let mut blocking = cluster.connect();
    let mut asynchronous = cluster.client().get_async_connection().await.unwrap();
    let order = Order::keys(42);

    let mut count = 0;
    let mut call_both_ways = async |cluster: &Cluster, blocking: &mut ClusterConnection| {
        for is_async in [false, true] {
            let before = cluster.calls("eval");
            let call = order.bump(1);
            for _ in 0..3 {
                count += 1;
                let reply = if is_async {
                    call.invoke_async(&mut asynchronous).await
                } else {
                    call.invoke(blocking)
                };
                assert_eq!(reply.unwrap(), (None, count));
            }

            let evals = cluster.calls("eval") - before;
            assert_eq!(evals, 1, "only the first call sends the source");

            for primary in &cluster.primaries {
                primary.run::<()>("SCRIPT FLUSH");
            }
        }
    };
    call_both_ways(&cluster, &mut blocking).await;

    let slot = order.counter().slot();
    cluster.move_slots([slot], 10);
    call_both_ways(&cluster, &mut blocking).await;

    let owner = cluster.owner(slot);
    let offset = |node: &Server| node.info("replication", "master_repl_offset");
    wait_for("the replica", || {
        offset(&cluster.primaries[owner]) == offset(&cluster.replicas[owner])
    });
    cluster.fail_over(owner);

    // A sync connection keeps to a dead primary until some other node redirects it.
    let error = order.bump(1).invoke(&mut blocking).unwrap_err();
    assert!(error.is_connection_refusal());

    blocking = cluster.connect();
    call_both_ways(&cluster, &mut blocking).await;

    let mut transaction = redis::pipe();
    transaction
        .atomic()
        .hset(order.meta(), "status", "paid")
        .ignore()
        .add_command(order.bump(2).eval_cmd());

    let mut connection = cluster.client().get_async_connection().await.unwrap();
    let (reply,): ((String, i64),) = transaction.query_async(&mut connection).await.unwrap();
    assert_eq!(reply, ("paid".to_owned(), 20));
}

#[test]
#[ignore = "needs a server"]
fn the_sha_is_the_servers_and_other_errors_are_not_retried() {
    let server = Server::standalone(&[]);
    let mut connection = server.connect();
    let call = Order { id: 1 }.bump_script(1);

    let sha: String = redis::cmd("SCRIPT")
        .arg("LOAD")
        .arg(call.source())
        .query(&mut connection)
        .unwrap();
    assert_eq!(call.sha(), sha);

    let counter = Order::keys(1).counter();
    connection.set(counter, "no number").unwrap();

    let error = call.invoke(&mut connection).unwrap_err();
    assert!(error.to_string().contains("not an integer"));
    assert_eq!(server.info("commandstats", "cmdstat_eval"), "");
}

#[test]
#[ignore = "needs a server"]
fn concurrent_reservations_never_oversell() {
    let cluster = Cluster::start();
    let inventory = Inventory::keys(8472);
    cluster.connect().set(inventory.stock(), 1_000).unwrap();

    let reserve = |caller: u64| {
        let mut connection = cluster.connect();
        let mut reserved = 0_usize;
        for number in 0..100 {
            let order = caller * 100 + number;
            let hold = Reservation { sku: 8472, order }.hold_key();
            let call = inventory.reserve(&hold, 3).unwrap();
            if call.invoke(&mut connection).unwrap() {
                reserved += 1;
            }
        }
        reserved
    };

    let reserved: usize = thread::scope(|scope| {
        let callers: Vec<_> = (0..8)
            .map(|caller| scope.spawn(move || reserve(caller)))
            .collect();
        callers
            .into_iter()
            .map(|caller| caller.join().unwrap())
            .sum()
    });

    let left = cluster.connect().get_int(inventory.stock()).unwrap();
    assert_eq!(reserved, 333);
    assert_eq!(left, Some(1));
}
