//! The vault's own config, and what a faulty policy or rule file stops.

use std::fs;
use std::net::TcpListener;

use nix::sys::signal::Signal;

use crate::common::daemon::Daemon;
use crate::common::{OLD_SERVER_RULE, Scratch};

const POLICY: &str = "version = 1\n[hosts]\ndeny = ['old.example']\n\
                      [[exception]]\norigin = 'local'\nreason = 'ours'\nexpires = 2999-01-01\n";

const CONFIG: &str = "vault/state/config.toml";

#[test]
fn a_command_that_is_not_given_the_policy_has_the_vaults() {
    let scratch = Scratch::new();
    let run = |command: &str| scratch.run(&format!("{command} --vault vault"));
    scratch.write("policy.toml", POLICY);
    scratch.installer("kit");
    scratch.skill("denied", "See https://old.example/a.");
    scratch.skill("plain", "Sort them.");
    run("certify kit denied --policy policy.toml").expect(1);

    run("certify denied").expect(1).says("policy.denied");
    run("quarantine retry denied").expect(1).says("policy.denied");
    run("skills recheck").expect(0);
    // Nor does a daemon that is started without it revoke what the policy excepts.
    Daemon::start(&scratch, "--settle-ms 20").publish_new("later");
    run("skills recheck").expect(0);
    assert_eq!((scratch.is_certified("kit"), scratch.is_certified("denied")), (true, false));

    run("skills recheck --other-settings").expect(1).says("revoked    kit");
    run("certify denied").expect(1).says("policy.denied");
    run("certify plain --other-settings").expect(0);
    run("quarantine retry denied").expect(0);
}

#[test]
fn the_vaults_file_may_be_written_by_hand_and_is_the_weakest_source() {
    let scratch = Scratch::new();
    let written = "# Ours.\npolicy = '../../policy.toml' # beside the vault\njobs = 1\n";
    scratch.write(CONFIG, written);
    scratch.write("policy.toml", POLICY);
    scratch.write("open.toml", "version = 1\n");
    scratch.skill("denied", "See https://old.example/a.");
    scratch.run("certify denied --vault vault").expect(1).says("policy.denied");
    assert_eq!(scratch.read(CONFIG), written);
    scratch.run("scan denied").expect(0);

    scratch.write("user/config.toml", "vault = '../vault'\npolicy = '../open.toml'\n");
    scratch.run("certify denied --config user/config.toml").expect(0);
    let saved = scratch.read(CONFIG);
    assert!(saved.starts_with("# Ours.\n") && saved.ends_with("# beside the vault\njobs = 1\n"));
    assert!(saved.contains("open.toml"), "{saved}");

    scratch.write(CONFIG, "polcy = 'a'\n");
    scratch.run("certify denied --vault vault").expect(2).says("config.toml: line 1");
    scratch.run("health --vault vault").expect(1);
}

#[test]
fn a_daemon_saves_its_models_and_raised_limits_and_no_secret() {
    let scratch = Scratch::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    scratch.write(
        "config.toml",
        format!(
            "model = 'small:1b'\nendpoint = 'http://{address}/v1?key=SECRET1'\napi_key = 'SECRET2'\n\
             webhook_secret = 'SECRET3'\n[limits]\nskill_files = 9000\nnesting = 50\n\
             [review.reviewer]\nmodel = 'judge:7b'\nendpoint = 'http://{address}'\napi_key = 'SECRET4'\n"
        ),
    );
    drop(Daemon::start(&scratch, "--config config.toml"));
    let saved = scratch.read(CONFIG);
    for kept in ["small:1b", "judge:7b", &format!("{address}/v1"), "skill_files = 9000"] {
        assert!(saved.contains(kept), "{kept}: {saved}");
    }
    assert!(!saved.contains("SECRET") && !saved.contains("nesting"), "{saved}");

    drop(server);
    scratch.skill("plain", "Begin by sorting all of the notes in the folder.");
    scratch.run("certify plain --vault vault --level structural").expect(0);
    scratch.run("doctor --vault vault").expect(1).says("FAILED  model").says("FAILED  review");
}

#[test]
fn a_saved_key_stays_with_its_endpoint_and_no_login_is_saved() {
    let scratch = Scratch::new();
    scratch.skill("plain", "Sort them.");
    let reviewer = |lines: &str| format!("[review.reviewer]\nmodel = 'judge:7b'\n{lines}\n");
    scratch.write("key", "SECRET1");
    scratch.write(
        "a.toml",
        reviewer("endpoint = 'me:SECRET2@a.example/v1?k=SECRET3'\napi_key_file = 'key'"),
    );
    scratch.run("certify plain --vault vault --config a.toml").expect(0);
    let saved = scratch.read(CONFIG);
    assert!(saved.contains("\"a.example/v1\"") && !saved.contains("SECRET"), "{saved}");

    // Only a command that would use the key can miss its file.
    fs::remove_file(scratch.path("key")).unwrap();
    scratch.run("certify plain --vault vault").expect(2).says("api_key_file");
    scratch.write("b.toml", reviewer("endpoint = 'b.example/v1'"));
    scratch.run("certify plain --vault vault --config b.toml").expect(0);
    assert!(!scratch.read(CONFIG).contains("api_key_file"));
}

#[test]
fn no_rule_folder_is_dropped_unasked_and_no_raised_limit_outlives_a_lower_one() {
    let scratch = Scratch::new();
    let certify = |flags: &str| scratch.run(&format!("certify plain --vault vault {flags}"));
    scratch.skill("plain", "Sort them.");
    scratch.write("ours/house.yaml", OLD_SERVER_RULE);
    scratch.write("more/none.yaml", "");
    certify("--rules ours --rules more --limit skill_files=9000").expect(0);
    certify("--rules more").expect(2).says("more rule folders");
    certify("--limit skill_files=10").expect(0);
    let saved = scratch.read(CONFIG);
    assert!(saved.contains("ours") && !saved.contains("skill_files"), "{saved}");
}

#[test]
fn the_settings_that_0_1_0_recorded_are_used_and_then_moved() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.certify("kit");
    scratch.write("vault/state/settings.json", include_str!("../../samples/settings-v1.json"));
    scratch.quarantine("retry kit").expect(2).says("/etc/skills/rules");

    scratch.write("policy.toml", POLICY);
    scratch.write("rules/house.yaml", OLD_SERVER_RULE);
    drop(Daemon::start(&scratch, "--policy policy.toml --rules rules"));
    let saved = scratch.read(CONFIG);
    assert!(saved.contains("skill_files = 9000") && saved.contains("judge:7b"), "{saved}");
    assert!(!saved.contains("/etc/skills") && !scratch.path("vault/state/settings.json").exists());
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
    assert!(!scratch.read("log").contains("the rules have changed"));

    scratch.write("policy.toml", "version = 1\n");
    daemon.until_logged("the rules have changed");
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
    let policy = "--policy policy.toml";
    let rules = "--rules rules";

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
