//! glibc keeps freed memory for reuse, so an idle daemon would stay as large as its largest skill.

/// glibc's own starting value, which it otherwise raises after each large block is freed.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const TRIM_THRESHOLD_BYTES: i32 = 128 * 1024;

/// Gives free pages back to the system, and from now on keeps little at the top of any heap.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both calls take integers, hold the allocator's locks and touch no live allocation.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, TRIM_THRESHOLD_BYTES);
        libc::malloc_trim(0);
    }
}
