//! Keys of up to 80 bytes stay off the heap, from the very first call.

#![allow(unsafe_code, reason = "an allocator cannot be written without it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use keyschema_tests::layouts::{Asynq, Bull, Product, RedissonLock, User};
use uuid::Uuid;
use uuid::fmt::Hyphenated;

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: every call goes on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's duties are the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller's duties are the same.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<T>(build: impl FnOnce() -> T) -> usize {
    let before = ALLOCATIONS.get();
    black_box(build());
    ALLOCATIONS.get() - before
}

#[test]
fn keys_up_to_80_bytes_allocate_nothing() {
    let text = "x".repeat(100);

    assert_eq!(allocations(|| User::keys(u64::MAX).feed(u32::MAX)), 0);
    assert_eq!(allocations(|| User::keys(1).home().clone()), 0);

    for len in 1..=80 - "product:{sku:}:price".len() {
        let page = || Product::keys(&text[..len]).unwrap().page();
        assert_eq!(allocations(page), 0, "{len}");
    }

    for len in 1..=80 - "bull:{q}:".len() {
        let job = || Bull::keys("q").unwrap().job(&text[..len]).unwrap();
        assert_eq!(allocations(job), 0, "{len}");
    }

    for len in 1..=80 - "asynq:{q}:g::".len() - Hyphenated::LENGTH {
        let aggregation = || {
            let queue = Asynq::keys("q").unwrap();
            queue.aggregation(&text[..len], Uuid::max()).unwrap()
        };
        assert_eq!(allocations(aggregation), 0, "{len}");
    }

    let lock = |len: usize| RedissonLock::keys().lock(&text[..len]).unwrap();
    assert_eq!(allocations(|| lock(80)), 0);
    assert_ne!(allocations(|| lock(81)), 0);
}
