use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;

#[test]
fn each_size_holds_what_it_is_for_and_has_one_number() {
    let mut last = (0, GRAIN);
    for bytes in 1..=LARGEST_BLOCK {
        let (number, length) = size_for(bytes);
        assert!(length >= bytes && length <= GRAIN + bytes * 5 / 4 && length % GRAIN == 0);
        assert!((number, length) == last || (number == last.0 + 1 && length > last.1), "{bytes}");
        last = (number, length);
    }
    assert_eq!(last.0, SIZES - 1);
}

fn bytes_of<'a>((block, layout): (*mut u8, Layout)) -> &'a mut [u8] {
    // SAFETY: the test passes only live blocks.
    unsafe { std::slice::from_raw_parts_mut(block, layout.size()) }
}

/// One test, since a process has one region.
#[test]
fn blocks_keep_their_bytes_inside_the_region_and_past_its_end() {
    open(2 * HUGE_PAGE);
    let word = Layout::new::<u64>();
    // SAFETY: each block is freed once, with its own layout.
    unsafe {
        let first = Allocator.alloc(word);
        assert!(is_in_the_region(first));
        Allocator.dealloc(first, word);
        assert_eq!(Allocator.alloc(word), first);
        {
            start_afresh();
            Allocator.dealloc(first, word);
            assert_eq!(Allocator.alloc(word).addr(), first.addr() + HUGE_PAGE);
        }
    }

    let size = prop_oneof![1..600_usize, 1..2 * LARGEST_BLOCK];
    let steps = prop::collection::vec((0..8_usize, size, 0..7_u32, any::<bool>()), 100);
    let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 8, ..Default::default() };
    let outcome = TestRunner::new(config).run(&steps, |steps| {
        let mut slots = [None; 8];
        for (slot, size, power, resizes) in steps {
            let mark = u8::try_from(slot + 1).unwrap();
            // SAFETY: a slot holds a live block with its layout, until it is taken out.
            let made = unsafe {
                match slots[slot].take() {
                    Some((block, layout)) if resizes => {
                        let longer = Layout::from_size_align(size, Layout::align(&layout)).unwrap();
                        let moved = (Allocator.realloc(block, layout, size), longer);
                        let kept = &bytes_of(moved)[..size.min(layout.size())];
                        prop_assert!(kept == vec![mark; kept.len()]);
                        moved
                    }
                    old => {
                        if let Some(old) = old {
                            prop_assert!(bytes_of(old) == vec![mark; old.1.size()]);
                            Allocator.dealloc(old.0, old.1);
                        }
                        let layout = Layout::from_size_align(size, 1 << power).unwrap();
                        let new = (Allocator.alloc_zeroed(layout), layout);
                        prop_assert!(bytes_of(new) == vec![0; size]);
                        new
                    }
                }
            };
            prop_assert_eq!(made.0.addr() % made.1.align(), 0);
            bytes_of(made).fill(mark);
            slots[slot] = Some(made);
        }
        Ok(())
    });
    outcome.unwrap();

    heed_limit(0);
    let largest = Layout::from_size_align(LARGEST_BLOCK, 1).unwrap();
    let cut = ARENA.with(|arena| arena.next.get());
    // SAFETY: the layout has a size. The blocks are never used.
    assert!((0..20).any(|_| !is_in_the_region(unsafe { Allocator.alloc(largest) })));
    assert_eq!(ARENA.with(|arena| arena.next.get()), cut);
}
