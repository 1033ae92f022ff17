//! Redis Cluster's checksum, CRC-16/XMODEM, in safe code and on eight bytes at a time.

use std::array;
use std::sync::LazyLock;

use keyschema_core::bytes::first_word;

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
    // It is shifted in two steps, since one shift by all 64 bits would overflow.
    let (head, words) = bytes.as_rchunks::<8>();
    let head = first_word(bytes) << 8 << (56 - 8 * head.len());

    let mut crc = of_word(head);
    for word in words {
        crc = of_word(u64::from_le_bytes(*word) ^ u64::from(crc.swap_bytes()));
    }
    crc
}

/// The checksum of `byte` followed by up to 63 zeros. The vector code takes its weights from here.
pub(crate) fn shifted_checksum(byte: u8, zeros: usize) -> u16 {
    let mut message = [0; 64];
    message[0] = byte;
    crc16::State::<crc16::XMODEM>::calculate(&message[..=zeros])
}
