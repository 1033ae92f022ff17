//! What rustdoc shows of generated items, in their own crate and in one that re-exports them.

use std::fs;
use std::sync::LazyLock;

use regex::Regex;

use crate::package::{Package, keyschema, target_dir};

const OWN: &str = "shop";
const REEXPORTING: &str = "facade";

const SHOP: &str = r#"
    use std::net::IpAddr;

    use keyschema::{KeyPart, KeySchema, StableId};

    #[derive(StableId)]
    pub struct Sku(pub String);

    #[derive(StableId)]
    pub struct UserId(pub u64);

    #[derive(KeyPart)]
    pub struct Gift(pub Sku);

    pub type Name = Box<str>;

    #[derive(KeySchema)]
    #[keys(price = "product:{sku}:price")]
    pub struct Product { #[hash_tag] pub sku: Sku }

    #[derive(KeySchema)]
    #[keys(
        cart = "user:{id}:cart",
        feed(page: u32) = "user:{id}:feed:<page>",
        note(title: &str) = "user:{id}:note:<title>",
        list(name: Name) = "user:{id}:list:<name>",
        gift(gift: Gift) = "user:{id}:gift:<gift>",
        login(ip: IpAddr) = "user:{id}:login:<ip>",
    )]
    pub struct User { #[hash_tag] pub id: UserId }
"#;

/// The text of one page.
struct Page(String);

impl Page {
    fn of(krate: &str, item: &str) -> Self {
        static DOCUMENTED: LazyLock<()> = LazyLock::new(document);
        LazyLock::force(&DOCUMENTED);

        let path = target_dir().join(format!("doc/{krate}/{item}.html"));
        let html = fs::read_to_string(path).unwrap();

        let text = Regex::new("<[^>]*>").unwrap().replace_all(&html, "");
        let text = text.replace("&lt;", "<").replace("&gt;", ">");
        let text = text.replace("&amp;", "&");

        // rustdoc breaks a long list of parameters over lines.
        let text = Regex::new(r"\s+").unwrap().replace_all(&text, " ");
        Self(text.replace("( ", "(").replace(", )", ")"))
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.0.contains(text), "no `{text}` in {}", self.0);
    }

    #[track_caller]
    fn hides(&self, text: &str) {
        assert!(!self.0.contains(text), "`{text}` in {}", self.0);
    }
}

fn document() {
    let edition = "edition = \"2024\"\n[dependencies]";

    let shop = Package::new(OWN, &format!("{edition}\n{}", keyschema(&[])));
    shop.write("src/lib.rs", SHOP);
    shop.cargo(&["doc", "--no-deps"]);

    let manifest = format!("{edition}\nshop = {{ path = \"../shop\" }}");
    let facade = Package::new(REEXPORTING, &manifest);
    facade.write("src/lib.rs", "pub use shop::*;");
    facade.cargo(&["doc", "--no-deps"]);
}

#[test]
fn integers_and_text_have_plain_signatures() {
    for krate in [OWN, REEXPORTING] {
        let handle = Page::of(krate, "struct.UserKeys");

        handle.shows("fn cart(&self) -> Key");
        handle.shows("fn feed(&self, page: impl Borrow<u32>) -> Key");
        handle.shows("fn note(&self, title: impl AsRef<str>) -> Result<Key, Error>");
    }
}

#[test]
fn a_return_type_shows_whether_a_newtype_holds_text() {
    for krate in [OWN, REEXPORTING] {
        let product = Page::of(krate, "struct.Product");
        product.shows(") -> <[Error; 1] as Returned<ProductKeys>>::Type");
        product.shows("fn price_key(&self) -> <[Error; 1] as Returned<Key>>::Type");
        product.shows(
            "It returns a Result if Sku holds text: write ? if the signature shows [Error; 1], \
             and not if it shows [Error; 0].",
        );

        let user = Page::of(krate, "struct.User");
        user.shows(") -> <[Error; 0] as Returned<UserKeys>>::Type");
        user.shows("fn cart_key(&self) -> <[Error; 0] as Returned<Key>>::Type");
        user.shows("fn note_key(&self, title: impl AsRef<str>) -> Result<Key, Error>");
        user.shows("It returns a Result if UserId or Gift holds text");
    }
}

#[test]
fn in_its_own_crate_a_value_is_shown_as_its_declared_type() {
    let handle = Page::of(OWN, "struct.UserKeys");
    handle.shows("gift: impl AsPart<Gift>) -> <[Error; 1] as Returned<Key>>::Type");
    handle.shows("name: impl AsPart<Name>) -> <[Error; 1] as Returned<Key>>::Type");
    handle.shows("ip: impl AsPart<IpAddr>) -> Key");

    Page::of(OWN, "enum.ParsedUserKey").shows("Gift { id: UserId, gift: Gift, }");
}

#[test]
fn through_another_crate_a_value_is_shown_with_the_compilers_choice() {
    let handle = Page::of(REEXPORTING, "struct.UserKeys");
    handle.shows("gift: impl AsPart<<[String; 0] as Passed<Gift>>::Type>");
    handle.shows("name: impl AsPart<<[String; 1] as Passed<Box<str>>>::Type>");
    handle.shows("<[String; 0] as Passed<IpAddr>>::Type>) -> <[Error; 0] as Returned<Key>>::Type");
    handle.shows("It takes no text, so it returns no Result.");

    let parsed = Page::of(REEXPORTING, "enum.ParsedUserKey");
    parsed.shows("gift: <[String; 0] as Parsed<Gift>>::Type");
    parsed.shows("name: <[String; 1] as Parsed<Box<str>>>::Type");
}

#[test]
fn a_derived_type_says_whether_it_holds_text() {
    for krate in [OWN, REEXPORTING] {
        Page::of(krate, "struct.Sku").shows("It holds text, so");
        Page::of(krate, "struct.UserId").shows("It holds no text, so");
        Page::of(krate, "struct.Gift").shows("It holds text if Sku does");
    }
}

#[test]
fn no_page_shows_the_machinery() {
    let items = [
        "struct.Sku",
        "struct.User",
        "struct.UserKeys",
        "enum.ParsedUserKey",
    ];
    let machinery = [
        "__private",
        "__keyschema",
        "__UserKeys",
        "{constant",
        "Declared<",
        "Probe",
        "Returned<T>",
        "AsPart<T>",
    ];

    for krate in [OWN, REEXPORTING] {
        for item in items {
            let page = Page::of(krate, item);
            for text in machinery {
                page.hides(text);
            }
        }
    }
}
