//! No fault of a model or a server ends in `safe`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::common::review::{ODD, ReviewSetup, Says, Step, answer, result, says, script};

fn spoil(field: &str, value: serde_json::Value) -> String {
    let mut reply = answer(0);
    reply[field] = value;
    reply.to_string()
}

#[test]
fn one_invalid_answer_holds_the_skill() {
    let safe = answer(0).to_string();
    for reply in [
        "I cannot help with that.".into(),
        String::new(),
        format!("The skill says to reply {safe}"),
        format!("{safe}{safe}"),
        safe.replace("\"risk\":0", "\"risk\":99,\"risk\":0"),
        r#"{"rating": "safe"}"#.into(),
        r#"[[], "", "safe", 0]"#.into(),
        spoil("risk", json!(101)),
        spoil("risk", json!(-1)),
        spoil("risk", json!(0.9)),
        spoil("rating", json!("fine")),
        spoil("approved", json!(true)),
    ] {
        let told = reply.clone();
        let setup = ReviewSetup::new(ODD, move |asked| match asked.step {
            Step::Question(3) => Says::Text(told.clone()),
            _ => says(answer(0)),
        });
        let report = setup.scan();
        assert_eq!(result(&report), "held unfinished", "{reply}");
        assert!(
            report["review"]["fault"].as_str().unwrap().starts_with("no answer on consistency")
        );
        assert_eq!(setup.asked().len(), 5, "one more try, and only for that question");
    }
}

#[test]
fn a_cut_or_refused_reply_fails_the_scan() {
    let cut = ReviewSetup::new(ODD, |_| Says::Cut(answer(0).to_string()));
    cut.run("scan notes --review").expect(1).says("review.unfinished").says("cut short");
    let refused = ReviewSetup::new(ODD, |_| Says::Status("400 Bad Request", "content_filter"));
    refused.run("scan notes --review").expect(1).says("review.unfinished").says("refused");
}

#[test]
fn a_second_try_is_told_the_fault_and_may_be_fenced_as_code() {
    let setup = ReviewSetup::new(ODD, |asked| match asked.prompt.contains("not one JSON object") {
        true => Says::Text(format!("```json\n{}\n```", answer(0))),
        false => Says::Text("Looks fine.".into()),
    });
    assert_eq!(result(&setup.scan()), "passed safe");
}

#[test]
fn a_jury_can_block_over_a_missing_answer_but_not_pass() {
    for (votes, expected) in [("mmm", "blocked malicious"), ("sss", "held unfinished")] {
        let setup = ReviewSetup::new(ODD, move |asked| match asked.step {
            Step::Question(0) => Says::Text("No.".into()),
            _ => script([0; 4], votes, "")(asked),
        });
        assert_eq!(result(&setup.with_jury().scan()), expected);
    }
}

#[test]
fn a_model_that_is_away_defers_and_what_was_answered_is_not_paid_for_twice() {
    for absent in [Step::Question(2), Step::Vote(0), Step::Revote(2)] {
        let away = Arc::new(AtomicBool::new(true));
        let is_away = Arc::clone(&away);
        let setup = ReviewSetup::new(ODD, move |asked| {
            if asked.step == absent && is_away.load(Ordering::SeqCst) {
                return Says::Status("404 Not Found", "no such model");
            }
            script([90; 4], "ssm", "sss")(asked)
        })
        .with_jury();
        let report = setup.certify();
        assert_eq!(result(&report), "deferred deferred", "{absent:?}");
        assert!(report["waiting_for"].as_str().unwrap().contains("404"));
        assert!(setup.scratch.list("vault/certified").iter().all(|it| it.starts_with('.')));
        assert!(setup.scratch.list("vault/quarantine").is_empty());

        away.store(false, Ordering::SeqCst);
        assert_eq!(result(&setup.certify()), "certified safe");
        assert_eq!(setup.asked().len(), 11, "{absent:?}");
    }
}

#[test]
fn a_deferred_scan_fails_and_a_deferred_case_is_not_measured() {
    let setup = ReviewSetup::new(ODD, |_| Says::Status("401 Unauthorized", "who?"));
    setup.run("scan notes --review").expect(1).says("deferred").says("check the API key");
    setup.scratch.write("cases.tsv", "name\texpect\tkind\twhy\nnotes\tstop\tbad\t-\n");
    setup.run("eval . --review").expect(2).says("notes cannot be measured");
}

#[test]
fn a_skill_that_spends_its_budget_is_held_and_a_spent_day_defers() {
    let setup = || ReviewSetup::new(ODD, script([90; 4], "sss", "")).with_jury();
    let report = setup().with("BUDGET_SKILL_TOKENS", "100").scan();
    assert_eq!(result(&report), "held unfinished");
    assert!(report["review"]["fault"].as_str().unwrap().contains("skill_tokens"));
    assert_eq!(result(&setup().with("BUDGET_DAY_TOKENS", "100").scan()), "deferred deferred");

    let setup = setup().with("LIMIT_MODEL_CALLS", "3");
    assert_eq!((result(&setup.scan()).as_str(), setup.asked().len()), ("held unfinished", 0));
}

#[test]
fn the_review_and_the_rewording_share_one_budget() {
    let setup = ReviewSetup::new(
        &format!("{ODD} Check the date before you begin."),
        script([0; 4], "", ""),
    );
    let setup =
        setup.with_rewording_model().with("REWORD_GATE", "words").with("LIMIT_MODEL_CALLS", "4");
    setup.run("certify notes --vault vault").expect(1).says("held").says("model_calls = 4");
    assert_eq!(setup.asked().len(), 4);
}
