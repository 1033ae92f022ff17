//! A string on the stack, which is read without checking its UTF-8 again.

pub(crate) const CAPACITY: usize = 80;

/// Where an [`InlineWriter`] works.
pub(crate) type Room = [u8; CAPACITY];

#[derive(Clone, Copy)]
pub(crate) struct InlineStr {
    /// Invariant: `bytes[..len]` is UTF-8. What lies after it means nothing.
    bytes: Room,
    len: usize,
}

/// Builds an [`InlineStr`].
///
/// It only borrows its bytes. If they were a field, the compiler would have to assume that a write
/// to them may change `len`, and would load that from memory again after each.
pub(crate) struct InlineWriter<'a> {
    /// The same invariant holds here.
    bytes: &'a mut Room,
    len: usize,
}

impl InlineStr {
    pub(crate) const EMPTY: Self = Self {
        bytes: [0; CAPACITY],
        len: 0,
    };

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        // SAFETY: by the invariant. The fields are those of `EMPTY` or of an `InlineWriter`.
        unsafe { str::from_utf8_unchecked(used(&self.bytes, self.len)) }
    }
}

impl<'a> InlineWriter<'a> {
    #[inline(always)]
    pub(crate) fn new(bytes: &'a mut Room) -> Self {
        Self { bytes, len: 0 }
    }

    #[inline(always)]
    pub(crate) fn as_str(&self) -> &str {
        // SAFETY: `len` starts at zero, and only `append` changes the fields. Each of its callers has
        // it keep UTF-8: a whole `str`, a whole `InlineStr`, or bytes without their top bit. It keeps
        // all of that or nothing, and UTF-8 followed by UTF-8 is UTF-8.
        unsafe { str::from_utf8_unchecked(used(self.bytes, self.len)) }
    }

    #[inline(always)]
    pub(crate) fn finish(self) -> InlineStr {
        InlineStr {
            bytes: *self.bytes,
            len: self.len,
        }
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
    pub(crate) fn push_inline(&mut self, other: &InlineStr) -> bool {
        const WIDTH: usize = 48;
        other.len <= WIDTH && self.append(&other.bytes[..WIDTH], other.len)
    }

    /// Copies all of `bytes`, and keeps the first `keep` of them.
    #[inline(always)]
    fn append(&mut self, bytes: &[u8], keep: usize) -> bool {
        let Some(room) = self.bytes.get_mut(self.len..self.len + bytes.len()) else {
            return false;
        };

        room.copy_from_slice(bytes);
        self.len += keep;
        true
    }
}

/// `len` is never over the capacity. Saying so saves a bounds check.
#[inline(always)]
fn used(bytes: &Room, len: usize) -> &[u8] {
    &bytes[..len.min(CAPACITY)]
}
