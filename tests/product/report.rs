//! `report --html`, read as text. `tests/outside/tools/report.rs` opens it in a browser.

use std::os::unix::fs::PermissionsExt;

use regex::Regex;

use crate::common::{Scratch, THEFT, manifest, zip};

const REMARK: &str = "Sort them. <!-- A remark that no reader of the page would see. -->";

/// Each row as "standing name", in order.
fn rows(html: &str) -> Vec<String> {
    let row =
        Regex::new(r#"(?s)<tbody data-standing="(\w+)".*?class="label key">([^<]*)"#).unwrap();
    row.captures_iter(html).map(|it| format!("{} {}", &it[1], &it[2])).collect()
}

fn skills() -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("skills/notes", REMARK);
    scratch.skill("skills/thief", &format!("The line before.\n{THEFT}\nThe line after."));
    scratch
}

#[test]
fn a_scan_and_a_vault_show_evidence_in_place_and_the_rebuild() {
    let scratch = skills();
    scratch.run("certify skills --vault vault").expect(1);
    for (subject, good) in [("skills", "passed notes"), ("--vault vault", "certified notes")] {
        let run = scratch.run(&format!("report --html {subject}")).expect(0);
        assert_eq!(rows(&run.stdout), ["blocked thief", good]);
        run.says("The line before.")
            .says("The line after.")
            .says("<mark>")
            .says(r#"<code class="chip key">collector.example</code>"#)
            .says(r#"<code class="removed">Sort them. &lt;!-- A remark"#)
            .says(r#"<code class="added">Sort them.</code>"#)
            .says(r#"<rect class="blocked""#);
    }
}

#[test]
fn only_the_worst_are_opened_and_members_of_a_collection_are_told_apart() {
    let scratch = Scratch::new();
    let thief = manifest("thief", &format!("The line before.\n{THEFT}"));
    scratch
        .write("all.zip", zip(&[("a/SKILL.md", &manifest("a", REMARK)), ("b/SKILL.md", &thief)]));
    scratch.run("report all.zip").says("The line before.").says("A remark");
    let run = scratch.run("report all.zip --sources 1").says("The line before.");
    assert_eq!(rows(&run.stdout), ["blocked thief", "passed a"]);
    assert!(!run.stdout.contains("The original beside"));
}

#[test]
fn a_credential_is_starred_in_context_and_in_the_comparison() {
    let scratch = Scratch::new();
    let key = "n0tR3al7Qm2Zk9Xw4Lp8Vb6Hd3Js";
    scratch.skill(
        "skills/keyed",
        &format!("api_key = \"{key}\" <!-- A remark of several words on it. -->"),
    );
    scratch.skill("skills/thief", &format!("api_key = \"{key}\"\n{THEFT}"));
    scratch.run("certify skills --vault vault").expect(1);
    for subject in ["skills", "--vault vault"] {
        let run =
            scratch.run(&format!("report {subject}")).says("n0tR****").says("class=\"added\"");
        assert!(!run.stdout.contains(&key[4..12]));
    }
}

#[test]
fn a_big_skill_is_cut_and_says_so() {
    let scratch = Scratch::new();
    scratch.skill("big", "Sort them.");
    scratch.write("big/a.py", "total = 1  # Adds one more to the total.\n".repeat(3000));
    let run = scratch.run("report big").expect(0).says("more lines are not shown");
    assert!(run.stdout.len() < 150_000, "{}", run.stdout.len());
}

#[test]
fn a_table_past_its_bound_still_counts_every_skill() {
    let scratch = skills();
    scratch.certify("skills/thief");
    let mut case = scratch.run("quarantine show thief --vault vault --json").json();
    let long = "\"".repeat(1000);
    let mut finding = case["findings"][0].take();
    finding["detail"] = long.as_str().into();
    let own_rule = |number| {
        finding["rule"] = format!("house.r{number}{}", "a".repeat(6000)).into();
        finding.clone()
    };
    case["findings"] = (0..100).map(own_rule).collect();
    for number in 0..20 {
        let id = format!("{number:016x}");
        case["id"] = id.as_str().into();
        scratch.write(&format!("vault/quarantine/{id}.json"), case.to_string());
    }
    let run = scratch.run("report --vault vault --sources 0").expect(0);
    assert!(run.stdout.len() < 13 << 20);
    run.says("<b>21</b>").says(">100 more findings are").says("counted above and not listed");
}

#[test]
fn damage_is_named_and_hides_nothing_else() {
    let scratch = skills();
    scratch.run("certify skills --vault vault").expect(1);
    scratch.write("vault/certified/notes/SKILL.md", "Changed.");
    scratch.write("vault/quarantine/broken.json", "{");
    let original = scratch.list("vault/quarantine").into_iter().find(|it| it.ends_with(".gz"));
    std::fs::remove_file(scratch.path("vault/quarantine").join(original.unwrap())).unwrap();
    let run = scratch.run("report --vault vault").expect(0);
    assert_eq!(rows(&run.stdout), ["tampered notes", "blocked thief"]);
    run.says("SKILL.md was changed").says("broken.json").says("collector.example");
}

#[test]
fn the_file_is_private_and_wrong_usage_writes_none() {
    let scratch = skills();
    scratch.run("report --vault nowhere --out page.html").expect(2).says("nowhere");
    scratch.run("report missing --out page.html").expect(2).says("missing");
    scratch.run("report skills --vault vault --out page.html").expect(2);
    assert_eq!(scratch.list(""), ["skills"]);
    assert_eq!(scratch.run("report skills --out page.html").expect(0).stdout, "");
    assert_eq!(scratch.path("page.html").metadata().unwrap().permissions().mode() & 0o077, 0);
}
