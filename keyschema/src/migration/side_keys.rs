//! The keys that record a move. They are stored, so their names and values must stay readable.

use std::sync::LazyLock;

use crate::slot::{SLOT_COUNT, slot};

const START: &str = "keyschema:move:{";

/// What a journal holds while the old key is in conflict with its new name.
pub(super) const MARK: &str = "conflict";

/// What a journal holds for a minute after a move has failed, and its value has been put back.
pub(super) const RETURNED: &str = "returned";

/// A key named `keyschema:move:{N}:KIND:SUBJECT`, where `N` puts it in the slot of the name that
/// it is about.
///
/// ```
/// use keyschema::migration::SideKey;
///
/// let stash = SideKey::Stash.name(keyschema::slot("user:42:cart"), "user:42:cart");
///
/// assert_eq!(keyschema::slot(&stash), keyschema::slot("user:42:cart"));
/// assert_eq!(SideKey::read(stash.as_bytes()), Some((SideKey::Stash, "user:42:cart")));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SideKey {
    /// Its subject is the old name. It holds the move's token, a space and the new name; or it holds
    /// one word, `conflict` or `returned`.
    Journal,
    /// Its subject is the old name. It holds the value.
    Stash,
    /// Its subject is the new name. It holds the nonce of each mover that may install a value there.
    Movers,
    /// Its subject is what the journal holds. It holds `installed`, `conflict` or `failed`, a space
    /// and the old name.
    Verdict,
    /// Only the first release writes it. Its subject is the new name. It holds the token that was
    /// installed, a space and the old name.
    Receipt,
    /// Only the first release writes it. Its subject is a token. It holds `conflict` or `failed`.
    Refusal,
}

/// For each slot, the smallest number that hashes to it.
static TAGS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let mut tags = vec![None; SLOT_COUNT.into()];
    let mut missing = SLOT_COUNT;

    let mut number = 0_u32;
    while missing > 0 {
        let tag = &mut tags[usize::from(slot(number.to_string()))];
        if tag.is_none() {
            *tag = Some(number);
            missing -= 1;
        }
        number += 1;
    }

    tags.into_iter().flatten().collect()
});

impl SideKey {
    const ALL: [Self; 6] = [
        Self::Journal,
        Self::Stash,
        Self::Movers,
        Self::Verdict,
        Self::Receipt,
        Self::Refusal,
    ];

    /// The name of this kind of side key for `subject`, in `slot`.
    ///
    /// # Panics
    ///
    /// If `slot` is not below [`SLOT_COUNT`].
    pub fn name(self, slot: u16, subject: &str) -> String {
        let tag = TAGS[usize::from(slot)].to_string();
        [START, &tag, "}:", self.word(), ":", subject].concat()
    }

    /// The kind and the subject, if `key` is a side key.
    #[inline]
    pub fn read(key: &[u8]) -> Option<(Self, &str)> {
        let rest = str::from_utf8(key.strip_prefix(START.as_bytes())?).ok()?;
        let (_tag, rest) = rest.split_once("}:")?;
        let (word, subject) = rest.split_once(':')?;

        let kind = Self::ALL.into_iter().find(|kind| kind.word() == word)?;
        Some((kind, subject))
    }

    fn word(self) -> &'static str {
        match self {
            Self::Journal => "journal",
            Self::Stash => "stash",
            Self::Movers => "movers",
            Self::Verdict => "verdict",
            Self::Receipt => "receipt",
            Self::Refusal => "refusal",
        }
    }
}
