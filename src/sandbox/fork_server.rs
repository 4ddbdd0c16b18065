//! A process that prepares once what every worker needs, and then forks workers on request.
//!
//! It came from a fresh exec and is never sent a byte of a skill, so a worker inherits neither
//! the key nor a trace of another skill.

use std::io::{self, ErrorKind, IoSliceMut, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::LazyLock;

use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg};
use nix::unistd::{dup2_stderr, dup2_stdin, dup2_stdout};

use super::{arena, read_frame};
use crate::skill::Rule;

/// Returns `Ok` only in a new worker, whose standard input, output and error are then its pipes.
/// Call while the process has one thread.
///
/// What `compile` makes of the operator's rules is only ever read, so it is kept on other pages
/// than what `warm_up` makes and workers write to.
pub fn serve_forks<T>(
    compile: impl FnOnce(Vec<Rule>) -> T,
    warm_up: impl FnOnce(&T),
) -> io::Result<T> {
    prctl::set_pdeathsig(Signal::SIGKILL)?;
    // Not through `Stdin`, whose buffer each worker would inherit.
    let mut socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let compiled = compile(read_frame(&socket, &mut { usize::MAX })?);
    LazyLock::force(&super::syscalls::FILTER);
    arena::start_afresh();
    warm_up(&compiled);
    socket.write_all(&[0])?;
    loop {
        let [input, output, errors] = receive_pipes(&socket)?;
        match fork_sibling()? {
            0 => {
                // A page that the server has touched would be copied in 512 small steps.
                arena::start_afresh();
                dup2_stdin(input)?;
                dup2_stdout(output)?;
                dup2_stderr(errors)?;
                return Ok(compiled);
            }
            id => socket.write_all(&id.to_ne_bytes())?,
        }
    }
}

fn receive_pipes(socket: &UnixStream) -> io::Result<[OwnedFd; 3]> {
    let mut byte = [0];
    let mut space = nix::cmsg_space!([i32; 3]);
    let mut byte = [IoSliceMut::new(&mut byte)];
    let message =
        recvmsg::<()>(socket.as_raw_fd(), &mut byte, Some(&mut space), MsgFlags::empty())?;
    let Some(ControlMessageOwned::ScmRights(ends)) = message.cmsgs()?.next() else {
        return Err(ErrorKind::UnexpectedEof.into());
    };
    let ends: [i32; 3] = ends.try_into().map_err(|_| ErrorKind::InvalidData)?;
    // SAFETY: the kernel has just made these descriptors, and nothing else owns them.
    Ok(ends.map(|end| unsafe { OwnedFd::from_raw_fd(end) }))
}

/// As `fork`, but the new process is the supervisor's child, which can then wait for it and kill
/// it as it does any worker.
fn fork_sibling() -> io::Result<i32> {
    let flags = libc::c_long::from(libc::CLONE_PARENT | libc::SIGCHLD);
    // SAFETY: with no stack given and no memory shared, this copies the process as `fork` does.
    // There is one thread, so no lock is held, and the C library has no fork handler to run.
    let id = unsafe { libc::syscall(libc::SYS_clone, flags, 0_usize, 0_usize, 0_usize, 0_usize) };
    i32::try_from(id).ok().filter(|&id| id >= 0).ok_or_else(io::Error::last_os_error)
}
