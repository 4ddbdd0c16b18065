//! Each attempt runs in a child process, free and then confined, so that it is known to
//! succeed but for the sandbox.

use std::net::UdpSocket;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use nix::sys::signal::kill;
use nix::unistd::{Pid, getppid};

use super::*;
use crate::sandbox::restrict_resources;
use crate::skill::Limits;

const SUCCEEDED: i32 = 0;
const REFUSED: i32 = 7;

fn act(attempt: &str, folder: &Path, parent: Pid) -> bool {
    match attempt {
        "compute" => vec![1_u8; 1 << 20].len() == 1 << 20,
        "random" => getrandom::fill(&mut [0; 8]).is_ok(),
        "overflow-stack" => recurse(0) > 0,
        "read-key" => fs::read(folder.join("private.pem")).is_ok(),
        "write-file" => fs::write(folder.join("planted"), "x").is_ok(),
        "open-socket" => UdpSocket::bind("127.0.0.1:0").is_ok(),
        "exec" => {
            let _returns_only_on_failure = Command::new("/bin/sh").args(["-c", ":"]).exec();
            false
        }
        "signal-parent" => kill(parent, Signal::SIGCONT).is_ok(),
        "exhaust-memory" => {
            Vec::<u8>::new().try_reserve(2 * Limits::default().worker_memory_bytes).is_ok()
        }
        other => panic!("no attempt called {other}"),
    }
}

fn recurse(depth: u64) -> u64 {
    if std::hint::black_box(depth) == u64::MAX { 0 } else { recurse(depth + 1) + 1 }
}

#[test]
#[ignore = "the child process of the tests below"]
fn child() {
    let Ok(attempt) = env::var("ATTEMPT") else { return };
    let folder = env::current_dir().unwrap();
    let parent = getppid();
    match env::var("LAYERS").unwrap().as_str() {
        "none" => {}
        "landlock" => deny_files_ports_and_signals().unwrap(),
        _ => {
            restrict_resources(&Limits::default()).unwrap();
            confine().unwrap();
        }
    }
    let code = if act(&attempt, &folder, parent) { SUCCEEDED } else { REFUSED };
    // SAFETY: ends the process at once, since the test harness could not finish when confined.
    unsafe { libc::_exit(code) }
}

fn run(attempt: &str, layers: &str) -> ExitStatus {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("private.pem"), "key").unwrap();
    Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "sandbox::confine::tests::child"])
        // With one arena, the harness's thread allocates as a worker's only thread does.
        .envs([("ATTEMPT", attempt), ("LAYERS", layers), ("MALLOC_ARENA_MAX", "1")])
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .status()
        .unwrap()
}

#[test]
fn a_confined_worker_can_still_compute() {
    assert_eq!(run("compute", "all").code(), Some(SUCCEEDED));
    assert_eq!(run("random", "all").code(), Some(SUCCEEDED));
}

#[test]
fn a_crash_is_not_taken_for_the_filters_doing() {
    assert_eq!(run("overflow-stack", "all").signal(), Some(libc::SIGSEGV));
}

#[test]
fn a_confined_worker_is_killed_for_reaching_out() {
    for attempt in ["read-key", "write-file", "open-socket", "exec", "signal-parent"] {
        assert_eq!(run(attempt, "none").code(), Some(SUCCEEDED), "{attempt}, free");
        assert_eq!(run(attempt, "all").signal(), Some(libc::SIGSYS), "{attempt}, confined");
    }
}

#[test]
fn landlock_alone_keeps_it_from_files_and_programs() {
    for attempt in ["read-key", "write-file", "exec"] {
        assert_eq!(run(attempt, "landlock").code(), Some(REFUSED), "{attempt}");
    }
}

#[test]
fn a_confined_worker_cannot_take_more_memory_than_its_limit() {
    assert_eq!(run("exhaust-memory", "none").code(), Some(SUCCEEDED));
    assert_eq!(run("exhaust-memory", "all").code(), Some(REFUSED));
}
