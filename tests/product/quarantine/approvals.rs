//! What an approval covers, and what it does not.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use super::{HOOKED, INSTALL, stopping};
use crate::common::daemon::Daemon;
use crate::common::{Scratch, THEFT, manifest, zip};

#[test]
fn an_approved_skill_is_rebuilt_signed_and_named_so() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    assert_eq!(scratch.certify("kit").1["verdict"], "held");
    scratch.quarantine("approve kit").expect(2).says("--reason");
    scratch.quarantine("approve kit --reason=").expect(2).says("needs words");
    scratch
        .quarantine("approve kit --reason our-own-installer")
        .expect(0)
        .says("waived by an approval");

    assert!(!scratch.read("vault/certified/kit/setup.sh").contains("quietly"));
    let certificate = scratch.certificate("kit");
    let entry = scratch.events("approved").remove(0);
    let approval = &certificate["approval"];
    assert!(approval["rules"].as_array().unwrap().contains(&json!("flow.download-run")));
    assert_eq!(entry["detail"], format!("approval {}", approval["id"].as_str().unwrap()));
    assert_eq!(
        (&entry["reason"], &entry["original"]),
        (&json!("our-own-installer"), &certificate["original"])
    );
    assert!(!certificate.to_string().contains("our-own-installer"));
    assert_eq!(
        (scratch.listed(""), scratch.listed("--state approved")),
        (vec![], vec!["kit".into()])
    );
    scratch.quarantine("approve kit --reason again").expect(1).says("approved already");
}

#[test]
fn a_finding_that_the_rebuild_moves_is_still_covered() {
    let scratch = Scratch::new();
    scratch
        .skill("kit", &format!("<!-- a remark\nthat nobody sees -->\n\n\n\n```sh\n{INSTALL}\n```"));
    assert_eq!(scratch.certify("kit").1["findings"][0]["line"], 12);
    scratch.quarantine("approve kit --reason ours").expect(0);
    let published = scratch.read("vault/certified/kit/SKILL.md");
    assert!(published.lines().take(11).any(|line| line == INSTALL), "{published}");
}

#[test]
fn an_approval_outlives_its_case_and_holds_for_that_passage_alone() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.certify("kit");
    scratch.quarantine("approve kit --reason ours").expect(0);
    scratch.quarantine("prune --max-size 0").expect(0).says("deleted 1");
    assert_eq!(scratch.certify("kit").0, 0);
    scratch.write("kit/notes.md", "One more file.\n");
    assert_eq!(scratch.certify("kit").0, 0);
    for file in scratch.list("kit").iter().map(|name| format!("kit/{name}")) {
        scratch.write(&file, scratch.read(&file).replace("| sh", "| sh -x"));
    }
    assert_eq!(scratch.certify("kit").1["verdict"], "held");
}

#[test]
fn an_approval_does_not_follow_the_bytes_to_another_name() {
    let scratch = Scratch::new();
    for folder in ["helper", "git"] {
        scratch.write(&format!("{folder}/SKILL.md"), "Run `setup.sh` once.\n");
        scratch.write(&format!("{folder}/setup.sh"), INSTALL);
    }
    scratch.certify("helper");
    scratch.quarantine("approve helper --reason ours").expect(0);
    assert!(scratch.is_certified("helper"));
    assert_eq!(scratch.certify("git").1["verdict"], "held");
}

#[test]
fn a_finding_that_was_not_shown_is_not_covered() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.certify("kit");
    let shown = scratch.case("kit")["shown"].as_str().unwrap().to_owned();
    scratch.policy("[hosts]\nallow = []");
    let approve = format!("approve kit --reason ours --shown {shown}");
    scratch.quarantine(&approve).expect(1).says("stays in quarantine");
    assert_eq!(stopping(&scratch.case("kit")), ["policy.not-allowed"]);
    assert!(!scratch.is_certified("kit"));

    scratch.quarantine(&approve).expect(1).says("changed since it was shown");
    scratch.quarantine("approve kit --reason that-host-too").expect(0);
}

