//! A daemon that dies, and a machine that is short of memory or time.

use std::sync::mpsc;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::*;
use crate::common::daemon::Daemon;
use crate::common::rewording::scripted::{MODEL, honest_reply};
use crate::common::server::{Server, respond};

const PROSE: &str = "If the list is missing, show the result to the user.";

/// A model that answers nothing until the sender is dropped, and the flags that name it.
fn stalled_model() -> (mpsc::Sender<()>, Server, String) {
    let (stall, stalled) = mpsc::channel::<()>();
    let model = Server::start(move |request, _, stream| {
        let _ = stalled.recv();
        respond(stream, "200 OK", honest_reply(request))
    });
    let flags =
        format!("--settle-ms 0 --model {MODEL} --endpoint {} --model-timeout 3600", model.url);
    (stall, model, flags)
}

fn workers(daemon: &Daemon) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{}/task", daemon.0.id())).unwrap().flatten();
    let lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    let ids = lists.collect::<Vec<_>>().join(" ");
    ids.split_whitespace().map(|id| Pid::from_raw(id.parse().unwrap())).collect()
}

/// Ends a daemon with this signal once it has had `tasks` in hand for a while.
fn end_with_a_drop_in_hand(scratch: &Scratch, signal: Signal) {
    let (_stall, model, flags) = stalled_model();
    let mut daemon = Daemon::start(scratch, &flags);
    daemon.until(|| !model.requests().is_empty());
    let marks = || fs::read_to_string(scratch.path("vault/state/daemon.drops.json"));
    daemon.until(|| marks().map_or(true, |marks| marks.contains("0}")));
    daemon.signal(signal);
    daemon.0.wait().unwrap();
}

#[test]
fn a_drop_that_was_in_hand_at_a_death_is_tried_alone_and_then_held() {
    let scratch = Scratch::new();
    scratch.deliver("tasks", "tasks", PROSE);
    end_with_a_drop_in_hand(&scratch, Signal::SIGKILL);
    scratch.on_vault("status").expect(1).says("died with a drop in hand");
    end_with_a_drop_in_hand(&scratch, Signal::SIGKILL);
    assert!(scratch.read("log").contains("tried alone"));

    let daemon = Daemon::start(&scratch, "--settle-ms 0 --other-settings");
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["held tasks"]);
    scratch.on_vault("quarantine show tasks").expect(0).says("daemon.died");
    scratch.on_vault("quarantine retry tasks").expect(0);
    daemon.until(|| scratch.on_vault("status").code == 0);
    assert_eq!(scratch.published(), ["tasks"]);
}

#[test]
fn a_daemon_that_is_told_to_stop_holds_nothing_against_its_drop() {
    let scratch = Scratch::new();
    scratch.deliver("tasks", "tasks", PROSE);
    (0..2).for_each(|_| end_with_a_drop_in_hand(&scratch, Signal::SIGTERM));
    Daemon::start(&scratch, "--settle-ms 0 --other-settings").until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified tasks"]);
}

#[test]
fn a_drop_whose_worker_is_killed_in_company_is_tried_again_alone() {
    let scratch = Scratch::new();
    let (stall, model, flags) = stalled_model();
    scratch.deliver("tasks", "tasks", PROSE);
    let daemon = Daemon::start(&scratch, &flags);
    daemon.until(|| !model.requests().is_empty());
    // As the kernel does when memory runs out.
    workers(&daemon).into_iter().for_each(|worker| kill(worker, Signal::SIGKILL).unwrap());
    drop(stall);
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.ledger(), ["certified tasks"]);
}

#[test]
fn a_worker_that_runs_out_of_time_revokes_nothing() {
    let scratch = Scratch::new();
    let prose =
        |number| format!("Sort list {number} by its date, and then show the oldest task.\n\n");
    scratch.write("heavy/guide.md", (0..60_000).map(prose).collect::<String>());
    let certify = "certify heavy --limit worker_seconds=600";
    scratch.skill("heavy", "Sort them.");
    scratch.on_vault(certify).expect(0);
    ["light", "other"]
        .into_iter()
        .for_each(|name| _ = scratch.submit(name, "Sort them.").expect(0));
    let recheck = scratch.on_vault("skills recheck heavy --limit worker_seconds=1");
    assert_eq!(scratch.published(), ["heavy", "light", "other"], "{}", recheck.stdout);
    recheck.expect(1).says("unchecked  heavy");
}
