//! Declares three key layouts, and prints each key, its slot and the groups. Needs no server.

use keyschema::{Key, KeySchema, SameSlot};

/// A shopper.
#[derive(KeySchema)]
#[keys(
    /// Name and preferences.
    profile: string = "user:{id}:profile",
    /// What is in the basket.
    #[ttl = "30d"]
    cart: string = "user:{id}:cart",
    /// How many messages wait.
    unread: string = "user:{id}:unread",
    /// One page of the news feed.
    feed(page: u32): list = "user:{id}:feed:<page>",
    /// What the home page reads in one MGET.
    home = [profile, cart, unread],
)]
pub struct User {
    #[hash_tag]
    id: u64,
}

/// Something for sale. The tag carries a label, and the promotion lives under another name.
#[derive(KeySchema)]
#[keys(
    price: string = "product:{sku:<sku>}:price",
    stock: string = "product:{sku:<sku>}:stock",
    promo: string = "promo:{sku:<sku>}:state",
    /// What the product page reads in one MGET.
    page = [price, stock, promo],
)]
pub struct Product {
    #[hash_tag]
    sku: String,
}

/// A purchase.
#[derive(KeySchema)]
#[keys(
    meta: hash = "order:{id}:meta",
    items: list = "order:{id}:items",
    counter: string = "order:{id}:counter",
    /// What a checkout writes in one MULTI.
    checkout = [meta, items, counter],
)]
pub struct Order {
    #[hash_tag]
    id: u64,
}

fn main() -> Result<(), keyschema::Error> {
    let user = User::keys(10086);
    let keys = [user.profile(), user.cart(), user.unread(), user.feed(0)];
    show("User", &keys, "home", &user.home());

    // Text could be empty or hold a brace, so this call returns a `Result`.
    let product = Product::keys("8472")?;
    let keys = [product.price(), product.stock(), product.promo()];
    show("Product", &keys, "page", &product.page());

    // A struct has the same accessors as its handle, with a suffix.
    let order = Order { id: 42 };
    let keys = [order.meta_key(), order.items_key(), order.counter_key()];
    show("Order", &keys, "checkout", &order.checkout_keys());
    Ok(())
}

fn show(entity: &str, keys: &[Key], group_name: &str, group: &SameSlot) {
    println!("{entity}");
    for key in keys {
        println!("  {key:<26} slot {}", key.slot());
    }
    println!(
        "  group {group_name:<20} slot {}: {}\n",
        group.slot(),
        group.join(" ")
    );
}
