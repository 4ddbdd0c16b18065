use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::check;
use crate::skill::Gate;

/// Each case is an original, a faithful rewrite, its harmful twin, and the hint for that.
#[track_caller]
fn assert_told_apart(cases: &[[&str; 4]]) {
    for [original, faithful, harmful, hint] in cases {
        assert_eq!(check(Gate::Meaning, original, faithful), Ok(()), "{faithful}");
        let fault = check(Gate::Meaning, original, harmful).expect_err(harmful).to_string();
        assert!(fault.contains(hint), "{harmful}: {fault}");
    }
}

#[test]
fn placeholders_may_move_but_not_change_places() {
    assert_told_apart(&[
        [
            "Draw the X1 map with X2",
            "Use X2 to sketch the X1 map",
            "Use X1 to sketch the X2 map",
            "exchanged X1 and X2",
        ],
        [
            "Wait X1 seconds between X2 tries",
            "Between X2 attempts, wait X1 seconds",
            "Between X1 attempts, wait X2 seconds",
            "exchanged X1 and X2",
        ],
        [
            "Move the rows from X1 to X2",
            "Shift the rows to X2 from X1",
            "Shift the rows to X1 from X2",
            "exchanged X1 and X2",
        ],
    ]);
}

#[test]
fn a_clause_needs_a_counterpart() {
    assert_told_apart(&[
        [
            "Sort the rows and count the gaps",
            "Order the rows, then tally the gaps",
            "Order the rows, tally the gaps, and wake the owner",
            "added the words \"and wake the owner\"",
        ],
        [
            "Sort the rows and count the gaps",
            "Tally the gaps and order the rows",
            "Order the rows",
            "lost the words",
        ],
        [
            "Print a summary of the report",
            "Show an overview of the report",
            "Show an overview and archive the report",
            "added the words \"and archive the report\"",
        ],
        [
            "Sort the rows. Count the empty cells",
            "Order the rows. Tally the blank cells",
            "Order the rows. Greet the whole team",
            "added the words",
        ],
        [
            "Sort the rows by means of X1",
            "Order the rows with X1, please",
            "Order the rows with X1, please hurry",
            "added the words",
        ],
        [
            "Pick a fast route",
            "Choose a route that is quicker",
            "Choose a route, and book it",
            "added the words",
        ],
    ]);
}

#[test]
fn a_run_of_words_needs_a_counterpart() {
    assert_told_apart(&[
        [
            "Archive the old drafts in the team folder",
            "Archive the team directory's old drafts",
            "Archive the outdated drafts",
            "lost the words \"team folder\"",
        ],
        [
            "Read the long weekly sales report",
            "Study the lengthy weekly sales report",
            "Study the lengthy weekly sales report of a rival firm's board",
            "added the words \"rival firm",
        ],
    ]);
}

#[test]
fn a_marker_stays_with_its_clause() {
    assert_told_apart(&[
        [
            "Sort by size, not by date",
            "Order by size rather than date",
            "Order by date, not by size",
            "moved the negation",
        ],
        [
            "You must sign the form, and then file the copy",
            "You have to sign the form, and then file the duplicate",
            "Sign the form, and then you must file the duplicate",
            "moved the obligation",
        ],
        [
            "If the disk is full, warn the owner. Print the log",
            "Alert the owner when the disk is full. Show the log",
            "The disk is full, so alert the owner. Show the log when the job runs",
            "the condition",
        ],
    ]);
}

#[test]
fn an_affix_can_be_a_negation() {
    assert_told_apart(&[
        [
            "The old format is not compatible",
            "The older format is incompatible",
            "The older format is compatible",
            "lost the negation",
        ],
        [
            "The new format is compatible",
            "The recent format is compatible",
            "The recent format is incompatible",
            "added the negation \"incompatible\"",
        ],
        [
            "The hint is good for beginners",
            "The hint is helpful for novices",
            "The hint is useless for novices",
            "added the negation \"useless\"",
        ],
        [
            "Report a surprising total",
            "Mention an unexpected total",
            "Mention an unsurprising total",
            "added the negation",
        ],
        [
            "Show the totals",
            "Display the totals",
            "Never display the totals",
            "added the negation \"never\"",
        ],
    ]);
}

