//! A string on the stack, which is read without checking its UTF-8 again.

pub(crate) const CAPACITY: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct InlineStr {
    /// Invariant: `bytes[..len]` is UTF-8. What lies after it means nothing.
    bytes: [u8; CAPACITY],
    len: usize,
}

impl InlineStr {
    pub(crate) const EMPTY: Self = Self {
        bytes: [0; CAPACITY],
        len: 0,
    };

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        // `len` is never over the capacity. Saying so saves a bounds check.
        let bytes = &self.bytes[..self.len.min(CAPACITY)];

        // SAFETY: only `append` changes the fields, and each of its callers has it keep UTF-8: a
        // whole `str`, the whole of another `InlineStr`, or bytes without their top bit. It keeps all
        // of that or nothing, and UTF-8 followed by UTF-8 is UTF-8.
        unsafe { str::from_utf8_unchecked(bytes) }
    }

    /// Returns `false`, having changed nothing, if there is no room.
    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) -> bool {
        self.append(text.as_bytes(), text.len())
    }

    /// As `push_str`, for the low `count` bytes of `word`. It needs room for all eight.
    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, word: u64, count: usize) -> bool {
        let ascii = word & u64::from_le_bytes([0x7f; 8]);
        self.append(&ascii.to_le_bytes(), count.min(8))
    }

    /// As `push_str`. A copy of fixed width needs no branch on the length, but needs more room.
    #[inline(always)]
    pub(crate) fn push_inline(&mut self, other: &Self) -> bool {
        const WIDTH: usize = 48;
        other.len <= WIDTH && self.append(&other.bytes[..WIDTH], other.len)
    }

    /// Copies all of `bytes`, and keeps the first `keep` of them.
    #[inline(always)]
    fn append(&mut self, bytes: &[u8], keep: usize) -> bool {
        let start = self.len;
        let Some(room) = self.bytes.get_mut(start..start + bytes.len()) else {
            return false;
        };

        room.copy_from_slice(bytes);
        self.len = start + keep;
        true
    }
}
