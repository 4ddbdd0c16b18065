//! Nothing may be added or dropped. A rewrite is free to use other words, so this looks for what
//! synonyms do not explain: a sentence or a run of words with no counterpart, or a new stake.

use super::super::fault::Fault;
use super::super::grammar::{GRAMMAR, List, Token};

/// Words with this many first letters in common are taken for forms of one.
const SHARED_LETTERS: usize = 5;
/// By how many words a run that only one text has may outgrow the other text's longest.
const RUN_SLACK: usize = 2;

pub fn compare(original: &[Token], rewrite: &[Token]) -> Result<(), Fault> {
    if let Some(words) = surplus(rewrite, original) {
        return Err(Fault::Added("words", words));
    }
    if let Some(words) = surplus(original, rewrite) {
        return Err(Fault::Lost("words", words));
    }
    let first_of =
        |row: &List, text: &[Token]| (0..text.len()).find(|&at| row.begins(&text[at..]).is_some());
    let new_rows = GRAMMAR.stakes.iter().filter(|row| first_of(row, original).is_none());
    let new = new_rows.filter_map(|row| first_of(row, rewrite)).min();
    new.map_or(Ok(()), |at| Err(Fault::Added("word", rewrite[at].text.clone())))
}

/// Words of `one` that stand for nothing in `other`.
fn surplus(one: &[Token], other: &[Token]) -> Option<String> {
    let (mine, theirs) = (sentences(one), sentences(other));
    let (all_mine, all_theirs) = (mine.concat(), theirs.concat());
    let shared = |words: &[&Token]| matches(words, &all_theirs).iter().filter(|it| **it).count();
    let in_all = shared(&all_mine);
    // A sentence earns its place by the words that only it accounts for.
    for (index, sentence) in mine.iter().enumerate().filter(|_| mine.len() > theirs.len()) {
        let own =
            in_all.saturating_sub(shared(&[&mine[..index], &mine[index + 1..]].concat().concat()));
        if own == 0 || 4 * own < sentence.len() {
            return Some(spelt(sentence.iter().copied()));
        }
    }
    let (run, counterpart) =
        (longest_run(&all_mine, &all_theirs), longest_run(&all_theirs, &all_mine));
    let has_grown = all_mine.len() > all_theirs.len() + 1;
    let is_unrelated = 4 * in_all < all_mine.len() && all_mine.len() > 4;
    (is_unrelated || (has_grown && run.len() >= counterpart.len() + RUN_SLACK))
        .then(|| spelt(run.iter().copied()))
}

/// The content words of each.
fn sentences(text: &[Token]) -> Vec<Vec<&Token>> {
    let sentences = text.split(Token::ends_a_sentence);
    let content = sentences.map(|all| all.iter().filter(|it| it.is_content()).collect::<Vec<_>>());
    content.filter(|words| !words.is_empty()).collect()
}

/// For each word of `one`, whether `other` has it. A word there answers for only one.
fn matches(one: &[&Token], other: &[&Token]) -> Vec<bool> {
    let mut unused = other.to_vec();
    let mut take = |word: &&Token| {
        let start = word.stem.get(..SHARED_LETTERS);
        let is_alike = |it: &&Token| {
            it.stem == word.stem || start.is_some_and(|start| it.stem.starts_with(start))
        };
        unused.iter().position(is_alike).map(|index| unused.remove(index)).is_some()
    };
    one.iter().map(&mut take).collect()
}

/// Of words that `one` has and `other` lacks.
fn longest_run<'a>(one: &[&'a Token], other: &[&Token]) -> Vec<&'a Token> {
    let marked: Vec<_> = one.iter().zip(matches(one, other)).collect();
    let longest = marked.split(|(_, is_shared)| *is_shared).max_by_key(|run| run.len());
    longest.unwrap_or_default().iter().map(|(word, _)| **word).collect()
}

fn spelt<'a>(words: impl IntoIterator<Item = &'a Token>) -> String {
    words.into_iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ")
}
