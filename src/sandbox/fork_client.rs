//! The supervisor's end of the fork server. It starts one after 32 workers with no gap of 5 seconds,
//! and ends it at the next such gap. Whenever there is none, workers come by exec.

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
use crate::skill::Rules;

/// Starting a server costs about as much as it saves on this many workers.
const WORKERS_BEFORE_A_SERVER: usize = 32;
/// A longer pause ends a run of workers, so that an idle daemon is one small process.
const PAUSE: Duration = Duration::from_secs(5);
const SERVER_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Forks {
    state: Arc<Mutex<State>>,
    starter: OnceLock<SyncSender<StartRequest>>,
}

struct StartRequest {
    command: Command,
    rules: Arc<Rules>,
    /// Closed once the start has been tried.
    _tried: Option<SyncSender<()>>,
}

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
    pub fn expect(&self, workers: usize, rules: &Arc<Rules>, worker: impl FnOnce() -> Command) {
        if workers >= WORKERS_BEFORE_A_SERVER {
            let (tried, until_tried) = mpsc::sync_channel(0);
            if self.request_server(worker(), rules, Some(tried)) {
                let _closed = until_tried.recv();
            }
        }
    }

    /// `worker` gives the command that would start a worker by exec.
    pub fn fork(
        &self,
        rules: &Arc<Rules>,
        worker: impl FnOnce() -> Command,
    ) -> Option<(Child, Pipes)> {
        let mut state = lock(&self.state);
        // A server has its rules compiled in, so other rules start a new run.
        if state.server.take_if(|server| !Arc::ptr_eq(&server.rules, rules)).is_some() {
            state.run = 0;
        }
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
                self.request_server(worker(), rules, None);
            }
            None => {}
        }
        None
    }

    /// False if the starter thread is busy or gone.
    fn request_server(
        &self,
        command: Command,
        rules: &Arc<Rules>,
        tried: Option<SyncSender<()>>,
    ) -> bool {
        let request = StartRequest { command, rules: Arc::clone(rules), _tried: tried };
        self.starter.get_or_init(|| self.spawn_starter()).try_send(request).is_ok()
    }

    /// A worker dies with the thread that started its server, so one thread starts them all and
    /// lasts as long as the launcher.
    fn spawn_starter(&self) -> SyncSender<StartRequest> {
        let (sender, requests) = mpsc::sync_channel(1);
        let state = Arc::clone(&self.state);
        let _or_do_without =
            thread::Builder::new().spawn(move || start_and_stop_servers(&state, &requests));
        sender
    }
}

fn start_and_stop_servers(state: &Mutex<State>, requests: &Receiver<StartRequest>) {
    loop {
        let is_serving = lock(state).server.is_some();
        match requests.recv_timeout(if is_serving { PAUSE } else { Duration::MAX }) {
            Ok(_) if lock(state).server.is_some() => {}
            Ok(StartRequest { command, rules, _tried }) => match Server::start(command, rules) {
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
    rules: Arc<Rules>,
    _process: Child,
}

impl Server {
    fn start(mut command: Command, rules: Arc<Rules>) -> io::Result<Self> {
        let (mut socket, its_end) = UnixStream::pair()?;
        let id = command.arg(FORK_SERVER_FLAG).stdin(OwnedFd::from(its_end)).spawn()?.id();
        let process = Child::new(Pid::from_raw(id.cast_signed()));
        drop(command);
        socket.set_read_timeout(Some(SERVER_TIMEOUT))?;
        socket.set_write_timeout(Some(SERVER_TIMEOUT))?;
        write_frame(&socket, &rules.added())?;
        socket.read_exact(&mut [0])?;
        Ok(Self { socket, rules, _process: process })
    }

    fn fork(&mut self) -> io::Result<(Child, Pipes)> {
        let (pipes, its_ends) = Pipes::open()?;
        let ends = its_ends.each_ref().map(AsRawFd::as_raw_fd);
        let byte = [IoSlice::new(&[0])];
        let ends = [ControlMessage::ScmRights(&ends)];
        sendmsg::<()>(self.socket.as_raw_fd(), &byte, &ends, MsgFlags::MSG_NOSIGNAL, None)?;
        let mut id = [0; 4];
        self.socket.read_exact(&mut id)?;
        // To `kill`, any other number means a whole group.
        let id = Some(i32::from_ne_bytes(id)).filter(|&id| id > 1);
        Ok((Child::new(Pid::from_raw(id.ok_or(io::ErrorKind::InvalidData)?)), pipes))
    }
}
