use keyschema::{Key, KeySchema};

#[derive(KeySchema)]
#[keys(meta = "order:{id}:meta", line(n: u8) = "<n>:order:{id}", task(n: u8) = "order:{id}:<shard>:t:<n>")]
#[scripts(
    key_in_argv(other: &Key) { keys = [meta], lua = "return 1" },
    entry_in_argv() { keys = [meta], args = [meta], lua = "return 1" },
    value_in_keys(name: &str) { keys = [meta, name], lua = "return 1" },
    list_not_last(more: &[Key]) { keys = [..more, meta], lua = "return 1" },
    slice_not_last(ids: &[u64], n: u8) { keys = [meta], lua = "return 1" },
    unsent(a: u8, b: u8) { keys = [meta], args = [a], lua = "return 1" },
    unknown_entry() { keys = [mtea], lua = "return 1" },
    prefix_of_whole_key() { keys = [meta], args = [prefix(meta)], lua = "return 1" },
    prefix_without_tag() { keys = [meta], args = [prefix(line)], lua = "return 1" },
    prefix_with_field() { keys = [meta], args = [prefix(task)], lua = "return 1" },
    #[unchecked = "one"] #[unchecked = "two"] twice() { keys = [meta], lua = "return 1" },
    not_an_argument(when: std::time::Instant) { keys = [meta], lua = "return 1" },
    text(name: &str) { keys = [meta], lua = "return 1" },
)]
struct Order {
    #[hash_tag]
    id: u64,
    shard: u8,
}

#[derive(KeySchema)]
#[keyschema(untagged)]
#[keys(a = "a", b = "b")]
#[scripts(both() { keys = [a, b], lua = "return 1" })]
struct Loose;

fn main() {
    let order = Order::keys(1);
    let _ = order.text(&order.meta());
}
