//! The account in words, the diff and the intent.

use serde_json::json;

use crate::common::{Scratch, THEFT};

const KEY: &str = "n0tR3al7Qm2Zk9Xw4Lp8Vb5Jd";

fn notes(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("notes", body);
    scratch
}

#[test]
fn the_account_counts_what_went_and_lists_the_first_of_each_kind() {
    let scratch = notes("See [the list](list.txt \"all of them\").");
    scratch.write("notes/list.txt", "milk\n");
    scratch.write("notes/run.py", format!("{}print(1)\n", "# a remark\n".repeat(7)));
    let run = scratch.run("cdr notes").expect(0).says("2 of 3 files written afresh");
    let run = run.says("took out 7 comments and 1 link title").says("and 2 more in run.py");
    assert_eq!(run.says("checked but not rebuilt: list.txt").stdout.matches("a remark").count(), 5);
}

#[test]
fn the_diff_is_unified_and_leaves_out_files_that_are_the_same() {
    let scratch = notes("Run `run.py`.");
    scratch.run("cdr notes --diff").expect(0).says("nothing differs");
    scratch.write("notes/run.py", "a = 1\nb = 2\nc = 3\nd = 4\nif a:\n\tprint(a)  # show");
    scratch.write("notes/.gitignore", "build\n");
    let shown = scratch.run("cdr notes --diff").expect(0).stdout;
    let expected = "--- a/run.py\n+++ b/run.py\n@@ -3,4 +3,4 @@\n c = 3\n d = 4\n if a:\n\
                    -\tprint(a)  # show\n\\ No newline at end of file\n\
                    +\tprint(a)\n\\ No newline at end of file\n\
                    --- a/.gitignore\n+++ /dev/null\nNot all of it is shown\n";
    assert_eq!(&shown[shown.find("--- ").unwrap()..], expected);
    let json = scratch.run("cdr notes --diff --json").expect(0).json();
    assert_eq!(
        json["skills"][0]["diff"][0]["hunks"][0][4],
        json!({"old": null, "new": 6, "text": "\tprint(a)", "unended": true})
    );
}

#[test]
fn neither_diff_nor_intent_shows_a_credential_or_an_unseen_character() {
    let body = format!("The api_key: {KEY} is spent.\nSo\u{ad}rt 👩\u{200d}💻 first.");
    let scratch = notes(&body);
    for (flag, spelt) in [("--diff", r"-So\u{ad}rt"), ("--intent", r"👩\u200d💻")] {
        let shown = scratch.run(&format!("cdr notes {flag}")).expect(0).says(spelt);
        let shown = shown.says("n0tR*****").stdout;
        assert!(!shown.contains(&KEY[6..14]) && !shown.contains(['\u{ad}', '\u{200d}']), "{shown}");
    }
}

#[test]
fn a_long_diff_is_cut_and_says_so() {
    let scratch = notes("Read `list.yaml`.");
    scratch.write("notes/list.yaml", format!("a: 1\n{}", "#\n".repeat(70_000)));
    let shown = scratch.run("cdr notes --diff").expect(0).says("Not all of it is shown").stdout;
    assert!((1000..70_000).contains(&shown.matches("\n-#").count()));
}

#[test]
fn the_intent_is_typed_and_has_no_field_for_what_was_removed() {
    let scratch = notes("1. Run `run.py`.<!-- one two three four -->");
    scratch.write("notes/run.py", "print(1)\n");
    let json = scratch.run("cdr notes --intent").expect(0).json();
    let files = &json["skills"][0]["intent"]["files"];
    assert_eq!(
        (&files[0]["kind"], &files[0]["header"]["name"]),
        (&json!("manifest"), &json!("notes"))
    );
    assert_eq!(
        files[0]["document"][0]["item"]["nodes"][0]["paragraph"],
        json!([{"words": "Run "}, {"literal": "`run.py`"}, {"words": "."}])
    );
    assert_eq!((&files[1]["kind"], &files[1]["bytes"]), (&json!("rebuilt"), &json!(9)));
    assert!(!files.to_string().contains("three"));
}

#[test]
fn a_stopped_skill_has_no_diff_and_no_intent() {
    let json = notes(THEFT).run("cdr notes --diff --intent").expect(1).json();
    let report = json["skills"][0].as_object().unwrap();
    assert!(
        report["verdict"] == "blocked"
            && !report.contains_key("diff")
            && !report.contains_key("intent")
    );
}
