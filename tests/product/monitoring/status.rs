//! `status`, with a daemon and without.

use serde_json::{Value, json};

use crate::common::daemon::Daemon;
use crate::common::server::{Server, respond};
use crate::common::{Scratch, THEFT};

fn status(scratch: &Scratch) -> Value {
    scratch.run("status --vault vault --json").json()
}

#[test]
fn it_counts_what_is_in_each_part_of_the_vault() {
    let scratch = Scratch::new();
    scratch.run("status --vault vault").expect(2).says("no vault");
    scratch.skill("skills/notes", "Sort them.");
    scratch.skill("skills/thief", THEFT);
    scratch.skill("skills/other", &format!("{THEFT}/other"));
    scratch.run("certify skills --vault vault").expect(1);
    scratch.run("quarantine reject other --vault vault --reason theft").expect(0);
    scratch.skill("vault/inbound/waiting", "Sort them.");
    scratch.write("vault/inbound/half.zip.part", "");

    let status = status(&scratch);
    for (pointer, expected) in [
        ("/ok", json!(true)),
        ("/daemon/state", json!("absent")),
        ("/inbound/drops", json!(1)),
        ("/certified", json!(1)),
        ("/quarantine/blocked", json!(1)),
        ("/quarantine/decided", json!(1)),
        ("/ledger/events/blocked", json!(2)),
        ("/policy/digest", scratch.certificate("notes")["policy"].take()),
    ] {
        assert_eq!(status.pointer(pointer), Some(&expected), "{pointer}");
    }
    let text = scratch.run("status --vault vault").expect(0).says("not running");
    text.says("1 undecided (1 blocked)").says(&status["key"].as_str().unwrap()[..16]);
}

#[test]
fn a_damaged_part_is_named_and_hides_no_other() {
    let scratch = Scratch::new();
    scratch.skill("notes", "Sort them.");
    scratch.certify("notes");
    scratch.write("vault/state/ledger.sqlite", "This is no database, whatever its name says.");
    scratch.write("vault/quarantine/\x1b[2J.json", "{");
    let run = scratch.run("status --vault vault").expect(1).says("ledger      unknown");
    run.says("1 skill").says("cannot open the ledger").says(r"\u{1b}[2J.json");
    let metrics = scratch.run("status --vault vault --metrics").says("vault_skills_problems 2");
    assert!(!metrics.stdout.contains("ledger"));
}

#[test]
fn it_shows_the_daemons_own_policy_queue_and_model() {
    let scratch = Scratch::new();
    let model = Server::start(|_, _, to| respond(to, "404 Gone", ""));
    scratch.write("policy.toml", "version = 1");
    scratch.skill("vault/inbound/notes", "Sort the tasks by their date, and then show the list.");
    let flags =
        format!("--rescan-seconds 1 --policy policy.toml --model tiny --endpoint {}", model.url);
    let daemon = Daemon::start(&scratch, &flags);
    daemon.until(|| status(&scratch)["daemon"]["retrying"] == 1);
    assert_eq!(status(&scratch)["models"]["rebuild"]["model"], "tiny");
    scratch.run("status --vault vault").expect(1).says("watching for").says("policy.toml");
    scratch.run("health --vault vault").expect(1).says("drops wait for the model");
    scratch.run("report --vault vault").says(r#"<tbody data-standing="deferred""#);

    scratch.write("policy.toml", "version = 1\nno_such_key = 1");
    daemon.until(|| !status(&scratch)["policy"]["refused"].is_null());
    scratch.run("status --vault vault").expect(1).says("still in force").says("no_such_key");
    // Not a kill, after which a call that was under way stays counted.
    daemon.signal(nix::sys::signal::Signal::SIGTERM);
    daemon.until(|| daemon.state() == 'Z');
    assert_eq!(status(&scratch)["models"], json!({}));
}

#[test]
fn it_reads_what_a_daemon_of_the_first_release_wrote() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--rescan-seconds 3600");
    daemon.until(|| scratch.path("vault/state/daemon.json").exists());
    scratch.write("vault/state/daemon.json", include_str!("samples/daemon-v1.json"));
    let run = scratch.run("status --vault vault").expect(0);
    run.says("release 0.1.0").says("policy.toml, digest").says("rebuild: small:1b");
}
