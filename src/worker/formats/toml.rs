//! TOML, as its token stream.

use serde::de::IgnoredAny;
use toml::de::DeTable;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use super::spacing::Gap;
use super::{DataFormat, Format, LineClasses, Removed, changed};
use crate::skill::Carrier;

/// The parser takes up to 250 times its input in memory.
const MAX_BYTES: usize = 512 << 10;

/// The parser takes up to 250 times its input in memory, so a larger file stays plain text.
const MAX_CLASSIFIED_BYTES: usize = 512 * 1024;

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Toml,
    extensions: &["toml"],
    classify: |text, _| Ok(classify(text)),
    rebuild: |text, _, removed| rebuild(text, removed),
};

fn classify(text: &str) -> Option<LineClasses> {
    let parses = text.len() <= MAX_CLASSIFIED_BYTES && toml::from_str::<IgnoredAny>(text).is_ok();
    parses.then(|| LineClasses::data_with_hash_comments(text))
}

fn rebuild(text: &str, removed: Removed) -> Result<Option<String>, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("TOML over {MAX_BYTES} bytes is not parsed"));
    }
    if DeTable::parse(text).is_err() {
        return Ok(None);
    }
    let mut output = String::with_capacity(text.len());
    let mut gap = Gap::default();
    let mut depth = 0_usize;
    for (kind, piece) in tokens(text) {
        match kind {
            TokenKind::Whitespace | TokenKind::Newline | TokenKind::Eof => gap.add_space(piece),
            TokenKind::Comment => {
                removed(Carrier::Comment, piece);
                gap.add_comment();
            }
            _ => {
                depth = depth.saturating_sub(usize::from(matches!(piece, "]" | "}")));
                std::mem::take(&mut gap).write(&mut output, depth);
                output.push_str(piece);
                depth += usize::from(matches!(piece, "[" | "{"));
            }
        }
    }
    output.push('\n');
    let same = DeTable::parse(&output).is_ok() && data(text).eq(data(&output));
    if same { Ok(Some(output)) } else { Err(changed()) }
}

fn tokens(text: &str) -> impl Iterator<Item = (TokenKind, &str)> {
    let lexer = Source::new(text).lex();
    lexer.map(|token| (token.kind(), &text[token.span().start()..token.span().end()]))
}

fn data(text: &str) -> impl Iterator<Item = (TokenKind, &str)> {
    use TokenKind::{Comment, Newline, Whitespace};
    tokens(text).filter(|(kind, _)| !matches!(kind, Comment | Newline | Whitespace))
}

#[cfg(test)]
mod tests {
    use crate::worker::formats::Format::Toml;
    use crate::worker::formats::testing::{attempt, cleaned};

    #[test]
    fn comments_go_and_values_keep_their_spelling() {
        let text = "# MARK\n[b] # MARK\nz   = 0xFF_FF#MARK\n# MARK\nn = nan\n\n\n\n[[a]]\n\
                    at = 1979-05-27 07:32:00Z\nl = [ # MARK\n    '#', # MARK\n]\n\
                    s = \"\"\"\n# kept  \n\n\n\"\"\" # MARK";
        let wanted = "[b]\nz = 0xFF_FF\nn = nan\n\n[[a]]\nat = 1979-05-27 07:32:00Z\n\
                      l = [\n  '#',\n]\ns = \"\"\"\n# kept  \n\n\n\"\"\"\n";
        assert_eq!(cleaned(Toml, text), wanted);
    }

    #[test]
    fn broken_and_bottomless_text_is_not_rebuilt() {
        assert_eq!(attempt(Toml, "a = # note\n"), Ok(None));
        let deep = format!("a = {}{}", "[".repeat(50_000), "]".repeat(50_000));
        assert_eq!(attempt(Toml, &deep), Ok(None));
        assert!(attempt(Toml, &"#\n".repeat(super::MAX_BYTES)).is_err());
    }
}
