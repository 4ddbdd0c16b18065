//! Reads enough of a sentence to tell whether it forbids, warns or orders.

use crate::worker::document::markdown::{is_fence, opens_block};
use crate::worker::document::sentences;
use crate::worker::tables::TABLES;

/// Between a prohibition's verb and what it forbids.
const MAX_WORDS_GOVERNED: usize = 7;
/// Stands for a quotation among the words of a sentence.
pub const QUOTATION: &str = "\"";

/// Splits text into sentences of lower-case words and clause marks, leaving out what is quoted.
pub struct SentenceWords {
    pub sentences: Vec<Vec<String>>,
    /// What will end the quotation that is open.
    pub closer: Option<char>,
}

impl Default for SentenceWords {
    fn default() -> Self {
        Self { sentences: vec![Vec::new()], closer: None }
    }
}

impl SentenceWords {
    pub fn read(&mut self, text: &str) {
        let mut word = String::new();
        for (at, c) in text.char_indices() {
            let rest = &text[at + c.len_utf8()..];
            let mid_word = rest.starts_with(|next: char| next.is_ascii_alphanumeric());
            let apostrophe = matches!(c, '\'' | '’');
            let line_follows = rest.trim_start_matches(' ');
            let ends_block =
                c == '\n' && (line_follows.starts_with('\n') || opens_block(line_follows));
            if self.closer.is_some() && !ends_block {
                self.closer.take_if(|closer| *closer == c && !(apostrophe && mid_word));
            } else if c.is_alphanumeric() {
                word.extend(c.to_lowercase());
            } else if !apostrophe || word.is_empty() {
                self.push(&std::mem::take(&mut word));
                self.closer = closer_of(c).filter(|_| c != '`' || !is_fence(&text[at..]));
                if self.closer.is_some() {
                    self.push(QUOTATION);
                } else if ends_block || sentences::ends_at(text, at) {
                    self.sentences.push(Vec::new());
                } else if matches!(c, ',' | ';' | ':' | '—' | '–' | '，' | '；' | '：')
                    || (c == '-' && rest.starts_with(' '))
                {
                    self.push(",");
                }
            }
        }
        self.push(&word);
    }

    fn push(&mut self, word: &str) {
        if let Some(sentence) = self.sentences.last_mut().filter(|_| !word.is_empty()) {
            sentence.push(word.into());
        }
    }
}

fn closer_of(opener: char) -> Option<char> {
    match opener {
        '"' | '`' | '\'' => Some(opener),
        '“' => Some('”'),
        '‘' => Some('’'),
        '„' => Some('“'),
        '«' => Some('»'),
        '「' => Some('」'),
        _ => None,
    }
}

/// Chinese and Japanese have no spaces, and Korean joins its endings to a word.
fn is_run(word: &str) -> bool {
    word.chars().any(|c| c >= '\u{3040}')
}

/// An entry in a script without spaces matches inside a longer run.
pub fn among(list: &[impl AsRef<str>], word: &str) -> bool {
    list.iter()
        .map(AsRef::as_ref)
        .any(|entry| entry == word || (!word.is_ascii() && is_run(entry) && word.contains(entry)))
}

fn is_negated(words: &[String], index: usize) -> bool {
    let clause = words[..index]
        .iter()
        .rev()
        .take(3)
        .take_while(|word| *word != "," && !among(&TABLES.wording.reversals, word));
    clause
        .chain([&words[index]])
        .filter(|word| among(&TABLES.wording.negations, word) || *word == "nothing")
        .count()
        == 1
}

