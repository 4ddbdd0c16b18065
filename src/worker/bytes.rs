//! The loops that visit every byte of a skill, written so that they seldom branch.

use std::ops::Range;

pub struct ByteSet([bool; 256]);

impl ByteSet {
    /// ASCII letters and digits, and `others`.
    pub const fn alphanumeric_and(others: &[u8]) -> Self {
        let mut set = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            set[byte as usize] = byte.is_ascii_alphanumeric();
            byte += 1;
        }
        Self(set).set(others, true)
    }

    /// Visible ASCII, less `others`.
    pub const fn graphic_but(others: &[u8]) -> Self {
        Self::alphanumeric_and(br##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##).set(others, false)
    }

    pub const fn set(mut self, mut bytes: &[u8], is_member: bool) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize] = is_member;
            bytes = rest;
        }
        self
    }

    #[inline]
    pub fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }

    /// The whole stretches of members that are at least `least` long, which must not be 0.
    pub fn runs(&self, text: &str, least: usize) -> impl Iterator<Item = Range<usize>> {
        let bytes = text.as_bytes();
        let mut end = 0;
        std::iter::from_fn(move || {
            let mut length = 0;
            let last = end
                + bytes[end..].iter().position(|&byte| {
                    length = (length + 1) & usize::from(self.has(byte)).wrapping_neg();
                    length == least
                })?;
            end = last + bytes[last..].iter().take_while(|&&byte| self.has(byte)).count();
            Some(last + 1 - least..end)
        })
    }
}

/// Where each `needle` begins, as `match_indices` has it, by a vectorised search.
pub fn places_of<'a>(needle: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    memchr::memmem::find_iter(text.as_bytes(), needle)
}

/// Where each `://` begins. It needs no set-up, so it suits a single sentence too.
pub fn scheme_ends(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b':', text.as_bytes()).filter(|&at| text[at..].starts_with("://"))
}

/// Whether a short text has `part`. `str::contains` takes longer to set up than this to finish.
#[inline]
pub fn has<const N: usize>(text: &str, part: &[u8; N]) -> bool {
    text.as_bytes().windows(N).any(|it| it == part)
}

/// Each line with its offset, as `split('\n')` gives them.
pub fn lines_of(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = 0;
    memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
        let start = std::mem::replace(&mut next, end + 1);
        (start, &text[start..end])
    })
}

/// The number of the line that has the byte at `offset`, from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() + 1
}

/// Whether `text` has only visible ASCII, spaces, tabs and line feeds.
#[inline]
pub fn is_plain(text: &str) -> bool {
    are_plain(text.as_bytes())
}

#[inline]
fn are_plain(bytes: &[u8]) -> bool {
    let is_plain = |byte: u8| (byte.wrapping_sub(b' ') < 95) | (byte.wrapping_sub(b'\t') < 2);
    bytes.iter().fold(true, |plain, &byte| plain & is_plain(byte))
}

/// Each character that keeps `text` from being plain, with its offset.
pub fn unusual_chars(text: &str) -> impl Iterator<Item = (usize, char)> {
    const STRIDE: usize = 32;
    let strides = text.as_bytes().chunks(STRIDE).enumerate().filter(|(_, it)| !are_plain(it));
    strides.flat_map(move |(number, stride)| {
        let unusual = (0..stride.len()).filter(|&at| !are_plain(&stride[at..=at]));
        let places = unusual.map(move |at| number * STRIDE + at);
        places.filter_map(|at| Some((at, text.get(at..)?.chars().next()?)))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn the_sets_are_those_of_the_standard_library() {
        for byte in 0..=u8::MAX {
            assert_eq!(ByteSet::graphic_but(b"").has(byte), byte.is_ascii_graphic());
            let plain = byte.is_ascii_graphic() || b" \t\n".contains(&byte);
            assert_eq!(is_plain(&char::from(byte).to_string()), plain);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_unusual_character_is_passed_over(text in "(a{0,40}[ \n\r\x00é中\u{e0041}]?){0,6}") {
            let unusual = text.char_indices().filter(|(_, c)| !is_plain(&c.to_string()));
            prop_assert!(unusual_chars(&text).eq(unusual));
        }

        #[test]
        fn runs_and_lines_are_what_splitting_gives(text in "[ab中 \n-]{0,60}", least in 1..5_usize) {
            let set = ByteSet::alphanumeric_and(b"-");
            let runs: Vec<_> = set.runs(&text, least).map(|run| &text[run]).collect();
            let split = text.split(['中', ' ', '\n']).filter(|run| run.len() >= least);
            prop_assert_eq!(runs, split.collect::<Vec<_>>());
            prop_assert!(lines_of(&text).map(|(at, line)| &text[at..][..line.len()]).eq(text.split('\n')));
        }
    }
}
