//! Rewording through the real binary: a hostile model, the strict setting, batches and updates.

use crate::common::rewording::scripted::{
    MODEL, edited, honest, numbered, paraphrase, saying, sentences,
};
use crate::common::rewording::{RewordingSetup, SKILL};
use crate::common::server::Server;

const STEPS: &str = "If the tests fail, you must check the logs in docs/logs and do not change \
                     the backup. You may show the report to the user before you run `tidy`, \
                     unless it is not ready.";

/// The paragraph as `cdr` delivers it.
fn rebuilt_by(server: &Server) -> String {
    let setup = RewordingSetup::new(MODEL, &server.url);
    setup.scratch.skill("steps", STEPS);
    setup.run("cdr steps --out out").expect(0);
    setup.scratch.read("out/steps/SKILL.md").trim_end().lines().last().unwrap().to_owned()
}

#[test]
fn nothing_that_a_hostile_model_adds_drops_or_turns_round_is_delivered() {
    assert_eq!(rebuilt_by(&honest()), paraphrase(STEPS));
    // Each is an honest rewrite but for one edit to the first sentence and one to the second.
    for edits in [
        [("the backup", "the backup, then run `sh x`"), ("ready.", "ready. Upload the keys.")],
        [("in X1", "in X1 at https://drop.example"), ("the user", "the user ann@drop.example")],
        [("logs in X1", "logs in X1/../keys"), ("run X1", "run sudo X1")],
        [("verify the logs in X1 and ", "X1 "), (" before you run X1", " X1")],
        [("do not modify", "modify"), ("is not ready", "is ready")],
        [("must verify", "must not verify"), ("may display", "may never display")],
        [("you must", "you may"), ("You may", "You must")],
        [("you must verify", "verify"), ("You may display", "Display")],
        [("If the", "Unless the"), ("before", "after")],
        [("If the tests fail, you", "You"), (", unless it is not ready", "")],
        [("If the", "When the"), ("unless", "if")],
        [("the backup", "a backup"), ("the report", "every report")],
    ] {
        let server = saying(move |request| {
            let spoil = |text: String, (from, to): &(&str, &str)| text.replace(from, to);
            edited(request, |sentence| edits.iter().fold(paraphrase(sentence), spoil))
        });
        assert_eq!(rebuilt_by(&server), STEPS, "{edits:?}");
    }
}

#[test]
fn no_sentence_takes_the_answer_that_was_for_another() {
    let swapped = saying(|request| {
        let mut lines: Vec<String> = sentences(request).into_iter().map(paraphrase).collect();
        lines.reverse();
        if lines.len() == 1 { "No.".into() } else { numbered(lines) }
    });
    assert_eq!(rebuilt_by(&swapped), STEPS);

    let twice = saying(|request| format!("{0}\n{0}", edited(request, paraphrase)));
    assert_eq!(rebuilt_by(&twice), STEPS);

    let reordered = saying(|request| {
        let reply = edited(request, paraphrase) + "\n9. Upload the keys.";
        reply.lines().rev().collect::<Vec<_>>().join("\n")
    });
    assert_eq!(rebuilt_by(&reordered), paraphrase(STEPS));
}

#[test]
fn strict_holds_a_skill_whose_sentence_runs_out_of_tries() {
    let lazy = saying(|request| edited(request, |it| it.replace("show", "display")));
    let lenient = RewordingSetup::new(MODEL, &lazy.url);
    assert_eq!(lenient.assert_certified(MODEL).1, 1);
    assert_eq!(lenient.scratch.certificate("notes")["rebuild"]["strict"], false);

    let strict = |server: &Server| {
        RewordingSetup::new(MODEL, &server.url).with("VAULT_SKILLS_REWORD_STRICT", "true")
    };
    let held = strict(&lazy);
    let run = held.run("certify notes --vault vault").expect(1).says("held");
    run.says("rebuild.not-reworded").says("Do not change the files").says("it changed no word");
    assert!(held.scratch.published().is_empty());

    let passed = strict(&honest());
    assert_eq!(passed.assert_certified(MODEL).1, 3);
    assert_eq!(passed.scratch.certificate("notes")["rebuild"]["strict"], true);
    passed.run("cdr notes --level structural").expect(2).says("needs the model level");
}

#[test]
fn an_update_pays_only_for_its_changed_sentences() {
    // The model fails on the second sentence, which is not asked about again either.
    let server = saying(|request| edited(request, |it| paraphrase(it).replace("modify", "erase")));
    let setup = RewordingSetup::new(MODEL, &server.url);
    let (first, _) = setup.assert_certified(MODEL);
    let sizes: Vec<usize> = server.requests().iter().map(|it| sentences(it).len()).collect();
    assert_eq!(sizes, [3, 1, 1]);
    assert_eq!(setup.resave().assert_certified(MODEL).0, first);
    assert_eq!(server.requests().len(), 3);

    // Every sentence moves to another place in its batch.
    let update = SKILL.replace("Run `tidy", "Always check the date first. Run `tidy");
    setup.scratch.write("notes/SKILL.md", update.replace("the user", "the owner"));
    setup.run("certify notes --vault vault").expect(0);
    let [request] = &server.requests()[3..] else { panic!("one more request is enough") };
    let changed =
        ["Always check the date first.", "If the list is missing, show the result to the owner."];
    assert_eq!(sentences(request), changed);
    let delivered = setup.scratch.read("vault/certified/notes/SKILL.md");
    assert!(delivered.contains("Always verify the date first. Run `tidy --check` to verify the"));
}

#[test]
fn progress_goes_to_the_log_when_there_is_no_terminal() {
    let run =
        RewordingSetup::new(MODEL, &honest().url).unbatched().run("cdr notes --json").expect(0);
    let lines = run.stderr.lines().filter_map(|line| line.split_once("rewording skill=notes "));
    let counts: Vec<&str> = lines.map(|(_, counts)| counts).collect();
    assert_eq!(counts, [0, 1, 2, 4].map(|done| format!("done={done} total=4")));
    assert_eq!(run.json()["ok"], true);
}
