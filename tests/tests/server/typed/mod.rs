//! Typed keys on real servers.

mod fixture;
mod lives;
mod random;
mod reader;
mod resharding;
mod transactions;
mod values;

#[allow(dead_code, reason = "its `main`")]
#[path = "../../../../examples/shop_service.rs"]
mod shop_service;

#[tokio::test]
#[ignore = "needs a server"]
async fn the_example_service_works() {
    let cluster = keyschema_tests::Cluster::start();
    shop_service::demonstrate(&cluster.url()).await.unwrap();
}
