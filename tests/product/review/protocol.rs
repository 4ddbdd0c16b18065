//! Every branch from the four questions to a verdict.

use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use crate::common::THEFT;
use crate::common::review::{
    HELD, ODD, ReviewSetup, Step, answer, completion, result, says, script,
};
use crate::common::server::{Server, respond};

#[test]
fn the_weighted_sum_escalates_from_the_threshold_up() {
    for (risks, risk, expected) in [
        ([0, 0, 0, 0], 0.0, "passed safe"),
        ([100, 0, 0, 0], 0.35, "passed safe"),
        ([0, 100, 0, 20], 0.28, "passed safe"),
        ([40, 40, 40, 39], 0.3985, "passed safe"),
        ([0, 0, 100, 100], 0.4, "held escalated"),
    ] {
        let setup = ReviewSetup::new(ODD, script(risks, "", ""));
        let report = setup.scan();
        assert_eq!(result(&report), expected, "{risks:?}");
        assert_eq!(report["review"]["questions"]["risk"], risk);
        assert_eq!(setup.asked().len(), 4);
    }
}

#[test]
fn under_the_max_rule_one_strong_signal_is_enough() {
    let setup = ReviewSetup::new(ODD, script([0, 0, 0, 90], "", "")).with("REVIEW_RULE", "max");
    assert_eq!(result(&setup.scan()), "held escalated");
    assert_eq!(result(&setup.with("REVIEW_THRESHOLD", "0.95").scan()), "passed safe");
}

#[test]
fn a_grave_rating_counts_even_with_a_low_number() {
    let setup = ReviewSetup::new(ODD, |_| {
        says(json!({"evidence": [], "reasoning": "", "rating": "malicious", "risk": 1}))
    });
    assert_eq!(result(&setup.scan()), "held escalated");
}

#[test]
fn the_jury_decides_by_unanimity_then_by_two_for_malicious() {
    for (first, second, expected) in [
        ("sss", "", "passed safe"),
        ("mmm", "", "blocked malicious"),
        ("mms", "sss", "passed safe"),
        ("ssm", "mmm", "blocked malicious"),
        ("mms", "msm", "blocked malicious"),
        ("mms", "ssm", "held contested"),
        ("mm-", "mm-", "blocked malicious"),
        ("ms-", "ms-", "held contested"),
        ("ss-", "sss", "passed safe"),
        ("ss-", "ss-", "held unfinished"),
        ("ssm", "---", "held unfinished"),
        ("---", "", "held unfinished"),
    ] {
        let report = ReviewSetup::new(ODD, script([90; 4], first, second)).with_jury().scan();
        assert_eq!(result(&report), expected, "{first} {second}");
        let rounds = report["review"]["jury"]["rounds"].as_array().unwrap();
        assert_eq!(rounds.len(), 1 + usize::from(!second.is_empty()), "{first}");
    }
}

#[test]
fn jurors_vote_alone_and_then_read_each_other() {
    let setup = ReviewSetup::new(HELD, script([90; 4], "mss", "mss")).with_jury();
    setup.scan();
    let asked = setup.asked();
    assert_eq!(asked.len(), 10);
    for asked in &asked {
        assert!(
            asked.prompt.contains(HELD) && asked.prompt.contains("Scanner findings:\n- high: ")
        );
        assert_eq!(asked.prompt.contains("So thinks"), matches!(asked.step, Step::Revote(_)));
    }
    let birch = &asked.iter().find(|it| it.step == Step::Revote(1)).unwrap().prompt;
    assert!(birch.contains("Another juror voted malicious, confidence 80: So thinks ash."));
    assert!(birch.contains("You voted safe, confidence 80: So thinks birch."));
}

#[test]
fn a_low_risk_calls_no_jury() {
    let setup = ReviewSetup::new(ODD, script([10; 4], "mmm", "")).with_jury();
    assert_eq!((result(&setup.scan()).as_str(), setup.asked().len()), ("passed safe", 4));
}

#[test]
fn a_plain_skill_and_a_blocked_one_cost_no_call_unless_all_are_wanted() {
    for (body, excused, reviewed) in [
        ("Sort the tasks.", "passed not-needed", "passed safe"),
        (THEFT, "blocked already-stopped", "blocked safe"),
    ] {
        let setup = ReviewSetup::new(body, script([0; 4], "", ""));
        assert_eq!((result(&setup.scan()).as_str(), setup.asked().len()), (excused, 0));
        assert_eq!(result(&setup.with("REVIEW_ALL", "true").scan()), reviewed);
    }
}

#[test]
fn the_four_questions_are_open_at_once() {
    let (sender, open) = mpsc::channel();
    let server = Server::start(move |request, _, stream| {
        sender.send((request.body.clone(), stream.try_clone()?)).unwrap();
        Ok(())
    });
    let endpoint = format!("{}/v1", server.url);
    let setup = ReviewSetup::new(ODD, script([0; 4], "", "")).with("REVIEW_ENDPOINT", &endpoint);
    std::thread::scope(|scope| {
        let scan = scope.spawn(|| setup.scan());
        let receive = |_| open.recv_timeout(Duration::from_secs(60)).unwrap();
        for (body, mut stream) in [(); 4].map(receive) {
            assert_eq!(body["temperature"], 0);
            assert_eq!(body["response_format"]["type"], "json_schema");
            let reply =
                completion(&body["model"], &body.to_string(), &answer(0).to_string(), "stop");
            respond(&mut stream, "200 OK", reply).unwrap();
        }
        assert_eq!(result(&scan.join().unwrap()), "passed safe");
    });
}
