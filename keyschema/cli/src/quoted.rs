//! Strings as `redis-cli` and MONITOR quote them.

/// Appends the string that is quoted at the start of `text` to `out`, and returns what follows it.
pub fn unquote<'a>(text: &'a [u8], out: &mut Vec<u8>) -> Option<&'a [u8]> {
    let mut rest = text.strip_prefix(b"\"")?;

    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(b'"', b'\\', rest)?);
        out.extend_from_slice(plain);

        let (byte, after) = match special {
            [b'"', after @ ..] => return Some(after),
            [b'\\', b'x', high, low, after @ ..] => (from_hex(*high, *low)?, after),
            [b'\\', letter, after @ ..] => (from_letter(*letter)?, after),
            _ => return None,
        };
        out.push(byte);
        rest = after;
    }
}

fn from_hex(high: u8, low: u8) -> Option<u8> {
    let digit = |byte| char::from(byte).to_digit(16);
    Some((digit(high)? * 16 + digit(low)?) as u8)
}

fn from_letter(letter: u8) -> Option<u8> {
    match letter {
        b'"' | b'\\' => Some(letter),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'a' => Some(0x07),
        b'b' => Some(0x08),
        _ => None,
    }
}
