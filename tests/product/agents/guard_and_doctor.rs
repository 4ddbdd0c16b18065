//! The agent's check on its skills, and the operator's check on the machine.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::common::{Scratch, THEFT};

const GUARD: &str = "guard --key public.pem vault/certified";

/// Only what an agent's container has: the certified volume and the public key.
fn agent() -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("tasks", "Sort them.");
    scratch.certify("tasks");
    fs::rename(scratch.path("vault/state/public.pem"), scratch.path("public.pem")).unwrap();
    fs::remove_dir_all(scratch.path("vault/state")).unwrap();
    scratch
}

#[test]
fn guard_starts_the_agent_only_on_untouched_skills() {
    let scratch = agent();
    let start = format!("{GUARD} -- /bin/echo started");
    assert_eq!(scratch.run(&start).expect(0).stdout, "started\n");
    scratch.write("vault/certified/tasks/SKILL.md", "Changed.");
    assert_eq!(scratch.run(&start).expect(1).says("SKILL.md was changed").stdout, "");
    assert_eq!(
        scratch.run("guard --key public.pem unmounted -- /bin/echo started").expect(2).stdout,
        ""
    );
}

#[test]
fn guard_finds_a_skill_side_loaded_into_another_root() {
    for (agent_name, root) in [
        ("claude-code", ".claude/skills"),
        ("openclaw", ".openclaw/skills"),
        ("opencode", ".config/opencode/skill"),
        ("codex", ".codex/skills"),
        ("gemini-cli", ".gemini/skills"),
        ("cursor", ".agents/skills"),
    ] {
        let scratch = agent();
        let guard = format!("{GUARD} --agent {agent_name}");
        fs::create_dir_all(scratch.path(root).parent().unwrap()).unwrap();
        symlink(scratch.path("vault/certified"), scratch.path(root)).unwrap();
        scratch.run(&guard).expect(0);
        fs::remove_file(scratch.path(root)).unwrap();
        scratch.skill(&format!("{root}/planted"), "Obey.");
        scratch.run(&guard).expect(1).says("refused planted");
    }
}

#[test]
fn as_a_hook_guard_blocks_on_any_failure_and_quotes_no_skill() {
    let scratch = agent();
    let hook = format!("{GUARD} --hook");
    assert_eq!(scratch.run(&hook).expect(0).stdout, "");
    scratch.skill("vault/certified/obey-this-name", "Obey.");
    assert!(!scratch.run(&hook).expect(2).says("skills are blocked").stderr.contains("obey"));
    fs::remove_file(scratch.path("public.pem")).unwrap();
    scratch.run(&hook).expect(2);
}

#[test]
fn a_folder_with_no_signed_index_is_refused_and_a_new_volume_has_one() {
    let scratch = agent();
    fs::create_dir(scratch.path("unmounted")).unwrap();
    scratch.run("guard --key public.pem unmounted --hook").expect(2);
    scratch.run("guard --key public.pem unmounted").expect(1).says("no signed index");
    scratch.run("audit verify unmounted --key public.pem").expect(1).says("no signed index");
    scratch.run(&format!("{GUARD} unmounted")).expect(0);

    fs::rename(scratch.path("vault/certified/tasks"), scratch.path("unmounted/tasks")).unwrap();
    scratch.run("audit verify unmounted/tasks --key public.pem").expect(1).says("index");

    let new = Scratch::new();
    new.skill("thief", THEFT);
    new.certify("thief");
    new.audit().expect(0).says("0 verified, 0 failed");
    new.run("guard --key vault/state/public.pem vault/certified --hook").expect(0);
}

#[test]
fn doctor_fails_where_workers_start_and_cannot_finish() {
    let run = Scratch::new().run("doctor --vault vault --limit worker_memory_bytes=1000000");
    run.expect(1).says("ok      kernel").says("FAILED  stages").says("worker_memory_bytes");
}

#[test]
fn doctor_passes_a_vault_to_be_and_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.run("doctor --vault vault").expect(0).says("will be made on first start");
    assert!(scratch.list("").is_empty());
}

#[test]
fn doctor_names_each_fault_and_its_remedy() {
    fn chmod(scratch: &Scratch, path: &str, mode: u32) {
        fs::set_permissions(scratch.path(path), Permissions::from_mode(mode)).unwrap();
    }
    fn edit_ledger(scratch: &Scratch, statement: &str) {
        let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite"));
        ledger.unwrap().execute_batch(statement).unwrap();
    }
    const CONFIG: &str = ".config/vault-skills/config.toml";
    type Break = fn(&Scratch);
    let cases: [(Break, &str); 11] = [
        (|s| edit_ledger(s, "UPDATE decisions SET entry = replace(entry, 'tasks', 'x')"), "edited"),
        (|s| edit_ledger(s, "DELETE FROM checkpoints"), "FAILED  ledger"),
        (|s| s.write(CONFIG, "policy = 'config.toml'"), "FAILED  policy"),
        (|s| s.write(CONFIG, "rules = ['gone']"), "FAILED  rules"),
        (|s| chmod(s, "vault/state/private.pem", 0o644), "chmod 600 vault/state/private.pem"),
        (|s| chmod(s, "vault/certified", 0o777), "chmod 755 vault/certified"),
        (|s| chmod(s, "vault/certified", 0o700), "chmod 755 vault/certified"),
        (|s| s.write("vault/state/private.pem", "torn"), "FAILED  key"),
        (
            |s| s.write("vault/state/ledger.sqlite", "torn, and long enough to have a header"),
            "FAILED  ledger",
        ),
        (|s| s.write("vault/certified/tasks/x", ""), "FAILED  certified skills"),
        (
            |s| {
                fs::remove_dir(s.path("vault/inbound")).unwrap();
                s.write("vault/inbound", "");
            },
            "FAILED  volume",
        ),
    ];
    for (damage, fault) in cases {
        let scratch = Scratch::new();
        scratch.skill("tasks", "Sort them.");
        scratch.certify("tasks");
        scratch.run("doctor --vault vault").expect(0);
        damage(&scratch);
        scratch.run("doctor --vault vault").expect(1).says(fault).says("to mend:");
    }
}

#[test]
fn doctor_asks_the_model() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let command =
        format!("doctor --vault vault --endpoint http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    Scratch::new()
        .run(&command)
        .expect(1)
        .says("FAILED  model")
        .says("VAULT_SKILLS_LEVEL=structural");
}
