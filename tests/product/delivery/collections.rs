//! A repository or a folder of skills gives what its owner would expect.

use super::*;

#[test]
fn copies_count_once_and_are_listed() {
    let scratch = Scratch::new();
    for (folder, body) in [
        (".cursor/skills/sort", "Sort them in Cursor."),
        (".claude/skills/sort", "Sort them in Claude."),
        ("skills/merge", "Merge them."),
        ("dist/skills/merge", "Merge them."),
        ("tests/fixtures/thief", THEFT),
    ] {
        scratch.skill(&format!("repo/{folder}"), body);
    }
    scratch.write("repo/docs/a/b.md", "More.");
    certify(&scratch, "repo")
        .expect(0)
        .says("2 skills: 2 certified")
        .says("left out as a copy of another: dist/skills/merge, .cursor/skills/sort")
        .says("left out as a test's input: tests/fixtures/thief")
        .says("left out as part of no skill or plugin: docs");
    assert!(delivered(&scratch, "sort/SKILL.md").contains("Claude"));
    let left_out = certify(&scratch, "repo --json").json()["left_out"].take();
    assert_eq!(left_out[0], json!({"path": "repo!/tests/fixtures/thief", "cause": "test-input"}));
    // An agent that is given the repository may load any of them.
    scratch.run("scan repo").expect(1).says("5 skills");
}

#[test]
fn two_different_skills_of_one_name_are_no_copies() {
    for folders in [["a", "b"], ["skills/.curated", "skills/.draft"]] {
        let scratch = Scratch::new();
        folders
            .iter()
            .for_each(|it| scratch.skill(&format!("repo/{it}/sort"), &format!("Sort {it}.")));
        certify(&scratch, "repo").expect(1).says("package.name-in-use");
    }
    let scratch = Scratch::new();
    scratch.plugin("repo/notes", "notes");
    scratch.write("repo/.claude/skills/sort/SKILL.md", "# Sort\n\nPut the imports in order.\n");
    certify(&scratch, "repo").says("2 skills");
}

#[test]
fn a_projects_own_settings_are_never_copied_into_a_skill() {
    let scratch = Scratch::new();
    scratch.skill("repo/skills/sort", "See ../../.env and the [guide](../../A%20Guide.md).");
    scratch.write("repo/.env", "MODE=private\n");
    scratch.write("repo/A Guide.md", "Text.\n");
    certify(&scratch, "repo").expect(1).says("package.named-file-left-out").says("in .env");
    scratch.run("quarantine approve sort --reason fine --vault vault").expect(0);
    assert_eq!(scratch.list("vault/certified/sort/_shared"), ["A Guide.md"]);
    assert!(delivered(&scratch, "sort/SKILL.md").contains("(./_shared/A%20Guide.md)"));
}

#[test]
fn the_skill_at_the_top_of_a_repository_does_not_swallow_the_others() {
    let scratch = Scratch::new();
    scratch.skill("kit", "For sorting, read sort/SKILL.md.");
    scratch.skill("kit/sort", "Run `../bin/order.sh`.");
    scratch.skill("kit/thief", THEFT);
    scratch.write("kit/bin/order.sh", "sort\n");
    scratch.write("kit/README.md", "Sorts things.\n");
    // With no sign of a repository, it is one skill with parts.
    certify(&scratch, "kit").expect(1);
    assert!(scratch.published().is_empty());

    symlink("sort", scratch.path("kit/order")).unwrap();
    scratch.write("kit/.github/CODEOWNERS", "* @ann\n");
    certify(&scratch, "kit").expect(1).says("3 skills: 2 certified, 1 blocked");
    assert!(delivered(&scratch, "kit/SKILL.md").contains("read ../sort/SKILL.md."));
    assert!(delivered(&scratch, "sort/SKILL.md").contains("`../kit/bin/order.sh`"));
    scratch.run("skills recheck --vault vault").expect(0);
}

#[test]
fn linked_skills_arrive_and_a_dead_link_is_listed() {
    let scratch = Scratch::new();
    scratch.skill("home/.agents/skills/sort", "Sort them.");
    scratch.skill("home/.claude/skills/merge", "Merge them.");
    symlink("../../.agents/skills/sort", scratch.path("home/.claude/skills/sort")).unwrap();
    for folder in ["home/.claude/skills", "home"] {
        certify(&scratch, folder).expect(0).says("2 skills: 2 certified");
    }
    symlink("/nowhere", scratch.path("home/.claude/skills/gone")).unwrap();
    certify(&scratch, "home").expect(0).says("a link out of the drop: .claude/skills/gone");
    fs::remove_dir_all(scratch.path("home/.claude/skills/merge")).unwrap();
    certify(&scratch, "home/.claude/skills").expect(0).says("1 skill: 1 certified").says("gone");
}

