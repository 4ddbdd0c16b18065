//! JSON as the line verifier and the code analysis read it.

use serde_json::Value;

/// The offset of the first bracket that opens deeper than `nesting`.
pub fn too_deep(text: &str, nesting: usize) -> Option<usize> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' => (in_string, escaped) = (false, false),
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            b'[' | b'{' if depth == nesting => return Some(at),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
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