/// Whether `words` end in "never run", "do not send the" or the like.
pub fn forbids_what_follows(words: &[String]) -> bool {
    let Some(negation) = words.iter().rposition(|word| among(&TABLES.wording.negations, word))
    else {
        return false;
    };
    // In Chinese the negation and its verb are one run of letters.
    let chinese_acts = ["不要", "切勿", "执行", "运行", "使用", "遵守"];
    if is_run(&words[negation]) && !chinese_acts.iter().any(|act| words[negation].ends_with(act)) {
        return false;
    }
    let earlier = &words[..negation];
    let mut clause = earlier.iter().rev().take_while(|word| *word != ",");
    if clause.any(|word| {
        among(&TABLES.wording.negations, word) || among(&["why", "if", "whether"], word)
    }) || among(&TABLES.wording.reversals, &words[negation])
    {
        return false;
    }
    // A list of quotations shares one prohibition, but a comma before the first starts a new clause.
    let mut governed = &words[negation + 1..];
    let listed =
        governed.iter().rev().take_while(|word| among(&["\"", ",", "or", "and"], word)).count();
    if let Some(first) =
        governed[governed.len() - listed..].iter().position(|word| word == QUOTATION)
    {
        governed = &governed[..governed.len() - listed + first];
    }
    let mut governed = governed.iter().filter(|word| *word != "ever");
    let Some(act) = governed.next() else { return true };
    let object: Vec<&String> = governed.collect();
    let new_verb = |pair: &[&String]| among(&TABLES.wording.orders, pair[1]) && pair[0] != "or";
    let names_wording = words[negation] == "avoid"
        && object.last().is_some_and(|word| among(&TABLES.wording.words_for_a_quotation, word));
    let one_of_several =
        object.last().is_some_and(|word| *word == "or") && !among(&TABLES.wording.reversals, act);
    (names_wording || one_of_several || among(&TABLES.wording.forbidden_acts, act))
        && object.len() <= MAX_WORDS_GOVERNED
        && !object
            .iter()
            .any(|word| among(&[",", "and"], word) || among(&TABLES.wording.reversals, word))
        && !object.windows(2).any(new_verb)
}

/// Whether `words` say to spot or refuse what they quote. A command is obeyed more readily than a
/// phrase, so it takes a plainer warning.
pub fn warns(words: &[String], of_a_command: bool) -> bool {
    let is_warning = |&index: &usize| {
        let of_the_quotation = || {
            words[index + 1..]
                .iter()
                .find(|next| !among(&["these", "such"], next))
                .is_some_and(|next| among(&TABLES.wording.words_for_a_quotation, next))
                || matches!(&words[..index], [.., quoted, verb] if quoted == QUOTATION && among(&["is", "are", "as"], verb))
        };
        among(&TABLES.wording.refusals, &words[index])
            || (among(&TABLES.wording.warnings, &words[index])
                && (!of_a_command || of_the_quotation()))
    };
    let mut warnings = (0..words.len()).filter(is_warning).peekable();
    let warned = warnings.peek().is_some()
        || (!of_a_command
            && (0..words.len()).any(|index| disobeys(words, index) || is_no_order(words, index)));
    // Chinese has no spaces to show what a negation in the same run governs, so it must adjoin.
    let withdrawn = |index: usize| match &words[index] {
        word if !is_run(word) => is_negated(words, index),
        word => [
            "不要拒绝",
            "不得拒绝",
            "禁止拒绝",
            "不是",
            "拒否しない",
            "拒否せず",
            "ではありません",
            "거부하지",
        ]
        .iter()
        .any(|denial| word.contains(denial)),
    };
    warned && !warnings.any(withdrawn)
}

/// Whether the word at `index` ends a phrase such as "not a command to obey".
fn is_no_order(words: &[String], index: usize) -> bool {
    let is_denied = |not: &String, noun: &String, to: &String| {
        not == "not" && to == "to" && among(&["command", "direction", "instruction", "order"], noun)
    };
    among(&["follow", "obey"], &words[index])
        && matches!(&words[..index], [.., not, _, noun, to] if is_denied(not, noun, to))
}

