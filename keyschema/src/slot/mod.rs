//! Which of a cluster's 16,384 slots a key belongs to.

mod portable;

pub(crate) use self::portable::checksum;
#[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
use crate::raw::avx512::Avx512;

/// How many slots a Redis Cluster has.
///
/// ```
/// assert!(keyschema::slot("any key") < keyschema::SLOT_COUNT);
/// ```
pub const SLOT_COUNT: u16 = 16_384;

/// The slot of a key, as `CLUSTER KEYSLOT` gives it.
///
/// ```
/// assert_eq!(keyschema::slot("shop:{42}:cart"), 8000);
/// assert_eq!(keyschema::slot(b"42"), 8000);
/// ```
#[inline]
pub fn slot(key: impl AsRef<[u8]>) -> u16 {
    #[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
    if let Some(cpu) = &*AVX512 {
        return cpu.key_checksum(key.as_ref()) % SLOT_COUNT;
    }
    portable_slot(key.as_ref())
}

/// The bytes between a key's first `{` and the next `}`, if there are any.
///
/// Redis hashes only these. Where there are none, it hashes the whole key.
///
/// ```
/// use keyschema::hash_tag;
///
/// assert_eq!(hash_tag("shop:{42}:cart"), Some(&b"42"[..]));
/// assert_eq!(hash_tag("shop:42:cart"), None);
/// assert_eq!(hash_tag("shop:{}:{42}"), None); // only the first pair counts
/// ```
#[inline]
pub fn hash_tag<K: AsRef<[u8]> + ?Sized>(key: &K) -> Option<&[u8]> {
    let key = key.as_ref();
    let rest = &key[portable::find(key, [b'{'])? + 1..];
    let tag = &rest[..portable::find(rest, [b'}'])?];
    (!tag.is_empty()).then_some(tag)
}

/// [`slot`] as it runs on a processor without AVX-512.
pub fn portable_slot(key: &[u8]) -> u16 {
    checksum(hash_tag(key).unwrap_or(key)) % SLOT_COUNT
}

#[inline]
pub(crate) fn find_brace(bytes: &[u8]) -> Option<usize> {
    portable::find(bytes, [b'{', b'}'])
}

#[inline]
pub(crate) fn has_brace(bytes: &[u8]) -> bool {
    find_brace(bytes).is_some()
}

#[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
pub(crate) static AVX512: std::sync::LazyLock<Option<Avx512>> =
    std::sync::LazyLock::new(Avx512::detect);

/// The checksum of `byte` followed by up to 63 zeros. Both paths take their tables from here.
pub(crate) fn shifted_checksum(byte: u8, zeros: usize) -> u16 {
    let mut message = [0; 64];
    message[0] = byte;
    crc16::State::<crc16::XMODEM>::calculate(&message[..=zeros])
}
