//! Confinement of workers, and the wire between a worker and its supervisor.

#[allow(unsafe_code)]
mod arena;
mod child;
#[allow(unsafe_code)]
mod confine;
mod fork_client;
#[allow(unsafe_code)]
mod fork_server;
#[allow(unsafe_code)]
mod heap;
mod launcher;
#[allow(unsafe_code)]
mod lease;
#[allow(unsafe_code)]
mod names;
mod process;
mod protocol;
mod syscalls;
pub mod tasks;
mod wire;

pub use arena::Allocator;
pub use confine::confine;
pub use fork_server::serve_forks;
pub use heap::release_free_memory;
pub use launcher::{FORK_SERVER_FLAG, Launcher, UNCONFINED_FLAG, WORKER_COMMAND};
pub use lease::is_open_for_writing;
pub use names::use_built_in_name_services;
pub use process::{Worker, WorkerError};
pub use protocol::{Job, Message, MessageOf, Mode, PlainMessage, Task};
pub use wire::{read_frame, write_frame};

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
    lower(Resource::RLIMIT_AS, limits.worker_memory_bytes)?;
    // The first limit ends it with a signal that names the cause. The second cannot be ignored.
    let most = getrlimit(Resource::RLIMIT_CPU)?.1;
    let seconds = limits.worker_seconds as u64;
    setrlimit(Resource::RLIMIT_CPU, most.min(seconds), most.min(seconds.saturating_add(1)))?;
    // When memory runs out, the kernel should end a worker and not the daemon.
    let _unless_there_is_no_proc = std::fs::write("/proc/self/oom_score_adj", "1000");
    lower(Resource::RLIMIT_FSIZE, 0)?;
    lower(Resource::RLIMIT_CORE, 0)?;
    lower(Resource::RLIMIT_NPROC, 0)?;
    lower(Resource::RLIMIT_NOFILE, 16)
}
