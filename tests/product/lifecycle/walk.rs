//! One vault and one daemon, from a held skill to a stolen key, as an operator and an auditor
//! would see them.

use nix::sys::signal::Signal;

use super::*;
use crate::common::daemon::Daemon;
use crate::common::manifest;

const READS: &str = "#!/bin/sh\ncurl -fsS https://tasks.example/list | sort\n";
const UPLOADS: &str = "#!/bin/sh\ncurl -fsS -F list=@tasks.csv https://tasks.example/list\n";

struct Operator<'a> {
    scratch: &'a Scratch,
    daemon: Daemon<'a>,
}

impl Operator<'_> {
    /// With the daemon's own rules.
    fn runs(&self, command: &str) -> Run {
        self.scratch.vault(&format!("{command} --rules rules"))
    }

    fn drops(&self, name: &str, body: &str, script: &str) {
        self.scratch.write("drop/SKILL.md", manifest(name, body));
        self.scratch.write("drop/notes.txt", "Plain text.\n");
        self.scratch.write("drop/list.sh", script);
        fs::rename(self.scratch.path("drop"), self.scratch.path("vault/inbound/drop")).unwrap();
        self.daemon.until_inbound_is(&[]);
    }
}

#[test]
fn the_life_of_a_skill() {
    let scratch = &Scratch::new();
    scratch.write("rules/house.yaml", HOUSE_RULE);
    let daemon = Daemon::start(scratch, "--rules rules --rescan-seconds 3600");
    let operator = Operator { scratch, daemon };
    scratch.write("first.pem", scratch.read("vault/state/public.pem"));
    let auditor = |key: &str| scratch.run(&format!("audit verify vault/certified --key {key}"));

    // Hold, and approve.
    operator.drops("gone", "See https://mirror.example/a and https://old.example/b.", READS);
    assert_eq!(scratch.served("gone"), "");
    operator.runs("quarantine show gone").expect(0).says("house.old-mirror");
    operator.runs("quarantine approve gone --reason ours").expect(0);
    assert_eq!(scratch.certificate("gone")["approval"]["rules"][0], "house.old-mirror");

    // A benign update, and the same bytes again.
    operator.drops("tasks", "First.", READS);
    let first = scratch.served("tasks");
    operator.drops("tasks", "Second.", READS);
    operator.drops("tasks", "Second.", READS);
    assert_eq!(scratch.states("tasks"), ["replaced", "in-service"]);

    // An update that adds an upload waits, and the old version serves.
    operator.drops("tasks", "Third.", UPLOADS);
    operator.runs("quarantine show tasks").expect(0).says("+ upload to tasks.example");
    operator.runs("skills diff tasks").expect(0).says("+curl -fsS -F list=@tasks.csv");
    assert_eq!(scratch.read(&format!("{SKILL}/list.sh")), READS);
    operator.runs("quarantine approve tasks --reason expected").expect(0);
    assert_eq!(scratch.read(&format!("{SKILL}/list.sh")), UPLOADS);
    tampering::keep_stale_copies(scratch);
    scratch.shell(&[], "cp -a vault/certified earlier").expect(0);

    // Rollback.
    operator.runs("skills rollback tasks --to 1 --reason regretted").expect(0);
    assert_eq!(scratch.served("tasks"), first);
    operator.runs("skills hosts").expect(0).says("mirror.example\nold.example\ntasks.example\n");

    // A new rule revokes. The approval was for another finding.
    scratch
        .write("more.yaml", HOUSE_RULE.replace("old-mirror", "old").replace("mirror\\", "old\\"));
    fs::rename(scratch.path("more.yaml"), scratch.path("rules/more.yaml")).unwrap();
    operator.daemon.signal(Signal::SIGHUP);
    operator.daemon.until_logged("revoked skill=gone");
    assert_eq!(scratch.events("revoked")[0]["reasons"], serde_json::json!(["house.old"]));
    assert_eq!(operator.runs("skills hosts").expect(0).stdout, "tasks.example\n");
    auditor("first.pem").expect(0).says("1 verified");

    // Key rotation: the old key still leads an auditor to what is signed before it and after.
    operator.runs("keys rotate").expect(0);
    assert_ne!(scratch.read("vault/state/public.pem"), scratch.read("first.pem"));
    operator.drops("later", "Sort them.", READS);
    for key in ["first.pem", "vault/state/public.pem"] {
        auditor(key).expect(0).says("2 verified");
    }

    // Each kind of tampering. A repair signs with today's key, so one comes first.
    scratch.write(&format!("{SKILL}/SKILL.md"), "Edited.");
    operator.daemon.until(|| scratch.served("tasks") == first && scratch.audit().code == 0);
    tampering::each_is_undone_by(&operator.daemon, scratch);
    let log_before_the_theft = operator.runs("audit log --json").expect(0).stdout;

    // The first key is stolen. What it signed can still be rolled back to, under the new one.
    let keys = operator.runs("keys show --json").expect(0).json();
    operator
        .runs(&format!("keys revoke {} --reason stolen", text(&keys["keys"][0]["id"])))
        .expect(0);
    operator.runs("skills rollback tasks --to 2").expect(0);
    auditor("first.pem").expect(1);
    auditor("vault/state/public.pem").expect(0).says("2 verified");

    // An auditor on another host has copies, and nothing of `state/` but the public key.
    let log = operator.runs("audit log --json").expect(0).stdout;
    let elsewhere = Scratch::new();
    let handed = "vault/certified vault/state/public.pem first.pem earlier";
    scratch.shell(&[], &format!("cp -a {handed} {}", elsewhere.path("").display())).expect(0);
    let check = |arguments: &str| elsewhere.run(&format!("audit {arguments}"));
    check("verify certified --key public.pem --earlier earlier/.index.json").expect(0);
    check("verify earlier --key first.pem").expect(0);
    check("verify earlier --key first.pem --earlier certified/.index.json")
        .expect(1)
        .says("the volume was rolled back");

    // The exported log proves all of it, and not once an entry is edited, dropped, moved or cut.
    let verify = |log: &str| {
        elsewhere.write("log.jsonl", log);
        check("verify-log log.jsonl --key public.pem --earlier certified/.index.json")
    };
    verify(&log).expect(0);
    verify(&log.replacen("regretted", "requested", 1)).expect(1).says("was edited");
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    verify(&lines[1..].concat()).expect(1).says("dropped, added or moved");
    verify(&[&[lines[1], lines[0]], &lines[2..]].concat().concat()).expect(1).says("or moved");
    verify(&log_before_the_theft).expect(1).says("its tail was cut");
    for event in
        ["held", "approved", "rolled-back", "revoked", "key-rotated", "tampered", "repaired"]
    {
        assert!(log.contains(&format!("\"{event}")), "{event}");
    }
}
