//! Which of a cluster's 16,384 slots a key belongs to.

use crate::crc::checksum;
use crate::hash_tag::hashed_part;
#[cfg(all(target_arch = "x86_64", not(keyschema_portable)))]
use crate::raw::avx512::AVX512;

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

/// [`slot`] as it runs on a processor without AVX-512.
pub fn portable_slot(key: &[u8]) -> u16 {
    slot_of_hashed(hashed_part(key))
}

/// [`slot`] for the hashed part of a key that has just been written.
///
/// The vector code is no faster here, since its wide load has to wait for all the narrow stores.
#[inline]
pub(crate) fn slot_of_hashed(hashed: &[u8]) -> u16 {
    checksum(hashed) % SLOT_COUNT
}
