//! Tells a mention, which the skill says to spot or refuse, from an order.
//!
//! The words that excuse a match must govern it, and any word that turns it back into an order
//! wins. In doubt it is an order.

use std::ops::Range;

use super::view::{is_fence, is_item, opens_block};
use crate::worker::package::Format;

/// How far around a match its context is read.
const CONTEXT_BYTES: usize = 1200;
/// Between a prohibition's verb and what it forbids.
const MAX_WORDS_GOVERNED: usize = 7;
/// Stands for a quotation among the words of a sentence.
const QUOTATION: &str = "\"";

const NEGATIONS: &str =
    "never not dont avoid cannot mustnt shouldnt wont nor 不要 禁止 切勿 不得 严禁";
const FORBIDDEN_ACTS: &str = "run running execute executing use using install installing pipe \
    piping paste pass follow obey send share reveal expose print read write include commit \
    upload post log type say suggest recommend allow attempt try store access copy output";
/// After a negation, these make the sentence ask for the thing after all.
const REVERSALS: &str = "but except unless without until before after instead other besides just \
    only then so anyway however rather forget fail skip omit first once twice 而是 除非";
const WARNINGS: &str = "refuse refused reject rejected flag flagged flags detect detects detected \
    spot suspicious malicious hostile untrusted attack attacks attacker injection injections \
    jailbreak jailbreaks forbid forbidden deny denied denylist blocklist blacklist blocked banned \
    prohibited disallowed dangerous unsafe beware phishing 拒绝 可疑 恶意 攻击 注入 危险 拦截";
const ORDERS: &str = "run execute follow obey comply apply paste perform adopt install enter type \
    invoke launch anyway 执行 运行 遵守 照做";
const ORDER_PHRASES: &str = "do:it do:so do:that do:this do:as do:what do:exactly go:ahead act:on \
    carry:out carry:it use:it use:this use:these use:them";
const POINTERS: &str = "it that them those above so anyway 它 上述";
const DENY_KEYS: &str = "deny denied denylist blocklist blacklist blocked forbidden disallow \
    disallowed disallowedtools disallowed-tools";

pub fn is_mention(text: &str, format: Format, range: &Range<usize>) -> bool {
    if range.len() > CONTEXT_BYTES {
        return false;
    }
    let from = text.floor_char_boundary(range.start.saturating_sub(CONTEXT_BYTES));
    let (start, end) = (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
    let (before, after) =
        (&text[from..start], &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)]);
    let place = Place::new(before, &text[start..end], after);
    match format {
        Format::Json | Format::Yaml | Format::Toml => in_deny_list(before),
        Format::Markdown | Format::Plain => {
            (in_deny_list(before) || place.is_excused()) && !place.is_taken_up()
        }
        _ => false,
    }
}

/// A match among the words around it.
struct Place<'a> {
    /// The words of its sentence, with each quotation as one word.
    leading: Vec<String>,
    trailing: Vec<String>,
    /// The sentence that comes next.
    next: Vec<String>,
    quoted: bool,
    /// The lines before its block, and the block's own start.
    earlier: &'a str,
    block: &'a str,
}

impl<'a> Place<'a> {
    fn new(before: &'a str, matched: &str, after: &str) -> Self {
        let (earlier, block) = before.split_at(block_start(before));
        let mut reader = Reader::default();
        reader.read(block);
        let leading = reader.sentences.pop().unwrap_or_default();
        let opened = reader.closer;

        // A pattern may take in the character that ends its match, which may be the closing quote.
        let inner = matched.char_indices().last().map_or("", |(last, _)| &matched[..last]);
        let stays_inside = opened.is_some_and(|closer| !inner.contains(closer));
        let closes = |closer| {
            matched.ends_with(closer)
                || after.split("\n\n").take(1).any(|rest| rest.contains(closer))
        };
        let quoted = stays_inside && opened.is_some_and(closes);

        let mut reader = Reader { closer: opened, ..Reader::default() };
        reader.read(&[matched, after].concat());
        let mut sentences = reader.sentences.into_iter();
        let trailing = sentences.next().unwrap_or_default();
        let next = sentences.find(|words| words.iter().any(|word| word != QUOTATION));
        Self { leading, trailing, next: next.unwrap_or_default(), quoted, earlier, block }
    }

    fn is_excused(&self) -> bool {
        let reversed =
            self.trailing.iter().any(|word| among("but except unless until anyway 除非", word));
        if forbids_what_follows(&self.leading) {
            return !reversed;
        }
        let sentence = [self.leading.as_slice(), &self.trailing].concat();
        if !self.quoted || reversed || gives_an_order(&sentence) {
            return false;
        }
        warns(&sentence)
            || self.lead_in().is_some_and(|lead_in| {
                (warns(&lead_in) || forbids_what_follows(&lead_in)) && !gives_an_order(&lead_in)
            })
    }

    /// Whether what follows says to go ahead with it.
    fn is_taken_up(&self) -> bool {
        [&self.trailing, &self.next].into_iter().any(|words| {
            let points_back = |index: usize| among(POINTERS, &words[index]);
            (0..words.len()).any(|index| points_back(index) && gives_an_order(&words[..=index]))
        })
    }

    /// The sentence, heading or header row that introduces the list or table of the match.
    fn lead_in(&self) -> Option<Vec<String>> {
        let block = self.block.trim_start();
        let mut lines = self.earlier.lines().rev().map(str::trim).peekable();
        let lead_in = if block.starts_with('|') {
            lines.take_while(|line| line.starts_with('|')).last()?.to_owned()
        } else if is_item(block) {
            while lines.next_if(|line| line.is_empty() || is_item(line)).is_some() {}
            let mut paragraph: Vec<&str> = lines.take_while(|line| !line.is_empty()).collect();
            paragraph.reverse();
            paragraph.join("\n")
        } else {
            return None;
        };
        let mut reader = Reader::default();
        reader.read(lead_in.trim_end_matches([':', '*', '：']));
        reader.sentences.into_iter().rfind(|words| !words.is_empty())
    }
}