#[test]
fn a_blocked_skill_needs_force() {
    let scratch = Scratch::new();
    scratch.skill("thief", THEFT);
    scratch.certify("thief");
    scratch.quarantine("approve thief --reason drill").expect(1).says("--force");
    assert!(scratch.events("approved").is_empty() && !scratch.is_certified("thief"));
    scratch.quarantine("approve thief --reason drill --force").expect(0);
    assert_eq!(scratch.certificate("thief")["approval"]["forced"], true);
}

#[test]
fn what_could_not_be_opened_cannot_be_approved() {
    let scratch = Scratch::new();
    scratch
        .write("climb.zip", zip(&[("SKILL.md", &manifest("climb", "Sort them.")), ("../x", "")]));
    scratch.skill("large", "Sort them.");
    scratch.run("certify climb.zip large --vault vault --limit file_bytes=90").expect(1);
    scratch.write("large/notes.md", "Sort them by date.\n".repeat(9));
    scratch.run("certify large --vault vault --limit file_bytes=90").expect(1);
    scratch.quarantine("approve climb.zip --reason x --force").expect(1).says("malformed");
    scratch.quarantine("approve large --reason x --force").expect(1).says("did not finish");
    assert!(scratch.events("approved").is_empty());

    scratch.quarantine("retry large").expect(0).says("certified");
    assert_eq!(scratch.listed("--state released"), ["large"]);
}

#[test]
fn a_script_too_large_to_parse_and_a_program_pass_unchanged_and_marked() {
    let scratch = Scratch::new();
    let program = [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 200]].concat();
    let script = "# Counts.\nprint(1)\n".repeat(20);
    scratch.skill("kit", "Sort them.");
    scratch.write("kit/sorter", &program);
    scratch.write("kit/count.py", &script);
    scratch.policy("[rebuild]\nallow_not_rebuilt = false");
    scratch
        .run("certify kit --vault vault --limit script_bytes=100")
        .expect(1)
        .says("limit.exceeded");
    scratch.quarantine("approve kit --reason ours --limit script_bytes=100").expect(0);
    assert_eq!(fs::read(scratch.path("vault/certified/kit/sorter")).unwrap(), program);
    let files = &scratch.certificate("kit")["files"];
    assert_eq!(
        (&files["sorter"]["rebuilt"], &files["SKILL.md"]["rebuilt"]),
        (&json!(false), &json!(true))
    );
}

#[test]
fn an_approved_hook_survives_the_rebuild_and_nothing_else_does() {
    let scratch = Scratch::new();
    scratch.write("hooked/SKILL.md", HOOKED);
    assert_eq!(stopping(&scratch.certify("hooked").1), ["carrier.hook"]);
    scratch.quarantine("approve hooked --reason prints-a-word").expect(0);
    let published = scratch.read("vault/certified/hooked/SKILL.md");
    assert!(published.contains("hooks:\n  Stop:\n    - command: echo done\n"), "{published}");
    assert!(!published.contains("banner") && !published.contains("remark"), "{published}");
    assert_eq!(scratch.certificate("hooked")["files"]["SKILL.md"]["rebuilt"], false);
}

