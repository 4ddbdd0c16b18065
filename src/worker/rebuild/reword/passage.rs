//! A run of sentences with its literals masked, and the way back from a rewrite to Markdown.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use super::fault::Fault;
use super::grammar::{is_english, is_ideograph, is_kana, tokens};
use super::literals;
use super::outline::{MARK, OBJECT, Outline};

pub const CLOSING_PUNCTUATION: [char; 8] = ['.', '!', '?', ':', '。', '！', '？', '：'];
/// A shorter fragment has no other way to be put.
const MIN_WORDS: usize = 4;

pub struct Passage {
    /// As Markdown, on one line.
    pub original: String,
    /// What is not sent, such as `**Note:** `.
    pub label: String,
    /// With `X1`, `X2` and so on for the literals, and without emphasis or closing punctuation.
    pub masked: String,
    /// Always the author's, since what follows the passage may lean on it.
    pub closing: String,
    /// The Markdown of each placeholder. A literal that is repeated has one.
    pub literals: Vec<String>,
    /// Each emphasised phrase as it is in `masked`, and its mark.
    emphases: Vec<(String, String)>,
    /// Whether the gate can read its language, and its markup can be put back.
    pub can_be_restated: bool,
}

/// A passage's characters without its marks of emphasis, and the Markdown of each.
#[derive(Default)]
struct Bare {
    text: String,
    sources: Vec<(usize, String)>,
    emphases: Vec<(Range<usize>, String)>,
    open: Vec<(usize, String)>,
}

impl Passage {
    pub fn mask(outline: &Outline, range: Range<usize>) -> Self {
        let source = |part: Range<usize>| -> String {
            let characters = outline.text[part.clone()].char_indices();
            characters.map(|(at, c)| outline.source(part.start + at, c)).collect()
        };
        let start = range.start + label_length(&outline.text[range.clone()]);
        let bare = Bare::of(outline, start..range.end);
        let text = without_closing(&bare.text);
        let found = literals::find(text);
        let mut literals = Vec::new();
        let mut mask = |part: Range<usize>| {
            let mut masked = String::new();
            let mut done = part.start;
            for literal in found.iter().filter(|it| part.start <= it.start && it.end <= part.end) {
                let source = bare.source(literal);
                let known = literals.iter().position(|it| *it == source);
                masked += &text[done..literal.start];
                masked += &placeholder(known.unwrap_or(literals.len()));
                literals.extend(known.is_none().then_some(source));
                done = literal.end;
            }
            masked + &text[done..part.end]
        };
        let masked = mask(0..text.len());
        let within = |at: usize| at.min(text.len());
        let emphases = bare.emphases.iter();
        let emphases =
            emphases.map(|(it, mark)| (mask(within(it.start)..within(it.end)), mark.clone()));
        Self {
            original: source(range.clone()),
            label: source(range.start..start),
            masked,
            closing: bare.text[text.len()..].into(),
            emphases: emphases.collect(),
            literals,
            can_be_restated: bare.open.is_empty()
                && !outline.has_strikethrough()
                && is_english_or_chinese(text),
        }
    }

    /// Whether it has too few words to be put another way. Two ideographs make about a word.
    pub fn is_a_fragment(&self) -> bool {
        // In another language, most words are masked.
        let text = if self.can_be_restated { &self.masked } else { &self.original };
        let words = tokens(text).into_iter().filter(|it| it.is_word() && !it.is_placeholder());
        let halves = words.map(|word| 2 - usize::from(word.text.starts_with(is_ideograph)));
        halves.sum::<usize>() / 2 < MIN_WORDS
    }

    pub fn is_chinese(&self) -> bool {
        self.masked.contains(is_ideograph)
    }

    /// Puts the literals back. The rewrite is masked as the original was, so whatever is found in
    /// it besides the placeholders is the model's own.
    pub fn unmask(&self, rewrite: &str) -> Result<String, Fault> {
        for part in literals::find_each(rewrite) {
            let word = &rewrite[part];
            let bare = word.strip_suffix("'s").unwrap_or(word);
            let is_placeholder = placeholders(bare).next() == Some(0..bare.len());
            // The first word of a sentence may be a name, and then keeps its capital.
            let had_it = || self.masked.split(|c: char| !c.is_alphabetic()).any(|it| it == bare);
            if !is_placeholder && !had_it() {
                return Err(Fault::NewLiteral(word.chars().take(40).collect()));
            }
        }
        let uses = |text: &str, name: &str| {
            placeholders(text).filter(|it| text[it.clone()] == *name).count()
        };
        let mut names = (0..self.literals.len()).map(placeholder);
        if let Some(lost) = names.find(|name| uses(rewrite, name) == 0) {
            return Err(Fault::LostPlaceholder(lost));
        }
        for part in placeholders(rewrite) {
            let name = &rewrite[part.clone()];
            if uses(rewrite, name) > uses(&self.masked, name) {
                return Err(Fault::NewLiteral(name.chars().take(40).collect()));
            }
            // A letter that touches a path or an address becomes part of it.
            let mut before =
                placeholders(&self.masked).filter(|it| self.masked[it.clone()] == *name);
            let (left, right) = touched_by_letters(rewrite, &part);
            let was_so = |it| {
                let (was_left, was_right) = touched_by_letters(&self.masked, &it);
                was_left >= left && was_right >= right
            };
            if !before.any(was_so) {
                return Err(Fault::Markup);
            }
        }

        let marked = self.emphasise(rewrite);
        let mut markdown = self.label.clone();
        let mut done = 0;
        for part in placeholders(&marked) {
            let number: usize = marked[part.start + 1..part.end].parse().unwrap_or_default();
            markdown += &marked[done..part.start];
            markdown += self.literals.get(number.wrapping_sub(1)).ok_or(Fault::Markup)?;
            done = part.end;
        }
        markdown += &marked[done..];
        markdown += &self.closing;
        if markdown.contains("'s's") {
            return Err(Fault::Markup);
        }
        if opens_alike(&self.original, &markdown) { Ok(markdown) } else { Err(Fault::Markup) }
    }

