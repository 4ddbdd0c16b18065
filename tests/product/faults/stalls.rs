//! One skill's failure must not hold up the others.

use std::sync::mpsc;

use crate::common::daemon::Daemon;
use crate::common::rewording::scripted::{MODEL, honest_reply};
use crate::common::server::{Server, respond};
use crate::common::{Scratch, THEFT};

#[test]
fn a_skill_that_kills_its_worker_every_time_is_held_once() {
    let scratch = Scratch::new();
    // Its syntax tree takes more memory than the limit leaves beside the debug build itself.
    scratch.skill("vault/inbound/greedy", "Sort them.");
    scratch.write("vault/inbound/greedy/table.py", format!("x = [{}]\n", "[],".repeat(330_000)));
    let limit = "--limit worker_memory_bytes=160000000";
    let daemon = Daemon::start(&scratch, &format!("--settle-ms 100 --jobs 1 {limit}"));
    daemon.until_inbound_is(&[]);
    daemon.publish_new("modest");
    assert_eq!(scratch.ledger(), ["held greedy", "certified modest"]);
    scratch.run("quarantine show greedy --vault vault").says("the worker died");
    let retry = format!("quarantine retry greedy --vault vault {limit}");
    scratch.run(&retry).expect(1).says("the worker died");
}

#[test]
fn a_new_skill_is_rebuilt_while_another_writer_holds_the_lock() {
    let scratch = Scratch::new();
    let model =
        Server::start(|request, _, stream| respond(stream, "200 OK", honest_reply(request)));
    let flags = format!("--settle-ms 100 --model {MODEL} --endpoint {}", model.url);
    let daemon = Daemon::start(&scratch, &flags);
    let lock = std::fs::File::open(scratch.path("vault/state/vault.lock")).unwrap();
    lock.lock().unwrap();
    // Each has the other's name nested in it, which shows only once one is in service.
    for (folder, nested, team) in [("a", "b", "red"), ("b", "a", "blue")] {
        let prose = format!("If the list is missing, show the result to the user of team {team}.");
        scratch.skill(&format!("ready/{folder}"), &prose);
        scratch.skill(&format!("ready/{folder}/{nested}"), "Sort them.");
        let inbound = scratch.path(format!("vault/inbound/{folder}"));
        std::fs::rename(scratch.path(format!("ready/{folder}")), inbound).unwrap();
    }
    let was_asked = |team| format!("{:?}", model.requests()).contains(team);
    daemon.until(|| was_asked("team red") && was_asked("team blue"));
    assert_eq!(scratch.published(), [""; 0]);

    drop(lock);
    daemon.until_inbound_is(&[]);
    let ledger = scratch.ledger();
    assert!(
        ledger == ["certified a", "held b"] || ledger == ["certified b", "held a"],
        "{ledger:?}"
    );
}

#[test]
fn a_stalled_model_holds_up_only_the_skills_that_need_it() {
    let (stall, stalled) = mpsc::channel::<()>();
    let model = Server::start(move |request, _, stream| {
        // Returns once the sender is gone.
        let _ = stalled.recv();
        respond(stream, "200 OK", honest_reply(request))
    });
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        let prose = format!("If the list is missing, show the result to the user of team {name}.");
        scratch.skill(&format!("vault/inbound/{name}"), &prose);
    }
    let mut watch = scratch.command("watch --vault vault --settle-ms 100 --jobs 1");
    watch.envs([("CDR_MODEL", MODEL), ("CDR_ENDPOINT", &model.url), ("CDR_TIMEOUT", "3600")]);
    let daemon = Daemon::of(&scratch, watch);
    daemon.until(|| !model.requests().is_empty());

    scratch.skill("vault/inbound/thief", THEFT);
    daemon.until_inbound_is(&["a", "b", "c"]);
    assert_eq!(scratch.ledger(), ["blocked thief"]);
    scratch.run("health --vault vault").expect(0);

    drop(stall);
    daemon.until_inbound_is(&[]);
    assert_eq!(scratch.published(), ["a", "b", "c"]);
    assert_eq!(scratch.ledger().len(), 4);
    assert_eq!(scratch.certificate("c")["rebuild"]["level"], "model");
}
