//! Where a sentence ends.

/// The Chinese and Japanese full stop, which needs no space after it.
pub const WIDE_STOP: char = '。';
const ABBREVIATIONS: [&str; 2] = ["e.g", "i.e"];

/// Whether the character at `at` of `text` ends a sentence.
pub fn ends_at(text: &str, at: usize) -> bool {
    let (before, rest) = text.split_at(at);
    match rest.strip_prefix(['.', '!', '?']) {
        Some(after) => {
            after.trim_start_matches('*').starts_with(char::is_whitespace)
                && !ABBREVIATIONS.iter().any(|word| before.ends_with(word))
        }
        None => rest.starts_with(WIDE_STOP),
    }
}
