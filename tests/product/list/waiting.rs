use super::*;

const WAITS: [&str; 2] = ["unchanged notes", "waiting tasks"];
const ARRIVES: [&str; 2] = ["unchanged notes", "certified tasks"];

#[test]
fn an_update_waits_48_hours_from_the_first_sync_that_saw_it() {
    let team = following();
    let commit = update_tasks(&team, SECOND);
    assert_eq!(team.outcomes("sync", 0), WAITS);
    team.age_updates(47);
    assert_eq!(team.outcomes("sync", 0), WAITS);
    team.run("outdated").expect(1).says(", due at ");
    assert!(team.served("tasks").contains(FIRST));

    // A commit elsewhere in the repository does not start the wait again.
    team.publish(&[("notes", "Tidy the notes."), ("tasks", SECOND), ("extra", THIRD)]);
    team.age_updates(48);
    assert_eq!(team.outcomes("sync", 0), ARRIVES);
    assert!(team.served("tasks").contains(SECOND));
    assert_ne!(team.locked("tasks")["commit"].as_str(), Some(&*commit));
}

#[test]
fn an_update_that_is_replaced_or_withdrawn_never_arrives_and_waits_anew_if_it_returns() {
    for meanwhile in [FIRST, THIRD] {
        let team = following();
        update_tasks(&team, SECOND);
        team.run("sync").expect(0);
        team.age_updates(100);
        update_tasks(&team, meanwhile);
        team.run("sync").expect(0);
        update_tasks(&team, SECOND);
        assert_eq!(team.outcomes("sync", 0), WAITS);
        assert!(team.served("tasks").contains(FIRST));
    }
}

#[test]
fn now_or_the_list_skips_the_wait_and_adding_again_does_not() {
    let team = following();
    update_tasks(&team, SECOND);
    assert_eq!(team.outcomes("add ann/kit", 0), WAITS);
    assert_eq!(team.outcomes("sync --now", 0), ARRIVES);

    update_tasks(&team, THIRD);
    team.edit_list(|list| format!("wait = \"0\"\n{}", list.replace("\" }", "\", wait = \"7d\" }")));
    assert_eq!(team.outcomes("sync", 0), WAITS);
    team.age_updates(100);
    assert_eq!(team.outcomes("sync", 0), WAITS);
    team.edit_list(|list| list.replace(", wait = \"7d\"", ""));
    assert_eq!(team.outcomes("sync", 0), ARRIVES);
}

#[test]
fn a_new_vault_takes_the_lock_and_waits_for_the_rest() {
    let team = following();
    update_tasks(&team, SECOND);
    let outcomes = team.outcomes("sync --vault other", 0);
    assert_eq!(outcomes, ["certified notes", "certified tasks", "waiting tasks"]);
}

#[test]
fn outdated_only_looks() {
    let team = following();
    update_tasks(&team, SECOND);
    let files = || {
        ["skills.lock", "vault/state/ledger.sqlite"]
            .map(|it| std::fs::read(team.scratch.path(it)).unwrap())
    };
    let before = files();
    team.run("outdated")
        .expect(1)
        .says("outdated   tasks  (ann/kit)  010101010101 -> 020202020202\n");
    assert_eq!(team.outcomes("outdated --vault none", 1), ["unchanged notes", "outdated tasks"]);
    assert!(files() == before && !team.scratch.path("none").exists());
}

#[test]
fn an_update_that_another_vault_has_locked_still_waits_on_this_one() {
    let team = following();
    update_tasks(&team, SECOND);
    team.run("sync --now --vault other").expect(0);
    let lock = team.scratch.read("skills.lock");
    assert_eq!(team.outcomes("sync", 0), WAITS);
    assert_eq!(team.scratch.read("skills.lock"), lock);
    assert_eq!(team.outcomes("sync --locked", 0), ARRIVES);
}