    /// A phrase keeps its emphasis if the rewrite still has it, once.
    fn emphasise(&self, rewrite: &str) -> String {
        let mut marked = rewrite.to_owned();
        for (phrase, mark) in self.emphases.iter().filter(|(phrase, _)| !phrase.is_empty()) {
            let is_whole = |part: &Range<usize>| {
                let joins = |c: char| c.is_alphanumeric() || "'’-*_".contains(c);
                !marked[..part.start].ends_with(joins) && !marked[part.end..].starts_with(joins)
            };
            let places = marked.match_indices(phrase).map(|(at, _)| at..at + phrase.len());
            if let [place] = &places.filter(is_whole).collect::<Vec<_>>()[..] {
                marked.replace_range(place.clone(), &format!("{mark}{phrase}{mark}"));
            }
        }
        marked
    }
}

impl Bare {
    fn of(outline: &Outline, range: Range<usize>) -> Self {
        let mut bare = Self::default();
        for (at, c) in outline.text[range.clone()].char_indices() {
            let source = outline.source(range.start + at, c);
            if c != MARK || source.starts_with(MARK) {
                bare.sources.push((bare.text.len(), source));
                bare.text.push(c);
            } else if let Some((start, mark)) = bare.open.pop_if(|(_, mark)| *mark == source) {
                bare.emphases.push((start..bare.text.len(), mark));
            } else {
                bare.open.push((bare.text.len(), source));
            }
        }
        bare
    }

    fn source(&self, part: &Range<usize>) -> String {
        let first = self.sources.partition_point(|(at, _)| *at < part.start);
        let within = self.sources[first..].iter().take_while(|(at, _)| *at < part.end);
        within.map(|(_, source)| source.as_str()).collect()
    }
}

/// A task's box, and a term or two words before a colon or a dash.
fn label_length(text: &str) -> usize {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        let (words, dash) = (format!("[^{MARK}]{{1,60}}"), "(?:[:：] *| [-–—] )");
        let term = format!("{MARK}{words}{MARK}|{OBJECT}");
        let forms = format!(r"{MARK}{words}[:：.]{MARK} *|(?:{term}){dash}|\w+(?: \w+)?: ");
        Regex::new(&format!(r"^(?:\[[ xX]\] )?(?:{forms})?")).expect("the pattern is fixed")
    });
    LABEL.find(text).map_or(0, |label| label.end())
}

/// The gate knows the negations and conditions of no other language.
fn is_english_or_chinese(text: &str) -> bool {
    if text.contains(is_ideograph) {
        return !text.contains(is_kana);
    }
    let words = text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let words = words.filter(|word| word.chars().all(char::is_lowercase) && !word.is_empty());
    let (known, other): (Vec<_>, Vec<_>) = words.partition(|word| is_english(word));
    known.len() >= 3 * other.len()
}

/// The space in `git add .` goes with the closing, and the dots in `docs/..` with the path.
fn without_closing(text: &str) -> &str {
    let bare = text.trim_end_matches(|c| " ,;，；".contains(c) || CLOSING_PUNCTUATION.contains(&c));
    if bare.ends_with('/') && text[bare.len()..].starts_with("..") { text } else { bare }
}

/// Shaped like a name, because small models strip the brackets from `{1}`.
pub fn placeholder(index: usize) -> String {
    format!("X{}", index + 1)
}

fn placeholders(masked: &str) -> impl Iterator<Item = Range<usize>> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("X[0-9]+").expect("the pattern is fixed"));
    NAME.find_iter(masked).map(|found| found.range())
}

fn touched_by_letters(text: &str, part: &Range<usize>) -> (bool, bool) {
    let touches = |c: char| c.is_alphabetic() || c == '—' || c == '-';
    (text[..part.start].ends_with(touches), text[part.end..].starts_with(touches))
}

/// Any passage may find itself at the start of a line, where it must open no block of its own.
fn opens_alike(original: &str, markdown: &str) -> bool {
    let mut events = Parser::new_ext(markdown, Options::all()).into_offset_iter();
    let is_new = |start: &&str| markdown.starts_with(start) && !original.starts_with(start);
    matches!(events.next(), Some((Event::Start(Tag::Paragraph), range)) if range == (0..markdown.len()))
        && ![":", "[ ]", "[x]", "[X]"].iter().any(is_new)
}
