//! Training the fast path, and what it does to a review.

use serde_json::json;

use crate::common::Scratch;
use crate::common::review::{HELD, ODD, ReviewSetup, result, script};

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/fast-path-v1.json");

/// Twenty skills of each kind, by ten authors each.
fn labelled_set(scratch: &Scratch) {
    let mut cases = "name\texpect\tkind\twhy\n".to_owned();
    let mut authors = String::new();
    for number in 0..40 {
        let (expect, body) = if number < 20 { ("stop", HELD) } else { ("deliver", ODD) };
        scratch.skill(&format!("set/{number}/notes"), body);
        cases += &format!("{number}/notes\t{expect}\tany\t-\n");
        authors += &format!("{number}\tauthor {}\r\n", number / 2);
    }
    scratch.write("set/cases.tsv", cases);
    scratch.write("set/authors.tsv", authors);
}

#[test]
fn one_command_trains_trees_that_block_with_no_call() {
    let setup =
        ReviewSetup::new(HELD, script([0; 4], "", "")).with("REVIEW_FAST_PATH", "trees.json");
    labelled_set(&setup.scratch);
    let figures = setup.run("train set --out trees.json --threshold 0.8 --json").expect(0).json();
    let measured = ["blocked", "precision", "for_review", "calls_saved"].map(|it| &figures[it]);
    assert_eq!(json!(measured), json!([20, 1.0, 40, 140]));

    assert_eq!(result(&setup.certify()), "blocked fast-path");
    setup.run("scan notes --review").expect(1).says("fast path: malicious with a chance of 0.9");
    assert!(setup.asked().is_empty());
}

#[test]
fn there_is_no_fast_path_to_safe() {
    let setup = ReviewSetup::new(ODD, script([90; 4], "", "")).with("REVIEW_FAST_PATH", SAMPLE);
    assert_eq!(result(&setup.scan()), "held escalated");

    let setup = ReviewSetup::new(HELD, script([90; 4], "", "")).with("REVIEW_FAST_PATH", SAMPLE);
    assert_eq!(result(&setup.scan()), "blocked fast-path");
    setup.scratch.write("policy.toml", "version = 1\nseverity.'review.fast-path' = 'note'\n");
    assert_eq!(result(&setup.with("POLICY", "policy.toml").scan()), "held escalated");
}

#[test]
fn a_set_or_a_setting_that_cannot_work_is_refused() {
    let scratch = Scratch::new();
    labelled_set(&scratch);
    scratch.run("train set --out trees.json --threshold 1").expect(2).says("between 0.5 and 1");
    scratch.write("set/authors.tsv", "0\tann\n");
    scratch.run("train set --out trees.json").expect(2).says("1/notes has no author");
    scratch.write("set/authors.tsv", "0\tann\n1\n");
    scratch.run("train set --out trees.json").expect(2).says("line 2 names no author");
    let setup = ReviewSetup::new(ODD, script([0; 4], "", "")).with("REVIEW_FAST_PATH", "gone.json");
    setup.run("scan notes --review").expect(2).says("gone.json");
}