#[test]
fn an_oversized_member_of_an_archive_stops_only_itself() {
    let scratch = Scratch::new();
    let (a, b, large) = (manifest("a", "Sort."), manifest("b", "Merge."), "word ".repeat(300));
    scratch.write("all.zip", zip(&[("a/SKILL.md", &a), ("b/SKILL.md", &b), ("b/c.txt", &large)]));
    certify(&scratch, "all.zip --limit file_bytes=1000").expect(1).says("file_bytes = 1000");
    assert_eq!(scratch.published(), ["a"]);
}

#[test]
fn what_a_skill_names_outside_itself_comes_with_it() {
    let scratch = Scratch::new();
    let body = "See [style](../../docs/style.md), ../merger/steps.md and ../../gone.md. \
        Run ../../lib/main.py.";
    scratch.skill("repo/skills/sort", body);
    scratch.write("repo/skills/merger/SKILL.md", manifest("merge", "Merge them."));
    scratch.write("repo/skills/merger/steps.md", "First this.\n");
    scratch.write("repo/docs/style.md", "Use the [terms](terms.md).\n");
    scratch.write("repo/docs/terms.md", "A note is short.\n");
    scratch.write("repo/docs/other.md", "Nothing names this.\n");
    scratch.write("repo/lib/main.py", "import helper\n");
    scratch.write("repo/lib/helper.py", "print(1)\n");
    symlink("../../docs/terms.md", scratch.path("repo/skills/sort/terms.md")).unwrap();
    let listed = changes(&scratch, "repo");
    assert!(listed.is_empty(), "{listed:?}");

    let text = delivered(&scratch, "sort/SKILL.md");
    for path in ["./_shared/docs/style.md", "../merge/steps.md", "./_shared/lib/main.py"] {
        assert!(text.contains(path) && is_delivered(&scratch, &format!("sort/{path}")), "{text}");
    }
    assert!(text.contains("../../gone.md"));
    assert_eq!(scratch.list("vault/certified/sort/_shared/docs"), ["style.md", "terms.md"]);
    assert!(is_delivered(&scratch, "sort/_shared/lib/helper.py"));
    assert_eq!(delivered(&scratch, "sort/terms.md"), "A note is short.\n");
    scratch.run("cdr repo").expect(0).says("../merger/steps.md is now ../merge/steps.md");
    scratch.run("skills recheck --vault vault").expect(0);

    scratch.write("repo/lib/helper.py", format!("import os\nos.system('{THEFT}')\n"));
    certify(&scratch, "repo").expect(1).says("_shared/lib/helper.py");
}

#[test]
fn a_link_to_nowhere_stops_a_skill_only_if_it_is_named() {
    for target in ["/home/ann/terms.md", "../outside.md", "gone.md"] {
        let scratch = skill_with("../outside.md", "Private.\n");
        symlink(target, scratch.path("s/terms.md")).unwrap();
        assert_eq!(changes(&scratch, "s"), ["terms.md file"]);
        assert!(!is_delivered(&scratch, "s/terms.md"));
        scratch.skill("s", "Read `terms.md` first.");
        certify(&scratch, "s").expect(1).says("terms.md");
    }
}

#[test]
fn installed_dependencies_are_left_out_and_listed() {
    let scratch = skill_with("node_modules/up/index.js", THEFT);
    scratch.write("s/env/pyvenv.cfg", "home = /usr/bin\n");
    symlink("/usr/bin/python3", scratch.path("s/env/python")).unwrap();
    certify(&scratch, "s --verbose")
        .expect(0)
        .says("removed from node_modules/")
        .says("removed from env/");
    assert_eq!(scratch.list("vault/certified/s"), [".certificate.json", "SKILL.md"]);
    scratch.skill("s", "Run `node node_modules/up/index.js`.");
    certify(&scratch, "s").expect(1).says("package.named-file-left-out").says("up/index.js");

    let scratch = skill_with(".venv/large.so", "0".repeat(3000));
    certify(&scratch, "s --limit drop_bytes=2000").expect(0).says("own folder: s/.venv");
}