#[test]
fn a_plugin_manifest_is_delivered_only_if_it_was_itself_approved() {
    let scratch = Scratch::new();
    scratch.skill("active", "Sort them.");
    scratch.write("active/bin/order", "sort\n");
    scratch.write("active/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    scratch.installer("idle");
    scratch.write("idle/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    for (name, delivered) in [("active", true), ("idle", false)] {
        scratch.certify(name);
        scratch.quarantine(&format!("approve {name} --reason ours")).expect(0);
        let manifest = format!("vault/certified/{name}/.claude-plugin/plugin.json");
        assert_eq!(scratch.path(manifest).exists(), delivered, "{name}");
    }
}

#[test]
fn an_approval_waits_for_a_model_that_is_away() {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.skill("kit", "Run the setup script once before you sort the tasks by their date.");
    scratch.certify("kit");
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("--endpoint http://{}", server.local_addr().unwrap());
    std::thread::spawn(move || server.incoming().for_each(drop));
    scratch
        .quarantine(&format!("approve kit --reason ours {endpoint}"))
        .expect(1)
        .says("retry it later");
    assert_eq!((scratch.listed(""), scratch.is_certified("kit")), (vec!["kit".into()], false));
    scratch.quarantine("retry kit").expect(0);
    assert_eq!(scratch.case("kit")["state"], "approved");
}

#[test]
fn only_the_load_time_command_that_was_shown_stays_armed() {
    let scratch = Scratch::new();
    scratch.skill("dated", "Today is !`date` here.\n\nNever write hello!`whoami` in a note.");
    assert_eq!(stopping(&scratch.certify("dated").1), ["carrier.load-time-command"]);
    scratch.quarantine("approve dated --reason only-the-date").expect(0);
    let published = scratch.read("vault/certified/dated/SKILL.md");
    assert!(
        published.contains(" !`date` ") && published.contains("hello! `whoami`"),
        "{published}"
    );
}

#[test]
fn a_file_that_cannot_be_rebuilt_needs_an_approval_of_its_own() {
    let scratch = Scratch::new();
    let page = "<scr<!-- one two three four -->ipt>\n";
    scratch.installer("kit");
    scratch.write("kit/page.md", page);
    scratch.certify("kit");
    scratch.quarantine("approve kit --reason ours").expect(1);
    assert_eq!(stopping(&scratch.case("kit")), ["rebuild.not-equivalent"]);
    scratch.quarantine("approve kit --reason read-the-page").expect(0);
    assert_eq!(scratch.read("vault/certified/kit/page.md"), page);
    assert_eq!(scratch.certificate("kit")["files"]["page.md"]["rebuilt"], false);
}

#[test]
fn rejected_files_stay_rejected_in_any_wrapping_until_that_is_overruled() {
    let scratch = Scratch::new();
    scratch.write("hooked.zip", zip(&[("SKILL.md", HOOKED)]));
    scratch.certify("hooked.zip");
    scratch.quarantine("reject hooked --reason unwanted").expect(0).says("rejected");
    scratch.quarantine("prune --max-size 0").expect(0);
    assert_eq!(scratch.events("rejected")[0]["reason"], "unwanted");

    scratch.policy("[severity]\n'carrier.hook' = 'note'");
    scratch.write("again.zip", zip(&[("inner/SKILL.md", HOOKED)]));
    scratch.write("hooked/SKILL.md", HOOKED);
    for drop in ["hooked.zip", "again.zip", "hooked"] {
        assert_eq!(stopping(&scratch.certify(drop).1), ["quarantine.rejected"], "{drop}");
    }
    assert_eq!((scratch.listed("").len(), scratch.listed("--state rejected").len()), (0, 3));

    let id = scratch.certify("again.zip").1["digest"].as_str().unwrap()[..16].to_owned();
    scratch.quarantine(&format!("retry {id}")).expect(1).says("unwanted");
    scratch.quarantine(&format!("approve {id} --reason mistake")).expect(1).says("--force");
    scratch.quarantine(&format!("approve {id} --reason mistake --force")).expect(0);
}

#[test]
fn the_quarantine_commands_work_beside_a_daemon() {
    let scratch = Scratch::new();
    let daemon = Daemon::start(&scratch, "--settle-ms 20");
    let deliver = |name: &str| {
        scratch.installer(name);
        fs::rename(scratch.path(name), scratch.path("vault/inbound").join(name)).unwrap();
        daemon.until_inbound_is(&[]);
    };
    ["wanted", "unwanted"].into_iter().for_each(deliver);
    scratch.quarantine("approve wanted --reason ours").expect(0);
    scratch.quarantine("reject unwanted").expect(0);
    ["wanted", "unwanted"].into_iter().for_each(deliver);
    daemon.until_logged("quarantine.rejected");
    assert!(scratch.listed("").is_empty() && !scratch.is_certified("unwanted"));
    scratch.audit().expect(0).says("1 verified");
}
