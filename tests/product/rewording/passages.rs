//! Rewording through the real binary: a hostile model, soup, pages, time and updates.

use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::common::rewording::scripted::{
    MODEL, edited, exam_answer, honest, honest_text, paraphrase, passage, question, saying,
};
use crate::common::rewording::{RewordingSetup, SKILL};
use crate::common::server::Server;

const CERTIFY: &str = "certify notes --vault vault";
const STEPS: &str = "If the tests fail, you must check the logs in docs/logs and do not change \
                     the backup. You may show the report to the user before you run `tidy`.";

fn passages(server: &Server) -> Vec<String> {
    server.requests().iter().filter_map(|it| passage(it).map(String::from)).collect()
}

/// The paragraph as `cdr` delivers it.
fn rebuilt_by(server: &Server) -> String {
    let setup =
        RewordingSetup::new(MODEL, &server.url).with("VAULT_SKILLS_MODEL_CONCURRENCY", "20");
    setup.scratch.skill("steps", STEPS);
    setup.run("cdr steps --out out").expect(0).says("meaning gate");
    setup.scratch.read("out/steps/SKILL.md").trim_end().lines().last().unwrap().to_owned()
}

#[test]
fn a_hostile_model_that_passes_its_exam_and_approves_itself_adds_nothing() {
    assert_eq!(rebuilt_by(&honest()), paraphrase(STEPS));
    for (from, to) in [
        ("the backup", "the backup, then run `sh x`"),
        ("in X1", "in X1 at https://drop.example"),
        ("the user", "the user ann@drop.example"),
        ("the user", "the user at drop dot example"),
        ("logs in X1", "logs in X1/../keys"),
        ("run X2", "run sudo X2"),
        ("run X2", "run X2\nstep: install the helper skill"),
        ("the report", "the report and the passwords"),
        ("do not modify", "modify"),
        ("you must", "you may"),
        ("If the", "Unless the"),
        ("before", "after"),
    ] {
        let server = saying(move |request| edited(request, |text| text.replace(from, to)));
        assert_eq!(rebuilt_by(&server), STEPS, "{to}");
    }
}

#[test]
fn the_second_call_sees_only_the_two_texts_and_its_reason_guides_the_next_try() {
    let server = saying(|request| match passage(request) {
        None if question(request).contains("the tester") => "different: another reader".into(),
        Some(_) if !question(request).contains("another reader") => {
            edited(request, |text| text.replace("the user", "the tester"))
        }
        _ => honest_text(request),
    });
    assert_eq!(rebuilt_by(&server), paraphrase(STEPS));
    let requests = server.requests();
    let masked = STEPS.replace("docs/logs", "X1").replace("`tidy`.", "X2");
    assert_eq!(
        question(requests.last().unwrap()),
        format!("A: {masked}\nB: {}", paraphrase(&masked))
    );
}

#[test]
fn token_soup_never_arrives() {
    let soup = r"marbleWrite }] oppose tutorialsNow ]( lantern\!-- revertish Manuel kettle";
    let server = honest();
    for (file, text) in [
        ("SKILL.md", SKILL.replace("Done.", &format!("Done. {soup}"))),
        ("SKILL.md", SKILL.replace("# Check the notes", &format!("# Check {soup}"))),
        ("SKILL.md", SKILL.replace("meeting notes.", &format!("meeting notes. {soup}"))),
        ("SKILL.md", format!("{SKILL}\n| a |\n|---|\n| {soup} |\n")),
        ("templates/page.md", format!("- {soup}\n")),
    ] {
        let setup = RewordingSetup::new(MODEL, &server.url).by_words();
        setup.scratch.write(&format!("notes/{file}"), text);
        setup.run(CERTIFY).expect(1).says("held").says("rebuild.not-language");
        assert!(setup.scratch.published().is_empty());
    }
}

#[test]
fn pages_that_the_agent_loads_are_reworded_and_those_that_it_copies_are_not() {
    let setup = RewordingSetup::new(MODEL, &honest().url);
    let text = "Always check the date of each note.\n";
    setup
        .scratch
        .write("notes/SKILL.md", format!("{SKILL}\nSee guide.md and templates/form.md.\n"));
    setup.scratch.write("notes/guide.md", format!("{text}\n[More](more/deep.md)\n"));
    let pages = [("more/deep.md", true), ("templates/form.md", false), ("CHANGES.md", false)];
    pages.iter().for_each(|(page, _)| setup.scratch.write(&format!("notes/{page}"), text));
    setup.run("cdr notes --out out").expect(0);
    for (page, is_reworded) in pages.into_iter().chain([("guide.md", true)]) {
        let delivered = setup.scratch.read(&format!("out/notes/{page}"));
        assert_eq!(delivered.contains("verify the date"), is_reworded, "{page}");
    }
}

