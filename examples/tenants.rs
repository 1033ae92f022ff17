//! A shop for many tenants, in a cluster that several environments share.
//!
//! The tag is the tenant *and* the customer. The tenant alone would put a large tenant's whole
//! shop in one slot. Set `SHOP_PREFIX` to try another environment.

use std::env;
use std::sync::OnceLock;

use keyschema::{KeySchema, Prefix, StableId};

static PREFIX: OnceLock<Prefix> = OnceLock::new();

fn environment() -> &'static Prefix {
    PREFIX.get().expect("main sets the prefix first")
}

#[derive(StableId, Clone, Debug, PartialEq)]
#[keyschema(format = "<tenant>:<number>")]
struct CustomerId {
    tenant: String,
    number: u64,
}

#[derive(KeySchema)]
#[keyschema(prefix = environment)]
#[keys(
    cart: hash = "customer:{id}:cart",
    credit: string = "customer:{id}:credit",
    coupon(code: &str): string = "customer:{id}:coupon:<code>",
    checkout(code: &str) = [cart, credit, coupon(code)],
)]
struct Customer {
    #[hash_tag]
    id: CustomerId,
}

fn main() -> Result<(), keyschema::Error> {
    // Checked at start-up, so that a bad setting stops the service before it writes a key.
    let setting = env::var("SHOP_PREFIX");
    let prefix = Prefix::new(setting.as_deref().unwrap_or("staging:"))?;
    PREFIX.get_or_init(|| prefix);

    for (tenant, number) in [("acme", 1), ("acme", 2), ("globex", 1)] {
        let id = CustomerId {
            tenant: tenant.into(),
            number,
        };
        let keys = Customer::keys(id)?.checkout("SPRING")?;
        println!("slot {:>5}: {}", keys.slot(), keys.join(" "));
    }

    let customer = Customer::keys(CustomerId {
        tenant: "acme".into(),
        number: 1,
    })?;
    println!("SCAN pattern: {}", customer.coupon_pattern());

    let coupon = customer.coupon("SPRING")?;
    println!("read back: {:?}", Customer::parse_key(coupon));

    let error = customer.coupon("{all}").unwrap_err();
    println!("refused: {error}");
    Ok(())
}
