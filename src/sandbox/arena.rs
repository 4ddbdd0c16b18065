//! Where a worker's small blocks of memory come from. `adr/0017` gives the reason.
//!
//! Blocks are cut one after another from a region in huge pages, and a freed one waits on a list
//! for the next of its size. Large blocks, all blocks once the region is used up, and all blocks
//! of a process that is no worker come from the system's allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) const HUGE_PAGE: usize = 2 << 20;
/// Every block is aligned to this, and is a multiple of it.
const GRAIN: usize = 16;
const LARGEST_BLOCK: usize = 256 << 10;
/// Up to here there is a size for each grain, and above it four to each power of two.
const FINE_SIZES_END: usize = 512;
const SIZES: usize = size_for(LARGEST_BLOCK).0 + 1;
/// The region is mapped before the worker's limit is known, so it may fill only this part of that.
const PARTS_OF_THE_LIMIT: usize = 16;

static START: AtomicUsize = AtomicUsize::new(0);
static LENGTH: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Empty on every thread but the one that opened the region.
    static ARENA: Arena = const { Arena::empty() };
}

/// The allocator of the `vault-skills` program.
pub struct Allocator;

struct Arena {
    /// Only the blocks from here to `next` are used again.
    floor: Cell<usize>,
    next: Cell<usize>,
    end: Cell<usize>,
    /// For each size the last block freed, which holds the address of the one before, or 0.
    freed: [Cell<usize>; SIZES],
}

/// Maps the region, once in a process. If that fails, the system's allocator goes on serving.
pub fn open(bytes: usize) {
    if LENGTH.load(Relaxed) != 0 {
        return;
    }
    let Some(start) = super::heap::map_huge_pages(bytes) else { return };
    let start = start.as_ptr().expose_provenance();
    START.store(start, Relaxed);
    LENGTH.store(bytes, Relaxed);
    ARENA.with(|arena| arena.begin(start, start + bytes));
}

/// Moves on to an untouched huge page. What lies before it is never written to again by the
/// allocator, so a forked worker does not have to copy it.
pub fn start_afresh() {
    ARENA.with(|it| it.begin(it.next.get().next_multiple_of(HUGE_PAGE), it.end.get()));
}

pub fn heed_limit(bytes: usize) {
    ARENA.with(|it| it.end.set(it.end.get().min(it.next.get() + bytes / PARTS_OF_THE_LIMIT)));
}

/// The number and the length of the smallest size that holds `bytes`, which must not be 0.
const fn size_for(bytes: usize) -> (usize, usize) {
    if bytes <= FINE_SIZES_END {
        let grains = bytes.div_ceil(GRAIN);
        return (grains - 1, grains * GRAIN);
    }
    let power = (bytes - 1).ilog2();
    let quarters = ((bytes - 1) >> (power - 2)) + 1;
    let doublings = (power - FINE_SIZES_END.ilog2()) as usize;
    (FINE_SIZES_END / GRAIN + 4 * doublings + quarters - 5, quarters << (power - 2))
}

impl Arena {
    const fn empty() -> Self {
        let freed = [const { Cell::new(0) }; SIZES];
        Self { floor: Cell::new(0), next: Cell::new(0), end: Cell::new(0), freed }
    }

    fn begin(&self, start: usize, end: usize) {
        self.floor.set(start);
        self.next.set(start);
        self.end.set(end);
        self.freed.iter().for_each(|list| list.set(0));
    }

    #[inline]
    fn take(&self, layout: Layout) -> Option<*mut u8> {
        if layout.size() > LARGEST_BLOCK || layout.align() > GRAIN {
            return None;
        }
        let (number, length) = size_for(layout.size());
        let mut block = self.freed[number].get();
        if block != 0 {
            // SAFETY: `give_back` wrote a link there, and nothing else owns a listed block.
            self.freed[number].set(unsafe { ptr::with_exposed_provenance::<usize>(block).read() });
        } else if self.next.get() + length <= self.end.get() {
            block = self.next.replace(self.next.get() + length);
        } else {
            return None;
        }
        Some(ptr::with_exposed_provenance_mut(block))
    }

    /// # Safety
    ///
    /// `block` came from some arena's `take` for `bytes`, and is used no more.
    #[inline]
    unsafe fn give_back(&self, block: *mut u8, bytes: usize) {
        if (self.floor.get()..self.next.get()).contains(&block.addr()) {
            let earlier = self.freed[size_for(bytes).0].replace(block.addr());
            // SAFETY: every block is aligned to a grain and at least one long.
            unsafe { block.cast::<usize>().write(earlier) };
        }
    }
}

#[inline]
fn is_in_the_region(block: *mut u8) -> bool {
    block.addr().wrapping_sub(START.load(Relaxed)) < LENGTH.load(Relaxed)
}

// SAFETY: a block of the region is handed out once, and again only after it was given back. Its
// address tells it from the system's blocks, which go back to the system.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        ARENA.with(|arena| arena.take(layout)).unwrap_or_else(|| unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match ARENA.with(|arena| arena.take(layout)) {
            // SAFETY: the block is at least that long.
            Some(block) => unsafe {
                block.write_bytes(0, layout.size());
                block
            },
            // SAFETY: the caller's promises are passed on.
            None => unsafe { System.alloc_zeroed(layout) },
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block goes back to where it came from, with the size that it was made for.
        unsafe {
            if is_in_the_region(block) {
                ARENA.with(|arena| arena.give_back(block, layout.size()));
            } else {
                System.dealloc(block, layout);
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller promises a live block of `layout`, and a size that makes a layout.
        unsafe {
            if !is_in_the_region(block) {
                return System.realloc(block, layout, bytes);
            }
            if size_for(bytes) == size_for(layout.size()) {
                return block;
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, bytes.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
#[path = "arena_tests.rs"]
mod tests;