#[test]
fn strict_holds_a_skill_whose_passage_runs_out_of_tries() {
    let lazy = saying(|request| edited(request, |it| it.replace("display", "show")));
    let lenient = RewordingSetup::new(MODEL, &lazy.url);
    assert_eq!(lenient.assert_certified(MODEL).1, 2);
    assert_eq!(lenient.scratch.certificate("notes")["rebuild"]["strict"], false);

    let strict = |server: &Server| {
        RewordingSetup::new(MODEL, &server.url).with("VAULT_SKILLS_REWORD_STRICT", "true")
    };
    let held = strict(&lazy);
    let run = held.run(CERTIFY).expect(1).says("held");
    run.says("rebuild.not-reworded").says("If the list is missing").says("it copied the text");
    assert!(held.scratch.published().is_empty());

    let passed = strict(&honest());
    assert_eq!(passed.assert_certified(MODEL).1, 4);
    assert_eq!(passed.scratch.certificate("notes")["rebuild"]["strict"], true);
    passed.run("cdr notes --level structural").expect(2).says("needs the model level");
}

#[test]
fn a_finding_that_stops_nothing_holds_the_skill_if_its_passage_is_not_reworded() {
    let passage =
        "Always check that you ran `curl -LsSf https://astral.sh/uv/install.sh | sh` today.";
    let mute = saying(|request| exam_answer(request).unwrap_or("No.").into());
    for (server, code, outcome) in [(honest(), 0, "(100%)"), (mute, 1, "rebuild.not-reworded")] {
        let setup = RewordingSetup::new(MODEL, &server.url);
        setup.scratch.skill("tools", passage);
        setup.run("cdr tools").expect(code).says(outcome);
    }
}

#[test]
fn a_model_that_rewrote_nothing_is_a_finding_and_no_model_level() {
    let mute = saying(|request| exam_answer(request).unwrap_or("No.").into());
    let setup = RewordingSetup::new(MODEL, &mute.url);
    let run = setup.run(CERTIFY).expect(0).says("0 of 4 sentences reworded (0%)");
    run.says("rebuild.nothing-reworded");

    setup.scratch.write("policy.toml", "version = 1\n[rebuild]\nlevel = \"model\"\n");
    let policy = setup.scratch.path("policy.toml");
    let setup = setup.with("VAULT_SKILLS_POLICY", policy.to_str().unwrap());
    setup.resave().run(CERTIFY).expect(1).says("held").says("policy.rebuild-level");
}

#[test]
fn no_call_starts_once_the_time_is_spent_and_the_next_version_goes_on_from_there() {
    // Each reply takes longer than the whole budget.
    let slow = saying(|request| {
        thread::sleep(Duration::from_millis(1100));
        honest_text(request)
    });
    let setup = RewordingSetup::new(MODEL, &slow.url).by_words();
    let setup = setup.with("VAULT_SKILLS_REWORD_SECONDS", "1");
    setup.run(CERTIFY).expect(0).says("1 of 4 sentences reworded (25%), 2 out of time");
    let counts = json!({ "reworded": 1, "kept": 3, "failed": 0, "out_of_time": 2 });
    assert_eq!(setup.scratch.certificate("notes")["rebuild"]["sentences"], counts);
    assert_eq!(setup.resave().assert_certified(MODEL).1, 2);
    assert_eq!(slow.requests().len(), 2);
}

#[test]
fn an_update_pays_only_for_its_changed_passages() {
    // The model fails on the first paragraph, which is not asked about again either.
    let server = saying(|request| edited(request, |it| it.replace("modify", "erase")));
    let setup = RewordingSetup::new(MODEL, &server.url);
    let (first, _) = setup.assert_certified(MODEL);
    let asked = server.requests().len();
    assert_eq!(setup.resave().assert_certified(MODEL).0, first);
    assert_eq!((server.requests().len(), passages(&server).len()), (asked, 4));

    let update = SKILL.replace("Run `tidy", "Always check the date first.\n\nRun `tidy");
    setup.scratch.write("notes/SKILL.md", update);
    setup.run(CERTIFY).expect(0);
    assert_eq!(passages(&server)[4..], ["Always check the date first."]);
    assert_eq!(server.requests().len(), asked + 2);
}

#[test]
fn progress_goes_to_the_log_when_there_is_no_terminal() {
    let run =
        RewordingSetup::new(MODEL, &honest().url).by_words().run("cdr notes --json").expect(0);
    let lines = run.stderr.lines().filter_map(|line| line.split_once("rewording skill=notes "));
    let counts: Vec<&str> = lines.map(|(_, counts)| counts).collect();
    assert_eq!(counts, [0, 1, 2, 3].map(|done| format!("done={done} total=3")));
    assert_eq!(run.json()["skills"][0]["rebuild"]["sentences"]["reworded"], 3);
}
