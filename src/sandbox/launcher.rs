//! Starting workers: the first few by a fresh exec, and a long run of them from a fork server.

use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use nix::unistd::Pid;

use super::child::{Child, Pipes};
use super::fork_client::Forks;
use super::{Job, Worker};
use crate::skill::Rules;

/// The first argument that makes the binary a worker.
pub const WORKER_COMMAND: &str = "__worker";
pub const UNCONFINED_FLAG: &str = "--no-sandbox";
pub const FORK_SERVER_FLAG: &str = "--fork-server";

pub struct Launcher {
    program: PathBuf,
    arguments: Vec<String>,
    forks: Forks,
}

impl Launcher {
    pub fn this_program(confined: bool) -> io::Result<Self> {
        // The link still leads to this very binary after an upgrade has replaced the file.
        let own = PathBuf::from("/proc/self/exe");
        let program = if own.exists() { own } else { std::env::current_exe()? };
        let flag = (!confined).then_some(UNCONFINED_FLAG);
        Ok(Self::of(program, [WORKER_COMMAND].into_iter().chain(flag)))
    }

    /// A stand-in worker, for tests of the supervisor.
    #[cfg(test)]
    pub fn script(script: &str) -> Self {
        Self::of("/bin/sh".into(), ["-c", script])
    }

    fn of<'a>(program: PathBuf, arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            program,
            arguments: arguments.into_iter().map(String::from).collect(),
            forks: Forks::default(),
        }
    }

    /// Says that about so many workers are to follow.
    pub fn expect(&self, workers: usize, rules: &Arc<Rules>) {
        self.forks.expect(workers, rules, || self.command());
    }

    /// A confined worker that waits for the task's input. An error here is the machine's fault,
    /// never the skill's: none of it has been sent yet.
    pub fn start(&self, job: &Job, rules: &Arc<Rules>) -> io::Result<Worker> {
        if let Some((child, pipes)) = self.forks.fork(rules, || self.command()) {
            return Worker::start(child, pipes, job, &[]);
        }
        let (pipes, [input, output, errors]) = Pipes::open()?;
        let id = self.command().stdin(input).stdout(output).stderr(errors).spawn()?.id();
        let child = Child::new(Pid::from_raw(id.cast_signed()));
        Worker::start(child, pipes, job, rules.added())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).env_clear().stdout(Stdio::null()).stderr(Stdio::null());
        command
    }
}
