//! Generated code is the same in every edition, though paths and temporaries are not.

use crate::package::{Package, keyschema};

const PROGRAM: &str = r#"
    extern crate keyschema;

    mod shop {
        use keyschema::{KeySchema, StableId};

        #[derive(StableId, Debug, PartialEq)]
        pub struct Sku(pub String);

        #[derive(KeySchema)]
        #[keys(price = "{sku}:price", review(n: u8) = "{sku}:review:<n>", all = [price, review(1)])]
        pub struct Product { #[hash_tag] pub sku: Sku }
    }

    fn main() {
        let product = shop::Product { sku: shop::Sku("a".into()) };
        assert_eq!(product.price_key().unwrap(), "{a}:price");
        assert_eq!(product.all_keys().unwrap().len(), 2);
        assert!(shop::Product::parse_key(product.review_key(2).unwrap()).is_some());
    }
"#;

#[test]
fn earlier_editions_compile() {
    for edition in ["2015", "2018", "2021"] {
        let manifest = format!("edition = {edition:?}\n[dependencies]\n{}", keyschema(&[]));
        let package = Package::new(&format!("edition-{edition}"), &manifest);

        package.write("src/main.rs", PROGRAM);
        package.cargo(&["run"]);
    }
}
