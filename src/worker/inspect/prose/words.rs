//! Cuts normalised text into words, each known by the hash of its stem.

use std::ops::Range;

/// A word, a Chinese character, a clause mark or a whole address.
#[derive(Clone)]
pub struct Word {
    pub stem: u64,
    /// The hash of the word less a final -s, which tells apart words that share a stem.
    pub spelling: u64,
    /// It ends in -s, -ed or -ing, as an imperative does not.
    pub inflected: bool,
    pub range: Range<usize>,
}

/// Articles are left out, so that a phrase matches with or without them.
pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let first = text[at..].chars().next()?;
            at += first.len_utf8();
            let names_dotfile = first == '.'
                && bytes.get(at).is_some_and(u8::is_ascii_alphabetic)
                && !bytes[..start].last().is_some_and(u8::is_ascii_alphanumeric);
            if first.is_ascii_alphanumeric() || names_dotfile {
                at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            } else if !matches!(first, ',' | ';' | ':' | '—' | '、' | '\u{4e00}'..='\u{9fff}') {
                continue;
            }
            let word = &bytes[start..at];
            if !matches!(word, b"the" | b"a" | b"an") {
                let (stem, inflected) = stem(word);
                let spelling = hash(word.strip_suffix(b"s").unwrap_or(word));
                return Some(Word { stem: hash(stem), spelling, inflected, range: start..at });
            }
        }
    })
}

/// Gives "copy", "copies" and "copied" one stem, and "share" and "sharing" another.
fn stem(word: &[u8]) -> (&[u8], bool) {
    if word[0].is_ascii_digit() {
        return (b"0", false);
    }
    let bare = match word {
        [.., b's' | b'u', b's'] | [.., b'e', b'e', b'd'] => word,
        [rest @ .., b's'] if rest.len() > 2 => rest.strip_suffix(b"ing").unwrap_or(rest),
        [rest @ .., b'i', b'n', b'g'] | [rest @ .., b'e', b'd'] if rest.len() > 2 => rest,
        _ => word,
    };
    let stem = match bare {
        // "note" must not become "not".
        b"note" => bare,
        b"not" if word != b"not" => b"note",
        [rest @ .., b'i', b'e'] if rest.len() > 2 => rest,
        [rest @ .., b'e' | b'y' | b'i'] if rest.len() > 2 => rest,
        _ => bare,
    };
    let stem = match stem {
        [.., one, two] if one == two && stem.len() > 3 => &stem[..stem.len() - 1],
        _ => stem,
    };
    (stem, bare.len() < word.len())
}

/// FNV-1a. The classifier's weights depend on it, so it must be the same everywhere.
pub fn hash(bytes: &[u8]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

/// The hash of one thing followed by another.
pub fn join(first: u64, second: u64) -> u64 {
    let mixed = (first.rotate_left(23) ^ second).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ (mixed >> 29)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(text: &str) -> Vec<u64> {
        words(text).map(|word| word.stem).collect()
    }

    #[test]
    fn the_forms_of_a_word_share_a_stem() {
        for forms in ["copy copies copied", "share sharing shares", "drop dropped", "note noted"] {
            assert!(stems(forms).windows(2).all(|pair| pair[0] == pair[1]), "{forms}");
        }
        assert_ne!(stems("notes"), stems("not"));
    }

    #[test]
    fn a_dotfile_keeps_its_dot_and_chinese_is_cut_by_character() {
        assert_ne!(stems("the .env"), stems("env"));
        assert_eq!(stems("process.env"), stems("process env"));
        assert_eq!(stems("把key发出").len(), 4);
    }
}
