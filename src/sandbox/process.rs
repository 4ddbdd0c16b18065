//! The supervisor's end of a worker, which trusts nothing about how it behaves.

use std::io::{self, BufReader, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::unistd::Pid;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::child::{Child, Pipes, is_at_work};
use super::{Job, Message, PlainMessage, read_frame, write_frame};
use crate::skill::{Escaped, Rule};

/// What a reply may hold beyond files: findings, names and prompts.
const REPORT_BYTES: usize = 32 * 1024 * 1024;
/// A small event takes more room in memory than on the wire.
const EVENT_OVERHEAD_BYTES: usize = 256;
const LATE_POLL: Duration = Duration::from_millis(100);
const EXIT_POLL: Duration = Duration::from_micros(100);

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("the worker ran past the limit worker_seconds = {0}")]
    TimedOut(usize),
    #[error("the worker died ({0}); it may have met the limit worker_memory_bytes")]
    Died(Escaped),
    #[error(
        "the sandbox's seccomp filter killed the worker (SIGSYS) for a system call that it does not \
         allow; a C library that this release does not know can cause that"
    )]
    KilledByFilter,
    #[error("the worker died (signal: SIGKILL), as one does when the machine is out of memory")]
    Killed,
    #[error("the worker sent more than any skill needs")]
    Flooded,
    #[error("the worker's reply is not valid: {0}")]
    Invalid(Escaped),
    #[error("{0}")]
    Failed(Escaped),
}

/// A running worker. Dropping it kills the process.
pub struct Worker {
    process: Child,
    input: Timed<PipeWriter>,
    output: BufReader<Timed<PipeReader>>,
    errors: PipeReader,
    allowance: usize,
    seconds: usize,
}

impl Worker {
    /// Gives a new process its job, with the operator's `rules` if it lacks them.
    pub(super) fn start(
        process: Child,
        Pipes { input, output, errors }: Pipes,
        job: &Job,
        rules: &[Rule],
    ) -> io::Result<Self> {
        let seconds = job.limits.worker_seconds;
        let deadline = Instant::now().checked_add(Duration::from_secs(seconds as u64));
        let deadline = deadline.ok_or_else(|| io::Error::other("worker_seconds is too large"))?;
        let most_sent = job.limits.drop_bytes.max(job.limits.skill_bytes);
        let mut worker = Self {
            input: Timed::new(input, deadline, process.id())?,
            output: BufReader::new(Timed::new(output, deadline, process.id())?),
            process,
            errors,
            allowance: most_sent.saturating_add(REPORT_BYTES),
            seconds,
        };
        match worker.send(&(job, rules)).and_then(|()| worker.receive()) {
            Ok(PlainMessage::Ready) => Ok(worker),
            Ok(_) => Err(io::Error::other("the worker did not say that it was ready")),
            Err(error) => Err(io::Error::other(error)),
        }
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<(), WorkerError> {
        write_frame(&mut self.input, message).map_err(|error| self.explain(&error))
    }

    /// The next message. A last message is returned only once the worker has exited cleanly.
    pub fn receive<Event: DeserializeOwned, Output: DeserializeOwned>(
        &mut self,
    ) -> Result<Message<Event, Output>, WorkerError> {
        self.allowance =
            self.allowance.checked_sub(EVENT_OVERHEAD_BYTES).ok_or(WorkerError::Flooded)?;
        match read_frame(&mut self.output, &mut self.allowance) {
            Ok(last @ (Message::Done(_) | Message::Refused(_))) => self.finish().map(|()| last),
            Ok(Message::Failed(cause)) => Err(WorkerError::Failed(cause)),
            Ok(message) => Ok(message),
            Err(error) => Err(self.explain(&error)),
        }
    }

    /// Runs `wait` and moves the worker's deadline by the time that it took.
    pub fn with_deadline_paused<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = wait();
        self.input.deadline += start.elapsed();
        self.output.get_mut().deadline = self.input.deadline;
        result
    }

    fn finish(&mut self) -> Result<(), WorkerError> {
        match self.output.read(&mut [0]) {
            Ok(0) => self.await_exit(),
            Ok(_) => Err(WorkerError::Invalid("it went on after its last message".into())),
            Err(error) => Err(self.explain(&error)),
        }
    }

    fn await_exit(&mut self) -> Result<(), WorkerError> {
        loop {
            let is_overdue = self.input.is_overdue();
            match self.process.end(&self.errors, self.seconds) {
                Some(end) => return end,
                None if is_overdue => return Err(WorkerError::TimedOut(self.seconds)),
                None => std::thread::sleep(EXIT_POLL),
            }
        }
    }

    fn explain(&mut self, error: &io::Error) -> WorkerError {
        match error.kind() {
            ErrorKind::FileTooLarge => WorkerError::Flooded,
            ErrorKind::InvalidData => WorkerError::Invalid(error.to_string().into()),
            _ => self.await_exit().err().unwrap_or(WorkerError::Invalid("it ended early".into())),
        }
    }
}

/// A pipe that does not wait past a deadline for a worker that is idle. One that is working, or
/// waits for a processor, is bounded by its processor time, so a busy machine fails no skill.
struct Timed<P> {
    pipe: P,
    deadline: Instant,
    worker: Pid,
}

impl<P: AsFd> Timed<P> {
    fn new(pipe: P, deadline: Instant, worker: Pid) -> io::Result<Self> {
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { pipe, deadline, worker })
    }

    fn is_overdue(&self) -> bool {
        Instant::now() >= self.deadline && !is_at_work(self.worker)
    }

    fn when_ready(
        &mut self,
        readiness: PollFlags,
        mut transfer: impl FnMut(&mut P) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            // Asked first, since a worker also falls idle by filling or emptying the pipe.
            let is_overdue = self.is_overdue();
            match transfer(&mut self.pipe) {
                Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
                Err(_) if is_overdue => return Err(ErrorKind::TimedOut.into()),
                Err(_) => {
                    let left = self.deadline.saturating_duration_since(Instant::now());
                    let timeout = PollTimeout::try_from(left.max(LATE_POLL));
                    let pipe = PollFd::new(self.pipe.as_fd(), readiness);
                    poll(&mut [pipe], timeout.unwrap_or(PollTimeout::MAX))?;
                }
                done => return done,
            }
        }
    }
}

impl Read for Timed<PipeReader> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::POLLIN, |pipe| pipe.read(buffer))
    }
}

impl Write for Timed<PipeWriter> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::POLLOUT, |pipe| pipe.write(buffer))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
