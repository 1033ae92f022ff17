use keyschema::KeySchema;

use std::time::SystemTime;

#[derive(KeySchema)]
#[keys(a = "{t}:a", b(n: u8) = "{t}:b:<n>", c(text: &str) = "{t}:c:<text>", all = [a, b(1)])]
struct WrongType {
    #[hash_tag]
    t: SystemTime,
}

#[derive(KeySchema)]
#[keys(price = "product:{sku}:price", coupon(code: u8) = "product:<sku>:<code>", all = [price, coupon(1)])]
struct WrongTemplate {
    #[hash_tag]
    sku: String,
}

fn main() -> Result<(), keyschema::Error> {
    let first = WrongType { t: SystemTime::now() };
    let _ = (first.a_key().slot(), first.b_key(1), first.c_key("x")?, first.all_keys());
    let _ = (WrongType::keys(first.t).a(), WrongType::keys(&first.t).all(), WrongType::parse_key(""));

    let second = WrongTemplate { sku: "x".into() };
    let _ = (second.coupon_key(1)?.slot(), second.all_keys()?, WrongTemplate::keys("x")?.coupon(2));
    let _ = matches!(WrongTemplate::parse_key(""), Some(ParsedWrongTemplateKey::Coupon { code: 1, .. }));
    Ok(())
}
