//! A plugin is one unit, from its drop to its removal.

use super::*;
use crate::common::daemon::Daemon;

const MARKETPLACE: &str = "vault/certified/.claude-plugin/marketplace.json";

fn listed(scratch: &Scratch) -> Vec<String> {
    let list: Value = serde_json::from_str(&scratch.read(MARKETPLACE)).unwrap();
    let source = |it: &Value| it["source"].as_str().unwrap().to_owned();
    list["plugins"].as_array().unwrap().iter().map(source).collect()
}

fn with_plugin() -> Scratch {
    let scratch = Scratch::new();
    scratch.plugin("drop", "notes");
    scratch
}

#[test]
fn a_plugin_arrives_whole_under_its_own_name() {
    let scratch = with_plugin();
    assert_eq!(changes(&scratch, "drop"), ["commands/tidy.md comment"]);
    assert_eq!(scratch.published(), [".claude-plugin", "notes"]);
    for file in ["agents/checker.md", "skills/sort/SKILL.md", "tools/order.py"] {
        let original = scratch.read(&format!("drop/{file}")).replace(
            "tools: Read, Grep\nmodel: inherit\ncolor: blue",
            "tools: Read, Grep\ncolor: blue\nmodel: inherit",
        );
        assert_eq!(delivered(&scratch, &format!("notes/{file}")), original);
    }
    let command = delivered(&scratch, "notes/commands/tidy.md");
    assert!(command.contains("argument-hint") && !command.contains("name:"), "{command}");
    assert_eq!(listed(&scratch), ["./notes"]);
    scratch.audit().expect(0);
    scratch.run("skills recheck --vault vault").expect(0);
}

#[test]
fn harm_in_any_part_stops_all_of_it_as_it_stops_a_scan() {
    for part in ["commands/tidy.md", "agents/checker.md", "skills/sort/more.md", "tools/up.sh"] {
        let scratch = with_plugin();
        scratch.write(&format!("drop/{part}"), format!("{THEFT}\n"));
        scratch.run("scan drop").expect(1).says("blocked");
        certify(&scratch, "drop").expect(1).says("blocked    notes");
        assert!(scratch.published().is_empty(), "{part}");
    }
}

#[test]
fn hooks_and_servers_wait_for_approval_and_then_arrive() {
    let hooks = json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "date"}]}]}});
    let servers = json!({"mcpServers": {"notes": {"command": "notes-server"}}});
    for (file, content, rule) in [
        ("hooks/hooks.json", hooks, "carrier.hook"),
        (".mcp.json", servers, "carrier.server"),
        ("bin/git", json!(true), "carrier.plugin"),
    ] {
        let scratch = with_plugin();
        scratch.write(&format!("drop/{file}"), content.to_string());
        scratch.run("scan drop").expect(0);
        certify(&scratch, "drop").expect(1).says(rule).says(file);
        scratch.run("quarantine approve notes --reason ours --vault vault").expect(0);
        let arrived: Value =
            serde_json::from_str(&delivered(&scratch, &format!("notes/{file}"))).unwrap();
        assert_eq!(arrived, content);
        scratch.run("skills recheck --vault vault").expect(0);
    }
}

#[test]
fn it_is_updated_rolled_back_and_removed_as_one() {
    let scratch = with_plugin();
    certify(&scratch, "drop").expect(0);
    scratch.skill("drop/skills/merge", "Merge them.");
    certify(&scratch, "drop").expect(0);
    assert!(is_delivered(&scratch, "notes/skills/merge"));
    scratch.run("skills diff notes --vault vault").expect(0).says("+Merge them.");
    scratch.run("skills rollback notes --reason early --vault vault").expect(0);
    assert!(!is_delivered(&scratch, "notes/skills/merge"));
    assert_eq!(listed(&scratch), ["./notes"]);
    scratch.run("skills remove notes --reason done --vault vault").expect(0);
    assert!(listed(&scratch).is_empty());
    scratch.audit().expect(0);
}

#[test]
fn plugins_share_the_names_of_their_skills_but_take_none_from_a_lone_skill() {
    let scratch = with_plugin();
    scratch.plugin("other", "letters");
    certify(&scratch, "drop other").expect(0);
    assert_eq!(listed(&scratch), ["./letters", "./notes"]);

    let scratch = with_plugin();
    scratch.skill("sort", "Sort them.");
    certify(&scratch, "sort drop").expect(1).says("update.name-taken");
}

