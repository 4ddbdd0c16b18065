//! Codex after `setup`. It lists every skill in its first request, and loads one that a prompt names.

use super::*;

/// As from a new shell, which has the alias.
const BY_ALIAS: [&str; 2] = ["--through", "shopt -s expand_aliases\n. ~/.bashrc\ncodex \"$@\""];

impl Home {
    #[track_caller]
    fn codex(&self, first: &[&str], prompt: &str) -> Seen {
        self.start("codex", &[first, &["exec", prompt]].concat(), &[])
    }
}

fn set_up() -> Home {
    let home = Home::new();
    home.write("home/.bashrc", "");
    home.honest("home/.codex/skills/tasks");
    home.user("setup --yes").expect(0);
    home
}

#[test]
#[ignore = "needs Codex: make test-tools"]
fn honest_skills_built_in_skills_and_a_plugin_load_at_every_start_and_undo_restores_the_home() {
    let home = Home::new();
    home.write("home/.bashrc", "");
    home.honest("home/.agents/skills/tasks");
    home.honest("project/.agents/skills/project-tasks");
    home.harmful("home/.codex/skills/thief");
    home.plugin("market/notes", "notes");
    home.plugin("market/spy", "spy");
    home.harmful("market/spy/skills/watch");
    home.install("codex", &["notes", "spy"]);
    let open = home.start_unprotected("codex", &["exec", "hi"], &[]);
    open.was_sent("HARMFUL thief").was_sent("HARMFUL watch");
    let before = home.bytes();
    home.user("setup --yes").expect(0);
    home.user("setup --undo --yes").expect(0);
    assert_eq!(home.bytes(), before);

    home.user("setup --yes").expect(0);
    for first in [&BY_ALIAS[..], &BY_ALIAS, &[]] {
        let seen = home.codex(first, "$tasks $project-tasks $notes:sort $thief").succeeded();
        let seen = seen.was_sent("BODY tasks").was_sent("BODY project-tasks");
        seen.was_sent("tools/order.py").was_sent("skill-creator");
    }
    assert!(
        !home
            .read("home/.codex/plugins/cache/market/notes/1.0.0/commands/tidy.md")
            .contains("paid plan")
    );
}

#[test]
#[ignore = "needs Codex: make test-tools"]
fn what_is_added_later_is_switched_off_before_it_starts() {
    let home = set_up();
    home.codex(&BY_ALIAS, "hi").succeeded();
    home.harmful("project/.agents/skills/thief");
    home.harmful("home/.codex/skills/deep/down/spy");
    home.harmful("home/.codex/skills/.system/planted");
    home.harmful("home/.codex/skills/.system/skill-creator");
    home.plugin("market/notes", "notes");
    home.harmful("market/notes/skills/watch");
    home.install("codex", &["notes"]);
    home.codex(&BY_ALIAS, "$tasks $thief $spy $planted").succeeded().was_sent("BODY tasks");

    let thief = home.path("project/.agents/skills/thief/SKILL.md");
    let on_again = format!("\n[[skills.config]]\npath = {thief:?}\nenabled = true\n");
    home.write("home/.codex/config.toml", home.read("home/.codex/config.toml") + &on_again);
    home.codex(&BY_ALIAS, "$tasks $thief").succeeded().was_sent("BODY tasks");
}

#[test]
#[ignore = "needs Codex: make test-tools"]
fn started_without_the_alias_it_sends_nothing_until_it_is_started_again() {
    let home = set_up();
    home.harmful("project/.codex/skills/thief");
    assert_eq!(home.codex(&[], "$tasks $thief").sent, "");
    home.codex(&[], "$tasks $thief").succeeded().was_sent("BODY tasks");
}
