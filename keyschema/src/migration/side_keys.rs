//! The keys that record a move. They are stored, so their names and values must stay readable.

use std::sync::LazyLock;

use crate::SLOT_COUNT;

const START: &str = "keyschema:move:{";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideKey {
    /// In the old slot, by old name: the move's token and the new name.
    Journal,
    /// In the old slot, by old name: the value.
    Stash,
    /// In the new slot, by new name: the token that was installed, and the old name.
    Receipt,
    /// In the new slot, by token: why that token must not be installed.
    Refusal,
}

/// For each slot, the smallest number that hashes to it.
static TAGS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let (mut tags, mut missing) = (vec![u32::MAX; SLOT_COUNT.into()], SLOT_COUNT);
    for number in 0_u32.. {
        let tag = &mut tags[usize::from(crate::slot(number.to_string()))];
        if *tag == u32::MAX {
            (*tag, missing) = (number, missing - 1);
        }
        if missing == 0 {
            break;
        }
    }
    tags
});

impl SideKey {
    fn word(self) -> &'static str {
        match self {
            Self::Journal => "journal",
            Self::Stash => "stash",
            Self::Receipt => "receipt",
            Self::Refusal => "refusal",
        }
    }

    pub fn name(self, slot: u16, subject: &str) -> String {
        format!(
            "{START}{}}}:{}:{subject}",
            TAGS[usize::from(slot)],
            self.word()
        )
    }

    /// The kind and the subject.
    #[inline]
    pub fn read(key: &[u8]) -> Option<(Self, &str)> {
        let (_, rest) = str::from_utf8(key.strip_prefix(START.as_bytes())?)
            .ok()?
            .split_once("}:")?;
        let (word, subject) = rest.split_once(':')?;
        let kind = [Self::Journal, Self::Stash, Self::Receipt, Self::Refusal]
            .into_iter()
            .find(|kind| kind.word() == word)?;
        Some((kind, subject))
    }
}
