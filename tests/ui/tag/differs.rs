use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(
    promo = "promo:{sku}:state",
    price = "product:{sku:<sku>}:price",
    stock = "product:{sku:<sku>}:stock",
)]
struct Product {
    #[hash_tag]
    sku: String,
}

fn main() {}
