//! `slot`, `Key`, `SameSlot` and `by_slot`.

use std::collections::{BTreeSet, HashSet};

use keyschema::__private::portable_slot;
use keyschema::{ErrorKind, Key, SameSlot, by_slot, hash_tag, slot};
use keyschema_tests::SLOT_CASES;
use keyschema_tests::layouts::{Product, User};

#[test]
fn known_slots() {
    for (key, expected) in SLOT_CASES {
        assert_eq!(
            (slot(key), portable_slot(key)),
            (expected, expected),
            "{}",
            key.escape_ascii()
        );
    }
}

#[test]
fn the_checksum_is_crc16_xmodem_at_every_length_and_place() {
    let mut rng = fastrand::Rng::with_seed(1);
    for len in 1..=300 {
        let bytes: Vec<u8> = (0..len)
            .map(|_| rng.u8(..))
            .map(|byte| if byte | 6 == 0x7f { 0 } else { byte })
            .collect();
        let expected = crc16::State::<crc16::XMODEM>::calculate(&bytes) % 16_384;
        assert_eq!(
            (slot(&bytes), portable_slot(&bytes), hash_tag(&bytes)),
            (expected, expected, None)
        );
        for offset in 0..70 {
            let key = [
                &vec![b'}'; offset],
                &b"{"[..],
                &bytes,
                &b"}{x}"[..offset % 4 + 1],
            ]
            .concat();
            assert_eq!((slot(&key), portable_slot(&key)), (expected, expected));
            assert_eq!(hash_tag(&key), Some(&bytes[..]));
        }
    }
}

#[test]
fn a_key_behaves_as_its_text() {
    let key = User::keys(9).cart();
    assert_eq!(
        format!("{key} {key:?} {key:>15.8}"),
        r#"user:{9}:cart "user:{9}:cart"        user:{9}"#
    );
    assert_eq!("user:{9}:cart", key);
    assert_eq!(String::from(&key), key);
    assert!(HashSet::from([key.clone()]).contains("user:{9}:cart"));
    assert_eq!(
        BTreeSet::from([key.clone(), User::keys(10).cart()])
            .first()
            .unwrap(),
        "user:{10}:cart"
    );
    assert_eq!(Vec::<u8>::from(key), b"user:{9}:cart");
}

#[test]
fn keys_of_every_length_are_the_plain_concatenation() {
    for len in 1..200 {
        let sku = "é".repeat(len / 2) + &"x".repeat(len % 2);
        let product = Product::keys(&sku).unwrap();
        assert_eq!(
            product.clone().promo().clone(),
            format!("promo:{{sku:{sku}}}:state")
        );
        assert_eq!(product.price().slot(), slot(format!("sku:{sku}")));
        assert_eq!(
            Product::keys(sku + "}").unwrap_err().kind(),
            ErrorKind::Brace
        );
    }
}

#[test]
fn same_slot_compares_tags_and_not_slots() {
    let lucky = (2..)
        .find(|id| slot(id.to_string()) == slot("1"))
        .unwrap_or(0_u64);
    let error = SameSlot::new([User::keys(1).cart(), User::keys(lucky).profile()]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the keys do not share a hash tag, and are in one slot only by luck: `user:{id}:cart` is in slot 9842, \
         `user:{id}:profile` is in slot 9842"
    );
    assert_eq!(error.kind(), ErrorKind::CrossSlot);
    assert_eq!(
        SameSlot::new(Vec::<Key>::new()).unwrap_err().kind(),
        ErrorKind::NoKeys
    );

    let home = User::keys(1).home();
    assert_eq!(SameSlot::new(&home), Ok(home));
}

#[test]
fn by_slot_can_restore_the_input_order() {
    let keys: Vec<Key> = (0..3_000)
        .map(|index| User::keys(index % 1_000).feed(index as u32))
        .collect();
    let batches = by_slot(&keys);
    assert_eq!(
        batches.len(),
        keys.iter().map(slot).collect::<HashSet<_>>().len()
    );
    let mut restored = vec![None; keys.len()];
    for batch in &batches {
        for (key, &position) in batch.iter().zip(batch.positions()) {
            assert_eq!(slot(key), batch.slot());
            assert_eq!(restored[position].replace(key.clone()), None);
        }
    }
    assert_eq!(restored.into_iter().flatten().collect::<Vec<_>>(), keys);
    assert_eq!(by_slot(Vec::<Key>::new()), []);
}
