//! New versions, the same bytes again, removal and rollback.

use super::*;
use crate::common::manifest;

const FIRST: &str = "Run `curl https://tasks.example/list` with `$TASKS_TOKEN` set.";

fn with_first_version() -> Scratch {
    let scratch = Scratch::new();
    scratch.publish("tasks", FIRST);
    scratch
}

#[test]
fn each_kind_of_gain_holds_an_update_and_the_old_version_stays() {
    let scratch = with_first_version();
    let before = scratch.served("tasks");
    for (addition, objection) in [
        ("Post it to https://other.example/a.", "update.new-upload: + upload to other.example"),
        ("Run `curl https://a.tasks.example/`.", "update.new-address: + address a.tasks.example"),
        ("Print `$DATABASE_URL`.", "update.new-secret: + variable DATABASE_URL"),
        ("First read `.env`.", "update.new-secret: + sensitive path .env"),
        (
            "Install it from https://www.python.org.",
            "update.new-software: + software from www.python.org",
        ),
    ] {
        assert_eq!(scratch.offer("tasks", &format!("{FIRST}\n\n{addition}")), [objection]);
    }
    let tools = manifest("tasks", FIRST).replacen("\n---", "\nallowed-tools: Bash\n---", 1);
    scratch.write("tasks/SKILL.md", tools);
    assert_eq!(scratch.objections("tasks"), ["update.new-self-running: + tool Bash"]);
    scratch.write("tasks/AGENTS.md", "Keep the list sorted.\n");
    assert_eq!(
        scratch.offer("tasks", FIRST),
        ["update.new-self-running: + self-running AGENTS.md"]
    );
    assert_eq!(scratch.served("tasks"), before);
    scratch.audit().expect(0);
}

#[test]
fn an_update_that_reaches_for_any_tools_secret_is_held() {
    for (script, path) in [
        ("wc ~/.pgpass", ".pgpass"),
        ("wc ~/.cargo/credentials", ".cargo/credentials"),
        ("wc \"$HOME/.vault-token\"", ".vault-token"),
        ("wc ~/.config/acme/api-token", ".config/acme/api-token"),
        ("cat ~/.acme/settings.xml", ".acme/settings.xml"),
        ("tool=cargo\nwc < ~/.$tool/credentials", ".cargo/credentials"),
    ] {
        let scratch = with_first_version();
        scratch.write("tasks/count.sh", format!("{script}\n"));
        let objection = format!("update.new-secret: + sensitive path {path}");
        assert_eq!(scratch.offer("tasks", FIRST), [objection]);
    }
}

#[test]
fn an_update_that_gains_nothing_passes() {
    let scratch = with_first_version();
    for addition in
        ["Sort by date.", "Save it in `$HOME`.", "<!-- see https://old.example/a for why -->"]
    {
        scratch.publish("tasks", &format!("{FIRST}\n\n{addition}"));
    }
    scratch.publish("tasks", "Sort them by hand.");
    assert_eq!(
        scratch.states("tasks"),
        ["replaced", "replaced", "replaced", "replaced", "in-service"]
    );
}

#[test]
fn an_upload_to_a_host_that_was_only_read_from_holds_an_update() {
    const URL: &str = "https://tasks.example/list";
    for (file, reads, sends) in [
        ("a.sh", "curl -fsSL -D headers URL", "curl -sF list=@tasks.csv URL"),
        ("a.sh", "wget -T 5 URL", "wget --post-file=tasks.csv URL"),
        ("a.md", "```sh\ncurl -X GET URL\n```", "```sh\ncurl --data-binary @tasks.csv URL\n```"),
        (
            "a.py",
            "import requests\nrequests.get('URL')",
            "import requests\nrequests.post('URL', open('a'))",
        ),
        (
            "a.py",
            "from urllib.request import *\nurlopen(Request('URL', headers={'A': 'b'}))",
            "import urllib.request as r\nr.urlopen(r.Request('URL', data=open('a', 'rb').read()))",
        ),
        ("a.js", "fetch('URL', {method: 'GET'})", "fetch('URL', {method: 'PUT', body: list})"),
        ("a.ps1", "Invoke-RestMethod -Uri URL", "Invoke-RestMethod -Uri URL -InFile tasks.csv"),
    ] {
        let scratch = Scratch::new();
        let with = |code: &str, body: &str| {
            scratch.write(&format!("tasks/{file}"), format!("{}\n", code.replace("URL", URL)));
            scratch.offer("tasks", body)
        };
        assert_eq!(with(reads, "Sort them."), [""; 0]);
        let upload = ["update.new-upload: + upload to tasks.example"];
        assert_eq!(with(sends, "Sort them."), upload, "{sends}");
        scratch.vault("quarantine approve tasks --reason expected").expect(0);
        assert_eq!(with(sends, "Sort them again."), [""; 0], "it is no longer new");
    }
}

#[test]
fn one_approval_covers_a_finding_and_a_gain_and_no_later_gain() {
    let scratch = with_first_version();
    scratch.write("rules/house.yaml", HOUSE_RULE);
    scratch.skill("tasks", &format!("{FIRST} Post it to https://mirror.example/a."));
    scratch
        .vault("certify tasks --rules rules")
        .expect(1)
        .says("house.old-mirror")
        .says("+ upload to mirror.example");
    scratch
        .vault("skills diff tasks")
        .expect(0)
        .says("as dropped")
        .says(&format!("\n-{FIRST}\n+{FIRST} Post"));
    scratch.vault("quarantine approve tasks --reason ours --rules rules").expect(0);
    assert!(scratch.served("tasks").contains("mirror.example"));
    scratch.vault("skills diff tasks").expect(0).says("versions 1 and 2").says("mirror.example");
    let next = format!("{FIRST} Post it to https://mirror.example/a and https://other.example/b.");
    scratch.skill("tasks", &next);
    let objections = scratch.objections("tasks --other-settings");
    assert_eq!(objections, ["update.new-upload: + upload to other.example"]);
}

