use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(left = "rl.<u>.left", seen = "rl.<u>.seen", both = [left, seen])]
struct Limiter {
    u: u64,
}

#[derive(KeySchema)]
#[keys(
    price = "product:{sku:<sku>}:price",
    coupon = "product:<sku>:coupon",
    count = "products",
)]
struct Product {
    #[hash_tag]
    sku: String,
}

fn main() {
    Limiter::keys(1).both();
}
