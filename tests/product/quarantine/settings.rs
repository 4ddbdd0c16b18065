//! A mistake in the settings must not cost a vault its skills or its daemon.

use std::fs;
use std::net::TcpListener;

use nix::sys::signal::Signal;

use crate::common::daemon::Daemon;
use crate::common::{OLD_SERVER_RULE, Scratch};

const POLICY: &str = "version = 1\n[hosts]\ndeny = ['old.example']\n\
                      [[exception]]\norigin = 'local'\nreason = 'ours'\nexpires = 2999-01-01\n";

#[test]
fn a_command_that_forgets_the_policy_changes_nothing() {
    let scratch = Scratch::new();
    let run = |command: &str| scratch.run(&format!("{command} --vault vault"));
    scratch.write("policy.toml", POLICY);
    scratch.installer("kit");
    scratch.skill("denied", "See https://old.example/a.");
    scratch.skill("plain", "Sort them.");
    run("certify kit denied --policy policy.toml").expect(1);

    let approve = "quarantine approve denied --force --reason ours";
    for command in [
        "certify denied",
        "skills recheck",
        "skills rollback kit",
        "quarantine retry denied",
        approve,
    ] {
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
    scratch.write("vault/state/settings.json", include_str!("../../samples/settings-v1.json"));
    let models = "judge:7b as the reviewer model";
    let others =
        "--policy /etc/skills/policy.toml, --rules /etc/skills/rules, --limit skill_files=9000";
    scratch.quarantine("retry kit").expect(2).says(&format!("{others}, {models};"));
    scratch.run("skills recheck --vault vault").expect(2).says(&format!("{others};"));

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--model small:1b --endpoint http://{}", server.local_addr().unwrap());
    drop(Daemon::start(&scratch, &flags));
    scratch.quarantine("retry kit").expect(2).says("run with small:1b as the rebuild model;");
    scratch.run("skills recheck --vault vault").expect(0);
    // A rebuild model stops nothing, so its lack lets nothing through.
    scratch.run("certify kit --vault vault").expect(1).says("going on without");
}

#[test]
fn the_daemon_keeps_its_rules_until_the_policy_fits_the_new_ones() {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", OLD_SERVER_RULE);
    scratch.write("policy.toml", "version = 1\n[severity]\n'house.old' = 'critical'\n");
    let flags = "--rules rules --policy policy.toml --rescan-seconds 1 --settle-ms 20";
    let daemon = Daemon::start(&scratch, flags);
    fs::remove_file(scratch.path("rules/house.yaml")).unwrap();
    daemon.signal(Signal::SIGHUP);
    daemon.until_logged("the rules stay as they were");
    daemon.publish_new("meanwhile");
    assert!(!scratch.read("log").contains("starting again"));

    scratch.write("policy.toml", "version = 1\n");
    daemon.until_logged("starting again");
    daemon.publish_new("later");
}

#[test]
fn a_faulty_policy_or_rule_stops_only_the_commands_that_need_it() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.skill("plain", "Sort them.");
    scratch.run("certify kit plain --vault vault").expect(1);
    scratch.write("policy.toml", "version = 1\n[host]\n");
    scratch.write("rules/house.yaml", "- id: [");
    let run = |command: &str, flag: &str| scratch.run(&format!("{command} --vault vault {flag}"));
    let (policy, rules) = ("--policy policy.toml", "--rules rules");

    run("quarantine show kit", policy).expect(0).says("# It is ours.");
    run("quarantine show kit", rules).expect(2).says("house.yaml");
    for (flag, file) in [(policy, "policy.toml"), (rules, "house.yaml")] {
        for command in ["quarantine approve kit --reason ours", "skills recheck", "certify plain"] {
            run(command, flag).expect(2).says(file);
        }
        run("status", flag).expect(1).says("1 undecided").says(file);
    }
    let both = format!("{policy} {rules}");
    for command in ["audit log", "skills history plain", "quarantine reject kit"] {
        run(command, &both).expect(0);
    }
    run("skills remove plain", &both).expect(0);
    assert!(!scratch.is_certified("plain"));
}

#[test]
fn a_mistyped_vault_is_named_and_not_made() {
    let scratch = Scratch::new();
    for command in [
        "quarantine list",
        "quarantine show kit",
        "quarantine prune --older-than 1d",
        "skills list",
        "skills recheck",
        "skills hosts",
        "audit log",
        "audit checkpoint",
        "keys show",
    ] {
        scratch.run(&format!("{command} --vault valut")).expect(2).says("no vault at valut");
    }
    assert!(scratch.list("").is_empty());
}
