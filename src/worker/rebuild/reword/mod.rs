//! The model level: prose is re-expressed one sentence at a time, by a model that is not trusted.

mod fault;
mod literals;
mod meaning;
mod outline;
mod sentence;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::HashMap;

use minijinja::{Environment, context};

use self::fault::Fault;
use self::outline::Outline;
use self::sentence::Sentence;
use super::Ask;
use super::prose::Prose;
use crate::skill::{Answer, Finding, Prompt, Rewording};
use crate::worker::inspect::Inspection;

const TRIES: usize = 3;
/// A shorter fragment has no other way to be put.
const MIN_WORDS: usize = 4;
/// Of a masked sentence, and so, with room to grow, of a reply.
const MAX_SENTENCE_BYTES: usize = 1000;

/// Has the model re-express each passage in place.
pub fn reword(passages: Vec<&mut Prose>, ask: Ask) -> Result<Rewording, Finding> {
    let mut editor = Editor { ask, templates: templates(), answers: HashMap::new() };
    let mut counts = Rewording::default();
    for passage in passages {
        let outline = Outline::of(passage);
        let (mut rebuilt, mut done) = (Prose::default(), 0);
        for range in outline.sentences() {
            let Some(rewrite) = editor.reword(&Sentence::mask(&outline, range.clone()))? else {
                counts.kept += 1;
                continue;
            };
            counts.reworded += 1;
            outline.copy(done..range.start, &mut rebuilt);
            rebuilt.0.extend(rewrite.0);
            done = range.end;
        }
        if done > 0 {
            outline.copy(done..outline.text.len(), &mut rebuilt);
            *passage = rebuilt;
        }
    }
    Ok(counts)
}

struct Editor<'a> {
    ask: Ask<'a>,
    templates: Environment<'static>,
    /// Sentences that differ only in their literals make the same prompts, and share the answers.
    answers: HashMap<Prompt, Answer>,
}

impl Editor<'_> {
    /// `None` leaves the sentence in its structural form.
    fn reword(&mut self, sentence: &Sentence) -> Result<Option<Prose>, Finding> {
        if meaning::length_in_words(&sentence.masked) < MIN_WORDS {
            return Ok(None);
        }
        let original = Inspection::of(&sentence.original.to_markdown());
        if sentence.masked.len() > MAX_SENTENCE_BYTES {
            return give_up(&original, &[Fault::TooLong]);
        }
        let mut faults = Vec::new();
        while faults.len() < TRIES {
            let prompt = self.prompt(sentence, &faults)?;
            let answer =
                self.answers.entry(prompt).or_insert_with_key(|new| (self.ask)(new.clone()));
            match accept(sentence, &original, answer) {
                Ok(rewrite) => return Ok(Some(rewrite)),
                Err(fault) => faults.push(fault),
            }
        }
        give_up(&original, &faults)
    }

    /// Lists every fault so far: at temperature 0, the same prompt would get the same reply.
    fn prompt(&self, sentence: &Sentence, faults: &[Fault]) -> Result<Prompt, Finding> {
        let text = format!(
            "{}{}",
            sentence.masked,
            sentence.closing.trim().chars().take(1).collect::<String>()
        );
        let faults: Vec<String> = faults.iter().map(Fault::to_string).collect();
        // A token is seldom under two bytes, in any language.
        let max_tokens = u32::try_from(text.len() / 2 + 24).unwrap_or(u32::MAX);
        let swaps = meaning::swaps(&sentence.masked, faults.len());
        let values = context! { sentence => text, faults => faults, swaps => swaps };
        let render = |name| {
            let rendered =
                self.templates.get_template(name).and_then(|it| it.render(values.clone()));
            rendered.map_err(|error| Finding::new("worker.failed").because(error))
        };
        Ok(Prompt { system: render("system")?, user: render("user")?, max_tokens, one_line: true })
    }
}

fn templates() -> Environment<'static> {
    let mut templates = Environment::new();
    for (name, source) in [
        ("system", include_str!("../../../../templates/reword-system.txt.j2")),
        ("user", include_str!("../../../../templates/reword-user.txt.j2")),
    ] {
        templates.add_template(name, source).expect("tests parse the same templates");
    }
    templates
}

fn accept(sentence: &Sentence, original: &Inspection, answer: &Answer) -> Result<Prose, Fault> {
    let reply = match answer {
        Answer::Text(reply) if reply.len() > 2 * MAX_SENTENCE_BYTES => return Err(Fault::Padded),
        // Small models repeat the label that the prompt ends with.
        Answer::Text(reply) => Sentence::tidy(reply.trim_start().trim_start_matches("Edited:"))?,
        Answer::Unusable(cause) => return Err(Fault::Unusable(cause.clone())),
    };
    let rewrite = sentence.unmask(&reply)?;
    meaning::compare(&sentence.masked, &reply)?;
    if Inspection::of(&rewrite.to_markdown()).adds_to(original) {
        return Err(Fault::Inspection);
    }
    Ok(rewrite)
}

fn give_up(original: &Inspection, faults: &[Fault]) -> Result<Option<Prose>, Finding> {
    let Some(finding) = original.gravest_above_a_note() else { return Ok(None) };
    let faults: Vec<String> = faults.iter().map(Fault::to_string).collect();
    let cause = format!("it raises {}, and no rewrite passed: {}", finding.rule, faults.join("; "));
    Err(Finding { excerpt: finding.excerpt.clone(), ..Finding::new("rebuild.not-reworded") }
        .because(cause))
}
