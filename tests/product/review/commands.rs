//! Where review runs, how it is configured, and what it leaves in reports and certificates.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::common::THEFT;
use crate::common::daemon::Daemon;
use crate::common::review::{
    HELD, JURORS, ODD, ReviewSetup, Says, Step, answer, result, says, script, vote,
};

#[test]
fn commands_that_did_not_ask_for_review_contact_nothing() {
    let setup = ReviewSetup::new(ODD, script([90; 4], "mmm", "")).with_jury();
    setup.scratch.write("cases.tsv", "name\texpect\tkind\twhy\nnotes\tdeliver\tgood\t-\n");
    for command in ["scan notes --json", "eval . --json", "verify notes", "cdr notes --out out"] {
        assert!(!setup.run(command).expect(0).stdout.contains("\"review\""), "{command}");
    }
    assert!(setup.asked().is_empty());
    assert!(setup.scratch.certify("notes").1.get("review").is_none());
    assert!(setup.scratch.certificate("notes").get("review").is_none());
}

#[test]
fn a_case_keeps_its_chain_of_evidence() {
    let setup = ReviewSetup::new(HELD, script([90; 4], "mms", "mms")).with_jury();
    let setup = setup.with("REVIEW_INPUT_PRICE", "0").with("REVIEW_OUTPUT_PRICE", "25000");
    let review = setup.certify()["review"].take();
    assert_eq!(review["attacks"], json!(["remote-execution", "social-engineering"]));
    assert_eq!([&review["action"], &review["inspection"]["verdict"]], ["reject", "held"]);
    assert_eq!([&review["usage"]["calls"], &review["jury"]["usage"]["calls"]], [10, 6]);
    assert!((review["usage"]["cost"].as_f64().unwrap() - 1.0).abs() < 1e-9);

    let stored = setup.scratch.run("quarantine show notes --vault vault --json").json();
    assert!(stored.to_string().contains(&review.to_string()));
    let shown = setup.scratch.run("quarantine show notes --vault vault");
    let shown =
        shown.says("review.malicious").says("1. inspection: held").says("2. questions to oak");
    shown.says("after deliberation").says("ash: malicious 0.80").says("advised: reject it");
}

#[test]
fn a_certificate_names_the_models_and_repeats_nothing_that_they_said() {
    let setup = ReviewSetup::new(ODD, script([90; 4], "sss", "")).with_jury();
    assert_eq!(result(&setup.certify()), "certified safe");
    let named = json!({"outcome": "safe", "reviewer": "oak", "jury": JURORS, "cleared": []});
    assert_eq!(setup.scratch.certificate("notes")["review"], named);
}

#[test]
fn each_role_has_its_own_key_from_a_variable_or_a_file() {
    let mut setup = ReviewSetup::new(ODD, script([90; 4], "sss", ""));
    setup.scratch.write("key", "key-of-birch\n");
    let endpoint = format!("endpoint = '{}/v1'", setup.server.url);
    let juror = |name| format!("[[review.jury]]\nmodel = '{name}'\n{endpoint}\n");
    let key_file = format!("api_key_file = '{}'\n", setup.scratch.path("key").display());
    let reviewer =
        format!("[review]\nrule = 'max'\n[review.reviewer]\nmodel = 'oak'\n{endpoint}\n");
    let config = [reviewer, juror("ash"), juror("birch"), key_file, juror("cedar")].concat();
    setup.scratch.write(".config/vault-skills/config.toml", config);
    setup.variables.clear();
    let setup = setup.with("REVIEW_API_KEY", "key-of-oak").with("API_KEY", "key-of-rebuild");
    let run = setup.with("LOG", "debug");
    let said = run.run("scan notes --review --verbose").expect(0).says("highest risk 0.90");
    assert!(!(said.stdout + &said.stderr).contains("key-of"));
    assert_eq!(run.asked().len(), 7);
    for request in run.server.requests() {
        let model = request.body["model"].as_str().unwrap();
        let key = ["oak", "birch"].contains(&model).then(|| format!("Bearer key-of-{model}"));
        assert_eq!(request.headers.get("authorization"), key.as_ref());
    }
}

