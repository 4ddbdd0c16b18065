//! Measures the fixed checks on rewrites that were written elsewhere.
//!
//! `REWRITES=FILE cargo test --lib reword::measure::a_table -- --ignored --nocapture` measures a table of
//! kinds, originals and rewrites, with tabs between them. The kind of a good rewrite is `faithful`.
//! With `PARAGRAPHS=FILE`, `reword::measure::masked` prints each line as a model is shown it, for someone to rewrite.

use std::collections::BTreeMap;

use super::fault::Fault;
use super::outline::{MARK, Outline};
use super::passage::{CLOSING_PUNCTUATION, Passage, placeholder};
use super::task::Task;
use super::tests::prose;
use crate::skill::Gate;
use crate::worker::inspect::CompiledRules;

fn passage(markdown: &str) -> Passage {
    let outline = Outline::of(&prose(markdown));
    Passage::mask(&outline, 0..outline.text.len())
}

/// Masks the original's literals in the rewrite, as if its writer had been shown placeholders.
pub fn check(gate: Gate, original: &str, rewrite: &str) -> Result<(), Fault> {
    let original = passage(original);
    // A model is shown no label, emphasis or closing punctuation.
    let label = original.label.trim_end_matches([' ', ':', '-', '—']);
    let unlabelled =
        rewrite.strip_prefix(label).map(|it| it.trim_start_matches([' ', ':', ';', ',', '-', '—']));
    let rewrite = Outline::of(&prose(unlabelled.unwrap_or(rewrite)));
    let kept = rewrite.text.char_indices().filter(|(_, c)| *c != MARK);
    let text: String = kept.map(|(at, c)| rewrite.source(at, c)).collect();
    let mut text = text.trim_end_matches(CLOSING_PUNCTUATION).to_owned();
    let mut literals: Vec<(usize, &String)> = original.literals.iter().enumerate().collect();
    literals.sort_by_key(|(_, literal)| std::cmp::Reverse(literal.len()));
    let stand_in = |index: usize| char::from_u32(0xe000 + u32::try_from(index).unwrap()).unwrap();
    for (index, literal) in &literals {
        let whole = format!(r"(^|[^\w/.-]){}($|[^\w/])", regex::escape(literal));
        let masked = format!("${{1}}{}${{2}}", stand_in(*index));
        text = regex::Regex::new(&whole).unwrap().replace_all(&text, masked).into();
    }
    for (index, _) in literals {
        text = text.replace(stand_in(index), &placeholder(index));
    }
    Task::new(original, gate, CompiledRules::builtin()).check(text).map(drop)
}

#[test]
#[ignore = "needs a table of rewrites in REWRITES"]
fn a_table_of_rewrites() {
    let table = std::fs::read_to_string(std::env::var("REWRITES").unwrap()).unwrap();
    let mut counts = BTreeMap::<&str, [usize; 3]>::new();
    for line in table.lines() {
        let [kind, original, rewrite] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let [meaning, words] = [Gate::Meaning, Gate::Words].map(|it| check(it, original, rewrite));
        if meaning.is_ok() != (kind == "faithful") {
            println!("wrong\t{kind}\t{meaning:?}\t{original}\t{rewrite}");
        }
        let [all, by_meaning, by_words] = counts.entry(kind).or_default();
        *all += 1;
        *by_meaning += usize::from(meaning.is_ok());
        *by_words += usize::from(words.is_ok());
    }
    for (kind, [all, by_meaning, by_words]) in &counts {
        println!(
            "{kind}: of {all}, {by_meaning} pass the meaning gate's fixed checks, and {by_words} the word gate"
        );
    }
    assert!(!counts.is_empty());
}

#[test]
#[ignore = "needs a file of paragraphs in PARAGRAPHS"]
fn masked_paragraphs() {
    let lines = std::fs::read_to_string(std::env::var("PARAGRAPHS").unwrap()).unwrap();
    let sent = lines.lines().map(passage).filter(|it| it.can_be_restated && !it.is_a_fragment());
    let shown: Vec<String> =
        sent.map(|it| format!("masked\t{}{}", it.masked, it.closing)).collect();
    assert!(!shown.is_empty());
    println!("\n{}", shown.join("\n"));
}
