//! Writing YAML that every loader reads alike.

use serde_json::{Map, Value};

/// Block style throughout, which is all that the reference validator accepts.
pub fn mapping(entries: &Map<String, Value>, indent: usize) -> String {
    let entry = |(key, value): (&String, &Value)| {
        format!("{:indent$}{}:{}", "", string(key), node(value, indent + 2))
    };
    entries.iter().map(entry).collect()
}

/// What follows a key's colon or an item's dash, through to the end of its last line.
fn node(value: &Value, indent: usize) -> String {
    match value {
        Value::Object(entries) if !entries.is_empty() => format!("\n{}", mapping(entries, indent)),
        Value::Array(items) if !items.is_empty() => {
            let item = |item| format!("{:indent$}- {}", "", node(item, indent + 2).trim_start());
            format!("\n{}", items.iter().map(item).collect::<String>())
        }
        Value::String(text) => format!(" {}\n", string(text)),
        other => format!(" {other}\n"),
    }
}

/// Plain where every YAML reader would take it for this very string, and quoted elsewhere.
pub fn string(text: &str) -> String {
    const KEYWORDS: &[&str] = &["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}');
    let plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(|c: char| c == ':' || c.is_whitespace())
        && !text.contains(breaks)
        && ![": ", " #", "---"].iter().any(|part| text.contains(part))
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    if plain {
        return text.to_owned();
    }
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\t' => c.escape_default().to_string(),
        _ if breaks(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    // One loader ends the frontmatter at any three dashes, even in mid-line.
    format!("\"{}\"", text.chars().map(escape).collect::<String>().replace("---", "--\\u002d"))
}
