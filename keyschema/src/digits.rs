//! Numbers as text, eight digits to a word, with no branch on how many there are.

/// Each word with how many of its low bytes count, which may be none.
#[inline(always)]
pub(crate) fn decimal(value: u64) -> [(u64, usize); 3] {
    let count = digit_count(value);
    // Five divisions side by side are done sooner than a chain of them.
    let quotients = [
        10_u64.pow(16),
        10_u64.pow(12),
        10_u64.pow(8),
        10_u64.pow(4),
        1,
    ]
    .map(|power| value / power);
    let four = |index: usize| quotients[index] - 10_000 * quotients[index - 1];
    let word = |first: u64, second: u64, digits_after: usize| {
        let keep = count.saturating_sub(digits_after).min(8);
        (
            eight_digits(first, second).wrapping_shr(64 - 8 * keep as u32),
            keep,
        )
    };
    [
        word(0, quotients[0], 16),
        word(four(1), four(2), 8),
        word(four(3), four(4), 0),
    ]
}

/// `ilog10` branches on the size. This estimates from the bit length, and corrects by one.
#[inline(always)]
fn digit_count(value: u64) -> usize {
    const POWERS: [u64; 20] = {
        let (mut powers, mut exponent) = ([0; 20], 1);
        while exponent < 20 {
            powers[exponent] = 10_u64.pow(exponent as u32);
            exponent += 1;
        }
        powers
    };
    let estimate = ((64 - (value | 1).leading_zeros() as usize) * 1233) >> 12;
    estimate + usize::from(value >= POWERS[estimate])
}

/// The digits of two numbers below 10,000, the first in the low byte. Each step halves every lane,
/// dividing by multiplication.
#[inline(always)]
fn eight_digits(first: u64, second: u64) -> u64 {
    let fours = first | second << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - 10 * tens) << 8 | u64::from_le_bytes([b'0'; 8])
}

/// Up to four bytes, in lower-case hex.
#[inline(always)]
pub(crate) fn hex(bytes: &[u8]) -> (u64, usize) {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let spread = bytes
        .iter()
        .rfold(0, |word, &byte| word << 16 | u64::from(byte));
    let nibbles = (spread >> 4 | spread << 8) & (0x0f * ONES);
    let letters = ((nibbles + 6 * ONES) >> 4) & ONES;
    (
        nibbles + u64::from(b'0') * ONES + u64::from(b'a' - b'9' - 1) * letters,
        2 * bytes.len(),
    )
}

/// With its hyphens.
#[cfg(feature = "uuid")]
#[inline(always)]
pub(crate) fn uuid(bytes: &[u8; 16]) -> [(u64, usize); 6] {
    let [a, b, c, d] = [
        hex(&bytes[..4]).0,
        hex(&bytes[4..8]).0,
        hex(&bytes[8..12]).0,
        hex(&bytes[12..]).0,
    ];
    let group = |digits: u64| u64::from(b'-') | (digits & 0xffff_ffff) << 8;
    let joined = |digits: u64| [(group(digits), 5), (group(digits >> 32), 5)];
    let ([b1, b2], [c1, c2]) = (joined(b), joined(c));
    [(a, 8), b1, b2, c1, c2, (d, 8)]
}
