use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(items: list = "order:{id}:items")]
#[scripts(
    #[unchecked = "a reason does not excuse syntax"]
    syntax() { keys = [items], lua = "local n = 1\nif n return n end" },
    beyond_keys() { keys = [items], lua = "return redis.call('LLEN', KEYS[2])" },
    beyond_argv(n: u8) { keys = [items], lua = "return ARGV[2]" },
    wrong_type() { keys = [items], lua = "return redis.call('HGET', KEYS[1], 'status')" },
    no_keys() { lua = "return 1" },
    missing_file() { keys = [items], file = "lua/missing.lua" },
    no_source() { keys = [items] },
)]
struct Order {
    #[hash_tag]
    id: u64,
}

fn main() {}
