//! The slot algorithm in safe code, on eight bytes at a time.

use std::array;
use std::sync::LazyLock;

use super::shifted_checksum;

/// `TABLES[i][byte]` is what `byte` adds to the checksum from position `i` of a word.
static TABLES: LazyLock<[[u16; 256]; 8]> = LazyLock::new(|| {
    array::from_fn(|i| array::from_fn(|byte| shifted_checksum(byte as u8, 7 - i)))
});

#[inline]
pub(crate) fn checksum(bytes: &[u8]) -> u16 {
    let tables = &*TABLES;
    let of_word = |word: u64| {
        let term = |i: usize| tables[i][usize::from((word >> (8 * i)) as u8)];
        term(0) ^ term(1) ^ term(2) ^ term(3) ^ term(4) ^ term(5) ^ term(6) ^ term(7)
    };
    // The short word goes first: this CRC starts at zero, so leading zeros do not change it.
    let (head, words) = bytes.as_rchunks::<8>();
    let head = first_word(bytes) << 8 << (56 - 8 * head.len());
    words.iter().fold(of_word(head), |crc, word| {
        of_word(u64::from_le_bytes(*word) ^ u64::from(crc.swap_bytes()))
    })
}

/// The first position of any of `needles`, none of which may be zero.
#[inline]
pub(super) fn find<const N: usize>(bytes: &[u8], needles: [u8; N]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let last = bytes.len().saturating_sub(8);
    let mut at = 0;
    loop {
        let word = first_word(&bytes[at..]);
        let hits = needles.into_iter().fold(0, |hits, needle| {
            let difference = word ^ (ONES * u64::from(needle));
            hits | (difference.wrapping_sub(ONES) & !difference & (ONES << 7))
        });
        if hits != 0 {
            return Some(at + hits.trailing_zeros() as usize / 8);
        }
        if at == last {
            return None;
        }
        at = last.min(at + 8);
    }
}

/// Up to eight bytes, padded with zeros, the first in the low bits.
#[inline]
fn first_word(bytes: &[u8]) -> u64 {
    if let Some(word) = bytes.first_chunk() {
        u64::from_le_bytes(*word)
    } else if let (Some(low), Some(high)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let half = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
        half(low) | half(high) << (8 * (bytes.len() - 4))
    } else {
        bytes
            .iter()
            .rfold(0, |word, &byte| word << 8 | u64::from(byte))
    }
}
