//! Licence notices. A line stays only if it quotes a common notice or names a holder, so the
//! word "copyright" lets no other text through.

use std::sync::LazyLock;

const NOTICES: &str = include_str!("notices.txt");

const MAX_LINES: usize = 60;
const MAX_LINE_BYTES: usize = 160;
/// With fewer, a sentence could be pieced together from a notice's words.
const WORDS_OF_A_QUOTE: usize = 3;
const NAMES_IN_A_LINE: usize = 4;
const NAMES_IN_A_FILE: usize = 8;
const NAME_BYTES: usize = 24;
/// The words of a copyright line that name nobody.
const FORMULA: &[&str] = &[
    "copyright",
    "spdx",
    "filecopyrighttext",
    "c",
    "by",
    "the",
    "and",
    "or",
    "its",
    "all",
    "rights",
    "reserved",
    "present",
    "inc",
    "ltd",
    "llc",
    "pbc",
    "gmbh",
    "co",
    "corp",
    "corporation",
    "authors",
    "contributors",
    "affiliates",
];

/// What one file has kept so far.
#[derive(Default)]
pub struct Notice {
    lines: usize,
    names: usize,
    /// The last line that quoted a notice, which a short line may finish.
    quote: String,
}

impl Notice {
    pub fn admits(&mut self, line: &str) -> bool {
        let is_plain = |c: char| c == ' ' || c == '©' || c.is_ascii_graphic() || c.is_alphabetic();
        let admitted = self.lines < MAX_LINES
            && line.len() <= MAX_LINE_BYTES
            && line.chars().all(is_plain)
            && (is_identifier(line) || self.quotes_a_notice(line) || self.names_a_holder(line));
        self.lines += usize::from(admitted);
        admitted
    }

    fn quotes_a_notice(&mut self, line: &str) -> bool {
        static KNOWN: LazyLock<String> = LazyLock::new(|| spaced(NOTICES) + " ");
        let quote = spaced(line);
        let is_known = |words: &str| KNOWN.contains(&format!("{words} "));
        let has_begun =
            self.lines > 0 || quote.contains("licen") || quote.starts_with(" permission");
        let quotes = match words(line).count() {
            0 => false,
            WORDS_OF_A_QUOTE.. => has_begun && is_known(&quote),
            _ if self.quote.is_empty() => quote.ends_with(" license") && is_known(&quote),
            _ => is_known(&format!("{}{quote}", self.quote)),
        };
        if quotes {
            self.quote = quote;
        }
        quotes
    }

    fn names_a_holder(&mut self, line: &str) -> bool {
        let opening = line.trim_start_matches('@').to_lowercase();
        if !["copyright", "©", "spdx-filecopyrighttext"]
            .iter()
            .any(|word| opening.starts_with(word))
        {
            return false;
        }
        let is_formula = |word: &str| {
            FORMULA.contains(&word.to_lowercase().as_str()) || word.parse::<u16>().is_ok()
        };
        // An address in angle brackets counts as one name, whatever its case.
        let (line, address) = line.split_once('<').unwrap_or((line, ""));
        let is_address = address.is_empty()
            || (address.contains('@') && !address.contains(' ') && words(address).count() <= 4);
        let names: Vec<&str> = words(line).filter(|word| !is_formula(word)).collect();
        let is_name = |name: &&str| {
            name.len() <= NAME_BYTES && (names.len() == 1 || !name.starts_with(char::is_lowercase))
        };
        let total = self.names + names.len() + usize::from(!address.is_empty());
        let admitted = is_address
            && names.len() <= NAMES_IN_A_LINE
            && total <= NAMES_IN_A_FILE
            && names.iter().all(is_name);
        if admitted {
            self.names = total;
        }
        admitted
    }
}

/// `SPDX-License-Identifier: MIT OR Apache-2.0`, or `@license MIT`.
fn is_identifier(line: &str) -> bool {
    let tags = ["SPDX-License-Identifier:", "@license", "License:"];
    let Some(expression) = tags.iter().find_map(|tag| line.strip_prefix(tag)) else { return false };
    let terms: Vec<&str> = expression.split_whitespace().collect();
    let is_id = |id: &&str| id.len() <= NAME_BYTES && id.is_ascii();
    terms.len() <= 5
        && terms.iter().step_by(2).all(is_id)
        && terms.iter().skip(1).step_by(2).all(|joint| ["OR", "AND", "WITH"].contains(joint))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The words in lower case, each after one space.
fn spaced(text: &str) -> String {
    words(text).flat_map(|word| [" ", word]).collect::<String>().to_lowercase()
}