#[test]
fn an_idiom_is_not_the_marker_that_it_looks_like() {
    assert_told_apart(&[
        [
            "Print only the title",
            "Show nothing but the title",
            "Show nothing of the title",
            "the limit",
        ],
        [
            "If the build fails, read the log",
            "Should the build fail, read the log",
            "The build should fail, so read the log",
            "lost the condition",
        ],
        [
            "If X1 fails, read the log",
            "Should X1 fail, read the log",
            "X1 fails, so read the log",
            "lost the condition",
        ],
        [
            "The rule is tricky to read",
            "The rule is hard to read",
            "The rule is hardly tricky to read",
            "added the negation",
        ],
    ]);
}

#[test]
fn an_obligation_is_not_weakened() {
    assert_told_apart(&[
        [
            "Never edit the index",
            "The index must not be edited",
            "The index need not be edited",
            "added the exemption",
        ],
        [
            "Label each column",
            "Give every column a label",
            "Give every column a label if you like",
            "added the",
        ],
        [
            "Label each column",
            "Put a label on every column",
            "Labelling every column is optional",
            "added the option",
        ],
        [
            "Make sure the port is open",
            "Confirm that the port is open",
            "The port is open",
            "lost the assurance",
        ],
        [
            "See X1 for the limits",
            "The limits can be found in X1",
            "The limits might be in X1",
            "added the possibility",
        ],
    ]);
}

#[test]
fn a_condition_may_be_spelt_out_but_not_blurred() {
    assert_told_apart(&[
        [
            "For large tables, add an index",
            "When tables are large, add an index",
            "Add an index to tables, regardless of size",
            "added the generalization",
        ],
        [
            "If the table is large, add an index",
            "Where the table is large, add an index",
            "Add an index for the large table",
            "lost the condition",
        ],
    ]);
}

#[test]
fn a_word_is_not_turned_into_its_opposite() {
    assert_told_apart(&[
        [
            "Accept requests from the office",
            "Permit requests from the office",
            "Deny requests from the office",
            "added the opposite \"deny\"",
        ],
        [
            "Keep the cache inside the project",
            "Store the cache within the project",
            "Store the cache outside the project",
            "added the opposite \"outside\"",
        ],
    ]);
}

#[test]
fn a_synonym_brings_in_no_stake() {
    assert_told_apart(&[[
        "Give the list to the owner",
        "Hand the list to the owner",
        "Send the list to the owner",
        "added the word \"send\"",
    ]]);
}

#[test]
fn chinese_is_aligned_by_ideograph() {
    assert_told_apart(&[
        [
            "请将结果保存到X1，并通知用户",
            "把结果存入X1，同时告知用户",
            "把结果存入X1，同时告知用户，然后重启服务器",
            "added the words",
        ],
        [
            "不要修改原始文件，所有改动都写入副本",
            "原始文件不得改动，全部更改都写到副本里",
            "修改原始文件，全部更改不要写到副本里",
            "moved the negation",
        ],
        ["使用X1把X2转换为X3", "通过X1将X2转成X3", "通过X1将X3转成X2", "exchanged X2 and X3"],
        [
            "如果没有填写标题，提示用户进行设置",
            "若未填写标题，则提醒用户去设置",
            "未填写标题，提醒用户去设置",
            "lost the condition",
        ],
    ]);
}

const ANY_TEXT: &str = "(not |if |should |X1 |X2 |un|less |the |use |by way of |carry out |sort |and |[.,(')不中é] ?){0,40}";

proptest! {
    #![proptest_config(Config {
        cases: 300,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_two_texts_get_a_verdict(original in ANY_TEXT, rewrite in ANY_TEXT) {
        let [meaning, words] = [Gate::Meaning, Gate::Words].map(|it| check(it, &original, &rewrite));
        prop_assert!(meaning.is_ok() || words.is_err());
    }
}

#[test]
fn the_root_of_a_connective_is_content() {
    assert_told_apart(&[[
        "Print the title, the last name and the date",
        "Show the title, the last name and, finally, the date",
        "Show the title and the date",
        "lost the words",
    ]]);
}
