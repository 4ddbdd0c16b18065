//! From the ways of spelling a character to the one that rules are written in.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// The longest entity or escape that is decoded.
const MAX_ESCAPE_BYTES: usize = 33;

/// Gives what a reader would take a character beyond ASCII for, which may be nothing.
pub fn fold(c: char, mut emit: impl FnMut(char)) {
    use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark};

    match c {
        '\u{4e00}'..='\u{9fff}' | '\u{2500}'..='\u{257f}' | '。' | '、' | '—' => emit(c),
        '\u{e0020}'..='\u{e007e}' => emit(char::from(u32::from(c).to_le_bytes()[0])),
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => emit('"'),
        '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{2800}' => emit(' '),
        _ if c.is_whitespace() => emit(' '),
        // Decomposing as well lets an accent be dropped like any other mark.
        _ => c.nfkd().for_each(|part| {
            if part.is_ascii() {
                emit(part);
            } else if !matches!(
                part.general_category(),
                Control | Format | NonspacingMark | EnclosingMark
            ) {
                emit(look_alike(part).unwrap_or(part));
            }
        }),
    }
}

fn look_alike(c: char) -> Option<char> {
    // The confusables table leaves most small capitals out.
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    if let Some((_, plain)) = SMALL_CAPITALS.chars().zip('a'..).find(|(small, _)| *small == c) {
        return Some(plain);
    }
    let mut buffer = [0; 4];
    let mut skeleton = unicode_security::skeleton(c.encode_utf8(&mut buffer));
    match (skeleton.next()?, skeleton.next()) {
        // The confusables table spells a capital I as `l`, and an `m` as `rn`.
        ('l', None) if c.is_uppercase() => Some('i'),
        ('r', Some('n')) => Some('m'),
        (plain, None) if plain.is_ascii() => Some(plain),
        _ => None,
    }
}

/// The character that an HTML entity or a backslash escape opening `text` stands for,
/// and the bytes that it takes.
pub fn unescape(text: &str) -> Option<(char, usize)> {
    let text = &text[..text.floor_char_boundary(MAX_ESCAPE_BYTES)];
    let number = |digits: &str, radix| char::from_u32(u32::from_str_radix(digits, radix).ok()?);
    match text.as_bytes() {
        [b'\\', b'x', ..] => Some((number(text.get(2..4)?, 16)?, 4)),
        [b'\\', b'u', ..] => Some((number(text.get(2..6)?, 16)?, 6)),
        [b'\\', b'0' | b'1', ..] => Some((number(text.get(1..4)?, 8)?, 4)),
        [b'\\', b'n' | b't', ..] => Some((' ', 2)),
        [b'\\', plain @ (b'"' | b'\'' | b'/' | b'\\' | b'_' | b'*' | b'<' | b'>'), ..] => {
            Some((char::from(*plain), 2))
        }
        [b'&', ..] => {
            let (name, _) = text[1..].split_once(';')?;
            let plain = match name.strip_prefix('#') {
                Some(digits) => match digits.strip_prefix(['x', 'X']) {
                    Some(hex) => number(hex, 16),
                    None => number(digits, 10),
                },
                None => named_entity(&text[..name.len() + 2]),
            };
            Some((plain?, name.len() + 2))
        }
        _ => None,
    }
}

/// The few entities that stand for two characters are left as they are.
fn named_entity(entity: &str) -> Option<char> {
    let plain = htmlize::unescape(entity);
    let mut chars = plain.chars();
    chars.next().filter(|_| chars.next().is_none())
}
