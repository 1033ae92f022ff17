//! Hashing and building keys, 64 bytes at a time.
//!
//! Keys are short and differ in length, so a loop over them spends most of its time on
//! mispredicted branches. Up to 64 bytes, nothing here branches on the key.

use std::arch::x86_64::*;
use std::mem::{MaybeUninit, transmute};

use super::inline::{CAPACITY, InlineStr, ascii};
use crate::buffer::Buffer;
use crate::slot::{hash_tag, shifted_checksum};
use crate::writer::{Hashed, Notes, Parts, Sink, Writer};

const BLOCK: usize = 64;

/// The CRC's generator polynomial P, and the low 64 bits of x^80 / P for Barrett reduction.
const GENERATOR: i64 = 0x1_1021;
const RECIPROCAL: i64 = 0x1130_3471_a041_b343;

/// Exists only on a processor that has the instructions used below.
pub(crate) struct Avx512 {
    /// What each 8-byte word of a block weighs, modulo P; the last word comes first.
    weights: __m512i,
}

impl Avx512 {
    pub(crate) fn detect() -> Option<Self> {
        let supported = is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("vpclmulqdq")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        // SAFETY: the features were just detected.
        supported.then(|| unsafe { Self::new() })
    }

    #[target_feature(enable = "avx512bw")]
    fn new() -> Self {
        let w = |word: usize| i64::from(shifted_checksum(1, 8 * word));
        let weights = _mm512_setr_epi64(w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7));
        Self { weights }
    }

    /// The checksum of the part of `key` that Redis hashes.
    #[inline]
    pub(crate) fn key_checksum(&self, key: &[u8]) -> u16 {
        // SAFETY: `self` proves that the features are there.
        unsafe { key_checksum(self, key) }
    }

    /// The text of `parts` and its checksum, if it is shorter than a block.
    #[inline(always)]
    pub(crate) fn render<P: Parts>(
        &self,
        parts: &P,
        hashed: Hashed,
        notes: Option<&mut Notes>,
    ) -> Option<(InlineStr, u16)> {
        let mut block = MaybeUninit::uninit();
        // SAFETY: `self` proves that the features are there, `render` fills `block`, and any bits
        // are valid bytes. As vectors, unlike as an array, they stay in registers when moved.
        unsafe {
            let (len, crc) = render(self, parts, hashed, notes, &mut block);
            let Quarters([a, b, c, d]) = block.assume_init();
            let bytes =
                transmute::<[__m128i; 5], [u8; CAPACITY]>([a, b, c, d, _mm_setzero_si128()]);
            (len < BLOCK).then_some((InlineStr { bytes, len }, crc))
        }
    }
}

#[target_feature(enable = "avx512bw,avx512vbmi,vpclmulqdq,bmi1,bmi2")]
fn key_checksum(cpu: &Avx512, key: &[u8]) -> u16 {
    if key.len() > BLOCK {
        return long_key_checksum(cpu, key);
    }
    touch(key);
    let block = load(key);
    let opens = positions(block, b'{');
    let after_first_open = opens ^ opens.wrapping_neg();
    let start = opens.trailing_zeros() as usize + 1;
    let end = (positions(block, b'}') & after_first_open).trailing_zeros() as usize;
    let tagged = (start < end) & (end < BLOCK);
    let (start, end) = core::hint::select_unpredictable(tagged, (start, end), (0, key.len()));
    remainder(cpu, polynomial(block, start, end))
}

#[cold]
#[inline(never)]
#[target_feature(enable = "avx512bw,avx512vbmi,vpclmulqdq,bmi2")]
fn long_key_checksum(cpu: &Avx512, key: &[u8]) -> u16 {
    // The short block goes first: this CRC starts at zero, so leading zeros do not change it.
    let (head, blocks) = hash_tag(key).unwrap_or(key).as_rchunks::<BLOCK>();
    let mut crc = remainder(cpu, polynomial(load(head), 0, head.len()));
    for block in blocks {
        let carried = _mm512_maskz_set1_epi16(1 << 31, crc as i16);
        crc = remainder(
            cpu,
            _mm512_xor_si512(polynomial(load(block), 0, BLOCK), carried),
        );
    }
    crc
}

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,vpclmulqdq,bmi1,bmi2")]
fn render<P: Parts>(
    cpu: &Avx512,
    parts: &P,
    hashed: Hashed,
    notes: Option<&mut Notes>,
    out: &mut MaybeUninit<Quarters>,
) -> (usize, u16) {
    let mut sink = Register {
        block: _mm512_setzero_si512(),
        len: 0,
    };
    parts.write(&mut Writer::new(&mut sink, notes));
    // SAFETY: `out` is as long as a block.
    unsafe { _mm512_storeu_si512(out.as_mut_ptr().cast(), sink.block) };
    match hashed.range(sink.len) {
        Some(range) => (
            sink.len,
            remainder(cpu, polynomial(sink.block, range.start, range.end)),
        ),
        None => (sink.len, 0),
    }
}

/// A block in memory. Aligned, since a store across two cache lines cannot be forwarded to a load.
#[repr(align(64))]
struct Quarters([__m128i; 4]);

/// Text in a vector register. Built in memory, a key would be moved straight after narrow writes,
/// and each such move stalls for longer than all of this takes.
///
/// Only `render` makes one, which proves the features. Once `len` reaches a block, `block` is junk.
struct Register {
    block: __m512i,
    len: usize,
}

impl Register {
    #[inline(always)]
    fn free(&self) -> u64 {
        u64::MAX.wrapping_shl(self.len as u32)
    }

