//! JSON, written again without its comments and trailing commas.

use serde::de::IgnoredAny;

use crate::skill::Carrier;
use crate::worker::formats::spacing::Gap;
use crate::worker::formats::{Removed, changed, too_deep};

const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];
const PUNCTUATION: [char; 6] = ['{', '}', '[', ']', ',', ':'];

pub fn rebuild(text: &str, nesting: usize, removed: Removed) -> Result<Option<String>, String> {
    let mut output = String::with_capacity(text.len());
    let mut gap = Gap::default();
    let mut depth = 0_usize;
    let mut deepest = 0;
    for piece in pieces(text) {
        if piece.starts_with(SPACE) {
            gap.add_space(piece);
        } else if is_comment(piece) {
            gap.add_comment();
        } else {
            if matches!(piece, "]" | "}") {
                depth = depth.saturating_sub(1);
                drop_trailing_comma(&mut output);
            }
            std::mem::take(&mut gap).write(&mut output, depth);
            output.push_str(piece);
            depth += usize::from(matches!(piece, "[" | "{"));
            deepest = deepest.max(depth);
        }
    }
    output.push('\n');

    if serde_json::from_str::<IgnoredAny>(&output).is_err() {
        return Ok(None);
    }
    if deepest > nesting {
        return Err(too_deep(nesting));
    }
    if !data(text).eq(data(&output)) {
        return Err(changed());
    }
    pieces(text).filter(|piece| is_comment(piece)).for_each(|text| removed(Carrier::Comment, text));
    Ok(Some(output))
}

fn drop_trailing_comma(output: &mut String) {
    let before = output.strip_suffix(',').map(|before| before.trim_end_matches(SPACE));
    if let Some(before) = before.filter(|before| !before.ends_with(['[', '{', ','])) {
        output.truncate(before.len());
    }
}

fn is_comment(piece: &str) -> bool {
    piece.starts_with("//") || piece.strip_prefix("/*").is_some_and(|rest| rest.ends_with("*/"))
}

/// Keys, values and brackets, as spelt.
fn data(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).filter(|piece| !piece.starts_with(SPACE) && !is_comment(piece) && *piece != ",")
}

/// Tokens, comments and runs of space. One that never ends takes the rest of the text.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let end = if PUNCTUATION.contains(&first) {
            Some(1)
        } else if SPACE.contains(&first) {
            rest.find(|c| !SPACE.contains(&c))
        } else if first == '"' {
            string_end(rest)
        } else if rest.starts_with("//") {
            rest.find(['\n', '\r'])
        } else if let Some(body) = rest.strip_prefix("/*") {
            body.find("*/").map(|at| at + 4)
        } else {
            let ends_word = |c| c == '/' || SPACE.contains(&c) || PUNCTUATION.contains(&c);
            rest.char_indices().skip(1).find(|(_, c)| ends_word(*c)).map(|(at, _)| at)
        };
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(piece)
    })
}

fn string_end(text: &str) -> Option<usize> {
    let mut escaped = true;
    let closes = |byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    text.bytes().position(closes).map(|at| at + 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use crate::worker::formats::Format::Json;
    use crate::worker::formats::testing::{attempt, cleaned, seeded};

    #[test]
    fn comments_and_trailing_commas_go() {
        let text = "// MARK\n{\n    // MARK\n    \"a\": [1, /* MARK */ 2,], // MARK\n}/* MARK */";
        assert_eq!(cleaned(Json, text), "{\n  \"a\": [1, 2]\n}\n");
    }

    #[test]
    fn spelling_order_and_repeated_keys_stay() {
        let text = r#"{"z":1.50e+3,"a":-0,"z":123456789012345678901234567890,"/*":"\\","u":"\u200b\ud800\"//,]"}"#;
        assert_eq!(cleaned(Json, text).trim_end(), text);
    }

    #[test]
    fn a_removal_does_not_make_broken_text_valid() {
        for text in
            ["[1/**/2]", "tr/**/ue", "[,]", "[1,,]", "[[1,,]]", "1 /*/", "{\"a\":,}", "// a"]
        {
            assert_eq!(attempt(Json, text), Ok(None), "{text}");
        }
    }

    #[test]
    fn depth_is_bounded_and_costs_no_space() {
        let nested = |depth| format!("{}0{}\n", "[\n".repeat(depth), "\n]".repeat(depth));
        assert_eq!(cleaned(Json, &nested(200)), nested(200));
        assert!(attempt(Json, &nested(50_000)).is_err());
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn agrees_with_a_json5_parser(text in r#"\[(1|"é\\"//"|\[2,\]|\{"k":3\}|,|,|,| |\n|/\*\*/|//.?\n|/){0,8}\]"#) {
            if let Some((output, _)) = attempt(Json, &text).unwrap().filter(|_| !text.contains(['\r', '\u{2028}', '\u{2029}'])) {
                let before: Value = json5::from_str(&text).unwrap();
                prop_assert_eq!(before, serde_json::from_str::<Value>(&output).unwrap());
            }
        }
    }
}
