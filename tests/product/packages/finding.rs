//! Which packages a path holds.

use std::os::unix::fs::symlink;

use super::*;

fn outlines(scratch: &Scratch, arguments: &str) -> Vec<String> {
    let mut all: Vec<String> = reports(scratch, arguments).iter().map(outline).collect();
    all.sort();
    all
}

#[test]
fn a_folder_and_its_archive_divide_in_the_same_way() {
    let sorter = manifest("sorter", "Sort them.");
    let thief = manifest("thief", THEFT);
    let files = [
        README,
        ("package.json", r#"{"name": "@team/bots"}"#),
        ("tools/release.js", "console.log('done')"),
        ("bots/chat/README.md", README.1),
        ("bots/chat/go.mod", "module code.example/team/chat\n"),
        ("bots/chat/main.go", "package main\n"),
        ("bots/mail/README.md", README.1),
        ("bots/mail/pyproject.toml", "[project]\nname = \"mailer\"\n"),
        ("bots/mail/src/mail.py", "print('sent')\n"),
        ("plugins/a/.claude-plugin/plugin.json", CLAUDE.1),
        ("plugins/a/skills/thief/SKILL.md", &thief),
        ("plugins/b/openclaw.plugin.json", r#"{"id": "claw", "configSchema": {}}"#),
        ("plugins/b/skills/sorter/SKILL.md", &sorter),
    ];
    let expected = [
        "blocked skill thief",
        "passed claude-plugin notes",
        "passed openclaw-plugin claw",
        "passed repository chat",
        "passed repository mailer",
        "passed repository team-bots",
        "passed skill sorter",
    ];
    let scratch = folder(&files);
    scratch.write("it.zip", zip(&files));
    assert_eq!(outlines(&scratch, "it"), expected);
    assert_eq!(outlines(&scratch, "it.zip"), expected);
    let summary =
        scratch.run("scan it --summary").expect(1).says("7 packages: 6 passed, 1 blocked");
    summary.says("notes  (Claude Code plugin, it/plugins/a)");
}

#[test]
fn a_folder_of_plain_skills_is_no_package_itself() {
    let scratch = folder(&[README, ("LICENSE", "Free.")]);
    scratch.skill("it/a", "Sort them.");
    scratch.skill("it/b", "Sort them.");
    scratch.write("it/b/sort.py", "print(1)\n");
    scratch.run("scan it --summary").expect(0).says("2 skills: 2 passed");
    assert!(reports(&scratch, "it").iter().all(|report| report.get("package").is_none()));
    folder(&[README]).run("scan it").expect(1).says("package.no-skill");
}

#[test]
fn only_scan_opens_what_is_neither_a_skill_nor_a_plugin() {
    let scratch = folder(&[README, ("index.js", "1")]);
    scratch.run("scan it --strict").expect(0);
    for command in ["certify it --vault vault", "cdr it --out out", "verify it"] {
        scratch.run(command).expect(1).says("package.no-skill");
    }
    scratch.skill("it/skills/sorter", "Sort them.");
    scratch.run("certify it --vault vault").expect(0).says("README.md, index.js");
    assert_eq!(scratch.ledger(), ["blocked it", "certified sorter"]);
    assert!(!scratch.list("vault/certified/sorter").contains(&"index.js".to_owned()));
}

#[test]
fn a_skill_gains_nothing_by_calling_itself_a_plugin() {
    let skill = manifest("notes", "Sort them.");
    let report = scan(&[CLAUDE, ("SKILL.md", &skill), ("hooks/hooks.json", &hooks("date"))]);
    assert_eq!((&*outline(&report), rules(&report)), ("held skill notes", vec!["carrier.hook"]));
}

#[test]
fn dependencies_are_read_unless_the_work_is_ones_own() {
    for place in ["node_modules/a/run.sh", ".venv/run.sh", "target/run.sh"] {
        let scratch = folder(&[CLAUDE, (place, THEFT), (".git/objects/a", THEFT)]);
        scratch.write("it/.venv/pyvenv.cfg", "");
        scratch.write("it/target/CACHEDIR.TAG", "");
        scratch.run("scan it").expect(1).says(place);
        scratch.run("scan it --own").expect(0);
    }
    folder(&[CLAUDE, ("src/target/run.sh", THEFT)]).run("scan it --own").expect(1);
}

#[test]
fn an_archive_in_a_package_is_data_unless_it_lies_among_skills() {
    let scratch = folder(&[CLAUDE]);
    scratch.write("it/testdata/sample.zip", zip(&[("a.txt", "Sample.")]));
    scratch.write("it/skills/a.zip", zip(&[("SKILL.md", &manifest("packed", "Sort them."))]));
    assert_eq!(outlines(&scratch, "it"), ["passed claude-plugin notes", "passed skill packed"]);
    scratch.write("it/testdata/sample.zip", zip(&[("a.sh", THEFT)]));
    scratch.run("scan it").expect(1).says("testdata/sample.zip!/a.sh");
}

#[test]
fn a_link_to_the_skills_is_told_of_and_a_link_out_is_refused() {
    let scratch = folder(&[CLAUDE, (".agents/note.txt", "Linked.")]);
    scratch.skill("it/skills/sorter", "Sort them.");
    symlink("../skills", scratch.path("it/.agents/skills")).unwrap();
    scratch.run("scan it --strict --verbose").expect(0).says("plugin.link-not-followed");
    symlink("../../keys", scratch.path("it/.agents/keys")).unwrap();
    scratch.run("scan it").expect(1).says("package.escaping-link");
}