    /// Returns whether `text` holds a brace.
    #[inline(always)]
    fn append(&mut self, text: &str) -> bool {
        // An empty string points nowhere, and a masked load from there is safe but very slow.
        if text.is_empty() {
            return false;
        }
        let (start, at) = (text.as_ptr(), self.len % BLOCK);
        self.len += text.len();
        // SAFETY: a `Register` proves the features. A masked load touches only the lanes in its
        // mask, and lane `at + i` is byte `i` of `text`.
        unsafe {
            let lanes = _bzhi_u64(u64::MAX, text.len() as u32) << at;
            self.block = _mm512_mask_loadu_epi8(self.block, lanes, start.wrapping_sub(at).cast());
            (positions(self.block, b'{') | positions(self.block, b'}')) & lanes != 0
        }
    }
}

impl Sink for Register {
    #[inline(always)]
    fn written(&self) -> usize {
        self.len
    }

    #[inline(always)]
    fn push_str(&mut self, text: &str) {
        self.append(text);
    }

    #[inline(always)]
    fn push_text(&mut self, text: &str) -> bool {
        touch(text.as_bytes());
        self.append(text)
    }

    #[inline(always)]
    fn push_ascii(&mut self, word: u64, count: usize) {
        let aligned = ascii(word).rotate_left(8 * (self.len % 8) as u32) as i64;
        // SAFETY: a `Register` proves that the features are there.
        self.block =
            unsafe { _mm512_mask_mov_epi8(self.block, self.free(), _mm512_set1_epi64(aligned)) };
        self.len += count.min(8);
    }

    #[inline(always)]
    fn push_buffer(&mut self, buffer: &Buffer) {
        let Some(text) = buffer.inline() else {
            return self.len += BLOCK;
        };
        // The buffer has just been moved, 16 bytes at a time. Volatile loads stay that narrow.
        #[repr(C, packed)]
        #[derive(Clone, Copy)]
        struct Quarter(__m128i);
        // SAFETY: the four quarters lie inside `text.bytes`, and a `Register` proves the features.
        self.block = unsafe {
            let quarter = |index| {
                text.bytes
                    .as_ptr()
                    .cast::<Quarter>()
                    .add(index)
                    .read_volatile()
                    .0
            };
            let bytes = transmute::<[__m128i; 4], __m512i>([
                quarter(0),
                quarter(1),
                quarter(2),
                quarter(3),
            ]);
            _mm512_mask_expand_epi8(self.block, self.free(), bytes)
        };
        self.len += text.len;
    }
}

/// An ordinary load. With masked ones alone, a walk over many keys waits for memory at each.
#[inline(always)]
fn touch(bytes: &[u8]) {
    if let Some(first) = bytes.first() {
        // SAFETY: a reference is valid for reads.
        unsafe { std::ptr::read_volatile(first) };
    }
}

/// Up to 64 bytes, padded with zeros. Of a longer slice it gives only some of the start.
#[inline]
#[target_feature(enable = "avx512bw,bmi2")]
fn load(bytes: &[u8]) -> __m512i {
    let mask = _bzhi_u64(u64::MAX, bytes.len() as u32);
    // SAFETY: a masked load touches only the lanes in its mask, and those lie inside `bytes`.
    unsafe { _mm512_maskz_loadu_epi8(mask, bytes.as_ptr().cast()) }
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn positions(block: __m512i, byte: u8) -> u64 {
    _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(byte as i8))
}

/// The bytes 1 to 64.
#[inline]
#[target_feature(enable = "avx512bw")]
fn lanes_from_one() -> __m512i {
    let w = |word: i64| 0x0807_0605_0403_0201 + word * 0x0808_0808_0808_0808;
    _mm512_setr_epi64(w(0), w(1), w(2), w(3), w(4), w(5), w(6), w(7))
}

/// `block[start..end]` reversed, so that bit `i` is the coefficient of x^i.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi,bmi2")]
fn polynomial(block: __m512i, start: usize, end: usize) -> __m512i {
    let sources = _mm512_sub_epi8(_mm512_set1_epi8(end as i8), lanes_from_one());
    _mm512_maskz_permutexvar_epi8(_bzhi_u64(u64::MAX, (end - start) as u32), sources, block)
}

/// `polynomial` times x^16, modulo P: its CRC.
#[inline]
#[target_feature(enable = "avx512bw,vpclmulqdq")]
fn remainder(cpu: &Avx512, polynomial: __m512i) -> u16 {
    let sum = _mm512_xor_si512(
        _mm512_clmulepi64_epi128::<0x00>(polynomial, cpu.weights),
        _mm512_clmulepi64_epi128::<0x11>(polynomial, cpu.weights),
    );
    let sum = _mm256_xor_si256(
        _mm512_castsi512_si256(sum),
        _mm512_extracti64x4_epi64::<1>(sum),
    );
    let sum = _mm_xor_si128(
        _mm256_castsi256_si128(sum),
        _mm256_extracti128_si256::<1>(sum),
    );

    let constants = _mm_set_epi64x(GENERATOR, RECIPROCAL);
    let high = _mm_srli_si128::<2>(sum);
    let product = _mm_clmulepi64_si128::<0x00>(high, constants);
    let quotient = _mm_xor_si128(_mm_srli_si128::<8>(product), high);
    let multiple = _mm_clmulepi64_si128::<0x10>(quotient, constants);
    _mm_cvtsi128_si32(_mm_xor_si128(sum, multiple)) as u16
}
