//! Text as editors save it: byte-order marks, UTF-16 and line ends.

use anyhow::{Context, Result, anyhow};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;

pub const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";

/// One of the operator's own files. An older encoding is not guessed at, since a wrong guess would
/// change a path or a password.
pub fn read(bytes: &[u8]) -> Result<String> {
    let text = match utf16(bytes) {
        Some((encoding, body)) => {
            encoding.decode_without_bom_handling_and_without_replacement(body)
        }
        None => Some(utf8(bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes))?.into()),
    };
    let text = text.filter(|text| !text.contains('\0')).context("it is not saved as UTF-8")?;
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

fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        anyhow!("line {line}: it is not saved as UTF-8")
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

/// The byte order, and the bytes after any mark.
pub fn utf16(bytes: &[u8]) -> Option<(&'static Encoding, &[u8])> {
    // With no mark, UTF-16 shows itself by opening with ASCII.
    let printable = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let opens_with_ascii = |low: usize| {
        bytes.len() >= 8
            && bytes[..8].chunks(2).all(|unit| printable(unit[low]) && unit[1 - low] == 0)
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => Some((UTF_16LE, body)),
        [0xfe, 0xff, body @ ..] => Some((UTF_16BE, body)),
        _ if opens_with_ascii(0) => Some((UTF_16LE, bytes)),
        _ if opens_with_ascii(1) => Some((UTF_16BE, bytes)),
        _ => None,
    }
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
