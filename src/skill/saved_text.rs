//! Text as editors save it: byte-order marks, UTF-16 and line ends.

use anyhow::{Result, anyhow, bail};
use encoding_rs::UTF_8;
use serde::de::DeserializeOwned;

pub const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// One of the operator's own files. An older encoding is not guessed at, since a wrong guess would
/// change a path or a password.
pub fn read(bytes: &[u8]) -> Result<String> {
    let (text, _, has_gaps) = UTF_8.decode(bytes);
    if let Some(at) = text.find(|c| c == '\0' || (has_gaps && c == char::REPLACEMENT_CHARACTER)) {
        bail!("line {}: it is not saved as UTF-8", text[..at].matches('\n').count() + 1);
    }
    Ok(line_ends(text.into_owned()).replace('\r', "\n"))
}

/// The same, as TOML.
pub fn read_toml<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = read(bytes)?;
    toml::from_str(&text).map_err(|error| {
        // Not the error's own display, which quotes the line and could show the API key.
        let (before, rest) =
            text.split_at(text.floor_char_boundary(error.span().map_or(0, |it| it.start)));
        let message = error.message();
        let cause = respelling(message).or_else(|| unquoted(message)).unwrap_or(message.into());
        let hint = match rest.chars().next() {
            Some('“' | '”' | '‘' | '’') => "; it has curly quotes, and needs straight ones",
            Some(c) if c.is_whitespace() && !c.is_ascii() => {
                "; it has a no-break or wide space, and needs a plain one"
            }
            _ => "",
        };
        anyhow!("line {}: {cause}{hint}", before.matches('\n').count() + 1)
    })
}

/// For a name or choice that is unknown only by its letter case, or by spaces around it.
fn respelling(message: &str) -> Option<String> {
    let mut quoted = message.strip_prefix("unknown ")?.split('`').skip(1).step_by(2);
    let written = quoted.next()?;
    let meant = quoted.find(|known| known.eq_ignore_ascii_case(written.trim()))?;
    Some(format!("write `{written}` as `{meant}`"))
}

/// For text where none belongs, which may be a key that was pasted on the wrong line.
fn unquoted(message: &str) -> Option<String> {
    let (_, wanted) = message.strip_prefix("invalid type: string ")?.rsplit_once(", expected ")?;
    Some(format!("invalid type: string, expected {wanted}"))
}

/// A lone CR among other line ends stays, for the line verifier to judge: programs disagree
/// on whether it ends a line.
pub fn line_ends(text: String) -> String {
    match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        // A file gains a CR each time that it is converted to CRLF.
        (true, true) => {
            let ended =
                |line: &'_ str| line.strip_suffix('\n').map(|it| it.trim_end_matches('\r').len());
            let lines = text.split_inclusive('\n');
            lines
                .flat_map(|line| ended(line).map_or([line, ""], |end| [&line[..end], "\n"]))
                .collect()
        }
        (true, false) => text.replace('\r', "\n"),
    }
}
