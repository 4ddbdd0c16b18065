//! `setup`, and `setup --undo`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use super::*;
use crate::common::home::{Home, VAULT};
use crate::common::manifest;

const SETTINGS: &str = "home/.claude/settings.json";
const CONFIG: &str = "home/.codex/config.toml";

/// With files as people keep them: a tab, a comment, no last newline, a link to their dotfiles.
fn lived_in() -> Home {
    let home = Home::new();
    let own_hook = json!({"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]});
    home.write(
        "home/dotfiles/claude.json",
        format!("{{\n\t\"model\": \"opus\",\n\t\"hooks\": {own_hook}}}"),
    );
    home.link(SETTINGS, "home/dotfiles/claude.json");
    home.write(CONFIG, "# Mine.\r\nmodel = 'o3' # for now\r\n");
    home.write("home/.bashrc", "export EDITOR=vi");
    home.honest("home/.claude/skills/tasks");
    home.write("home/.claude/skills/tasks/sort.sh", "#!/bin/sh\nsort\n");
    fs::set_permissions(
        home.path("home/.claude/skills/tasks/sort.sh"),
        fs::Permissions::from_mode(0o750),
    )
    .unwrap();
    home.honest("home/.agents/skills/shared");
    home.link("home/.claude/skills/shared", "home/.agents/skills/shared");
    home.held("home/.claude/skills/doubtful");
    home.harmful("home/.codex/skills/thief");
    home.harmful_page("home/.claude/commands/ship.md", "ship");
    home.harmful("project/.claude/skills/spy");
    home
}

#[track_caller]
fn is_protected(home: &Home) {
    for skill in ["tasks", "shared"] {
        let real = home.path("home/.claude/skills").join(skill).canonicalize().unwrap();
        assert_eq!(real, home.path(VAULT).join("certified").join(skill));
    }
    for stopped in [".claude/skills/doubtful", ".codex/skills/thief", ".claude/commands/ship.md"] {
        assert!(!home.path("home").join(stopped).exists(), "{stopped}");
    }
    assert!(home.read("project/.claude/settings.local.json").contains(r#""spy": "off""#));
    assert_eq!(home.read(SETTINGS).matches("gate claude-code").count(), 5);
    assert_eq!(home.read("home/.bashrc").matches("alias codex=").count(), 1);
}

#[test]
fn it_certifies_moves_and_hooks_and_undo_restores_every_byte() {
    let home = lived_in();
    let before = home.bytes();
    home.user("setup --yes")
        .expect(0)
        .says("the agent runs as you")
        .says("Next: vault-skills quarantine review");
    is_protected(&home);
    let settings: Value = serde_json::from_str(&home.read(SETTINGS)).unwrap();
    assert_eq!(
        (&settings["model"], &settings["hooks"]["PreToolUse"][0]["matcher"]),
        (&json!("opus"), &json!("Bash"))
    );
    assert!(home.path(SETTINGS).is_symlink() && home.read(CONFIG).contains("'o3' # for now"));
    home.user("quarantine list").says("thief").says("doubtful").says("spy");

    home.user("setup --undo --yes").expect(0).says("Everything is back.");
    assert_eq!(home.bytes(), before);
    home.user("setup --undo --yes").expect(0).says("nothing to undo");
}

#[test]
fn nothing_changes_in_a_dry_run_or_without_a_yes() {
    let home = lived_in();
    let before = home.bytes();
    home.user("setup --dry-run")
        .expect(0)
        .says("~/.claude/skills/tasks")
        .says("~/.claude/settings.json");
    home.user("setup").expect(1).says("Nothing was changed");
    home.typing("setup", "no\n").expect(1);
    assert_eq!(home.bytes(), before);
    home.typing("setup", "y\n").expect(0);
    let after = home.bytes();
    home.user("setup --undo --dry-run").expect(0).says("Delete the vault");
    assert_eq!(outside_the_vault(&home, home.bytes()), outside_the_vault(&home, after));
}

fn outside_the_vault<T>(
    home: &Home,
    bytes: impl IntoIterator<Item = (std::path::PathBuf, T)>,
) -> Vec<(std::path::PathBuf, T)> {
    bytes.into_iter().filter(|(path, _)| !path.starts_with(home.path(VAULT))).collect()
}

#[test]
fn a_second_run_changes_nothing_but_what_is_new() {
    let home = lived_in();
    home.user("setup --yes").expect(0);
    let (once, log) = (home.bytes(), home.user("audit log").stdout);
    home.user("setup --yes").expect(0).says("set up already");
    assert_eq!(outside_the_vault(&home, home.bytes()), outside_the_vault(&home, once));
    assert_eq!(home.user("audit log").stdout, log);
    home.honest("home/.claude/skills/later");
    home.user("setup --yes").expect(0).says("certified  later");
}

#[test]
fn a_run_that_is_killed_at_any_point_can_be_finished_or_undone() {
    // Each state of the journal is a point at which it has done something more.
    let journal = |home: &Home| fs::read(home.path(VAULT).join("setup/journal.json")).ok();
    for changes in (1..).step_by(3) {
        let home = lived_in();
        let before = home.bytes();
        let mut setup = home.users_command("setup --yes").stdout(Stdio::null()).spawn().unwrap();
        let (mut last, mut count) = (None, 0);
        while count < changes && setup.try_wait().unwrap().is_none() {
            let now = journal(&home);
            count += usize::from(now != last);
            last = now;
            std::thread::sleep(Duration::from_micros(200));
        }
        setup.kill().and_then(|()| setup.wait()).unwrap();
        if changes % 2 == 0 {
            home.user("setup --yes").expect(0);
            is_protected(&home);
        }
        home.user("setup --undo --yes").expect(0);
        assert_eq!(home.bytes(), before, "after {changes} changes");
        if count < changes {
            break;
        }
    }
}

#[test]
fn undo_keeps_what_the_user_has_changed_since() {
    let home = lived_in();
    home.user("setup --yes").expect(0);
    home.write(SETTINGS, home.read(SETTINGS).replace("opus", "sonnet"));
    home.write("home/.bashrc", home.read("home/.bashrc") + "alias ll='ls -l'\n");
    fs::remove_file(home.path("home/.claude/skills/tasks")).unwrap();
    home.page("home/.claude/skills/tasks/SKILL.md", "tasks", "license: MIT\n");
    home.honest("other");
    home.user("certify ../other").expect(0);

    home.user("setup --undo --yes")
        .expect(0)
        .says("A newer version stays")
        .says("has other uses, and stays");
    assert!(home.read("home/.claude/skills/tasks/SKILL.md").contains("MIT"));
    assert!(home.path(VAULT).join("replaced/1/tasks/sort.sh").exists());
    assert!(
        home.read(SETTINGS).contains("sonnet") && !home.read(SETTINGS).contains("vault-skills")
    );
    assert_eq!(home.read("home/.bashrc"), "export EDITOR=vi\nalias ll='ls -l'\n");
    home.user("skills list").says("other");
}

#[test]
fn what_is_written_through_a_link_is_certified_by_the_next_run_and_outlives_undo() {
    const TASKS: &str = "home/.claude/skills/tasks";
    for again in [false, true] {
        let home = Home::new();
        home.write(
            &format!("{TASKS}/SKILL.md"),
            manifest("tasks", "Sort them. <!-- Mine, until the next review is done. -->"),
        );
        home.user("setup --yes").expect(0);
        home.write(&format!("{TASKS}/data/state.json"), "{}");
        home.write(&format!("{TASKS}/SKILL.md"), manifest("tasks", "Sort them by name."));
        if again {
            home.user("setup --yes").expect(0).says("replaces version 1");
            home.user("scan").expect(0).says("certified  tasks");
        }
        home.user("setup --undo --yes").expect(0);
        assert!(home.read(&format!("{TASKS}/SKILL.md")).contains("by name"));
        assert!(home.read(&format!("{TASKS}/SKILL.md.orig")).contains("Mine"));
        assert_eq!(home.read(&format!("{TASKS}/data/state.json")), "{}");
    }
}

#[test]
fn a_skill_that_a_copy_would_break_is_scanned_where_it_lies() {
    let home = Home::new();
    home.honest("home/work/linked");
    home.link("home/.claude/skills/linked", "home/work/linked");
    home.honest("home/.claude/skills/clone");
    home.write("home/.claude/skills/clone/.git/HEAD", "ref: refs/heads/main\n");
    home.skill("home/.claude/skills/styled", "Keep to `../shared/style.md`.");
    home.write("home/.claude/skills/shared/style.md", "Be brief.");
    home.harmful("home/work/thief");
    home.link("home/.claude/skills/thief", "home/work/thief");
    home.user("setup --yes").expect(0);
    for name in ["linked", "clone", "styled"] {
        let real = home.path("home/.claude/skills").join(name).canonicalize().unwrap();
        assert!(!real.starts_with(home.path(VAULT)), "{name}");
    }
    assert!(
        !home.path("home/.claude/skills/thief").exists() && home.path("home/work/thief").exists()
    );
}

#[test]
fn a_vault_on_another_file_system_switches_off_what_it_cannot_move() {
    let (home, elsewhere) = (lived_in(), tempfile::tempdir_in("/dev/shm").unwrap());
    let before = home.bytes();
    let vault = format!("--vault {}/vault", elsewhere.path().display());
    home.user(&format!("setup --yes {vault}")).expect(0).says("switched off");
    assert!(home.read(SETTINGS).contains(r#""doubtful": "off""#));
    home.user(&format!("setup --undo --yes {vault}")).expect(0);
    assert_eq!(home.bytes(), before);
}

#[test]
fn the_users_own_alias_stays() {
    for own in ["alias codex='codex --sandbox read-only'\n", "codex() { command codex \"$@\"; }\n"]
    {
        let home = lived_in();
        home.write("home/.bashrc", own);
        home.user("setup --yes").expect(0).says("start it with `vault-skills guard --agent codex");
        assert_eq!(home.read("home/.bashrc"), own);
    }
}

#[test]
fn read_only_settings_are_named_in_the_plan_and_leave_nothing_to_undo() {
    let home = lived_in();
    fs::set_permissions(home.path(SETTINGS), fs::Permissions::from_mode(0o444)).unwrap();
    let before = home.bytes();
    home.user("setup --dry-run").expect(1).says("is read-only");
    home.user("setup --yes").expect(1);
    home.user("setup --undo --yes").expect(0);
    assert_eq!(home.bytes(), before);
}

#[test]
fn settings_that_do_not_parse_are_named_and_left_alone() {
    let home = lived_in();
    home.write(SETTINGS, "{\"model\": ");
    home.user("setup --yes").expect(1).says("settings.json").says("Not all of it is set up");
    assert_eq!(home.read(SETTINGS), "{\"model\": ");
}

#[test]
fn only_the_agent_that_is_named_is_set_up() {
    let home = lived_in();
    let settings = home.read(SETTINGS);
    home.user("setup --yes --agent codex").expect(0);
    assert_eq!(home.read(SETTINGS), settings);
    assert!(!home.path("home/.claude/skills/tasks").is_symlink());
    assert!(home.read("home/.codex/hooks.json").contains("gate codex"));
    Home::new().user("setup --yes").expect(2).says("--agent");
}

#[test]
fn two_skills_of_one_name_each_keep_their_own_text() {
    let home = Home::new();
    home.honest("home/.claude/skills/tasks");
    home.page("home/.codex/skills/tasks/SKILL.md", "tasks", "license: MIT\n");
    home.user("setup --yes").expect(0).says("another skill in the vault is called tasks");
    home.user("setup --yes").expect(0);
    assert!(!home.read("home/.claude/skills/tasks/SKILL.md").contains("MIT"));
    assert!(home.read("home/.codex/skills/tasks/SKILL.md").contains("MIT"));
}

#[test]
fn an_approval_and_a_removal_reach_the_agent_at_once() {
    let home = lived_in();
    home.user("setup --yes").expect(0);
    home.user("quarantine approve doubtful --reason ours").expect(0);
    assert!(home.path("home/.claude/skills/doubtful/model.bin").exists());
    home.user("skills remove tasks").expect(0);
    assert!(!home.path("home/.claude/skills/tasks").exists());
}

#[test]
fn an_agent_with_no_hook_is_protected_when_it_starts() {
    let home = Home::new();
    home.honest("home/.cursor/skills/tasks");
    let start = "guard --agent cursor -- /bin/echo started";
    home.harmful("home/.cursor/skills/first");
    assert_eq!(home.user(start).expect(1).stdout, "");
    home.user("setup --yes").expect(0).says("guard --agent cursor");

    home.harmful("home/.cursor/skills/thief");
    assert_eq!(home.user(start).expect(0).says("moved to quarantine").stdout, "started\n");
    assert_eq!(home.list("home/.cursor/skills"), ["first", "tasks"]);
    // It is not the user's own to move, and this agent cannot switch it off.
    home.harmful("project/.cursor/skills/spy");
    assert_eq!(home.user(start).expect(1).says("spy").stdout, "");
}

#[test]
fn the_volume_of_another_vault_is_left_as_it_is() {
    let home = Home::new();
    home.honest("tasks");
    home.certify("tasks");
    home.link("home/.claude/skills", "vault/certified");
    home.user("setup --yes").expect(0);
    home.audit().expect(0).says("1 verified");
    assert!(home.path("home/.claude/skills/tasks/SKILL.md").exists());
    assert!(!home.read(SETTINGS).contains("skillOverrides"));
}

#[test]
fn a_skill_that_two_agents_read_counts_once_and_the_one_that_can_still_reach_it_is_named() {
    let home = Home::new();
    home.honest("home/.claude/skills/tasks");
    home.write("home/.config/opencode/opencode.json", "{}");
    home.held("project/.claude/skills/doubtful");
    home.user("setup --yes")
        .expect(1)
        .says("(for claude-code)")
        .says("(for opencode)")
        .says("2 checked")
        .says("still in an agent's reach");
}
