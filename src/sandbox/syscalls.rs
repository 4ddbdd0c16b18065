//! The seccomp allowlist. Any other call, or any other architecture's, kills the worker.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// A fork server compiles it once for all its workers.
pub static FILTER: LazyLock<Result<BpfProgram, BackendError>> = LazyLock::new(filter);

fn filter() -> Result<BpfProgram, BackendError> {
    let when = |argument, test, value| {
        let condition = SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value)?;
        SeccompRule::new(vec![condition])
    };
    let descriptor = |number| when(0, SeccompCmpOp::Eq, number);
    let not_executable = || when(2, SeccompCmpOp::MaskedEq(libc::PROT_EXEC as u64), 0);

    // Every call here has the same name on x86-64 and aarch64.
    let rules = BTreeMap::from([
        // The two pipes, and the one for last words.
        (libc::SYS_read, vec![descriptor(0)?]),
        (libc::SYS_write, vec![descriptor(1)?, descriptor(2)?]),
        // The allocator. No new page can hold code.
        (libc::SYS_mmap, vec![not_executable()?]),
        (libc::SYS_mprotect, vec![not_executable()?]),
        (libc::SYS_munmap, vec![]),
        (libc::SYS_mremap, vec![]),
        (libc::SYS_brk, vec![]),
        (libc::SYS_madvise, vec![]),
        // Locks and lazy statics.
        (libc::SYS_futex, vec![]),
        // Seeds for hash maps.
        (libc::SYS_getrandom, vec![]),
        // Clocks, where the vDSO does not serve them.
        (libc::SYS_clock_gettime, vec![]),
        // Rust's stack-overflow handler is taken down at exit.
        (libc::SYS_sigaltstack, vec![]),
        (libc::SYS_rt_sigreturn, vec![]),
        // Resuming after a pause, as `docker pause` causes.
        (libc::SYS_restart_syscall, vec![]),
        (libc::SYS_exit, vec![]),
        (libc::SYS_exit_group, vec![]),
    ]);
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(rules, SeccompAction::KillProcess, SeccompAction::Allow, architecture)?
        .try_into()
}
