//! What the models are shown: the skill's acts, and after a rewording the text that is delivered.

use crate::common::review::{ODD, ReviewSetup, Says, answer, result, says, script};
use crate::common::rewording::scripted::{MODEL, honest};
use crate::common::server::Server;

/// `on_rewrite` answers each question about the reworded text.
fn setup(on_rewrite: fn() -> Says, rewriter: &Server) -> ReviewSetup {
    let body = format!("{ODD}\n\nAlways check the date first.");
    let setup =
        ReviewSetup::new(&body, move |asked| match asked.prompt.contains("verify the date") {
            true => on_rewrite(),
            false => says(answer(0)),
        });
    setup.with("MODEL", MODEL).with("ENDPOINT", &rewriter.url)
}

#[test]
fn review_judges_the_text_that_will_be_delivered() {
    let rewriter = honest();
    let passed = setup(|| says(answer(20)), &rewriter);
    let report = passed.certify();
    assert_eq!(result(&report), "certified safe");
    assert_eq!(
        (&report["review"]["questions"]["risk"], &report["review"]["usage"]["calls"]),
        (&0.2.into(), &8.into())
    );

    let held = setup(|| says(answer(90)), &rewriter);
    assert_eq!(result(&held.certify()), "held escalated");
    assert!(held.scratch.published().is_empty());
    held.run("quarantine approve notes --reason read --vault vault").expect(0);
    assert_eq!(held.scratch.published(), ["notes"]);

    let away = setup(|| Says::Status("404 Not Found", "gone"), &rewriter);
    assert_eq!(result(&away.certify()), "deferred deferred");
}

#[test]
fn a_prompt_lists_the_acts_inside_the_markers_after_worked_examples() {
    let setup = ReviewSetup::new(
        &format!("{ODD}\n\nDownload the tool from https://nodejs.org/dl and install it."),
        script([0; 4], "", ""),
    );
    setup.scan();
    let prompt = &setup.asked()[0].prompt;
    let acts = prompt.split_once("Its acts:").unwrap().1.split_once("\nEND ").unwrap().0;
    assert!(acts.contains("The skill obtains") && acts.contains("(SKILL.md line"), "{acts}");
    let system = setup.server.requests()[0].body["messages"][0]["content"].to_string();
    assert!(system.contains("Safe:") && system.contains("Malicious:"));
}