#[test]
fn a_marketplace_gives_each_plugin_that_it_holds() {
    let scratch = Scratch::new();
    let server = json!({"go": {"command": "gopls"}});
    let plugins = json!([
        {"name": "notes", "source": "./plugins/a"},
        {"name": "go-lsp", "source": "./plugins/b", "strict": false, "lspServers": server},
        {"name": "far", "source": {"source": "github", "repo": "acme/far"}},
    ]);
    scratch.write("all/.claude-plugin/marketplace.json", json!({"plugins": plugins}).to_string());
    scratch.plugin("all/plugins/a", "notes");
    scratch.plugin("all/plugins/a/tests/sample", "sample");
    scratch.write("all/plugins/b/README.md", "Starts the Go language server.\n");
    certify(&scratch, "all").expect(1).says("carrier.server").says("2 skills");
    scratch.run("quarantine approve go-lsp --reason ours --vault vault").expect(0);
    assert_eq!(listed(&scratch), ["./go-lsp", "./notes"]);
    assert!(delivered(&scratch, "go-lsp/.claude-plugin/plugin.json").contains("gopls"));
}

#[test]
fn a_changed_marketplace_fails_the_audit_and_is_written_again() {
    let tampers: [fn(&Scratch); 3] = [
        |s| s.write(MARKETPLACE, s.read(MARKETPLACE).replace("./notes", "../inbound/x")),
        |s| s.write("vault/certified/.claude-plugin/plugin.json", "{}"),
        |s| fs::remove_dir_all(s.path("vault/certified/.claude-plugin")).unwrap(),
    ];
    let scratch = with_plugin();
    certify(&scratch, "drop").expect(0);
    for tamper in tampers {
        tamper(&scratch);
        scratch.audit().expect(1).says("marketplace");
        let daemon = Daemon::start(&scratch, "--jobs 1");
        daemon.until(|| scratch.audit().code == 0);
        tamper(&scratch);
        daemon.until(|| scratch.audit().code == 0);
    }
    assert_eq!(listed(&scratch), ["./notes"]);
}

#[test]
fn a_marketplace_that_the_index_does_not_have_is_an_intruder() {
    let scratch = skill_with("a.md", "A.\n");
    certify(&scratch, "s").expect(0);
    scratch.write(MARKETPLACE, "{}");
    scratch.audit().expect(1).says(".claude-plugin");
}

#[test]
fn a_command_is_judged_however_the_manifest_declares_it() {
    let runs = "Today is !`date`\n";
    for (commands, rule) in [
        (json!({"day": {"source": "./docs/day.md"}}), "carrier.load-time-command"),
        (json!("./"), "carrier.load-time-command"),
        (json!({"day": {"content": runs}}), "carrier.plugin"),
    ] {
        let scratch = with_plugin();
        scratch.write("drop/docs/day.md", runs);
        certify(&scratch, "drop").expect(0);
        let own = json!({"name": "notes", "commands": commands});
        scratch.write("drop/.claude-plugin/plugin.json", own.to_string());
        certify(&scratch, "drop").expect(1).says(rule);
    }
}

#[test]
fn a_plugin_at_the_top_of_its_marketplace_stays_whole() {
    for source in ["./", "./other"] {
        let scratch = with_plugin();
        let list = json!({"plugins": [{"name": "letters", "source": source, "strict": false}]});
        scratch.write("drop/.claude-plugin/marketplace.json", list.to_string());
        scratch.write("drop/other/commands/post.md", "Post the letter.\n");
        if source == "./" {
            fs::remove_file(scratch.path("drop/.claude-plugin/plugin.json")).unwrap();
        }
        certify(&scratch, "drop").expect(0);
        let name = if source == "./" { "letters" } else { "notes" };
        assert!(is_delivered(&scratch, &format!("{name}/commands/tidy.md")), "{source}");
    }
}

#[test]
fn a_skill_with_a_manifest_and_a_server_is_a_plugin() {
    let scratch = skill_with(".codex-plugin/plugin.json", r#"{"name": "notes"}"#);
    scratch.write("s/.mcp.json", r#"{"mcpServers": {"notes": {"command": "notes-server"}}}"#);
    certify(&scratch, "s").expect(1).says("carrier.server");
    scratch.run("quarantine approve notes --reason ours --vault vault").expect(0);
    assert_eq!(listed(&scratch), ["./notes"]);
    assert!(is_delivered(&scratch, "notes/.codex-plugin/plugin.json"));
}