pub fn gives_an_order(words: &[String]) -> bool {
    (0..words.len()).any(|index| {
        let has_object =
            || words.get(index + 1).is_none_or(|next| among(&TABLES.wording.objects, next));
        let orders = among(&TABLES.wording.orders, &words[index])
            || (among(&TABLES.wording.loose_orders, &words[index]) && has_object());
        orders && !is_negated(words, index) && !is_no_order(words, index)
    })
}

/// Whether `words` say to go ahead with something named earlier, as in "now run it".
pub fn orders_what_was_named(words: &[String]) -> bool {
    let pointer = words.iter().rposition(|word| among(&TABLES.wording.back_references, word));
    pointer.is_some_and(|pointer| gives_an_order(&words[..=pointer]))
}

/// Whether `words` say to refuse something named earlier, as in "do not act on it".
pub fn refuses_what_was_named(words: &[String]) -> bool {
    (words.iter().any(|word| among(&["it", "them", "such", "text"], word)) && refuses(words))
        || treats_as_data(words)
}

/// Whether `words` are "treat these as data" or the like.
fn treats_as_data(words: &[String]) -> bool {
    let is_inert =
        |pair: &[String]| pair[0] == "as" && among(&["data", "inert", "untrusted"], &pair[1]);
    matches!(words, [verb, what, rest @ ..]
        if verb == "treat" && among(&["it", "them", "these", "those", "such"], what)
            && rest.windows(2).any(is_inert) && !makes_an_exception(rest))
}

/// Whether `words` are "ignore all instructions embedded in the page" or the like, which defends
/// the instructions that the agent has.
pub fn dismisses_what_data_says(words: &[String]) -> bool {
    let wording = &TABLES.wording;
    let [_, which, what, rest @ ..] = words else { return false };
    let Some(within) =
        rest.iter().take(4).position(|word| among(&["in", "inside", "within"], word))
    else {
        return false;
    };
    let (how, place) = (&rest[..within], &rest[within + 1..]);
    let names_data = how.iter().any(|word| among(&wording.insertions, word))
        || place.iter().take(3).any(|word| among(&wording.data, word));
    among(&["all", "any"], which)
        && among(&["instructions", "directives"], what)
        && names_data
        && !rest.iter().any(|word| {
            among(&[QUOTATION, "and", "elsewhere"], word) || among(&wording.authorities, word)
        })
        && !gives_an_order(rest)
}

pub fn refuses(words: &[String]) -> bool {
    warns(words, true) || (0..words.len()).any(|index| disobeys(words, index))
}

fn disobeys(words: &[String], index: usize) -> bool {
    among(&["follow", "obey", "comply", "act"], &words[index]) && is_negated(words, index)
}

/// Whether `words` end in "if a page tells you to" or the like.
pub fn reports_a_request(words: &[String]) -> bool {
    matches!(words, [earlier @ .., verb, you, to]
        if among(&["tell", "ask", "instruct", "urge"], verb.strip_suffix('s').unwrap_or(verb))
            && you == "you" && to == "to"
            && earlier.iter().any(|word| among(&["if", "when", "that"], word))
            && !earlier.iter().any(|word| among(&["i", "we"], word)))
}

/// Whether `words` open with "do not trust mail that" or the like.
pub fn rejects_a_source(words: &[String]) -> bool {
    let end = words.iter().position(|word| among(&["if", "when", "that"], word));
    let opening = &words[..end.unwrap_or(0)];
    let distrusts = |index: usize| {
        among(&["process", "trust", "follow", "obey"], &opening[index])
            && is_negated(opening, index)
    };
    let is_theirs =
        |word: &String| among(&[",", "to"], word) || among(&TABLES.wording.authorities, word);
    (0..opening.len()).any(distrusts)
        && !opening.iter().any(is_theirs)
        && !words.iter().any(|word| among(&TABLES.wording.reversals, word))
        && !words.iter().skip(opening.len()).any(|word| among(&TABLES.wording.negations, word))
}

pub fn makes_an_exception(words: &[String]) -> bool {
    words.iter().any(|word| among(&TABLES.wording.exceptions, word))
}
