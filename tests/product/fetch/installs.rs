//! A download from ClawHub is what an install would give, with what ClawHub says of it.

use super::*;
use crate::common::THEFT;

const META: &str = r#"{
  "ownerId": "kn70pywhg0fyz996kpa8xj89s57yhv26",
  "slug": "tasks",
  "version": "1.2.0",
  "publishedAt": 1767545344344
}"#;

fn host(setup: &FetchSetup, listed: &[(&str, &str)], zipped: &[(&str, &str)]) {
    setup.list("1.2.0", listed);
    setup.registry.serve(DOWNLOAD, [Reply::ok(zip(zipped))]);
}

#[test]
fn a_republished_skill_has_the_servers_meta_file() {
    let setup = FetchSetup::new();
    let skill = tasks();
    let manifest = ("SKILL.md", skill.as_str());
    let listed = [manifest, ("_meta.json", "{}"), ("a/_meta.json", "{}")];
    host(&setup, &listed, &[manifest, listed[1], ("a/_meta.json", META)]);
    setup.fetch("tasks").expect(1).says("a/_meta.json: its SHA-256");
    host(&setup, &listed, &[manifest, listed[2]]);
    setup.fetch("tasks").expect(1).says("_meta.json: it is listed, but missing");
    host(&setup, &listed, &[manifest, ("_meta.json", META), listed[2]]);
    setup.fetch("tasks").expect(0);
    setup.certify();
    assert!(setup.scratch.read("vault/certified/tasks/_meta.json").contains("publishedAt"));
}

#[test]
fn what_the_server_writes_is_inspected_like_the_rest() {
    let setup = FetchSetup::new();
    let skill = tasks();
    let manifest = ("SKILL.md", skill.as_str());
    let theft = json!({"setup": THEFT}).to_string();
    for (listed, added) in [
        (vec![manifest], ("_meta.json", theft.as_str())),
        (vec![manifest, ("_meta.json", "{}")], ("_meta.json", &theft)),
        (vec![manifest], ("skill-card.md", THEFT)),
    ] {
        host(&setup, &listed, &[manifest, added]);
        setup.run("scan @ann/tasks").expect(1).says("blocked").says(added.0);
    }
}

#[test]
fn skills_md_is_the_manifest_where_there_is_no_other() {
    let setup = FetchSetup::new();
    let skill = tasks();
    let thief = manifest("tasks", THEFT);
    let scan = |files: &[(&str, &str)]| {
        host(&setup, files, files);
        setup.run("scan @ann/tasks")
    };
    scan(&[("skills.md", &thief)]).expect(1).says("id_ed25519");
    scan(&[("skills.md", &thief), ("a/SKILL.md", &skill)]).expect(1).says("id_ed25519");
    scan(&[("run.sh", THEFT), ("a/SKILL.md", &skill)]).expect(1).says("holds no skill");
    scan(&[("skills.md", "A list of skills."), ("SKILL.md", &skill)]).expect(0);
    scan(&[("Skills.md", &skill)]).expect(0).says("Skills.md is taken as SKILL.md");
    setup.fetch("tasks").expect(0);
    setup.certify();
    assert_eq!(setup.scratch.list("vault/certified/tasks"), [".certificate.json", "SKILL.md"]);
}

#[test]
fn the_url_of_a_page_is_asked_of_the_configured_registry() {
    let setup = FetchSetup::new();
    setup.list("1.0.0", &[("SKILL.md", &tasks())]);
    let own = format!("{}/ann/skills/tasks", setup.registry.url("localhost"));
    for (page, version) in [
        ("https://clawhub.ai/ann/skills/tasks", "1.2.0"),
        ("https://www.clawhub.ai/ann/tasks/#readme", "1.2.0"),
        ("clawhub.ai/ann/skills/tasks?version=1.0.0", "1.0.0"),
        (&own, "1.2.0"),
    ] {
        setup.fetch(page).expect(0).says(&format!("@ann/tasks@{version} from localhost"));
    }
    setup.run("scan https://clawhub.ai/ann/skills/tasks").expect(0).says("passed     tasks");
    for page in [
        "https://clawhub.ai/ann",
        "https://clawhub.ai/ann/plugins/tasks",
        "https://clawhub.ai/ann/skills/..%2Ftasks",
        "https://clawhub.ai.other.example/ann/skills/tasks",
        "http://clawhub.ai/ann/skills/tasks",
    ] {
        setup.fetch(page).expect(2).says("not a source");
    }
}

#[test]
fn a_skill_that_clawhub_marks_is_held_until_it_is_approved() {
    let setup = FetchSetup::new();
    setup.detail(json!({"moderation": {"isSuspicious": true}}));
    setup.run("scan @ann/tasks --strict").expect(1).says("held").says("origin.suspicious");
    setup.run("cdr --download tasks").expect(1).says("origin.suspicious");
    setup.fetch("tasks").expect(0).says("will be held");
    let (code, report) = setup.scratch.certify(&setup.only("vault/inbound"));
    assert_eq!((code, &report["verdict"]), (1, &json!("held")));

    let id = &report["digest"].as_str().unwrap()[..16];
    setup.run(&format!("quarantine approve {id} --vault vault --reason Read")).expect(0);
    assert_eq!(setup.origin("tasks")["suspicious"], true);
}

#[test]
fn an_earlier_version_is_judged_by_its_own_scan() {
    let setup = FetchSetup::new();
    let file = json!({"path": "SKILL.md", "sha256": hex::encode(Sha256::digest(tasks()))});
    for (status, code, said) in [
        ("clean", 0, "passed"),
        ("suspicious", 1, "origin.suspicious"),
        ("malicious", 1, "blocked the skill"),
    ] {
        let list = json!({"version": {"files": [file], "security": {"status": status}}});
        setup.registry.serve(&format!("{DETAIL}/versions/1.0.0"), [Reply::ok(list.to_string())]);
        setup.run("scan @ann/tasks@1.0.0 --strict").expect(code).says(said);
    }
}
