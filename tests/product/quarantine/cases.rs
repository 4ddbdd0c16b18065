//! Finding, showing, restoring, exporting and pruning cases.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::{HOOKED, INSTALL, stopping};
use crate::common::{Scratch, THEFT, manifest, zip};

fn three_cases() -> Scratch {
    let scratch = Scratch::new();
    scratch.installer("kit");
    scratch.skill("thief", THEFT);
    scratch.write("hooked/SKILL.md", HOOKED);
    scratch.fetched_from("acme", &scratch.scanned("kit")["digest"]);
    scratch.run("certify kit thief hooked --vault vault").expect(1);
    scratch
}

#[test]
fn the_list_can_be_filtered() {
    let scratch = three_cases();
    for (flags, names) in [
        ("--verdict held", &["kit", "hooked"][..]),
        ("--rule carrier.hook", &["hooked"]),
        ("--rule exfiltration", &["thief"]),
        ("--name hie", &["thief"]),
        ("--origin hub.example/acme", &["kit"]),
        ("--origin local --verdict held", &["hooked"]),
        ("--since 1h", &["kit", "thief", "hooked"]),
        ("--until 1h", &[]),
    ] {
        assert_eq!(scratch.listed(flags), names, "{flags}");
    }
}

#[test]
fn evidence_is_shown_in_place_escaped_and_without_credentials() {
    let scratch = Scratch::new();
    let token = format!("ghp_{}", "n0tR3al7Qm2Zk9Xw4Lp8n1tR4al8Qm3Zk0Xw");
    scratch.skill("kit", "Run `setup.sh` once.");
    scratch
        .write("kit/setup.sh", format!("TOKEN={token}\necho '\x1b[2J'; {INSTALL}\necho after\n"));
    scratch.certify("kit");
    for flags in ["", " --files"] {
        let shown =
            scratch.quarantine(&format!("show kit{flags}")).expect(0).says("3 | echo after").stdout;
        assert!(!shown.contains(&token[8..]) && !shown.contains('\x1b'), "{shown}");
        let lines: Vec<&str> = shown.lines().collect();
        let marks_curl =
            |pair: &[&str]| pair[0].find("curl").is_some_and(|at| pair[1].find('^') == Some(at));
        assert!(lines.windows(2).any(marks_curl), "{shown}");
        assert_eq!(shown.contains("Run `setup.sh` once."), !flags.is_empty());
    }
}

#[test]
fn an_original_comes_back_as_the_drop_that_it_was() {
    let scratch = Scratch::new();
    let long = format!("odd-one/{}/é.md", "folder".repeat(30));
    scratch.write("odd-one/SKILL.md", "Run `setup.sh` once.\n");
    scratch.write("odd-one/setup.sh", INSTALL);
    scratch.write(&long, "A note.\n");
    symlink("setup.sh", scratch.path("odd-one/again.sh")).unwrap();
    fs::set_permissions(scratch.path("odd-one/setup.sh"), PermissionsExt::from_mode(0o755))
        .unwrap();
    scratch.write("SKILL.md", "# Lone file\n\nToday is !`date` here.\n");
    for (drop, name) in [("odd-one", "odd-one"), ("SKILL.md", "lone-file")] {
        let digest = scratch.certify(drop).1["digest"].take();
        scratch.quarantine(&format!("approve {name} --reason ours")).expect(0);
        assert_eq!(scratch.certificate(name)["original"], digest);
    }
}

