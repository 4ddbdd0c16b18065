//! A child process, its pipes, and how it ended.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::OwnedFd;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::WorkerError;

const LAST_WORDS_BYTES: usize = 200;

/// The supervisor's ends of a worker's standard input, output and error.
pub(super) struct Pipes {
    pub input: PipeWriter,
    pub output: PipeReader,
    pub errors: PipeReader,
}

impl Pipes {
    /// Also returns the worker's ends, in the same order.
    pub fn open() -> io::Result<(Self, [OwnedFd; 3])> {
        let (its_input, input) = io::pipe()?;
        let (output, its_output) = io::pipe()?;
        let (errors, its_errors) = io::pipe()?;
        fcntl(&errors, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let its_ends = [its_input.into(), its_output.into(), its_errors.into()];
        Ok((Self { input, output, errors }, its_ends))
    }
}

/// A child of this process. Its id is its own until it is reaped, which only this does.
pub(super) struct Child {
    id: Pid,
    end: Option<nix::Result<WaitStatus>>,
}

impl Child {
    pub fn new(id: Pid) -> Self {
        Self { id, end: None }
    }

    pub fn id(&self) -> Pid {
        self.id
    }

    /// `None` while it runs. `errors` is its standard error, and `seconds` its processor time.
    pub fn end(&mut self, errors: &PipeReader, seconds: usize) -> Option<Result<(), WorkerError>> {
        if self.end.is_none() {
            let status = waitpid(self.id, Some(WaitPidFlag::WNOHANG));
            self.end = Some(status).filter(|status| *status != Ok(WaitStatus::StillAlive));
        }
        let how = match self.end? {
            Ok(WaitStatus::Exited(_, 0)) => return Some(Ok(())),
            Ok(WaitStatus::Exited(_, code)) => format!("exit status: {code}"),
            Ok(WaitStatus::Signaled(_, Signal::SIGSYS, _)) => match last_words(errors) {
                // `abort` makes a call that the filter does not allow, but says why beforehand.
                Some(cause) => cause,
                None => return Some(Err(WorkerError::KilledByFilter)),
            },
            Ok(WaitStatus::Signaled(_, Signal::SIGXCPU, _)) => {
                return Some(Err(WorkerError::TimedOut(seconds)));
            }
            Ok(WaitStatus::Signaled(_, Signal::SIGKILL, _)) => {
                return Some(Err(WorkerError::Killed));
            }
            Ok(WaitStatus::Signaled(_, signal, _)) => format!("signal: {signal}"),
            Ok(other) => format!("{other:?}"),
            Err(error) => error.to_string(),
        };
        Some(Err(WorkerError::Died(how.into())))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.end.is_none() && kill(self.id, Signal::SIGKILL).is_ok() {
            while waitpid(self.id, None) == Err(nix::Error::EINTR) {}
        }
    }
}

/// Whether it runs, waits for a processor, or waits for a page from the disk.
pub(super) fn is_at_work(process: Pid) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| rest.starts_with(['R', 'D']))
}

/// The first line that a process which has ended wrote to `errors`.
fn last_words(mut errors: &PipeReader) -> Option<String> {
    let mut bytes = [0; LAST_WORDS_BYTES];
    let length = errors.read(&mut bytes).ok()?;
    String::from_utf8_lossy(&bytes[..length]).trim().lines().next().map(str::to_owned)
}
