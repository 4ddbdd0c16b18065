//! The daemon on the pushing side, and `--watch` on the other.

use nix::sys::signal::Signal;

use super::*;
use crate::common::Scratch;
use crate::common::daemon::Daemon;

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_change_in_the_vault_reaches_a_watching_host_by_itself() {
    let fleet = Fleet::new(OciRegistry::open());
    let team = &fleet.team;
    team.edit_list(|list| list + "[groups]\nplanning = [\"tasks\"]\n");
    fleet.push("planning --group planning").expect(0);
    fleet.push("fixed --once").expect(0).says("push again before then");
    let daemon = Daemon::start(&team.scratch, "--jobs 1");
    let logs = Scratch::new();
    let pull = format!(
        "pull {} {KEY} --out host --watch --every 100ms",
        fleet.registry.reference("planning")
    );
    let mut host = Daemon::spawn(&logs, team.command(&pull));

    host.until(|| fleet.skills_on("host") == ["tasks"]);
    fleet.update_tasks();
    host.until(|| team.scratch.read("host/tasks/SKILL.md").contains(SECOND));
    team.edit_list(|list| list.replace("[\"tasks\"]", "[\"tasks\", \"notes\"]"));
    team.run("sync").expect(0);
    host.until(|| fleet.skills_on("host") == ["notes", "tasks"]);
    // Another list's group of that name is not this one, and a group that has gone keeps its members.
    team.scratch.write("second/skills.toml", "[groups]\nplanning = []");
    team.run("sync --list second/skills.toml").expect(0);
    team.edit_list(|list| list.replace("planning", "plans"));
    team.run("sync").expect(1).says("which the list no longer has");
    team.run("skills remove tasks").expect(0);
    host.until(|| fleet.skills_on("host") == ["notes"]);
    host.signal(Signal::SIGTERM);
    assert!(host.0.wait().unwrap().success());
    fleet.verify("host").expect(0);

    fleet.pulled("fixed", "other");
    assert!(team.scratch.read("other/tasks/SKILL.md").contains(FIRST));
    fleet.push("planning --stop").expect(0);
    fleet.push("planning --stop").expect(2).says("does not push");
    drop(daemon);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn the_daemon_renews_the_index_and_reports_a_registry_that_is_down() {
    let mut fleet = Fleet::new(OciRegistry::open());
    fleet.push("all --expires 20s").expect(0);
    let first = fleet.pulled("all", "host");
    let daemon = Daemon::start(&fleet.team.scratch, "--rescan-seconds 1");
    daemon.until_logged("pushed");
    let renewed = fleet.pulled("all", "host");
    assert!(renewed["expires"].as_str() > first["expires"].as_str());
    assert_eq!((&renewed["serial"], &renewed["downloaded_bytes"]), (&first["serial"], &0.into()));

    fleet.registry.stop();
    fleet.team.run("skills remove notes").expect(0);
    let has_problem = || fleet.team.run("status").stdout.contains("cannot push to");
    daemon.until(has_problem);
    fleet.registry.start_again();
    daemon.until(|| !has_problem());
    assert_eq!(fleet.pulled("all", "host")["removed"][0], "notes");
}
