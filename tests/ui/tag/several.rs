use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(line = "c:{<id>:<item>}")]
struct TwoFields {
    #[hash_tag]
    id: u64,
    #[hash_tag]
    item: u64,
}

#[derive(KeySchema)]
#[keys(
    two_pairs(item: u64) = "c:{id}:{item}",
    two_values(item: u64) = "d:{<id>:<item>}",
)]
struct Cart {
    #[hash_tag]
    id: u64,
}

fn main() {
    Cart::keys(1).two_pairs(2);
    Cart::keys(1).two_values(2);
}
