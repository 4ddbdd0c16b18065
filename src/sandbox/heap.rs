//! Advice about memory, to glibc's allocator and to Linux. The static build's musl takes none.

use std::ptr::{self, NonNull};

use super::arena::HUGE_PAGE;

/// glibc's own starting value, which it otherwise raises after each large block is freed.
#[cfg(target_env = "gnu")]
const TRIM_THRESHOLD_BYTES: i32 = 128 * 1024;

/// The C parsers free small blocks by the thousand. glibc would set them aside unmerged, and then
/// visit them all again at the next large request.
pub(super) fn merge_blocks_when_freed() {
    #[cfg(target_env = "gnu")]
    // SAFETY: the call takes integers, and holds the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MXFAST, 0);
    }
}

/// glibc keeps freed memory for reuse, so an idle daemon would stay as large as its largest skill.
/// This gives free pages back to the system, and from now on keeps little at the top of any heap.
pub fn release_free_memory() {
    #[cfg(target_env = "gnu")]
    // SAFETY: both calls take integers, hold the allocator's locks and touch no live allocation.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
        libc::malloc_trim(0);
    }
}

/// Fresh memory that starts on a huge page, and has such pages if the system gives them.
pub(super) fn map_huge_pages(bytes: usize) -> Option<NonNull<u8>> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let kind = libc::MAP_PRIVATE | libc::MAP_ANON;
    // SAFETY: a new mapping at no fixed address touches no other, and the advice changes no byte.
    unsafe {
        let mapped = libc::mmap(ptr::null_mut(), bytes + HUGE_PAGE, access, kind, -1, 0);
        let mapped = Some(mapped).filter(|&it| it != libc::MAP_FAILED)?;
        let start = mapped.map_addr(|at| at.next_multiple_of(HUGE_PAGE));
        libc::madvise(start, bytes, libc::MADV_HUGEPAGE);
        NonNull::new(start.cast())
    }
}
