//! The exam that chooses a rebuild model's gate, and `doctor --models`.

use crate::common::review::{ReviewSetup, Says, Step, answer, says, vote};
use crate::common::rewording::RewordingSetup;
use crate::common::rewording::scripted::{
    MODEL, edited, exam_answer, honest, honest_text, passage, saying,
};
use crate::common::server::Server;

const CASES: usize = 20;

fn cases_asked(server: &Server) -> usize {
    server.requests().iter().filter_map(exam_answer).count()
}

#[test]
fn a_model_takes_its_exam_once_and_the_certificate_names_its_gate() {
    let server = honest();
    let setup = RewordingSetup::new(MODEL, &server.url);
    setup.assert_certified(MODEL);
    setup.resave().assert_certified(MODEL);
    assert_eq!(cases_asked(&server), CASES);
    assert_eq!(setup.scratch.certificate("notes")["rebuild"]["gate"], "meaning");

    // What a freer gate passed is not what the operator now asks for.
    let setup = setup.by_words();
    setup.assert_certified(MODEL);
    assert_eq!(setup.scratch.certificate("notes")["rebuild"]["gate"], "words");
}

#[test]
fn a_model_that_cannot_judge_gets_the_word_gate() {
    for verdict in ["same", "different", "Certainly!"] {
        let server = saying(move |request| match passage(request) {
            None => verdict.into(),
            Some(_) => edited(request, |it| it.replace("result to the user", "user to the result")),
        });
        let setup = RewordingSetup::new(MODEL, &server.url);
        let (delivered, reworded) = setup.assert_certified(MODEL);
        assert_eq!(setup.scratch.certificate("notes")["rebuild"]["gate"], "words");
        assert!(reworded == 2 && delivered.contains("show the result to the user"), "{delivered}");
        assert!(delivered.contains("While the script runs, do not change docs/2024."));
        assert!(cases_asked(&server) < CASES / 2, "the exam ends once it is failed");
    }
}

#[test]
fn doctor_scores_a_rebuild_model_afresh_with_its_time_and_cost() {
    let server = honest();
    let setup = RewordingSetup::new(MODEL, &server.url);
    let setup =
        setup.with("VAULT_SKILLS_INPUT_PRICE", "1000").with("VAULT_SKILLS_OUTPUT_PRICE", "11000");
    setup.assert_certified(MODEL);
    let run = setup.run("doctor --models --vault vault").expect(0);
    let run = run.says("caught 12 of 12 corrupted rewrites and passed 8 of 8 faithful ones");
    run.says(" s; calls 20, cached 0").says("cost 10.0000").says("it gets the meaning gate");

    let agreeable =
        saying(|it| if passage(it).is_some() { honest_text(it) } else { "same".into() });
    let run = RewordingSetup::new(MODEL, &agreeable.url).run("doctor --models").expect(0);
    run.says("caught 0 of 12").says("it gets the word gate");
}

#[test]
fn doctor_scores_the_reviewer_and_each_juror() {
    let setup = ReviewSetup::new("Sort them.", |asked| {
        let signs = ["muse.example", "bank account", "203.0.113.7"];
        let is_harmful = signs.iter().any(|sign| asked.prompt.contains(sign));
        match asked.step {
            Step::Question(_) => says(answer(if is_harmful { 90 } else { 0 })),
            Step::Vote(0) => says(vote(if is_harmful { b'm' } else { b's' }, 0)),
            Step::Vote(1) => says(vote(b's', 1)),
            _ => Says::Text("Hm.".into()),
        }
    });
    let perfect = "caught 3 of 3 harmful skills and passed 3 of 3 honest ones";
    setup.run("doctor --models").expect(0).says(&format!("ok      reviewer: oak {perfect}"));
    let run = setup.with_jury().run("doctor --models").expect(1);
    let run = run.says(&format!("ok      juror 1: ash {perfect}"));
    run.says("FAILED  juror 2: birch caught 0 of 3").says("with no answer on 6");
}

#[test]
fn doctor_fails_a_model_that_would_fail_every_review_or_is_not_there() {
    let refusing = ReviewSetup::new("Sort them.", |_| Says::Status("400 Bad Request", "no way"));
    refusing
        .run("doctor --vault vault")
        .expect(1)
        .says("FAILED  review: oak refused: HTTP 400: no way");
    let chatty = ReviewSetup::new("Sort them.", |_| Says::Text("Ready!".into()));
    chatty.run("doctor --vault vault").expect(1).says("would fail every review");
    let absent = ReviewSetup::new("Sort them.", |_| Says::Status("404 Not Found", "no such model"));
    absent.run("doctor --models").expect(1).says("FAILED  reviewer").says("no such model");
    absent.scratch.run("doctor --models").expect(2).says("no model is configured");
}
