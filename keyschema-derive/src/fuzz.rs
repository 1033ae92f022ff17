//! The derives never panic, whatever their attributes hold. `FUZZ_ROUNDS` makes the run longer.

use fastrand::Rng;

const SEEDS: [&str; 4] = [
    r#"#[keyschema(prefix = a::b, crate = ks)]
    #[keys(
        #[doc = " `a` | <b>"] #[ttl = "30d"] #[was = "u:<id>:{<n>}:<other>"] a(n: u32, t: &str): hash = "u:{x:<id>}:<n>:<t>:<id>",
        r#b = "<<<other>>>{x:<id>}", c(n: Own<'a>) = [a(n, "x"), r#b],
    )]
    #[scripts(#[unchecked = "why"] s(n: u32, k: &Key, ks: &[Key], v: Vec<f64>) -> (u8, u8) {
        keys = [a(n, "x"), k, ..ks], args = [prefix(a), id, other, v], lua = "return 1",
    })]
    pub struct A<'a, T> { #[hash_tag(stable = "why")] id: &'a str, other: [u8; 4], at: T }"#,
    r#"#[keyschema(constant_tag = "why", untagged)] #[keys(a = "{all}:<0>", b = "{1}")] struct A(u8, #[hash_tag] Self);"#,
    r#"#[keyschema(format = "<a>.<b>", stable = "why")] struct A<T> { a: T, #[keyschema(stable = "x")] b: String, c: PhantomData<T> }"#,
    r#"#[keyschema(stable = "why", display)] enum A { #[keyschema(rename = "x")] B, r#c = 1, D {} }"#,
];

const SCRAPS: [&str; 24] = [
    "{",
    "}",
    "<",
    ">",
    "<id>",
    "{id}",
    "é",
    "r#",
    "_",
    "0",
    ",",
    "=",
    ":",
    "\"",
    "\"\"",
    "()",
    "[]",
    "#",
    "&",
    "self",
    "Self",
    "'a",
    "-",
    "99999999999999999999",
];

/// One of `seeds`, with a few stretches removed, repeated or replaced by one of `scraps`.
pub(crate) fn mutated(rng: &mut Rng, seeds: &[&str], scraps: &[&str]) -> String {
    let mut text = seeds[rng.usize(..seeds.len())].to_owned();
    for _ in 0..rng.u8(1..5) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..8));

        let replacement = match rng.u8(..4) {
            0 => String::new(),
            1 => text[start..end].repeat(2),
            _ => scraps[rng.usize(..scraps.len())].to_owned(),
        };
        text.replace_range(start..end, &replacement);
    }
    text
}

pub(crate) fn rounds() -> usize {
    std::env::var("FUZZ_ROUNDS").map_or(5_000, |rounds| rounds.parse().unwrap())
}

/// Whether the compiler would hand `text` to a derive.
fn is_derive_input(text: &str) -> bool {
    let Ok(input) = syn::parse_str::<syn::DeriveInput>(text) else {
        return false;
    };

    // syn takes `_` for a type parameter, and the compiler does not.
    input.generics.type_params().all(|param| param.ident != "_")
}

#[test]
fn mangled_input_expands_to_valid_rust() {
    let mut rng = Rng::with_seed(1);
    let mut expanded = 0;

    for _ in 0..rounds() {
        let text = mutated(&mut rng, &SEEDS, &SCRAPS);
        if !is_derive_input(&text) {
            continue;
        }

        for derive in [crate::key_schema, crate::stable_id] {
            let output = std::panic::catch_unwind(|| crate::expand(text.parse().unwrap(), derive));
            let output = output.unwrap_or_else(|_| panic!("{text}"));

            assert!(syn::parse2::<syn::File>(output).is_ok(), "{text}");
            expanded += 1;
        }
    }
    assert!(expanded > rounds() / 4, "{expanded}");
}

#[test]
fn a_type_path_in_an_option_is_an_error_of_ours() {
    for option in ["prefix = a::b<T>", "crate = a::b<T>", "crate = Self"] {
        let text = format!(
            "#[keyschema({option})] #[keys(a = \"{{id}}\")] struct S {{ #[hash_tag] id: u8 }}"
        );
        let output = crate::expand(text.parse().unwrap(), crate::key_schema);

        assert!(output.to_string().contains("compile_error"), "{option}");
        syn::parse2::<syn::File>(output).unwrap();
    }
}
