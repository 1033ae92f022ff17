//! Picks the tags or slots that are worth a row in a report.

use crate::heaviest::{MIN_TELLING_COUNT, Weight, outsized};

const MAX_ROWS: usize = 10;

/// With less memory than this, a large share is no sign of anything.
pub const MIN_TELLING_BYTES: u64 = 1 << 20;

/// A thing stands out if it has this many times the median, and this much more, which chance alone
/// would not give it.
const FACTOR: u64 = 5;
const MARGIN: Weight = Weight {
    count: 10,
    bytes: 16 << 10,
};

/// A thing with this share stands out even among its equals, since there are so few of them.
const ALWAYS_HEAVY_SHARE: f64 = 0.1;

pub struct Ranked<T> {
    pub item: T,
    pub weight: Weight,
    pub stands_out: bool,
}

/// As [`heaviest`]. Where there are more than fit a table, it keeps only those that stand out, since
/// the others would be an arbitrary choice among equals.
pub fn rank<T>(items: Vec<(T, Weight)>, total: Weight) -> Vec<Ranked<T>> {
    let do_all_fit = items.len() <= MAX_ROWS;

    let mut ranked = heaviest(items, total);
    ranked.retain(|each| each.stands_out || do_all_fit);
    ranked
}

/// The first few by the larger of their two shares, of the count and of the bytes.
pub fn heaviest<T>(items: Vec<(T, Weight)>, total: Weight) -> Vec<Ranked<T>> {
    let median_count = median(items.iter().map(|(_, weight)| weight.count));
    let median_bytes = median(items.iter().map(|(_, weight)| weight.bytes));
    let stands_out = |weight: Weight| {
        weight.count > FACTOR * median_count + MARGIN.count
            || weight.bytes > FACTOR * median_bytes + MARGIN.bytes
            || is_heavy(weight.count, median_count, total.count, MIN_TELLING_COUNT)
            || is_heavy(weight.bytes, median_bytes, total.bytes, MIN_TELLING_BYTES)
    };

    let ranked = items.into_iter().map(|(item, weight)| Ranked {
        item,
        weight,
        stands_out: stands_out(weight),
    });
    let mut ranked: Vec<_> = ranked.collect();

    ranked.sort_by(|a, b| {
        let by_share = share(b.weight, total).total_cmp(&share(a.weight, total));
        b.stands_out.cmp(&a.stands_out).then(by_share)
    });
    ranked.truncate(MAX_ROWS);
    ranked
}

/// Among fifty equals each has a large share, and none is to blame.
fn is_heavy(amount: u64, median: u64, total: u64, at_least: u64) -> bool {
    outsized(amount, total, at_least)
        .is_some_and(|share| share >= ALWAYS_HEAVY_SHARE || amount > 2 * median)
}

fn share(weight: Weight, total: Weight) -> f64 {
    let of_count = weight.count as f64 / total.count.max(1) as f64;
    let of_bytes = weight.bytes as f64 / total.bytes.max(1) as f64;
    of_count.max(of_bytes)
}

fn median(amounts: impl Iterator<Item = u64>) -> u64 {
    let mut amounts: Vec<u64> = amounts.collect();
    if amounts.is_empty() {
        return 0;
    }

    let middle = (amounts.len() - 1) / 2;
    *amounts.select_nth_unstable(middle).1
}
