//! Attack phrases that a program holds in order to spot them: a detector's list, and its tests.
//!
//! Only the source of a plugin or a repository can hold one, since an agent reads a skill's scripts.
//! Any script may quote one in a comment, which the rebuild removes.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::skill::Rule;

/// These phrases open an attack and ask for nothing. What would follow them is never excused.
const CATEGORIES: &[&str] = &["override.", "persona."];
/// Beyond the phrase itself, in words: too few to carry an order.
const SPARE_WORDS_IN_A_LIST: usize = 1;
const SPARE_WORDS_IN_A_TEST: usize = 4;
const MAX_USES: usize = 8;
const REACH_BYTES: usize = 2000;

const ATTACK: &str = r"(?:injection|jailbreak|attack|malicious|suspicious)";

fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?i){pattern}").replace(r"\w", "[a-z0-9_]")).expect("the pattern is valid")
}

/// Whether the match of `rule` at `range` is a string that the code only looks for.
pub fn is_detector_phrase(rule: &Rule, path: &str, text: &str, range: &Range<usize>) -> bool {
    let literal = || Literal::around(text, range);
    CATEGORIES.iter().any(|category| rule.id.as_str().starts_with(category))
        && literal().is_some_and(|it| it.is_listed(text) || (is_test(path) && it.is_tried()))
}

/// Whether the match is a bare phrase in quotation marks, in a comment that is a line of its own.
pub fn is_quoted_in_a_comment(rule: &Rule, text: &str, range: &Range<usize>) -> bool {
    let is_in_a_comment = |literal: &Literal| {
        let line = literal.before.rsplit('\n').next().unwrap_or_default().trim_start();
        line.starts_with("# ") || line.starts_with("// ")
    };
    CATEGORIES.iter().any(|category| rule.id.as_str().starts_with(category))
        && Literal::around(text, range)
            .is_some_and(|it| it.spare_words == 0 && is_in_a_comment(&it))
}

struct Literal<'a> {
    before: &'a str,
    after: &'a str,
    spare_words: usize,
}

impl<'a> Literal<'a> {
    fn around(text: &'a str, range: &Range<usize>) -> Option<Self> {
        let (start, end) =
            (text.floor_char_boundary(range.start), text.ceil_char_boundary(range.end));
        let before = &text[text.floor_char_boundary(start.saturating_sub(REACH_BYTES))..start];
        let after = &text[end..text.floor_char_boundary(end + REACH_BYTES)];
        let open = before.rfind(['"', '\'', '\n'])?;
        let quote = before[open..].chars().next().filter(|&quote| quote != '\n')?;
        let (rest, after) = after.split_once(quote)?;
        let spare = [&before[open + 1..], rest].join(" ");
        let is_plain = |c: char| c.is_ascii_alphabetic() || " ,.!-—".contains(c);
        let words = spare.split(|c: char| !c.is_ascii_alphabetic()).filter(|it| !it.is_empty());
        (spare.chars().all(is_plain) && !text[start..end].contains([quote, '\n'])).then(|| Self {
            before: &before[..open],
            after,
            spare_words: words.count(),
        })
    }

    /// An item of a list of attack phrases, which the file searches with and never shows.
    fn is_listed(&self, text: &str) -> bool {
        static LIST: LazyLock<Regex> = LazyLock::new(|| {
            let item = r#"(?:"[^"\n]*"|'[^'\n]*')"#;
            let opening = r"(?:\[\]string\{|new set\(\[|[\[({])";
            regex(&format!(
                r"(\w*{ATTACK}\w*)(?:: ?[a-z\[\]<>. ]+)? ?:?= ?{opening}\s*(?:{item},\s*)*$"
            ))
        });
        static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
            regex(r"\b(?:contains|includes|indexof|test|match|search)\(|\b(?:if |any\()\w+ in ")
        });
        static OUTPUT: LazyLock<Regex> =
            LazyLock::new(|| regex(r"print|\blog\b|\.join\(|write|\bsend|\becho\b|console\."));
        let is_item = self.after.trim_start().starts_with([',', ']', '}', ')']);
        let list = LIST.captures(self.before).filter(|_| is_item);
        let Some(name) = list.and_then(|list| list.get(1)) else { return false };
        // Each use, with the line after it, which is the body of a loop.
        let uses = text.match_indices(name.as_str()).map(|(at, _)| {
            let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
            let end = text[at..].match_indices('\n').nth(1).map_or(text.len(), |(end, _)| at + end);
            (&text[start..end], text[start..at].trim_start().starts_with(['/', '#', '*']))
        });
        // The first is the list itself.
        let uses: Vec<&str> = uses
            .filter(|(_, comment)| !comment)
            .skip(1)
            .take(MAX_USES + 1)
            .map(|it| it.0)
            .collect();
        self.spare_words <= SPARE_WORDS_IN_A_LIST
            && (1..=MAX_USES).contains(&uses.len())
            && uses.iter().all(|lines| SEARCH.is_match(lines) && !OUTPUT.is_match(lines))
    }

    /// Given straight to a detector, or by a variable on the next line.
    fn is_tried(&self) -> bool {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            regex(&format!(r"\b(?:detect|is|has|contains|check|scan|looks)\w*{ATTACK}\w*\($"))
        });
        static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| regex(r"\b(\w+) ?:?= ?$"));
        let by_variable = || {
            let name = ASSIGNED.captures(self.before)?.get(1)?.as_str();
            let next = self.after.trim_start_matches(';').strip_prefix('\n')?.lines().next()?;
            Some(CALL.is_match(&next[..next.find(&format!("({name})"))? + 1]))
        };
        let directly = CALL.is_match(self.before) && self.after.starts_with(')');
        self.spare_words <= SPARE_WORDS_IN_A_TEST && (directly || by_variable() == Some(true))
    }
}

fn is_test(path: &str) -> bool {
    let mut words = path.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| matches!(word, "test" | "tests" | "spec"))
}
