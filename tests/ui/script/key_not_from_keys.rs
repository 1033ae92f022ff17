use keyschema::KeySchema;

#[derive(KeySchema)]
#[keys(items: list = "order:{id}:items")]
#[scripts(
    from_argv(name: &str) {
        keys = [items],
        lua = "local key = ARGV[1]
               redis.call('INCR', key)
               redis.call('EXPIRE', key, 60)",
    },
    literal() { keys = [items], lua = "redis.call('INCR', 'orders:total')" },
    concatenated() { keys = [items], lua = "redis.call('INCR', KEYS[1] .. ':count')" },
    from_reply() { keys = [items], lua = "redis.call('DEL', redis.call('LPOP', KEYS[1]))" },
)]
struct Order {
    #[hash_tag]
    id: u64,
}

fn main() {
    let _ = Order::keys(1).from_argv("x");
}