#[test]
fn a_member_keeps_the_origin_of_its_collection() {
    let scratch = Scratch::new();
    let plain = manifest("plain", "Sort them.");
    scratch.write("all.zip", zip(&[("hooked/SKILL.md", HOOKED), ("plain/SKILL.md", &plain)]));
    let collection = scratch.scanned("all.zip")["collection"].take();
    let record = format!("vault/origins/{}.json", collection.as_str().unwrap());
    scratch.write(&record, "{");
    scratch.certify("all.zip");
    scratch.quarantine("approve hooked --reason ours").expect(1).says("origin.damaged");
    assert!(
        stopping(&scratch.quarantine("retry plain --json").json()["skills"][0])
            .contains(&"origin.damaged")
    );

    scratch.fetched_from("acme", &collection);
    scratch.quarantine("retry hooked").expect(1);
    fs::remove_file(scratch.path(record)).unwrap();
    scratch.quarantine("approve hooked --reason ours").expect(0);
    assert_eq!(scratch.certificate("hooked")["origin"]["owner"], "acme");
}

#[test]
fn a_case_that_proves_to_be_a_collection_gives_way_to_its_members() {
    let scratch = Scratch::new();
    let plain = manifest("plain", "Sort them.");
    scratch.write("all.zip", zip(&[("hooked/SKILL.md", HOOKED), ("plain/SKILL.md", &plain)]));
    scratch.run("certify all.zip --vault vault --limit drop_files=1").expect(1);
    assert_eq!(scratch.listed(""), ["all.zip"]);
    scratch.quarantine("retry all.zip").expect(1);
    assert_eq!((scratch.listed(""), scratch.is_certified("plain")), (vec!["hooked".into()], true));
}

#[test]
fn a_swapped_original_is_not_approved() {
    let scratch = three_cases();
    let packed = |name| {
        scratch
            .path(format!("vault/quarantine/{}.tar.gz", scratch.case(name)["id"].as_str().unwrap()))
    };
    fs::copy(packed("thief"), packed("kit")).unwrap();
    scratch
        .quarantine("approve kit --reason ours")
        .expect(2)
        .says("does not hold the recorded bytes");
    assert!(scratch.events("approved").is_empty());
    scratch.quarantine("show kit").expect(0).says(INSTALL).says("cannot be shown");
}

#[test]
fn a_skill_named_after_an_id_does_not_stand_in_for_that_case() {
    let scratch = three_cases();
    let id = scratch.case("kit")["id"].as_str().unwrap().to_owned();
    scratch.installer(&id);
    scratch.certify(&id);
    assert_eq!(scratch.case(&id)["name"], "kit");
}

#[test]
fn the_original_is_exported_packed_and_on_the_record() {
    let scratch = three_cases();
    let piped = scratch.command("quarantine export kit --vault vault").output().unwrap().stdout;
    scratch.quarantine("export kit --out kit.tar.gz").expect(0);
    assert_eq!(fs::read(scratch.path("kit.tar.gz")).unwrap(), piped);
    scratch.quarantine("export thief --out kit.tar.gz").expect(2).says("exists");
    assert_eq!(scratch.scanned("kit.tar.gz")["findings"], scratch.scanned("kit")["findings"]);
    assert_eq!(scratch.events("exported").len(), 2);
}

#[test]
fn pruning_takes_the_oldest_decided_cases_and_never_an_undecided_one() {
    let scratch = three_cases();
    scratch.quarantine("reject thief").expect(0);
    scratch.quarantine("approve hooked --reason ours").expect(0);
    scratch.quarantine("prune").expect(2);
    let kept = scratch.quarantine("prune --older-than 30d --json").expect(0).json();
    assert_eq!((&kept["pruned"], &kept["undecided"]), (&json!([]), &json!(1)));
    scratch.quarantine("prune --older-than 0s --dry-run").expect(0).says("would delete 2");

    scratch
        .quarantine(&format!("prune --max-size {}", kept["left_bytes"].as_u64().unwrap() - 1))
        .expect(0);
    assert_eq!(scratch.listed("--all"), ["kit", "hooked"]);
    scratch.quarantine("prune --older-than 0s --max-size 0").expect(0).says("still over");
    assert_eq!(
        (scratch.listed("--all"), scratch.list("vault/quarantine").len()),
        (vec!["kit".into()], 2)
    );
    assert_eq!(scratch.events("pruned").len(), 2);
}
