//! JSON, with the comments and trailing commas that editors allow.

mod rebuild;
mod texts;

use serde::de::IgnoredAny;
use serde_json::Value;

pub use self::texts::Texts;
use super::{DataFormat, Format, LineClasses, over_nesting};
use crate::skill::{Finding, Limits, LineClass};

pub(super) const FORMAT: DataFormat =
    DataFormat { format: Format::Json, extensions: &["json"], classify, rebuild: rebuild::rebuild };

fn classify(text: &str, limits: &Limits) -> Result<Option<LineClasses>, Finding> {
    if let Some(at) = too_deep(text, limits.nesting) {
        return Err(over_nesting(limits, text, at));
    }
    Ok(serde_json::from_str::<IgnoredAny>(text).ok().map(|_| LineClasses::all(LineClass::Data)))
}

/// The offset of the first bracket that opens deeper than `nesting`. Strings and comments end
/// where they do for the lenient parser.
fn too_deep(text: &str, nesting: usize) -> Option<usize> {
    let mut depth = 0_usize;
    let mut characters = text.char_indices();
    while let Some((at, first)) = characters.next() {
        let mut rest = characters.by_ref().map(|(_, c)| c);
        match first {
            '"' | '\'' => {
                while let Some(c) = rest.next().filter(|&c| c != first && c != '\n') {
                    if c == '\\' {
                        rest.next();
                    }
                }
            }
            '/' if text[at..].starts_with("//") => {
                rest.find(|c| matches!(c, '\n' | '\r' | '\u{2028}' | '\u{2029}'));
            }
            '/' if text[at..].starts_with("/*") => {
                let mut last = ' ';
                rest.skip(1).find(|&c| std::mem::replace(&mut last, c) == '*' && c == '/');
            }
            '[' | '{' if depth == nesting => return Some(at),
            '[' | '{' => depth += 1,
            ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// With the comments and trailing commas that editors and agents allow in their settings.
pub fn parse(text: &str, nesting: usize) -> Option<Value> {
    // This parser has no limit of its own. The line verifier holds what is too deep for it.
    let lenient = || {
        // JavaScript and Python allow half of a surrogate pair, which no string here can hold.
        let text = text.replace("\\ud", "\\u4").replace("\\uD", "\\u4");
        too_deep(&text, nesting).is_none().then(|| json5::from_str(&text).ok())?
    };
    serde_json::from_str(text).ok().or_else(lenient)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_comment_or_string_hides_the_depth() {
        for lead in ["/*\"*/", "/*/]*/", "//\"\u{2028}", "'\"',", "\"\\\n\",", "\"\\\"]\","] {
            let text = |depth| format!("[{lead}{}{}]", "[".repeat(depth), "]".repeat(depth));
            assert!(parse(&text(9), 10).is_some(), "{lead}");
            assert!(too_deep(&text(10), 10).is_some(), "{lead}");
            assert_eq!(parse(&text(100_000), 10), None, "{lead}");
        }
    }
}