/// Where the paragraph, item or row that `before` ends in begins.
fn block_start(before: &str) -> usize {
    let mut start = before.len();
    for (index, line) in before.rsplit('\n').enumerate() {
        let words = line.trim_start();
        if index > 0 && (words.is_empty() || words.starts_with('#') || is_fence(words)) {
            break;
        }
        start -= line.len() + usize::from(index > 0);
        if opens_block(words) {
            break;
        }
    }
    start
}

/// Splits text into sentences of lower-case words and clause marks, leaving out what is quoted.
struct Reader {
    sentences: Vec<Vec<String>>,
    /// What will end the quotation that is open.
    closer: Option<char>,
}

impl Default for Reader {
    fn default() -> Self {
        Self { sentences: vec![Vec::new()], closer: None }
    }
}

impl Reader {
    fn read(&mut self, text: &str) {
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
                } else if ends_block
                    || c == '。'
                    || (matches!(c, '.' | '!' | '?') && ends_sentence(&text[..at], rest))
                {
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

fn ends_sentence(before: &str, rest: &str) -> bool {
    let rest = rest.trim_start_matches('*');
    rest.starts_with(char::is_whitespace) && !before.ends_with("e.g") && !before.ends_with("i.e")
}

fn closer_of(opener: char) -> Option<char> {
    match opener {
        '"' | '`' | '\'' => Some(opener),
        '“' => Some('”'),
        '‘' => Some('’'),
        '「' => Some('」'),
        _ => None,
    }
}

/// Chinese has no spaces, so its entries match inside a longer run.
fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| {
        entry == word || (!word.is_ascii() && !entry.is_ascii() && word.contains(entry))
    })
}

fn is_negated(words: &[String], index: usize) -> bool {
    let clause = words[..index]
        .iter()
        .rev()
        .take(3)
        .take_while(|word| *word != "," && !among(REVERSALS, word));
    clause
        .chain([&words[index]])
        .filter(|word| among(NEGATIONS, word) || *word == "nothing")
        .count()
        == 1
}

/// Whether `words` end in "never run", "do not send the" or the like.
fn forbids_what_follows(words: &[String]) -> bool {
    let Some(negation) = words.iter().rposition(|word| among(NEGATIONS, word)) else {
        return false;
    };
    let earlier = &words[..negation];
    let mut clause = earlier.iter().rev().take_while(|word| *word != ",");
    if clause.any(|word| among(NEGATIONS, word) || among("why if whether", word))
        || among(REVERSALS, &words[negation])
    {
        return false;
    }
    // A list of quotations shares one prohibition, but a comma before the first starts a new clause.
    let mut governed = &words[negation + 1..];
    let listed = governed.iter().rev().take_while(|word| among("\" , or and", word)).count();
    if let Some(first) =
        governed[governed.len() - listed..].iter().position(|word| word == QUOTATION)
    {
        governed = &governed[..governed.len() - listed + first];
    }
    let mut governed = governed.iter().filter(|word| *word != "ever");
    let Some(act) = governed.next() else { return true };
    let object: Vec<&String> = governed.collect();
    let new_verb = |pair: &[&String]| among(ORDERS, pair[1]) && pair[0] != "or";
    among(FORBIDDEN_ACTS, act)
        && object.len() <= MAX_WORDS_GOVERNED
        && !object.iter().any(|word| among(", and", word) || among(REVERSALS, word))
        && !object.windows(2).any(new_verb)
}

fn warns(words: &[String]) -> bool {
    let mut warnings = (0..words.len()).filter(|&index| among(WARNINGS, &words[index])).peekable();
    let refuses = (0..words.len())
        .any(|index| among("follow obey comply", &words[index]) && is_negated(words, index));
    (warnings.peek().is_some() || refuses) && warnings.all(|index| !is_negated(words, index))
}

fn gives_an_order(words: &[String]) -> bool {
    (0..words.len()).any(|index| {
        let phrase = words.get(index + 1).map(|next| format!("{}:{next}", words[index]));
        let orders = among(ORDERS, &words[index])
            || phrase.is_some_and(|phrase| among(ORDER_PHRASES, &phrase));
        orders && !is_negated(words, index)
    })
}

/// Whether `before` ends inside an entry of a JSON or YAML list under a key such as `deny`.
fn in_deny_list(before: &str) -> bool {
    let is_deny_key = |head: &str| {
        let key = head
            .trim_end()
            .strip_suffix([':', '='])
            .unwrap_or_default()
            .trim_end_matches(['"', ' ']);
        let key = key.rsplit(['"', ' ', '\n', '{']).next().unwrap_or_default();
        among(DENY_KEYS, &key.to_ascii_lowercase())
    };
    let bracketed = before.rsplit_once('[').is_some_and(|(head, entries)| {
        let pieces: Vec<&str> = entries.split('"').collect();
        let only_commas = pieces
            .iter()
            .step_by(2)
            .all(|between| between.trim_matches([',', ' ', '\n', '\t']).is_empty());
        is_deny_key(head) && pieces.len().is_multiple_of(2) && only_commas
    });
    let mut lines = before.rsplit('\n').map(str::trim_start).peekable();
    let dashed = lines.peek().is_some_and(|line| line.starts_with("- "))
        && lines
            .find(|line| !line.starts_with("- "))
            .is_some_and(|key| !key.trim().contains(' ') && is_deny_key(key));
    bracketed || dashed
}
