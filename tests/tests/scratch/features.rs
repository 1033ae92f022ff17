//! Cargo builds the derive once for dependencies and build-dependencies, with the features of both.
//! Each runtime has only its own.

use crate::package::{Package, keyschema};

const ALL: &[&str] = &["catalog", "lua"];

const WITHOUT_FEATURES: &str = r#"
    #[derive(keyschema::StableId)]
    #[keyschema(stable = "a reason, which a catalog would list")]
    struct UserId(u64);

    #[derive(keyschema::KeySchema)]
    #[keys(cart = "user:{id}:cart", all = [cart])]
    #[keys(friends: set<UserId> = "user:{id}:friends", typed = [friends])]
    struct User { #[hash_tag] id: UserId }

    fn main() {
        assert_eq!(User::keys(UserId(7)).typed().keys()[0], User::keys(UserId(7)).friends().key());
        assert_eq!(User { id: UserId(7) }.cart_key(), "user:{7}:cart");
    }
"#;

const WITH_FEATURES: &str = r#"
    #[derive(keyschema::KeySchema)]
    #[keys(cart = "user:{id}:cart")]
    #[scripts(clear() { keys = [cart], lua = "return redis.call('DEL', KEYS[1])" })]
    struct User { #[hash_tag] id: u64 }

    fn main() {
        assert_eq!(User { id: 7 }.clear_script().keys()[..], ["user:{7}:cart"]);
        keyschema::catalog![User].check().unwrap();
    }
"#;

const TWO_SCRIPTS: &str = r#"
    #[derive(keyschema::KeySchema)]
    #[keys(cart = "user:{id}:cart")]
    #[scripts(clear() { keys = [cart], lua = "return 1" })]
    #[scripts(fill(item: &str, other: &keyschema::Key) { keys = [cart, other], lua = "return 1" })]
    struct User { #[hash_tag] id: u64 }

    fn main() {
        assert_eq!(User { id: 7 }.cart_key(), "user:{7}:cart");
    }
"#;

/// One of the two programs of a package.
struct Program {
    features: &'static [&'static str],
    source: &'static str,
}

const PLAIN: Program = Program {
    features: &[],
    source: WITHOUT_FEATURES,
};

const FULL: Program = Program {
    features: ALL,
    source: WITH_FEATURES,
};

fn package(name: &str, main: &Program, build_script: &Program) -> Package {
    let manifest = format!(
        "edition = \"2024\"\n[dependencies]\n{}\n[build-dependencies]\n{}",
        keyschema(main.features),
        keyschema(build_script.features),
    );

    let package = Package::new(name, &manifest);
    package.write("src/main.rs", main.source);
    package.write("build.rs", build_script.source);
    package
}

#[test]
fn only_the_build_script_has_features() {
    package("features-in-build", &PLAIN, &FULL).cargo(&["run"]);
}

#[test]
fn only_the_program_has_features() {
    package("features-in-main", &FULL, &PLAIN).cargo(&["run"]);
}

#[test]
fn scripts_without_lua_give_one_error_whatever_the_derive_has() {
    let scripts = Program {
        features: &[],
        source: TWO_SCRIPTS,
    };

    for (name, build_script) in [("lua-in-build", &FULL), ("lua-nowhere", &PLAIN)] {
        let package = package(name, &scripts, build_script);
        let run = package.try_cargo(&["build", "--message-format=short"]);

        let errors: Vec<&str> = run.err.lines().collect();
        let [error, summary] = errors[..] else {
            panic!("{name}: {}", run.err);
        };
        assert_eq!(
            error,
            "src/main.rs:4:7: error: `#[scripts]` needs the feature `lua`; \
             add `features = [\"lua\"]` to keyschema in Cargo.toml"
        );
        assert!(summary.ends_with("due to 1 previous error"), "{summary}");
    }
}
