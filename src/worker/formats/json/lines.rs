//! Minified JSON, read with a line for each object of a list, much as it would be if it were
//! indented. A pattern would otherwise search megabytes for words that have nothing to do with
//! each other.

use serde::de::IgnoredAny;

use crate::worker::bytes::lines_of;

const VERY_LONG_LINE_BYTES: usize = 128 << 10;

/// Each line end takes the place of a comma, so every offset stays true. `None` unless `text` is
/// strict JSON with a very long line.
pub fn in_lines(text: &str) -> Option<String> {
    lines_of(text).find(|(_, line)| line.len() > VERY_LONG_LINE_BYTES)?;
    // Only then is it certain what lies within a string, which is never cut.
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    let mut bytes = text.as_bytes().to_vec();
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, &byte) in text.as_bytes().iter().enumerate() {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            b'}' if !in_string && text[at..].starts_with("},{") => bytes[at + 1] = b'\n',
            _ => {}
        }
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_very_long_line_of_strict_json_is_cut_and_never_within_a_string() {
        let list = |objects| format!(r#"[{}{{"a":"\"}},{{\\"}},{{}}]"#, "{},".repeat(objects));
        let cut = in_lines(&list(50_000)).unwrap();
        assert!(cut.starts_with("[{}\n{}\n") && cut.ends_with("\n{\"a\":\"\\\"},{\\\\\"}\n{}]"));
        assert_eq!(cut.len(), list(50_000).len());
        assert_eq!(in_lines(&list(50)), None);
        assert_eq!(in_lines(&format!("x='{}'", list(50_000))), None);
    }
}
