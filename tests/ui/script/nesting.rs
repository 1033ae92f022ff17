use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(items = "order:{id}:items")]
#[scripts(deep() {
    keys = [items],
    lua = "return
        ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
        ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
        ((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((((
    ",
})]
struct Order {
    #[hash_tag]
    id: u64,
}

fn main() {}