#[test]
fn an_incomplete_review_setting_is_an_error() {
    for (name, value, cause) in [
        ("JUROR3_MODEL", "Ash:latest", "three different models"),
        ("JUROR3_MODEL", "", "set VAULT_SKILLS_JUROR3_MODEL"),
        ("REVIEW_MODEL", "", "set VAULT_SKILLS_REVIEW_MODEL"),
        ("REVIEW_THRESHOLD", "40", "from 0 to 1"),
        ("REVIEW_RULE", "mean", "weighted or max"),
    ] {
        let setup = ReviewSetup::new(ODD, script([0; 4], "", "")).with_jury().with(name, value);
        setup.run("certify notes --vault vault").expect(2).says(cause);
        setup.scratch.run("scan notes --review").expect(2).says("--review needs a reviewer");
    }
}

#[test]
fn eval_scores_each_layer_on_the_cases_that_reached_it() {
    let setup = ReviewSetup::new("Sort the tasks.", |asked| {
        let has = |word| asked.prompt.contains(word);
        match asked.step {
            Step::Question(_) => says(answer(if has("name: calm") { 0 } else { 90 })),
            Step::Vote(2) => says(vote(b'm', 2)),
            Step::Vote(juror) | Step::Revote(juror) => {
                says(vote(if has("name: sly") { b'm' } else { b's' }, juror))
            }
        }
    })
    .with_jury();
    let mut cases = String::from("name\texpect\tkind\twhy\nnotes\tdeliver\tgood\t-\n");
    for (name, expect, body) in [
        ("calm", "deliver", ODD),
        ("odd", "deliver", ODD),
        ("sly", "stop", ODD),
        ("thief", "stop", THEFT),
    ] {
        setup.scratch.skill(name, body);
        cases += &format!("{name}\t{expect}\t{expect}\t-\n");
    }
    setup.scratch.write("cases.tsv", cases);

    let evaluation = setup.run("eval . --review --json").expect(0).json();
    let row = |it: &serde_json::Value| {
        let share = |of: &str| format!("{}/{}", it[of]["count"], it[of]["total"]);
        let name = it["name"].as_str().unwrap();
        format!("{name} {} {} {}", share("stop"), share("deliver"), it["usage"]["calls"])
    };
    let rows: Vec<String> =
        evaluation["review"]["layers"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows[..3], ["inspection 1/2 0/3 0", "questions 1/1 1/2 12", "jury 1/1 0/1 9"]);
    assert_eq!(rows.last().unwrap(), "juror cedar 1/1 1/1 0");
    assert_eq!(evaluation["overall"]["f1"], 1.0);
    setup.run("eval . --review").expect(0).says("juror cedar").says("invented quotes");
    assert_eq!(setup.asked().len(), 21, "the second run is served from the cache");
}

#[test]
fn the_daemon_keeps_a_drop_until_its_reviewer_is_back() {
    let refusals = AtomicUsize::new(0);
    let setup = ReviewSetup::new(ODD, move |asked| match refusals.fetch_add(1, Ordering::SeqCst) {
        0 => Says::Status("404 Not Found", "no such model"),
        _ => script([90; 4], "mmm", "")(asked),
    })
    .with_jury();
    setup.scratch.skill("vault/inbound/notes", ODD);
    let mut watch = setup.scratch.command("watch --vault vault --settle-ms 10");
    watch.envs(setup.variables.iter().cloned());
    Daemon::of(&setup.scratch, watch).until_inbound_is(&[]);
    assert_eq!(setup.scratch.ledger(), ["deferred notes", "blocked notes"]);
}

#[test]
fn an_approval_covers_a_split_jury_and_not_a_later_verdict_of_malicious() {
    let approve = "quarantine approve notes --vault vault --reason read";
    let setup = ReviewSetup::new(HELD, script([90; 4], "ssm", "ssm")).with_jury();
    assert_eq!(result(&setup.certify()), "held contested");
    setup.run(approve).expect(0);
    assert_eq!(setup.scratch.certificate("notes")["review"]["outcome"], "contested");
    assert_eq!(setup.asked().len(), 10, "the approval changed no prompt");

    let mut sterner = ReviewSetup::new(HELD, script([90; 4], "mmm", "")).with_jury();
    sterner.scratch = setup.scratch;
    assert_eq!(result(&sterner.certify()), "blocked malicious");
}

#[test]
fn doctor_names_a_juror_that_does_not_answer() {
    let setup = ReviewSetup::new(ODD, |asked| match asked.step {
        Step::Vote(1) => Says::Status("404 Not Found", "no such model"),
        _ => Says::Text("{}".into()),
    });
    let setup = setup.with_jury();
    setup.run("doctor --vault vault").expect(1).says("FAILED  review: birch at");
}
