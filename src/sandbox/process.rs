//! The supervisor's end: starting a worker, and trusting nothing about how it behaves.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use serde::Serialize;

use super::{Event, Job, read_frame, write_frame};
use crate::skill::{Catalogue, Escaped};

/// The first argument that makes the binary a worker.
pub const WORKER_COMMAND: &str = "__worker";
pub const UNCONFINED_FLAG: &str = "--no-sandbox";

/// What a reply may hold beyond files: findings, names and prompts.
const REPORT_BYTES: usize = 32 * 1024 * 1024;
/// A small event takes more room in memory than on the wire.
const EVENT_OVERHEAD_BYTES: usize = 256;
const EXIT_POLL: Duration = Duration::from_micros(100);

#[derive(Debug, thiserror::Error)]
pub enum WorkerError {
    #[error("the worker ran past the limit worker_seconds = {0}")]
    TimedOut(usize),
    #[error("the worker died ({0}); it may have met the limit worker_memory_bytes")]
    Died(String),
    #[error("the worker sent more than any skill needs")]
    Flooded,
    #[error("the worker's reply is not valid: {0}")]
    Lied(Escaped),
    #[error("{0}")]
    Failed(Escaped),
}

/// How workers are started.
#[derive(Clone, Debug)]
pub struct Launcher {
    program: PathBuf,
    arguments: Vec<String>,
}

impl Launcher {
    pub fn this_program(confined: bool) -> io::Result<Self> {
        // The link still leads to this very binary after an upgrade has replaced the file.
        let own = PathBuf::from("/proc/self/exe");
        let program = if own.exists() { own } else { std::env::current_exe()? };
        let flag = (!confined).then_some(UNCONFINED_FLAG);
        let arguments = [WORKER_COMMAND].into_iter().chain(flag).map(String::from).collect();
        Ok(Self { program, arguments })
    }

    /// A stand-in worker, for tests of the supervisor.
    #[cfg(test)]
    pub fn script(script: &str) -> Self {
        Self { program: "/bin/sh".into(), arguments: vec!["-c".into(), script.into()] }
    }

    /// An error here is the machine's fault, never the skill's: none of it has been sent yet.
    pub fn start(&self, job: &Job) -> io::Result<Worker> {
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let process = Reaped(child);
        let (input, output) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        let seconds = job.limits.worker_seconds;
        let deadline = Instant::now().checked_add(Duration::from_secs(seconds as u64));
        let deadline = deadline.ok_or(ErrorKind::InvalidInput)?;
        let mut worker = Worker {
            process,
            input: Timed::new(input, deadline)?,
            output: BufReader::new(Timed::new(output, deadline)?),
            allowance: job
                .limits
                .drop_bytes
                .max(job.limits.skill_bytes)
                .saturating_add(REPORT_BYTES),
            seconds,
        };
        match worker.send(&(job, Catalogue::added())).and_then(|()| worker.receive()) {
            Ok(Some(Event::Ready)) => Ok(worker),
            Ok(_) => Err(io::Error::other("the worker did not say that it was ready")),
            Err(error) => Err(io::Error::other(error)),
        }
    }
}

/// A running worker. Dropping it kills the process.
pub struct Worker {
    process: Reaped,
    input: Timed<ChildStdin>,
    output: BufReader<Timed<ChildStdout>>,
    allowance: usize,
    seconds: usize,
}

impl Worker {
    pub fn send(&mut self, message: &impl Serialize) -> Result<(), WorkerError> {
        write_frame(&mut self.input, message).map_err(|error| self.explain(&error))
    }

    /// The next event, or `None` once the worker has said `Done` and exited cleanly.
    pub fn receive(&mut self) -> Result<Option<Event>, WorkerError> {
        self.allowance =
            self.allowance.checked_sub(EVENT_OVERHEAD_BYTES).ok_or(WorkerError::Flooded)?;
        match read_frame(&mut self.output, &mut self.allowance) {
            Ok(Event::Done) => self.finish().map(|()| None),
            Ok(Event::Failed(cause)) => Err(WorkerError::Failed(cause)),
            Ok(event) => Ok(Some(event)),
            Err(error) => Err(self.explain(&error)),
        }
    }

    /// Runs `wait` with the worker's clock stopped.
    pub fn off_the_clock<T>(&mut self, wait: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = wait();
        self.input.deadline += start.elapsed();
        self.output.get_mut().deadline = self.input.deadline;
        result
    }

    fn finish(&mut self) -> Result<(), WorkerError> {
        match self.output.read(&mut [0]) {
            Ok(0) => self.await_exit(),
            Ok(_) => Err(WorkerError::Lied("it went on after its last message".into())),
            Err(error) => Err(self.explain(&error)),
        }
    }

    fn await_exit(&mut self) -> Result<(), WorkerError> {
        while Instant::now() < self.input.deadline {
            match self.process.0.try_wait() {
                Ok(None) => std::thread::sleep(EXIT_POLL),
                Ok(Some(status)) if status.success() => return Ok(()),
                Ok(Some(status)) => return Err(WorkerError::Died(status.to_string())),
                Err(error) => return Err(WorkerError::Died(error.to_string())),
            }
        }
        Err(WorkerError::TimedOut(self.seconds))
    }

    fn explain(&mut self, error: &io::Error) -> WorkerError {
        match error.kind() {
            ErrorKind::FileTooLarge => WorkerError::Flooded,
            ErrorKind::InvalidData => WorkerError::Lied(error.to_string().into()),
            _ => self.await_exit().err().unwrap_or(WorkerError::Lied("it ended early".into())),
        }
    }
}

struct Reaped(Child);

impl Drop for Reaped {
    fn drop(&mut self) {
        // Either fails only for a process that is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A pipe that never blocks past a deadline.
struct Timed<P> {
    pipe: P,
    deadline: Instant,
}

impl<P: AsFd> Timed<P> {
    fn new(pipe: P, deadline: Instant) -> io::Result<Self> {
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self { pipe, deadline })
    }

    fn when_ready(
        &mut self,
        readiness: PollFlags,
        mut transfer: impl FnMut(&mut P) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            let left =
                self.deadline.checked_duration_since(Instant::now()).ok_or(ErrorKind::TimedOut)?;
            match transfer(&mut self.pipe) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    let timeout = PollTimeout::try_from(left).unwrap_or(PollTimeout::MAX);
                    poll(&mut [PollFd::new(self.pipe.as_fd(), readiness)], timeout)?;
                }
                result => return result,
            }
        }
    }
}

impl Read for Timed<ChildStdout> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::POLLIN, |pipe| pipe.read(buffer))
    }
}

impl Write for Timed<ChildStdin> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::POLLOUT, |pipe| pipe.write(buffer))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
