//! A running `watch`, which is killed when it goes out of scope.

use std::fs;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::Scratch;

/// Only a bound on a hung test; nothing here asserts on speed.
const HANG_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Daemon<'a>(pub Child, &'a Scratch);

impl<'a> Daemon<'a> {
    pub fn start(scratch: &'a Scratch, flags: &str) -> Self {
        Self::of(scratch, scratch.command(&format!("watch --vault vault {flags}")))
    }

    /// Its log goes to the file `log`.
    pub fn of(scratch: &'a Scratch, watch: Command) -> Self {
        let daemon = Self::spawn(scratch, watch);
        daemon.until_logged("watching");
        daemon
    }

    /// The same, without waiting for it to come up.
    pub fn spawn(scratch: &'a Scratch, mut watch: Command) -> Self {
        Self(watch.stderr(fs::File::create(scratch.path("log")).unwrap()).spawn().unwrap(), scratch)
    }

    /// As the kernel has it: `T` when stopped, `Z` once ended.
    pub fn state(&self) -> char {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        stat.rsplit_once(") ").unwrap().1.chars().next().unwrap()
    }

    #[track_caller]
    pub fn until(&self, condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(start.elapsed() < HANG_TIMEOUT, "{}", self.1.read("log"));
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn until_logged(&self, text: &str) {
        self.until(|| self.1.read("log").contains(text));
    }

    #[track_caller]
    pub fn until_inbound_is(&self, names: &[&str]) {
        self.until(|| self.1.list("vault/inbound") == names);
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id().try_into().unwrap()), signal).unwrap();
    }

    /// Drops a new skill and waits for it to be published. By then the daemon has had its chance
    /// to take any earlier drop.
    pub fn publish_new(&self, name: &str) {
        self.1.skill(&format!("vault/inbound/{name}"), "Sort them.");
        self.until(|| self.1.path("vault/certified").join(name).exists());
        self.until(|| {
            !self.1.list("vault/inbound").iter().any(|it| it == name || it.starts_with(".vault"))
        });
    }
}

impl Drop for Daemon<'_> {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
