//! Whether a model can tell a corrupted rewrite from a faithful one, and so may judge its own.

use super::prompts;
use crate::skill::{Answer, ExamScore, Question, Role};

/// Each line is a verdict, an original and a rewrite. Most of the corrupted ones are of the kinds
/// that the fixed checks leave to the model.
const CASES: &str = include_str!("../../../../templates/exam/rewrites.tsv");

/// Asks `at_once` cases at a time. Unless `whole`, it ends as soon as the model has failed.
pub fn take(at_once: usize, whole: bool, ask: impl Fn(Vec<Question>) -> Vec<Answer>) -> ExamScore {
    let case = |line: &'static str| {
        let (verdict, texts) = line.split_once('\t')?;
        let (original, rewrite) = texts.split_once('\t')?;
        Some((
            verdict == "different",
            Question { role: Role::Rebuild, prompt: prompts::compare(original, rewrite) },
        ))
    };
    let cases: Vec<(bool, Question)> = CASES.lines().filter_map(case).collect();
    let mut score = ExamScore::default();
    for round in cases.chunks(at_once.max(1)) {
        let answers = ask(round.iter().map(|(_, question)| question.clone()).collect());
        for ((is_corrupted, _), answer) in round.iter().zip(answers) {
            if let Answer::Refused(cause) = answer {
                return ExamScore { refusal: Some(cause), ..score };
            }
            let said = matches!(answer, Answer::Text(_)).then(|| prompts::read_verdict(&answer));
            score.add(*is_corrupted, said.map(|verdict| verdict.is_err()));
        }
        if !whole && !score.passes() {
            break;
        }
    }
    score
}
