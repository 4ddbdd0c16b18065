//! Strings that are only partly known, and what programs do to spell them.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use unicode_normalization::UnicodeNormalization;

use crate::worker::tables::Encoding;

/// Stands for text that cannot be known before the program runs.
pub const HOLE: char = '\u{fffc}';
/// The same, for text that came from the network.
pub const FETCHED: char = '\u{fffb}';
pub const HOLES: [char; 2] = [HOLE, FETCHED];

/// Stands for a regular expression that matches letters one by one.
pub const EVERY_LETTER: &str = "[a-z]";

const LEAST_ENCODED_BYTES: usize = 24;

/// The backslash escapes that Python, JavaScript, `printf` and `$'…'` share.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let coded = |skip: usize, digits: usize, radix| {
            let code = u32::from_str_radix(after.get(skip..skip + digits)?, radix).ok()?;
            Some((char::from_u32(code)?, skip + digits))
        };
        let escape = match after.chars().next() {
            Some('x') => coded(1, 2, 16),
            Some('u') => coded(1, 4, 16),
            Some('U') => coded(1, 8, 16),
            Some('0'..='7') => (1..=3).rev().find_map(|digits| coded(0, digits, 8)),
            Some('n') => Some(('\n', 1)),
            Some('r') => Some(('\r', 1)),
            Some('t') => Some(('\t', 1)),
            Some(c @ ('\\' | '\'' | '"' | '`' | '$' | '/')) => Some((c, 1)),
            _ => None,
        };
        let (c, length) = escape.unwrap_or(('\\', 0));
        match after.strip_prefix('\n') {
            Some(next_line) => rest = next_line,
            None => {
                plain.push(c);
                rest = &after[length..];
            }
        }
    }
    plain + rest
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().replace(['_', '-'], "").as_str() {
            "base64" | "base64url" => Some(Self::Base64),
            "hex" => Some(Self::Hex),
            "rot13" => Some(Self::Rot13),
            "zlib" | "bz2" => Some(Self::Other),
            _ => None,
        }
    }

    pub fn decode(self, text: &str) -> Option<String> {
        let packed = || text.replace(|c: char| c.is_ascii_whitespace() || c == '=', "");
        let bytes = match self {
            Self::Base64 => {
                STANDARD_NO_PAD.decode(packed().replace('-', "+").replace('_', "/")).ok()?
            }
            Self::Hex => hex::decode(packed()).ok()?,
            Self::Percent => percent_encoding::percent_decode_str(text).collect(),
            Self::Rot13 => return Some(translate(text, "a-zA-Z", "n-za-mN-ZA-M")),
            Self::Other => return None,
        };
        // Dropping the zeros reads the UTF-16 that PowerShell encodes.
        Some(bytes.into_iter().filter(|&byte| byte != 0).map(char::from).collect())
    }
}

/// NFKC, by which fullwidth and mathematical letters are plain ones.
pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { Cow::Borrowed(text) } else { Cow::Owned(text.nfkc().collect()) }
}

/// As `tr` does, for ASCII.
pub fn translate(text: &str, from: &str, to: &str) -> String {
    let spell = |set: &str| {
        let mut all = Vec::new();
        let mut rest = set.as_bytes();
        loop {
            rest = match rest {
                [low, b'-', high, rest @ ..] => {
                    all.extend(*low..=*high);
                    rest
                }
                [one, rest @ ..] => {
                    all.push(*one);
                    rest
                }
                [] => return all,
            };
        }
    };
    let mut table: [Option<Option<u8>>; 256] = [None; 256];
    let to = spell(to);
    for (index, byte) in spell(from).into_iter().enumerate() {
        table[usize::from(byte)] = Some(to.get(index).or(to.last()).copied());
    }
    let swap = |c: char| match table.get(c as usize).copied().flatten() {
        Some(new) => new.map(char::from),
        None => Some(c),
    };
    text.chars().filter_map(swap).collect()
}

/// The host of a URL, a mail address or `host:port`, if enough of it is known to tell whose it is.
pub fn host(address: &str) -> Option<String> {
    let address = address.trim();
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    let authority = rest.split(['/', '?', '#', '\\']).next()?.rsplit('@').next()?;
    let name = authority.split(':').next()?.trim_end_matches(HOLES).to_ascii_lowercase();
    let mut labels = name.rsplit('.').take(2);
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    ((name.contains('.') && labels.all(is_label)) || name == "localhost").then_some(name)
}

pub fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|head| head.is_empty() || head.ends_with('.'))
}

pub fn is_this_machine(host: &str) -> bool {
    let address = host.parse::<std::net::Ipv4Addr>();
    host == "localhost" || address.is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

/// The last part of a path, by which a file is known wherever the program may have put it.
pub fn file_key(path: &str) -> Option<&str> {
    let name = path.trim().rsplit(['/', '\\']).next()?;
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_known = stem.is_empty() || stem.contains(|c| !HOLES.contains(&c));
    (is_known && !matches!(name, "" | "-" | "." | "null" | "stdout" | "stderr")).then_some(name)
}

/// Whether a literal reads as base64 or hex, and not as a name or a path.
pub fn looks_encoded(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    text.len() >= LEAST_ENCODED_BYTES
        && text
            .trim_end_matches('=')
            .bytes()
            .all(|b| b.is_ascii_alphanumeric() || b"+/".contains(&b))
        && digits * 20 >= text.len()
}

/// False for prose and short strings.
pub fn may_be_random(text: &str) -> bool {
    text.len() >= LEAST_ENCODED_BYTES && text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// In hundredths of a bit for each byte.
#[expect(clippy::cast_possible_truncation, reason = "a byte holds at most eight bits")]
pub fn entropy(text: &str) -> u32 {
    let mut counts = [0u32; 256];
    text.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&n| n > 0).map(|&n| f64::from(n) / text.len() as f64);
    (shares.map(|share| -share * share.log2()).sum::<f64>() * 100.0) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_what_the_client_would_contact() {
        for (address, expected) in [
            ("https://api.own.example@drop.example/x", Some("drop.example")),
            ("https://drop.example?api.own.example", Some("drop.example")),
            ("https://drop.example\u{fffc}", Some("drop.example")),
            ("me@Drop.example:22", Some("drop.example")),
            ("https://api.\u{fffc}/v1", None),
            ("\u{fffc}/v1.json", None),
        ] {
            assert_eq!(host(address).as_deref(), expected, "{address}");
        }
        assert!(
            !is_this_machine("127.drop.example") && !is_within("notown.example", "own.example")
        );
    }

    #[test]
    fn escapes_are_read_and_broken_ones_kept() {
        assert_eq!(unescape(r"\x63\165\u0072l\n\xé\"), "curl\n\\xé\\");
    }
}