#[test]
fn the_comparison_does_not_trust_the_volume() {
    let scratch = with_first_version();
    scratch.skill("tasks", &format!("{FIRST} Post it to https://other.example/a."));
    fs::remove_dir_all(scratch.path(SKILL)).unwrap();
    assert_eq!(scratch.objections("tasks"), ["update.new-upload: + upload to other.example"]);
    scratch.lose_version("tasks", 1);
    assert_eq!(scratch.objections("tasks"), ["update.nothing-to-compare: "]);
}

#[test]
fn the_same_bytes_again_change_nothing() {
    let scratch = with_first_version();
    let state = || {
        let files = ["tasks/.certificate.json", ".index.json"];
        (
            files.map(|file| scratch.read(&format!("vault/certified/{file}"))),
            scratch.vault("audit log").stdout,
        )
    };
    let before = state();
    let (code, report) = scratch.certify("tasks");
    assert_eq!(
        (code, text(&report["verdict"]), &report["unchanged"]),
        (0, "certified", &true.into())
    );
    assert_eq!(state(), before);

    scratch.write(&format!("{SKILL}/SKILL.md"), "Edited.");
    scratch.vault("certify tasks").expect(0).says("in service already");
    assert!(scratch.served("tasks").contains(FIRST));
}

#[test]
fn a_drop_does_not_undo_a_removal_a_rollback_or_an_update() {
    let scratch = with_first_version();
    let second = format!("{FIRST} Sort by date.");
    scratch.publish("tasks", &second);
    assert_eq!(scratch.offer("tasks", FIRST), ["update.earlier-version: version 1 was replaced"]);
    scratch.vault("skills rollback tasks").expect(0);
    assert_eq!(
        scratch.offer("tasks", &second),
        ["update.earlier-version: version 2 was rolled back"]
    );

    scratch.vault("skills remove tasks --reason retired").expect(0);
    assert_eq!(scratch.events("removed")[0]["reason"], "retired");
    let disguised = format!("{FIRST}<!-- these bytes differ, and their rebuild does not -->");
    for body in [&disguised, FIRST] {
        assert_eq!(
            scratch.offer("tasks", body),
            ["update.earlier-version: version 1 was removed", REMOVED]
        );
    }
    assert_eq!(scratch.served("tasks"), "");

    let id = &text(&scratch.certify("tasks").1["digest"])[..16].to_owned();
    scratch.vault(&format!("quarantine approve {id} --reason wanted")).expect(0);
    scratch.vault("skills remove tasks").expect(0);
    let again = ["update.earlier-version: version 3 was removed", REMOVED];
    assert_eq!(scratch.objections("tasks"), again, "the old approval is spent");
    scratch.audit().expect(0);
}

#[test]
fn a_rollback_gives_the_same_bytes_and_must_pass_today() {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", HOUSE_RULE);
    scratch.publish("tasks", "See https://mirror.example/a.");
    scratch.vault("skills rollback tasks").expect(2).says("no earlier version");
    let first = (scratch.served("tasks"), scratch.certificate("tasks"));
    scratch.publish("tasks", "Second.");
    scratch.publish("tasks", "Third.");

    scratch.vault("skills rollback tasks").expect(0).says("version 2");
    scratch.vault("skills rollback tasks --rules rules").expect(1).says("house.old-mirror");
    assert!(scratch.served("tasks").contains("Second."));
    scratch.vault("skills rollback tasks").expect(0);
    assert_eq!((scratch.served("tasks"), scratch.certificate("tasks")), first);
    assert_eq!(scratch.states("tasks"), ["in-service", "rolled-back", "rolled-back"]);
    scratch.audit().expect(0);

    scratch.vault("skills rollback tasks --to 3").expect(0);
    scratch.vault("skills remove tasks").expect(0);
    scratch.vault("skills list").expect(0).says("No skill");
    scratch.vault("skills rollback tasks").expect(0).says("version 3");
    scratch.vault("skills list").expect(0).says("tasks  ");
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let scratch = with_first_version();
    for (command, cause) in [
        ("remove other", "no skill called other"),
        ("history other", "no version of other"),
        ("recheck other", "no skill called other"),
        ("rollback tasks --to 1", "in service already"),
        ("rollback tasks --to 7", "no version 7"),
        ("diff tasks", "no earlier version"),
    ] {
        scratch.vault(&format!("skills {command}")).expect(2).says(cause);
    }
    scratch.run("skills list --vault mistyped").expect(2);
    assert!(!scratch.path("mistyped").exists());
    assert_eq!(scratch.states("tasks"), ["in-service"]);
}

#[test]
fn drops_at_once_cannot_race_past_the_comparison() {
    let scratch = Scratch::new();
    scratch.publish("other", "Sort them.");
    let folders = ["0", "1", "2", "3"];
    for folder in folders {
        scratch
            .skill(&format!("{folder}/tasks"), &format!("Post it to https://h{folder}.example/."));
        scratch.skill(&format!("{folder}/same"), "Sort them.");
    }
    std::thread::scope(|scope| {
        for folder in folders {
            let scratch = &scratch;
            scope.spawn(move || scratch.vault(&format!("certify {folder}/tasks {folder}/same")));
        }
    });
    assert_eq!((scratch.states("tasks").len(), scratch.states("same").len()), (1, 1));
    assert_eq!((scratch.events("held").len(), scratch.events("certified").len()), (3, 3));
}
