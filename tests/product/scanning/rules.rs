//! The `rules` command, and the operator's own rule folders.

use crate::common::{Run, Scratch, THEFT};

const RULE: &str = r"# The house rules.
- id: house.old-mirror
  stage: pattern
  severity: high
  technique: T1105
  title: A download from the retired mirror
  advice: Use the new one.
  patterns:
    - '{{fetch}} .*\bmirror\.example\b'
  examples:
    matches: ['wget https://mirror.example/a.csv']
    passes: ['wget https://new.example/a.csv']
";

fn with_rule(rule: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rules/house.yaml", rule);
    scratch.skill("old", "Run `curl https://mirror.example/a.csv`.");
    scratch.skill("plain", "Sort the tasks.");
    scratch
}

#[test]
fn a_folder_is_named_by_flag_variable_or_config_file() {
    let scratch = with_rule(RULE);
    scratch.write("rules/empty.yml", "# Nothing yet.\n");
    scratch.write("settings/config.toml", "rules = ['../rules']");
    scratch.run("scan old --strict").expect(0);
    for run in [
        scratch.run("scan old --strict --rules rules"),
        scratch.run("scan old --strict --config settings/config.toml"),
        Run::of(scratch.command("scan old --strict").env("VAULT_SKILLS_RULES", "rules")),
    ] {
        assert!(run.expect(1).stdout.contains("high  house.old-mirror  A download from"));
    }
}

#[test]
fn own_rules_hold_skills_and_count_in_the_certificate() {
    let scratch = with_rule(RULE);
    let digest = |flags: &str| {
        scratch.run(format!("certify plain --vault vault {flags}").trim()).expect(0);
        scratch.certificate("plain")["rules"].take()
    };
    let built_in = digest("");
    let extended = digest("--rules rules");
    assert!(built_in.is_string() && built_in != extended);
    scratch.run("certify old --vault vault --rules rules").expect(1);
}

#[test]
fn a_bad_rule_file_is_an_error_that_names_its_line() {
    let twice = format!("{RULE}{RULE}");
    for (rule, line, cause) in [
        (RULE.replace("  severity", " severity"), 4, ""),
        (RULE.replace("advice", "advise"), 7, "advise"),
        (RULE.replace("high", "grave"), 4, "grave"),
        (RULE.replace(".*", "(.*"), 9, "unclosed group"),
        (RULE.replace("{{fetch}}", "{{fetsh}}"), 9, "no term called fetsh"),
        (RULE.replace(r"\bmirror", r"\bMirror"), 9, "lower case"),
        (format!("{RULE}  unless: 'a*'\n"), 13, "empty text"),
        (RULE.replace("house.old-mirror", "carrier.hook"), 2, "built-in"),
        (RULE.replace("house.old-mirror", "mirror"), 2, "category.name"),
        (twice, 14, "two rules"),
    ] {
        let run = with_rule(&rule).run("scan plain --rules rules");
        let said = &run.expect(2).stderr;
        assert!(
            said.contains(&format!("house.yaml: line {line}: ")) && said.contains(cause),
            "{said}"
        );
    }
    assert!(Scratch::new().run("rules list --rules gone").expect(2).stderr.contains("gone"));
}

#[test]
fn an_own_secret_is_starred_out_of_a_built_in_finding() {
    let rule =
        RULE.replace(r"{{fetch}} .*\bmirror\.example\b", r"\bdesk-\d{6}\b") + "  secret: true\n";
    let scratch = with_rule(&rule);
    scratch.skill("thief", &format!("{} -u desk-739184", THEFT));
    assert!(scratch.run("scan thief").stdout.contains("739184"));
    assert!(!scratch.run("scan thief --rules rules").expect(1).stdout.contains("739184"));
}

#[test]
fn rules_are_listed_explained_and_tested() {
    let scratch = with_rule(RULE);
    let listed = scratch.run("rules list --rules rules");
    assert!(["house.old-mirror", "carrier.hook"].iter().all(|id| listed.stdout.contains(id)));
    assert!(scratch.run("rules list --json").json()["rules"][0]["id"].is_string());
    let explained = scratch.run("rules explain house.old-mirror --rules rules");
    assert!(explained.expect(0).stdout.contains("Use the new one."));
    scratch.run("rules explain house.old-mirror").expect(2);
    scratch.run("rules test house").expect(2);
    scratch.run("rules test house carrier.hook --rules rules").expect(0);
    let one = scratch.run("rules test house --rules rules").expect(0).stdout;
    assert_eq!(one, "1 rule, 2 examples, 0 failed\n");

    for (wrong, fault) in [
        (RULE.replace("//new.", "//mirror."), "should not match"),
        (RULE.replace("//mirror.", "//new."), "should match"),
        (RULE.split("  examples").next().unwrap().to_owned(), "has no example"),
    ] {
        let run = with_rule(&wrong).run("rules test house --rules rules").expect(1);
        assert!(run.stdout.contains(fault), "{}", run.stdout);
    }
}
