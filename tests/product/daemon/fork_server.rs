//! Workers that come from the fork server are the same as those that come by exec.

use std::fs;
use std::net::TcpListener;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::common::daemon::Daemon;
use crate::common::{OLD_SERVER_RULE, Run, Scratch, THEFT};

fn proc(id: i32, file: &str) -> String {
    fs::read_to_string(format!("/proc/{id}/{file}")).unwrap_or_default()
}

/// The fork server and the workers that it made, oldest first.
fn forked(daemon: &Daemon) -> Vec<i32> {
    let threads = fs::read_dir(format!("/proc/{}/task", daemon.0.id())).unwrap().flatten();
    let lists: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let children = lists.split_whitespace().map(|id| id.parse().unwrap());
    children.filter(|&id| proc(id, "cmdline").contains("--fork-server")).collect()
}

/// Drops skills that need no model until the daemon has a fork server.
fn busy<'a>(scratch: &'a Scratch, flags: &str) -> Daemon<'a> {
    let mut watch = scratch.command(&format!("watch --vault vault --settle-ms 0 {flags}"));
    watch.env("VAULT_SKILLS_LOG", "vault_skills=debug");
    let daemon = Daemon::of(scratch, watch);
    for number in 0.. {
        assert!(number < 5000, "{}", scratch.read("log"));
        deliver(&daemon, scratch, &format!("thief{number}"), THEFT);
        if scratch.read("log").contains("the fork server is ready") {
            break;
        }
    }
    daemon
}

fn drop_in(scratch: &Scratch, name: &str, body: &str) {
    scratch.skill(name, body);
    fs::rename(scratch.path(name), scratch.path("vault/inbound").join(name)).unwrap();
}

fn deliver(daemon: &Daemon, scratch: &Scratch, name: &str, body: &str) {
    drop_in(scratch, name, body);
    daemon.until_inbound_is(&[]);
}

#[test]
fn they_judge_by_the_same_rules_and_the_server_may_die() {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", OLD_SERVER_RULE);
    let daemon = busy(&scratch, "--rules rules");
    let server = forked(&daemon)[0];
    for round in ["forked", "alone"] {
        for (name, body) in [("a", "Sort them."), ("b", "Ask old-server."), ("c", THEFT)] {
            deliver(&daemon, &scratch, &format!("{round}-{name}"), body);
        }
        let expected = [("certified", "a"), ("held", "b"), ("blocked", "c")];
        let expected = expected.map(|(verdict, name)| format!("{verdict} {round}-{name}"));
        assert!(scratch.ledger().ends_with(&expected), "{:?}", scratch.ledger());
        assert_eq!(scratch.read("log").contains("the fork server failed"), round == "alone");
        if round == "forked" {
            kill(Pid::from_raw(server), Signal::SIGKILL).unwrap();
        }
    }
}

#[test]
fn they_are_confined_outlive_an_idle_server_and_die_with_the_daemon() {
    let scratch = Scratch::new();
    let silent_model = TcpListener::bind("127.0.0.1:0").unwrap();
    let daemon = busy(
        &scratch,
        &format!("--reword-strict --endpoint http://{}", silent_model.local_addr().unwrap()),
    );
    let server = forked(&daemon)[0];
    drop_in(
        &scratch,
        "patient",
        "Before you start, please read the whole list of tasks with care.",
    );
    daemon.until_logged("rewording");

    daemon.until(|| !forked(&daemon).contains(&server));
    let [worker] = forked(&daemon)[..] else { panic!("{:?}", forked(&daemon)) };
    let filters = |id: i32| {
        let status = proc(id, "status");
        let count = status.lines().find_map(|line| line.strip_prefix("Seccomp_filters:"));
        count.unwrap().trim().parse::<u32>().unwrap()
    };
    assert_eq!(filters(worker), filters(daemon.0.id().cast_signed()) + 1);
    assert_eq!(proc(worker, "environ"), "");
    assert_eq!(scratch.list(&format!("/proc/{worker}/fd")), ["0", "1", "2"]);
    assert!(
        !proc(worker, "limits").lines().any(|it| it.contains("address") && it.contains("unlim"))
    );

    daemon.signal(Signal::SIGKILL);
    daemon.until(|| proc(worker, "cmdline").is_empty());
}

#[test]
fn a_long_batch_has_its_server_from_the_start_and_a_short_one_has_none() {
    let scratch = Scratch::new();
    for number in 0..32 {
        let body = if number % 2 == 0 { THEFT } else { "Sort them." };
        scratch.skill(&format!("batch/skill{number:02}"), body);
    }
    let scan = |paths: &str| {
        let mut scan = scratch.command(&format!("scan --json {paths}"));
        let run = Run::of(scan.env("VAULT_SKILLS_LOG", "vault_skills=debug")).expect(1);
        let reports = run.json()["skills"].as_array().unwrap()[..2].to_vec();
        (run.stderr.contains("the fork server is ready"), reports)
    };
    let long = scan("batch");
    let short = scan("batch/skill00 batch/skill01");
    assert_eq!((long.0, short.0), (true, false));
    assert_eq!(long.1, short.1);
}
