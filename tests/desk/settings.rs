//! A slip with the settings must not cost a vault its skills or its daemon.

use std::fs;
use std::net::TcpListener;

use nix::sys::signal::Signal;

use super::common::Scratch;
use super::common::daemon::Daemon;

const POLICY: &str = "version = 1\n[hosts]\ndeny = ['old.example']\n\
                      [[exception]]\norigin = 'local'\nreason = 'ours'\nexpires = 2999-01-01\n";
const RULE: &str = "
- id: house.old
  stage: pattern
  severity: high
  technique: T1105
  title: The old server
  advice: Use the new one.
  patterns: ['old-server']
  examples: {matches: ['ask old-server'], passes: ['ask new-server']}
";

#[test]
fn a_command_that_forgets_the_policy_changes_nothing() {
    let scratch = Scratch::new();
    let run = |command: &str| scratch.run(&format!("{command} --vault vault"));
    scratch.write("policy.toml", POLICY);
    scratch.installer("kit");
    scratch.skill("denied", "See https://old.example/a.");
    scratch.skill("plain", "Sort them.");
    run("certify kit denied --policy policy.toml").expect(1);
    run("certify plain").expect(0).says("going on without");

    let approve = "quarantine approve denied --force --reason ours";
    for command in ["skills recheck", "skills rollback kit", "quarantine retry denied", approve] {
        run(command).expect(2).says("is run with --policy");
    }
    assert_eq!((scratch.is_certified("kit"), scratch.is_certified("denied")), (true, false));
    run("skills recheck --policy policy.toml").expect(0);
    run("skills recheck --other-settings").expect(1).says("revoked    kit");

    run("certify plain --other-settings").expect(0);
    run("quarantine retry denied").expect(0);
}

#[test]
fn the_sample_names_each_kind_of_setting_and_a_daemon_replaces_it() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.certify("kit");
    scratch.write("vault/state/settings.json", include_str!("../samples/settings-v1.json"));
    let models = "judge:7b as the reviewer model";
    let others =
        "--policy /etc/skills/policy.toml, --rules /etc/skills/rules, --limit skill_files=9000";
    scratch.desk("retry kit").expect(2).says(&format!("{others}, {models};"));
    scratch.run("skills recheck --vault vault").expect(2).says(&format!("{others};"));

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--model small:1b --endpoint http://{}", server.local_addr().unwrap());
    drop(Daemon::start(&scratch, &flags));
    scratch.desk("retry kit").expect(2).says("run with small:1b as the rebuild model;");
    scratch.run("skills recheck --vault vault").expect(0);
}

#[test]
fn the_daemon_keeps_its_rules_until_the_policy_fits_the_new_ones() {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", RULE);
    scratch.write("policy.toml", "version = 1\n[severity]\n'house.old' = 'critical'\n");
    let flags = "--rules rules --policy policy.toml --rescan-seconds 1 --settle-ms 20";
    let daemon = Daemon::start(&scratch, flags);
    fs::remove_file(scratch.path("rules/house.yaml")).unwrap();
    daemon.signal(Signal::SIGHUP);
    daemon.until_logged("the rules stay as they were");
    daemon.overtake("meanwhile");
    assert!(!scratch.read("log").contains("starting again"));

    scratch.write("policy.toml", "version = 1\n");
    daemon.until_logged("starting again");
    daemon.overtake("later");
}
