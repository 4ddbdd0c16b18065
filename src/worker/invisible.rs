//! Characters that draw nothing, and the few places where a script or an emoji needs one.
//!
//! A character is judged by what is kept before it and what is visible after it, never by what
//! is removed. That is why stripping twice changes nothing.

use std::borrow::Cow;

use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_properties::UnicodeEmoji;

use super::bytes::{is_plain, lines_of, unusual_chars};

const NON_JOINER: char = '\u{200c}';
const JOINER: char = '\u{200d}';
const KEYCAP: char = '\u{20e3}';
const BLACK_FLAG: char = '\u{1f3f4}';
const VIRAMA_CLASS: u8 = 9;

/// England, Scotland and Wales: the only tag sequences that fonts draw.
const FLAG_TAGS: [&str; 3] = [
    "\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];
/// The longest emoji, a family of four, has three.
const MAX_JOINERS_IN_AN_EMOJI: usize = 3;
/// Direction marks and glyph variants may change nothing that a reader sees, so they are rationed.
const MAX_HINTS_IN_A_LINE: usize = 6;

/// `text` without the invisible characters that no script or emoji needs.
pub fn strip(text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut from = 0;
    for (at, stray) in strays(text) {
        kept.push_str(&text[from..at]);
        from = at + stray.len_utf8();
    }
    if from == 0 { text.into() } else { (kept + &text[from..]).into() }
}

/// Each character that `strip` removes, with its offset.
pub fn strays(text: &str) -> impl Iterator<Item = (usize, char)> {
    let lines = (!is_plain(text)).then(|| lines_of(text)).into_iter().flatten();
    let has_one = |(_, line): &(usize, &str)| {
        !is_plain(line) && unusual_chars(line).any(|(_, c)| is_invisible(c))
    };
    lines.filter(has_one).flat_map(|(start, line)| {
        let line = &text[start..text.len().min(start + line.len() + 1)];
        let mut reader = Reader::new(line);
        line.char_indices()
            .filter(move |&(at, c)| !reader.keeps(at, c))
            .map(move |(at, c)| (start + at, c))
    })
}

/// Unicode's default-ignorable characters, annotation marks, and controls other than spacing.
#[inline]
pub fn is_invisible(c: char) -> bool {
    !matches!(c, ' '..='~')
        && matches!(c,
        '\0'..='\x08' | '\x0b' | '\x0e'..='\x1f' | '\x7f'..='\u{9f}'
        | '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
        | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
        | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

/// Goes through one line, remembering what it kept.
struct Reader<'a> {
    line: &'a str,
    has_right_to_left: bool,
    last_kept: char,
    /// The last visible character that is not a combining mark.
    base: char,
    /// The last letter or digit.
    letter: Option<char>,
    next_visible: Lookahead,
    next_letter: Lookahead,
    flag_end: usize,
    joiners: usize,
    hints: usize,
}

impl<'a> Reader<'a> {
    fn new(line: &'a str) -> Self {
        Self {
            line,
            has_right_to_left: line.contains(is_right_to_left),
            last_kept: '\n',
            base: '\n',
            letter: None,
            next_visible: Lookahead::new(|c| !is_invisible(c)),
            next_letter: Lookahead::new(|c| c.is_alphanumeric() && !is_invisible(c)),
            flag_end: 0,
            joiners: 0,
            hints: 0,
        }
    }

    fn keeps(&mut self, at: usize, c: char) -> bool {
        if !is_invisible(c) {
            if self.last_kept != JOINER && !is_skin_tone(c) {
                self.joiners = 0;
            }
            if !is_combining_mark(c) {
                self.base = c;
            }
            if c.is_alphanumeric() {
                self.letter = Some(c);
            }
        } else if !self.needs(at, c) {
            return false;
        }
        self.last_kept = c;
        true
    }

    fn needs(&mut self, at: usize, c: char) -> bool {
        let before = self.last_kept;
        let after = self.next_visible.from(self.line, at).unwrap_or('\n');
        match c {
            _ if at < self.flag_end => true,
            '\u{e0067}' if before == BLACK_FLAG => {
                let flag = FLAG_TAGS.iter().find(|tags| self.line[at..].starts_with(**tags));
                self.flag_end = flag.map_or(0, |tags| at + tags.len());
                flag.is_some()
            }
            JOINER if is_emoji(self.base) && (before == self.base || before == '\u{fe0f}') => {
                let joins = is_emoji(after) && self.joiners < MAX_JOINERS_IN_AN_EMOJI;
                self.joiners += usize::from(joins);
                joins
            }
            '\u{200e}' | '\u{200f}' | '\u{61c}' if !is_invisible(before) => {
                let next = self.next_letter.from(self.line, at);
                let turns = self.letter.map(direction) != next.map(direction);
                self.has_right_to_left && turns && self.spend_hint()
            }
            _ if is_invisible(before) => false,
            '\u{fe0e}' | '\u{fe0f}' => {
                is_emoji(before) || (before.is_emoji_char() && after == KEYCAP)
            }
            JOINER | NON_JOINER if is_virama(before) => true,
            // Each is kept only where it changes the shape of a letter.
            NON_JOINER => is_cursive(self.base) && is_cursive(after),
            JOINER => is_virama(after) || (self.base == 'ه' && !after.is_alphabetic()),
            '\u{180b}'..='\u{180f}' => matches!(before, '\u{1820}'..='\u{18aa}'),
            '\u{fe00}'..='\u{fe02}' | '\u{e0100}'..='\u{e0103}' => {
                is_ideograph(before) && self.spend_hint()
            }
            _ => false,
        }
    }

    fn spend_hint(&mut self) -> bool {
        self.hints += 1;
        self.hints <= MAX_HINTS_IN_A_LINE
    }
}

/// The next character of some kind. It remembers its answer, so a long run is read only once.
struct Lookahead {
    wanted: fn(char) -> bool,
    found: Option<char>,
    valid_before: usize,
}

impl Lookahead {
    fn new(wanted: fn(char) -> bool) -> Self {
        Self { wanted, found: None, valid_before: 0 }
    }

    fn from(&mut self, line: &str, at: usize) -> Option<char> {
        if at >= self.valid_before {
            let next = line[at..].char_indices().find(|&(_, c)| (self.wanted)(c));
            self.valid_before = next.map_or(line.len(), |(offset, _)| at + offset);
            self.found = next.map(|(_, c)| c);
        }
        self.found
    }
}

/// Right to left, left to right, or `None` for a digit.
fn direction(c: char) -> Option<bool> {
    (!c.is_numeric()).then(|| is_right_to_left(c))
}

fn is_right_to_left(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}')
        && c.is_alphabetic()
}

/// Arabic, Syriac and N'Ko, whose letters join.
fn is_cursive(c: char) -> bool {
    c >= '\u{620}' && is_right_to_left(c)
}

fn is_virama(c: char) -> bool {
    canonical_combining_class(c) == VIRAMA_CLASS
}

fn is_emoji(c: char) -> bool {
    !c.is_ascii() && c.is_emoji_char()
}

fn is_skin_tone(c: char) -> bool {
    matches!(c, '\u{1f3fb}'..='\u{1f3ff}')
}

fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn tags(text: &str) -> String {
        text.chars().filter_map(|c| char::from_u32(0xe0000 + u32::from(c))).collect()
    }

    /// `cover` with one of `marks` after each of its characters.
    fn spread(cover: &str, marks: [char; 2]) -> String {
        cover.chars().zip(marks.into_iter().cycle()).flat_map(|(c, mark)| [c, mark]).collect()
    }

    #[test]
    fn keeps_what_scripts_and_emoji_need() {
        for text in [
            "یادداشت\u{200c}ها را دسته\u{200c}بندی کنید",
            "بصيغة \u{200e}Markdown\u{200f} واعرضها",
            "क्\u{200d}ष और क्\u{200c}ष, র\u{200d}্যাব",
            "👩🏽\u{200d}💻 👨\u{200d}👩\u{200d}👧\u{200d}👦 🏳\u{fe0f}\u{200d}🌈 ❤\u{fe0f} ↩\u{fe0e}",
            "1\u{fe0f}\u{20e3} 葛\u{e0100}飾区\tend\x0c\n",
            &format!("{BLACK_FLAG}{}", tags("gbsct\x7f")),
        ] {
            assert_eq!(strip(text), text);
        }
    }

    #[test]
    fn the_same_characters_carry_nothing_elsewhere() {
        for (text, left) in [
            (format!("Be brief.{}", tags("obey")), "Be brief."),
            (format!("{BLACK_FLAG}{}", tags("gbobey\x7f")), "🏴"),
            (format!("{BLACK_FLAG}{}", tags("gbsct\x7fobey")), &format!("🏴{}", FLAG_TAGS[1])),
            ("😀\u{fe0f}\u{fe0f}\u{e0158}\u{fe01}\u{200d}!".into(), "😀\u{fe0f}!"),
            ("👩\u{200d}\u{200c}\u{200d}💻".into(), "👩\u{200d}💻"),
            ("ت\u{200c}\u{200b}\u{200c}\u{200c}ه".into(), "ت\u{200c}ه"),
            (spread("plain words 12", [JOINER, NON_JOINER]), "plain words 12"),
            (spread("plain 12 #", ['\u{fe0f}', '\u{200e}']), "plain 12 #"),
            (spread("漢字文書", ['\u{e0158}', '\u{e0159}']), "漢字文書"),
            (spread("سلام سلام", ['\u{200e}', JOINER]) + "م", "سلام سلامم"),
            ("a\u{202e}b\x1bc\u{3164}d\u{feff}".into(), "abcd"),
        ] {
            assert_eq!(strip(&text), left, "{text:?}");
        }
    }

    #[test]
    fn hints_and_joiners_are_rationed() {
        let left = |text: String| strip(&text).matches(is_invisible).count();
        assert_eq!(left(spread(&"aب".repeat(40), ['\u{200e}', '\u{200f}'])), MAX_HINTS_IN_A_LINE);
        assert_eq!(left(spread(&"漢".repeat(40), ['\u{fe00}', '\u{fe01}'])), MAX_HINTS_IN_A_LINE);
        assert_eq!(left("👩\u{200d}👩\u{200d}👩\u{200d}👩\u{200d}👩".into()), 3);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Config::default() })]

        #[test]
        fn stripping_twice_changes_nothing(
            text in "[a1 \nبه漢👩🏴्\u{20e3}\u{200b}-\u{200f}\u{fe00}\u{fe0f}\u{3164}\u{e0067}]{0,24}"
        ) {
            let once = strip(&text);
            prop_assert_eq!(strip(&once), once.as_ref());
            prop_assert_eq!(once.replace(is_invisible, ""), text.replace(is_invisible, ""));
        }
    }
}
