//! GitHub's rules for code scanning, beyond the schema's.

use std::collections::{BTreeSet, HashSet};

use super::*;

fn uri(result: &Value) -> &str {
    result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].as_str().unwrap()
}

#[track_caller]
fn check(sarif: &Value, scratch: &Scratch) {
    let text = |value: &Value, most: usize| {
        assert!((1..=most).contains(&value.as_str().unwrap().chars().count()), "{value}");
    };
    text(&sarif["$schema"], 1024);
    assert_eq!((&sarif["version"], sarif["runs"].as_array().unwrap().len()), (&json!("2.1.0"), 1));
    let driver = &sarif["runs"][0]["tool"]["driver"];
    text(&driver["name"], 255);
    let mut ids = HashSet::new();
    for rule in driver["rules"].as_array().unwrap() {
        assert!(ids.insert(rule["id"].as_str().unwrap()));
        ["shortDescription", "fullDescription", "help"]
            .iter()
            .for_each(|key| text(&rule[key]["text"], 1024));
        let score: f64 = rule["properties"]["security-severity"].as_str().unwrap().parse().unwrap();
        let tags = rule["properties"]["tags"].as_array().unwrap();
        assert!(
            (0.1..=10.0).contains(&score) && tags.contains(&json!("security")) && tags.len() <= 10
        );
    }
    let mut fingerprints = HashSet::new();
    assert!(results(sarif).len() <= 5000);
    for result in results(sarif) {
        assert!(ids.contains(result["ruleId"].as_str().unwrap()));
        assert!(["note", "warning", "error"].contains(&result["level"].as_str().unwrap()));
        text(&result["message"]["text"], 1024);
        assert!(
            fingerprints
                .insert(result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap())
        );
        let region = &result["locations"][0]["physicalLocation"]["region"];
        let [line, end_line, column, end_column] =
            ["startLine", "endLine", "startColumn", "endColumn"]
                .map(|key| region[key].as_u64().unwrap());
        assert!(1 <= line && line <= end_line && 1 <= column && column < end_column);
        let path = percent_encoding::percent_decode_str(uri(result)).decode_utf8().unwrap();
        let file = scratch.path("").canonicalize().unwrap().join(&*path);
        assert!(
            file.is_file() && file.canonicalize().unwrap() == file && !path.starts_with('/'),
            "{path}"
        );
    }
}

#[test]
fn every_result_lies_in_a_real_file_below_the_repositorys_top() {
    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "");
    scratch.skill(
        "all/my thief",
        &format!("{THEFT}\n\n{THEFT}\n\n{THEFT} [a](https://a.example) {{0}}"),
    );
    std::os::unix::fs::symlink("my thief", scratch.path("all/linked")).unwrap();
    scratch.write("all/lower/skill.md", manifest("lower", THEFT));
    scratch.write("all/packed.zip", zip(&[("SKILL.md", &manifest("packed", THEFT))]));
    scratch.write("all/plugin/.claude-plugin/plugin.json", r#"{"name": "a", "hooks": "./absent"}"#);
    scratch.write("all/plugin/kit.zip", zip(&[("run.sh", THEFT)]));

    let sarif = Run::of(scratch.command("scan ../all --sarif").current_dir(scratch.path("all")))
        .expect(1)
        .json();
    check(&sarif, &scratch);
    let files: BTreeSet<&str> = results(&sarif).iter().map(uri).collect();
    let expected = [
        "all/lower/skill.md",
        "all/my%20thief/SKILL.md",
        "all/packed.zip",
        "all/plugin/.claude-plugin/plugin.json",
        "all/plugin/kit.zip",
    ];
    assert_eq!(files, expected.into());
    let messages: String =
        results(&sarif).iter().map(|it| it["message"]["text"].as_str().unwrap()).collect();
    assert!(
        messages.contains(r"\[a\](https://a.example) {{0}}")
            && messages.contains("in kit.zip!/run.sh")
    );

    scratch.run("scan all --summary --sarif-file out.sarif").expect(1).says("blocked ");
    assert_eq!(serde_json::from_str::<Value>(&scratch.read("out.sarif")).unwrap(), sarif);
}

#[test]
fn a_clean_scan_still_has_its_lists() {
    let scratch = Scratch::new();
    scratch.skill("good", "Sort them.");
    let sarif = scratch.run("scan good --sarif").expect(0).json();
    check(&sarif, &scratch);
    assert!(results(&sarif).is_empty());
}

#[test]
fn past_githubs_limit_the_worst_results_are_kept() {
    let scratch = Scratch::new();
    let rule = "- {id: house.todo, stage: pattern, severity: medium, technique: T1059, title: A note, \
                advice: Do it., patterns: [todo], examples: {matches: [todo], passes: [done]}}";
    scratch.write("rules/house.yaml", rule);
    scratch.skill("all/a", "Sort them.");
    (0..501).for_each(|number| scratch.write(&format!("all/a/{number}.csv"), "todo\n".repeat(10)));
    scratch.skill("all/z", THEFT);
    let run = scratch
        .run("scan all --sarif --rules rules --limit worker_seconds=300")
        .expect(1)
        .says("leaves out");
    check(&run.json(), &scratch);
    assert_eq!(
        (results(&run.json()).len(), uri(&results(&run.json())[0])),
        (5000, "all/z/SKILL.md")
    );
}
