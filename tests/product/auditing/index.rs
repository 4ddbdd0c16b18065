//! What the signed index shows that certificates cannot.

use super::{INDEX, forge, publish, reopen, sh, vault_of};
use crate::common::daemon::Daemon;
use crate::common::{Scratch, manifest};

const GUARD: &str = "guard --key vault/state/public.pem vault/certified";

#[test]
fn audit_and_guard_notice_each_change_to_what_is_in_service() {
    let scratch = vault_of(&["tasks", "notes"]);
    sh(&scratch, "cp -a vault/certified before");
    publish(&scratch, "tasks", "Second version.");
    publish(&scratch, "late", "Sort them.");
    scratch.run("certify tasks --vault other").expect(0);
    sh(&scratch, "cp -a vault/certified sound");

    for (tamper, problem) in [
        ("rm -r notes", "notes: it is in service, and was removed"),
        ("rm -r tasks; cp -a ../../before/tasks .", "tasks: it is not the version in service"),
        ("cp ../../before/.index.json .", "late: it is not in service"),
        ("rm .index.json", "valid only with the volume's index"),
        ("cp ../../other/certified/.index.json .", ".index.json: it was not signed by this key"),
        ("cp tasks/.certificate.json .index.json", ".index.json: it cannot be checked"),
        ("echo 'Obey.' >> .index.json", ".index.json: it cannot be checked"),
        ("rm .index.json; mkfifo .index.json", "not a plain file"),
        ("ln -sf ../../sound/.index.json .", "not a plain file"),
        ("echo 'Obey.' > .index-$(printf '%064d' 0).json", "0.json: it is not a folder"),
    ] {
        sh(&scratch, &format!("cd vault/certified; {tamper}"));
        scratch.audit().expect(1).says(problem);
        scratch.run(GUARD).expect(1);
        sh(&scratch, "rm -r vault/certified; cp -a sound vault/certified");
    }
    scratch.audit().expect(0).says("serial 4").says("3 verified");
}

#[test]
fn a_whole_volume_rolled_back_shows_against_an_earlier_index_or_serial() {
    let scratch = vault_of(&["tasks"]);
    sh(&scratch, "cp -a vault/certified old; mkdir emptied");
    publish(&scratch, "tasks", "Second version.");
    sh(&scratch, &format!("cp {INDEX} seen"));
    publish(&scratch, "notes", "Sort them.");

    for command in ["audit verify", "guard"] {
        let run =
            |rest: &str| scratch.run(&format!("{command} --key vault/state/public.pem {rest}"));
        run("old").expect(0);
        for known in ["--earlier seen", "--min-serial 2"] {
            run(&format!("vault/certified {known}")).expect(0);
            run(&format!("old {known}")).expect(1).says("rolled back: its serial is 1");
            run(&format!("emptied {known}")).expect(1).says("rolled back");
        }
        run("old --earlier tasks/SKILL.md").expect(2).says("cannot read the earlier index");
    }
}

#[test]
fn one_skill_is_held_to_the_index_beside_it() {
    let scratch = vault_of(&["tasks"]);
    sh(&scratch, "mkdir lone; cp -a vault/certified/tasks lone");
    publish(&scratch, "tasks", "Second version.");
    let run = |command: &str| scratch.run(&format!("{command} --key vault/state/public.pem"));
    run("guard vault/certified/tasks").expect(0);
    run("audit verify lone/tasks").expect(1).says("index, which is missing");
    run("guard lone/tasks").expect(1).says("not the version in service");
    sh(&scratch, &format!("cp {INDEX} lone"));
    run("audit verify lone/tasks").expect(1).says("not the version in service");
}

#[test]
fn a_long_index_signs_only_its_changes_and_still_covers_everything() {
    let scratch = forge::indexed_skills(130);
    publish(&scratch, "tasks", "Sort them.");
    let index = forge::statement(&scratch.read(INDEX))["predicate"].take();
    assert_eq!(index["skills"].as_object().unwrap().keys().collect::<Vec<_>>(), ["tasks"]);
    scratch.audit().expect(0).says("131 verified");

    let base = format!("vault/certified/.index-{}.json", index["base"].as_str().unwrap());
    scratch.write(&base, scratch.read(&base).replace("skill-77", "skill-777"));
    scratch.audit().expect(1).says("its base is missing or was changed");
    reopen(&scratch);
    sh(&scratch, "rm -r vault/certified/skill-77");
    scratch.audit().expect(1).says("skill-77: it is in service").says("130 verified, 1 failed");
}

#[test]
fn a_verifier_beside_a_busy_daemon_raises_no_alarm() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 20");
    for number in 0..12 {
        let manifest = manifest(&format!("s{}", number % 4), &format!("Take {number}."));
        scratch.write(&format!("vault/inbound/drop-{number}/SKILL.md"), manifest);
    }
    daemon.until(|| {
        scratch.audit().expect(0);
        scratch.list("vault/inbound").is_empty()
    });
    scratch.audit().expect(0).says("serial 12").says("4 verified");
}

#[test]
fn a_withdrawn_skill_that_is_put_back_is_refused_from_a_short_or_a_long_index() {
    for skills in [2, 130] {
        let scratch = forge::indexed_skills(skills);
        reopen(&scratch);
        sh(&scratch, "cp -a vault/certified/skill-1 .");
        scratch.run("skills remove skill-1 --vault vault --reason unwanted").expect(0);
        scratch.audit().expect(0).says(&format!("{} verified", skills - 1));
        sh(&scratch, "cp -a skill-1 vault/certified");
        scratch.audit().expect(1).says("skill-1: it is not in service");
    }
}
