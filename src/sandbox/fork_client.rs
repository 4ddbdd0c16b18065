//! The supervisor's end of the fork server. It starts one when workers come thick and fast, and
//! ends it when they stop. Whenever there is none, for whatever reason, workers come by exec.

use std::io::{self, IoSlice, Read};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::socket::{ControlMessage, MsgFlags, sendmsg};
use nix::unistd::Pid;

use super::child::{Child, Pipes};
use super::{FORK_SERVER_FLAG, write_frame};
use crate::skill::Catalogue;

/// Starting a server costs about as much as it saves on this many workers.
const WORKERS_BEFORE_A_SERVER: usize = 32;
/// A longer pause ends a run of workers, so that an idle daemon is one small process.
const PAUSE: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Forks {
    state: Arc<Mutex<State>>,
    keeper: OnceLock<SyncSender<Order>>,
}

/// The command of a server to start, and a channel that is closed once that has been tried.
type Order = (Command, Option<SyncSender<()>>);

#[derive(Default)]
struct State {
    server: Option<Server>,
    /// How many workers were asked for since the last pause, and when the last of them was.
    run: usize,
    last: Option<Instant>,
}

impl State {
    fn has_paused(&self) -> bool {
        self.last.is_none_or(|last| last.elapsed() >= PAUSE)
    }
}

impl Forks {
    /// If so many `workers` are worth a server, waits for one.
    pub fn expect(&self, workers: usize, worker: impl FnOnce() -> Command) {
        if workers >= WORKERS_BEFORE_A_SERVER {
            let (tried, until_tried) = mpsc::sync_channel(0);
            let keeper = self.keeper.get_or_init(|| self.hire());
            if keeper.try_send((worker(), Some(tried))).is_ok() {
                let _closed = until_tried.recv();
            }
        }
    }

    /// `worker` gives the command that would start a worker by exec.
    pub fn fork(&self, worker: impl FnOnce() -> Command) -> Option<(Child, Pipes)> {
        let mut state = lock(&self.state);
        state.run = if state.has_paused() { 1 } else { state.run + 1 };
        state.last = Some(Instant::now());
        match state.server.as_mut().map(Server::fork) {
            Some(Ok(forked)) => return Some(forked),
            Some(Err(error)) => {
                tracing::debug!("the fork server failed: {error}");
                state.server = None;
            }
            // After a failure the tries grow rarer.
            None if (state.run / WORKERS_BEFORE_A_SERVER).is_power_of_two()
                && state.run.is_multiple_of(WORKERS_BEFORE_A_SERVER) =>
            {
                let keeper = self.keeper.get_or_init(|| self.hire());
                let _busy_or_gone = keeper.try_send((worker(), None));
            }
            None => {}
        }
        None
    }

    /// A worker dies with the thread that started its server, so one thread starts them all and
    /// lasts as long as the launcher.
    fn hire(&self) -> SyncSender<Order> {
        let (sender, commands) = mpsc::sync_channel(1);
        let state = Arc::clone(&self.state);
        let _or_do_without = thread::Builder::new().spawn(move || keep(&state, &commands));
        sender
    }
}

fn keep(state: &Mutex<State>, commands: &Receiver<Order>) {
    loop {
        let is_serving = lock(state).server.is_some();
        match commands.recv_timeout(if is_serving { PAUSE } else { Duration::MAX }) {
            Ok(_) if lock(state).server.is_some() => {}
            Ok((command, _tried)) => match Server::start(command) {
                Ok(server) => {
                    lock(state).server = Some(server);
                    tracing::debug!("the fork server is ready");
                }
                Err(error) => tracing::debug!("the fork server did not start: {error}"),
            },
            Err(RecvTimeoutError::Timeout) => {
                let mut state = lock(state);
                if state.has_paused() {
                    state.server = None;
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

impl Drop for Forks {
    fn drop(&mut self) {
        lock(&self.state).server = None;
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Dropping it kills the process, and none of the workers.
struct Server {
    socket: UnixStream,
    _process: Child,
}

impl Server {
    fn start(mut command: Command) -> io::Result<Self> {
        let (mut socket, its_end) = UnixStream::pair()?;
        let id = command.arg(FORK_SERVER_FLAG).stdin(OwnedFd::from(its_end)).spawn()?.id();
        let process = Child::new(Pid::from_raw(id.cast_signed()));
        drop(command);
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        write_frame(&socket, &Catalogue::added())?;
        socket.read_exact(&mut [0])?;
        Ok(Self { socket, _process: process })
    }

    fn fork(&mut self) -> io::Result<(Child, Pipes)> {
        let (pipes, its_ends) = Pipes::open()?;
        let ends = its_ends.each_ref().map(AsRawFd::as_raw_fd);
        let (byte, ends) = ([IoSlice::new(&[0])], [ControlMessage::ScmRights(&ends)]);
        sendmsg::<()>(self.socket.as_raw_fd(), &byte, &ends, MsgFlags::MSG_NOSIGNAL, None)?;
        let mut id = [0; 4];
        self.socket.read_exact(&mut id)?;
        // To `kill`, any other number means a whole group.
        let id = Some(i32::from_ne_bytes(id)).filter(|&id| id > 1);
        Ok((Child::new(Pid::from_raw(id.ok_or(io::ErrorKind::InvalidData)?)), pipes))
    }
}
