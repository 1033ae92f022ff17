//! A string on the stack, which the vector path can fill in one store.

pub(crate) const CAPACITY: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct InlineStr {
    /// Invariant: `bytes[..len]` is UTF-8.
    pub(super) bytes: [u8; CAPACITY],
    pub(super) len: usize,
}

impl InlineStr {
    pub(crate) const EMPTY: Self = Self {
        bytes: [0; CAPACITY],
        len: 0,
    };

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        // SAFETY: this module and its sibling append only whole strings, and ASCII.
        unsafe { str::from_utf8_unchecked(&self.bytes[..self.len.min(CAPACITY)]) }
    }

    /// Returns `false`, having changed nothing, if there is no room.
    #[inline(always)]
    pub(crate) fn push_str(&mut self, text: &str) -> bool {
        self.write(text.as_bytes(), text.len())
    }

    /// As `push_str`, for the low `count` bytes of `word`. It needs room for all eight.
    #[inline(always)]
    pub(crate) fn push_ascii(&mut self, word: u64, count: usize) -> bool {
        self.write(&ascii(word).to_le_bytes(), count.min(8))
    }

    /// As `push_str`. A copy of fixed width needs no branch on the length, but needs more room.
    #[inline(always)]
    pub(crate) fn push_inline(&mut self, other: &Self) -> bool {
        const WIDTH: usize = 48;
        other.len <= WIDTH && self.write(&other.bytes[..WIDTH], other.len)
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8], keep: usize) -> bool {
        let len = self.len;
        let Some(room) = self.bytes.get_mut(len..len + bytes.len()) else {
            return false;
        };
        room.copy_from_slice(bytes);
        self.len = len + keep;
        true
    }
}

#[inline(always)]
pub(super) fn ascii(word: u64) -> u64 {
    word & u64::from_le_bytes([0x7f; 8])
}
