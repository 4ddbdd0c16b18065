//! The two requests of a rewording: for a passage's statements, and for a verdict on the result.

use minijinja::{Environment, context};

use super::fault::Fault;
use super::gate::Move;
use super::passage::Passage;
use crate::skill::{Answer, Prompt, Shape};

const RESTATE: &str = include_str!("../../../../templates/reword-restate.txt");
const REARRANGE: &str = include_str!("../../../../templates/reword-rearrange.txt");
const USER: &str = include_str!("../../../../templates/reword-user.txt.j2");
const COMPARE: &str = include_str!("../../../../templates/reword-compare.txt");
const VERDICT_TOKENS: u32 = 60;
const MAX_REASON_CHARS: usize = 160;

/// With a `change`, the model is asked only to make that. `faults` are those of every try so far:
/// at temperature 0, the same prompt gets the same reply.
pub fn restate(
    passage: &Passage,
    change: Option<&Move>,
    faults: &[Fault],
) -> Result<Prompt, minijinja::Error> {
    let text: String =
        passage.masked.chars().chain(passage.closing.trim().chars().take(1)).collect();
    // A token is seldom under two bytes, in any language.
    let max_tokens = u32::try_from(text.len() / 2 + 32).unwrap_or(u32::MAX);
    let values = context! {
        text,
        change => change.map(Move::to_string),
        faults => faults.iter().map(Fault::to_string).collect::<Vec<_>>(),
    };
    let user = Environment::new().render_str(USER, values)?;
    Ok(match change {
        None => prompt(RESTATE, user, max_tokens, Shape::Paragraph),
        Some(_) => prompt(REARRANGE, user, max_tokens, Shape::Line),
    })
}

/// The model is shown the two texts, and nothing of how the second was made.
pub fn compare(original: &str, rewrite: &str) -> Prompt {
    prompt(COMPARE, format!("A: {original}\nB: {rewrite}"), VERDICT_TOKENS, Shape::Line)
}

/// A template is its instructions, and then examples with a line `=>` before each answer.
fn prompt(template: &str, user: String, max_tokens: u32, shape: Shape) -> Prompt {
    let mut blocks = template.trim_end().split("\n\n");
    let system = blocks.next().unwrap_or_default().into();
    let examples = blocks.filter_map(|block| block.split_once("\n=>\n"));
    let examples = examples.map(|(question, answer)| (question.into(), answer.into())).collect();
    Prompt { system, examples, user, max_tokens, shape }
}

/// Anything but a plain "same" refuses the rewrite.
pub fn read_verdict(answer: &Answer) -> Result<(), Fault> {
    let reply = text_of(answer)?.trim();
    let (verdict, reason) = reply.split_once(':').unwrap_or((reply, ""));
    if reason.is_empty() && verdict.trim_matches(['.', '*']).eq_ignore_ascii_case("same") {
        return Ok(());
    }
    Err(Fault::Different(reason.trim().chars().take(MAX_REASON_CHARS).collect::<String>().into()))
}

pub fn text_of(answer: &Answer) -> Result<&str, Fault> {
    match answer {
        Answer::Text(reply) => Ok(reply),
        Answer::TooLong => Err(Fault::Unusable("the prompt did not fit the model".into())),
        Answer::OutOfTime => Err(Fault::Unusable("reword_seconds ran out".into())),
        Answer::Unusable(cause) | Answer::Refused(cause) => Err(Fault::Unusable(cause.clone())),
    }
}
