//! Reserves stock in one step, across two structs that share a tag.
//!
//! The script belongs to `Inventory`, and the hold is passed in. Its tag is checked at the call.

use keyschema::{Key, KeySchema};
use redis::TypedCommands as _;

#[derive(KeySchema)]
#[keys(stock: string = "stock:{sku:<sku>}")]
#[scripts(
    /// Takes `count` from the stock if there is that much. Safe to repeat: a hold counts once.
    reserve(hold: &Key, count: u32) -> bool {
        keys = [stock, hold],
        lua = "
            if redis.call('EXISTS', KEYS[2]) == 1 then return 1 end
            if tonumber(redis.call('GET', KEYS[1]) or 0) < tonumber(ARGV[1]) then return 0 end
            redis.call('DECRBY', KEYS[1], ARGV[1])
            redis.call('SET', KEYS[2], ARGV[1])
            return 1
        ",
    },
)]
pub struct Inventory {
    #[hash_tag]
    pub sku: u32,
}

#[derive(KeySchema)]
#[keys(hold: string = "hold:{sku:<sku>}:<order>")]
pub struct Reservation {
    #[hash_tag]
    pub sku: u32,
    pub order: u64,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cluster = keyschema_tests::Cluster::start();
    let mut connection = cluster.connect();

    let inventory = Inventory::keys(8472);
    connection.set(inventory.stock(), 5)?;

    // Order 1 comes twice, as it would after a retry.
    for order in [1, 2, 1, 3] {
        let hold = Reservation { sku: 8472, order }.hold_key();
        let is_reserved = inventory.reserve(&hold, 2)?.invoke(&mut connection)?;
        let left = connection.get_int(inventory.stock())?;
        println!("order {order}: reserved {is_reserved}, left {left:?}");
    }

    let of_another_product = Reservation { sku: 1, order: 4 }.hold_key();
    let error = inventory.reserve(&of_another_product, 1).unwrap_err();
    println!("refused before it is sent: {error}");
    Ok(())
}
