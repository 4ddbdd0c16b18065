//! Advice about memory, to glibc's allocator and to Linux. Elsewhere it is left out.

/// glibc's own starting value, which it otherwise raises after each large block is freed.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const TRIM_THRESHOLD_BYTES: i32 = 128 * 1024;

/// glibc keeps freed memory for reuse, so an idle daemon would stay as large as its largest skill.
/// This gives free pages back to the system, and from now on keeps little at the top of any heap.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both calls take integers, hold the allocator's locks and touch no live allocation.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
        libc::malloc_trim(0);
    }
    #[cfg(target_os = "linux")]
    if let Some(code) = own_code() {
        let start = std::ptr::without_provenance_mut(code.start);
        // SAFETY: these pages are a read-only view of the program's file, and come back when used.
        unsafe { libc::madvise(start, code.len(), libc::MADV_DONTNEED) };
    }
}

/// Linux maps much of the code around each page that runs, and an idle process needs little of it.
#[cfg(target_os = "linux")]
fn own_code() -> Option<std::ops::Range<usize>> {
    let code = |line: &str| {
        let (range, rest) = line.split_once(" r-xp ")?;
        let (start, end) = range.split_once('-')?;
        let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
        let is_own = rest.contains(" /") && range.contains(&(own_code as *const ()).addr());
        is_own.then_some(range)
    };
    std::fs::read_to_string("/proc/self/maps").ok()?.lines().find_map(code)
}

/// Makes what is allocated next lie together on untouched memory, in huge pages if the system has
/// them. A fork then has few pages to share, and a worker few to copy. The gaps so far are lost.
#[cfg(target_os = "linux")]
pub fn start_afresh() {
    #[cfg(target_env = "gnu")]
    {
        use std::hint::black_box;

        const HUGE_PAGE: usize = 2 << 20;
        const ROOM: i32 = 24 << 20;
        /// glibc keeps a few freed blocks of each size up to this apart from the heap's gaps.
        const LARGEST_CACHED: usize = 1032;

        let leak = |bytes: usize| black_box(Vec::<u8>::with_capacity(bytes).leak().as_ptr()).addr();
        // SAFETY: `mallopt` takes integers, and holds the allocator's lock.
        let set = |option, value| unsafe { libc::mallopt(option, value) };
        set(libc::M_MXFAST, 0);
        set(libc::M_TRIM_THRESHOLD, 2 * ROOM);
        set(libc::M_MMAP_THRESHOLD, ROOM + 1024);
        drop(black_box(Vec::<u8>::with_capacity(ROOM as usize)));
        set(libc::M_MMAP_THRESHOLD, ROOM / 8);

        for bytes in (24..=LARGEST_CACHED).rev().step_by(16) {
            (0..16).for_each(|_| _ = leak(bytes));
        }
        // SAFETY: both only read the allocator's state.
        let (end, heap) = unsafe { (libc::sbrk(0).addr(), libc::mallinfo()) };
        let [unused, free] = [heap.keepcost, heap.fordblks].map(|it| it.unsigned_abs() as usize);
        let fresh = end.saturating_sub(unused).next_multiple_of(HUGE_PAGE);
        // The smallest blocks fill every gap before they reach new ground.
        if (0..free / 16).any(|_| leak(1) + 256 >= fresh) {
            let start = std::ptr::without_provenance_mut(fresh);
            // SAFETY: the advice changes no byte.
            unsafe { libc::madvise(start, end.saturating_sub(fresh), libc::MADV_HUGEPAGE) };
        }
    }
}
