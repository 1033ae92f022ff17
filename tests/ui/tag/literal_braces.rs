#[derive(keyschema::KeySchema)]
#[keys(requests = "{rate}:<user>")]
struct Limiter {
    user: u64,
}

#[derive(keyschema::KeySchema)]
#[keyschema(untagged)]
#[keys(
    #[was = "lot:{id}"]
    price(id: u64) = "price:<id>",
)]
struct Lot;

fn main() {}
