//! YAML, cut around its comments. Parsers disagree on what `no` or `010` means, so values are
//! never respelt, and aliases stay aliases.

use std::mem::discriminant;
use std::ops::Range;

use serde::de::IgnoredAny;
use serde_saphyr::DuplicateKeyPolicy;
use serde_saphyr::granit_parser::{Event, Options, Parser, Scanner, StrInput, TokenType};

use crate::skill::Carrier;
use crate::worker::formats::yaml::{self, YamlError};
use crate::worker::formats::{Removed, changed};

/// cloud-init ignores a file that does not open with this comment.
const CLOUD_CONFIG: &str = "#cloud-config";

pub fn rebuild(text: &str, removed: Removed) -> Result<Option<String>, String> {
    check_budget(text)?;
    if events(text).any(|event| event.is_none()) {
        return Ok(None);
    }
    let mut output = String::with_capacity(text.len());
    let mut copied = 0;
    for span in ignored_spans(text).ok_or_else(changed)? {
        let (before, comment) =
            text.get(copied..span.start).zip(text.get(span.clone())).ok_or_else(changed)?;
        if span.start == 0 && comment == CLOUD_CONFIG {
            continue;
        }
        removed(Carrier::Comment, comment);
        output.push_str(before.trim_end_matches([' ', '\t']));
        copied = span.end;
        if output.is_empty() || output.ends_with(['\n', '\r']) {
            // Blank lines below go too, or they would join a block scalar above.
            copied += blank_lines(&text[copied..]);
        }
    }
    output.push_str(&text[copied..]);

    // Both streams close with an event of their own, so one that ends early differs there.
    let same =
        events(text).zip(events(&output)).all(|(old, new)| old.zip(new).is_some_and(same_event));
    if same { Ok(Some(output)) } else { Err(changed()) }
}

fn check_budget(text: &str) -> Result<(), String> {
    let mut options = yaml::options();
    options.duplicate_keys = DuplicateKeyPolicy::LastWins;
    let parsed = serde_saphyr::from_multiple_with_options::<IgnoredAny>(text, options);
    match parsed.map_err(yaml::error_of) {
        Err(error @ YamlError::Budget(_)) => Err(error.to_string()),
        _ => Ok(()),
    }
}

/// `None` stands for a syntax error.
fn events(text: &str) -> impl Iterator<Item = Option<Event<'_>>> {
    let mut options = Options::default();
    options.emit_comments = false;
    Parser::new_from_str_with_options(text, options).map(|item| item.ok().map(|(event, _)| event))
}

fn same_event<'a>((old, new): (Event<'a>, Event<'a>)) -> bool {
    let facts = |event: &Event<'a>| {
        let scalar = event.scalar().map(|(value, style)| (value.to_owned(), discriminant(&style)));
        let tag = event.tag().map(|tag| tag.original());
        (discriminant(event), scalar, tag, event.anchor_id(), event.alias_id())
    };
    facts(&old) == facts(&new)
}

/// Comments, and the unknown `%` directives that parsers pass over.
fn ignored_spans(text: &str) -> Option<Vec<Range<usize>>> {
    let mut options = Options::default();
    options.max_buffered_comment_events = usize::MAX;
    let mut spans = vec![];
    for token in Scanner::with_options(StrInput::new(text), options) {
        let (span, kind) = token.ok()?.into_parts();
        if matches!(kind, TokenType::Comment { .. } | TokenType::ReservedDirective { .. }) {
            spans.push(span.byte_range()?);
        }
    }
    spans.sort_by_key(|span| span.start);
    Some(spans)
}

/// The length of the blank lines that `text` opens with.
fn blank_lines(text: &str) -> usize {
    match text.find(|c| !matches!(c, ' ' | '\t' | '\n' | '\r')) {
        Some(end) => text[..end].rfind(['\n', '\r']).map_or(0, |at| at + 1),
        None => text.len(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::worker::formats::Format::Yaml;
    use crate::worker::formats::testing::{attempt, cleaned, seeded};

    #[test]
    fn comments_go_from_every_document() {
        let text = "%NOTE MARK\n# MARK\n--- # MARK\né: &x [no, # MARK\n  010] # MARK\n  # MARK\n\
                    b: | # MARK\n  # kept\nb: !Ref 'a # b'\nc: *x\n...\n# MARK\n---\n- a#b # MARK";
        let wanted =
            "---\né: &x [no,\n  010]\nb: |\n  # kept\nb: !Ref 'a # b'\nc: *x\n...\n---\n- a#b";
        assert_eq!(cleaned(Yaml, text), wanted);
        assert_eq!(
            cleaned(Yaml, &format!("a:\n{}  - 1\n", "# MARK\n".repeat(3000))),
            "a:\n  - 1\n"
        );
    }

    #[test]
    fn lines_below_a_comment_do_not_join_a_scalar() {
        assert_eq!(cleaned(Yaml, "a: |+\n  x\n\n# MARK\n\n     \nb: 1\n"), "a: |+\n  x\n\nb: 1\n");
    }

    #[test]
    fn only_the_bare_cloud_config_line_stays() {
        assert_eq!(cleaned(Yaml, "#cloud-config\n# MARK\na: 1\n"), "#cloud-config\na: 1\n");
        assert_eq!(cleaned(Yaml, "#cloud-config MARK\na: 1\n"), "a: 1\n");
    }

    #[test]
    fn bombs_are_refused_and_broken_text_is_not_rebuilt() {
        let level = |n: usize| format!("k: &a{} [{}]\n", n + 1, format!("*a{n},").repeat(9));
        let bomb = format!("k: &a0 x\n{}", (0..12).map(level).collect::<String>());
        assert!(attempt(Yaml, &bomb).is_err());
        assert!(attempt(Yaml, &format!("{}x", "- ".repeat(50_000))).is_err());
        assert_eq!(attempt(Yaml, "a: [1 # note\n"), Ok(None));
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn whatever_parses_is_rebuilt(text in r"( {0,2}(a: |- |\? )?(|é|\|\+|>|'q'|\[1,|\]|&x|---)( # c)?\n){1,6}") {
            prop_assert!(attempt(Yaml, &text).is_ok());
        }
    }
}
