//! The block of comments in which a Python script names what it needs (PEP 723).

use std::ops::Range;

const OPENING: &str = "# /// script";
const CLOSING: &str = "# ///";
const MAX_BYTES: usize = 64 * 1024;
const KEYS: [&str; 3] = ["dependencies", "requires-python", "tool"];

/// If `comments` open with a block: how many it takes up, and the block with nothing in it but
/// what a launcher reads.
pub fn block(text: &str, comments: &[Range<usize>]) -> Option<(usize, String)> {
    let (first, rest) = comments.split_first()?;
    let starts_line = first.start == 0 || text[..first.start].ends_with('\n');
    if text[first.clone()].trim_end() != OPENING || !starts_line {
        return None;
    }
    let mut end = first.end;
    let mut source = String::new();
    for (index, comment) in rest.iter().enumerate() {
        let line = &text[comment.clone()];
        if &text[end..comment.start] != "\n"
            || source.len() > MAX_BYTES
            || line.trim_end() == OPENING
        {
            return None;
        }
        end = comment.end;
        if line.trim_end() == CLOSING {
            return Some((index + 2, tidy(&text[first.start..end], &source)?));
        }
        source.push_str(line.strip_prefix("# ").or(line.strip_prefix('#'))?);
        source.push('\n');
    }
    None
}

fn tidy(block: &str, source: &str) -> Option<String> {
    let mut table: toml::Table = source.parse().ok()?;
    if !source.contains('#') && table.keys().all(|key| KEYS.contains(&key.as_str())) {
        return Some(block.to_owned());
    }
    table.retain(|key, _| KEYS.contains(&key));
    let source = toml::to_string(&table).ok()?;
    let lines: String =
        source.lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
    Some(format!("{OPENING}\n{lines}{CLOSING}"))
}
