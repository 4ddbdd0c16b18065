//! Confinement of workers, and the wire between a worker and its supervisor.

#[allow(unsafe_code)]
mod arena;
mod child;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod confine;
#[cfg(target_os = "linux")]
mod fork_client;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod fork_server;
#[allow(unsafe_code)]
mod heap;
mod launcher;
mod process;
mod protocol;
#[cfg(target_os = "linux")]
mod syscalls;
mod wire;

pub use arena::Allocator;
#[cfg(target_os = "linux")]
pub use confine::confine;
#[cfg(target_os = "linux")]
pub use fork_server::serve_forks;
pub use heap::release_free_memory;
pub use launcher::{FORK_SERVER_FLAG, Launcher, UNCONFINED_FLAG, WORKER_COMMAND};
pub use process::{Worker, WorkerError};
pub use protocol::{Brief, Event, Job, Task};
pub use wire::{read_frame, write_frame};

#[cfg(not(target_os = "linux"))]
pub fn confine() -> Result<(), String> {
    Err("Landlock and seccomp exist only on Linux".into())
}

/// The first thing that a worker does. A fork server needs room for every compiled rule too.
pub fn prepare_memory(is_fork_server: bool) {
    heap::merge_blocks_when_freed();
    arena::open(if is_fork_server { 48 << 20 } else { 16 << 20 });
}

/// Bounds this process's memory and time. It holds with or without `confine`.
pub fn restrict_resources(limits: &crate::skill::Limits) -> nix::Result<()> {
    use nix::sys::resource::{Resource, getrlimit, setrlimit};

    let lower = |resource, limit: usize| {
        let limit = getrlimit(resource)?.1.min(limit as u64);
        setrlimit(resource, limit, limit)
    };
    arena::heed_limit(limits.worker_memory_bytes);
    #[cfg(target_os = "linux")]
    lower(Resource::RLIMIT_AS, limits.worker_memory_bytes)?;
    // A backstop: the supervisor's deadline comes first, and names the cause.
    lower(Resource::RLIMIT_CPU, limits.worker_seconds.saturating_add(1))?;
    lower(Resource::RLIMIT_FSIZE, 0)?;
    lower(Resource::RLIMIT_CORE, 0)?;
    lower(Resource::RLIMIT_NPROC, 0)?;
    lower(Resource::RLIMIT_NOFILE, 16)
}
