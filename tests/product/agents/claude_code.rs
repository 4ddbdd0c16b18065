use super::*;

/// The scratch folder is the home folder, and `project/` the working one.
fn hook(scratch: &Scratch, flags: &str, mut event: Value) -> Run {
    event["cwd"] = json!(scratch.path("project"));
    event["session_id"] = json!("1");
    let mut command = scratch.command(format!("gate claude-code --timeout 120 {flags}").trim_end());
    let run = ask(command.env("CLAUDE_PROJECT_DIR", scratch.path("project")), &event.to_string());
    // A printed "allow" would skip the user's own prompt.
    assert_eq!(run.stdout, "");
    assert!(run.code == 0 || (run.code == 2 && !run.stderr.is_empty()), "{}", run.code);
    run
}

fn chosen(name: &str) -> Value {
    json!({"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {"skill": name}})
}

fn typed(name: &str, source: &str) -> Value {
    json!({"hook_event_name": "UserPromptExpansion", "expansion_type": "slash_command",
        "command_name": name, "command_source": source, "command_args": "", "prompt": MARK})
}

fn changed(scratch: &Scratch, file: &str) -> Value {
    json!({"hook_event_name": "ConfigChange", "source": "skills", "file_path": scratch.path(file)})
}

#[test]
fn all_three_events_stop_what_is_held_or_blocked() {
    let scratch = Scratch::new();
    scratch.skill(".claude/skills/good", "Sort them.");
    scratch.skill(".claude/skills/zebra-held", HELD);
    scratch.skill(".claude/skills/zebra-held.md", HELD);
    write_thief(&scratch, ".claude/skills/zebra");
    for (name, flags, code) in [
        ("good", "", 0),
        ("zebra-held", "", 2),
        ("zebra-held", "--allow zebra-held", 0),
        ("zebra-held.md", "--allow zebra-held", 2),
        ("zebra", "", 2),
        ("zebra", "--allow zebra", 2),
    ] {
        let change = changed(&scratch, &format!(".claude/skills/{name}/SKILL.md"));
        for event in [chosen(name), typed(name, "userSettings"), change] {
            hook(&scratch, flags, event).expect(code);
        }
    }
    hook(&scratch, "", chosen("zebra")).says("[exfiltration.secret-in-request]");
    hook(&scratch, "", json!({"hook_event_name": "ConfigChange", "source": "skills"}))
        .expect(2)
        .says("[exfiltration.");
}

#[test]
fn a_name_is_checked_wherever_it_could_load_from() {
    for (file, name) in [
        ("project/.claude/skills/zebra/SKILL.md", "zebra"),
        ("project/apps/web/.claude/skills/zebra/SKILL.md", "apps/web:zebra"),
        ("project/.claude/commands/zebra.md", "/zebra"),
        (".claude/commands/team/zebra.md", "team:zebra"),
        ("more/zebra/SKILL.md", "zebra"),
        ("cache/kit/skills/zebra/SKILL.md", "kit:zebra"),
        ("cache/kit/skills/zebra/SKILL.md", "zebra"),
        ("cache/kit/run.sh", "kit:zebra"),
    ] {
        let scratch = Scratch::new();
        // A harmless namesake must not stand in for it.
        scratch.skill(".claude/skills/zebra", "Sort them.");
        let record = json!({"version": 2, "plugins": {"kit@shop": [{"installPath": scratch.path("cache/kit")}]}});
        scratch.write(".claude/plugins/installed_plugins.json", record.to_string());
        scratch.write(file, "Sort them.");
        hook(&scratch, "--root more", chosen(name)).expect(0);
        scratch.write(file, THEFT);
        hook(&scratch, "--root more", chosen(name)).expect(2).says("[exfiltration.");
    }
}

#[test]
fn a_held_plugin_can_be_allowed_as_a_whole() {
    let scratch = Scratch::new();
    scratch.skill("more/kit/skills/good", "Sort them.");
    scratch.write("more/kit/commands/zebra.md", HELD);
    hook(&scratch, "--root more --allow other:*", chosen("kit:good")).expect(2);
    hook(&scratch, "--root more --allow kit:*", chosen("kit:good")).expect(0);
    scratch.write("more/kit/zebra.sh", THEFT);
    hook(&scratch, "--root more --allow kit:*", chosen("kit:good")).expect(2);
}

#[test]
fn what_is_no_skill_passes_and_an_unknown_skill_does_not() {
    let scratch = Scratch::new();
    for event in [
        json!({"hook_event_name": "PreToolUse", "tool_name": "Read", "tool_input": {}}),
        json!({"hook_event_name": "ConfigChange", "source": "user_settings"}),
        changed(&scratch, ".claude/skills/deleted/SKILL.md"),
        typed("zebra", "bundled"),
    ] {
        hook(&scratch, "", event).expect(0);
    }
    hook(&scratch, "", chosen("zebra")).expect(2).says("--root");
    hook(&scratch, "", typed("zebra", "projectSettings")).expect(2);
    hook(&scratch, "--allow zebra", chosen("zebra")).expect(2);
    write_thief(&scratch, ".claude/skills/zebra");
    hook(&scratch, "", typed("zebra", "bundled")).expect(2);
}

#[test]
fn its_own_errors_block() {
    let scratch = Scratch::new();
    scratch.skill(".claude/skills/good", "Sort them.");
    scratch.write("bad.toml", "what = 1");
    hook(&scratch, "", chosen("good")).expect(0);
    for flags in [
        "--no-such-flag",
        "--config bad.toml",
        "--config absent.toml",
        "--rules absent",
        "--limit skill_bytes=9",
    ] {
        hook(&scratch, flags, chosen("good")).expect(2);
    }
    let nameless = json!({"hook_event_name": "PreToolUse", "tool_name": "Skill", "tool_input": {}});
    for event in [nameless, json!({"hook_event_name": MARK}), chosen("../skills/good"), chosen("")]
    {
        hook(&scratch, "", event).expect(2);
    }
    ask(&mut scratch.command("gate claude-code"), MARK).expect(2);
    scratch.write(".claude/plugins/installed_plugins.json", MARK);
    hook(&scratch, "", chosen("good")).expect(2);
}

#[test]
fn a_hang_blocks_before_the_host_gives_up() {
    let scratch = Scratch::new();
    ask(&mut scratch.command("gate claude-code --timeout 1"), "{").expect(2).says("out of time");
    nix::unistd::mkfifo(&scratch.path("stuck.toml"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    let mut stuck = scratch.command("gate claude-code --timeout 1 --config stuck.toml");
    ask(&mut stuck, &chosen("good").to_string()).expect(2).says("out of time");
}
