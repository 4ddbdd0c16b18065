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
    // A backstop: the supervisor's deadline comes first, and names the cause.
    lower(Resource::RLIMIT_CPU, limits.worker_seconds.saturating_add(1))?;
    lower(Resource::RLIMIT_FSIZE, 0)?;
    lower(Resource::RLIMIT_CORE, 0)?;
    lower(Resource::RLIMIT_NPROC, 0)?;
    lower(Resource::RLIMIT_NOFILE, 16)
}
