//! The proof that a round of rendering left code and addresses as they were.

use std::collections::HashMap;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::EXTENSIONS;

/// Whether every code block, code span and address of `source` is also in `output`.
pub fn survives(source: &str, output: &str) -> bool {
    let kept = literals(output);
    literals(source).iter().all(|(literal, count)| kept.get(literal) >= Some(count))
}

/// Footnotes and links with no text are passed over, since a rebuild may remove them whole.
fn literals(text: &str) -> HashMap<String, usize> {
    let mut found = HashMap::new();
    let mut block = None::<String>;
    let mut footnotes = 0_usize;
    for (event, range) in Parser::new_ext(text, EXTENSIONS).into_offset_iter() {
        let mut literal = None;
        match event {
            Event::Start(Tag::FootnoteDefinition(_)) => footnotes += 1,
            Event::End(TagEnd::FootnoteDefinition) => footnotes -= 1,
            Event::Start(Tag::CodeBlock(_)) => block = Some(String::new()),
            Event::Text(part) => block.iter_mut().for_each(|code| code.push_str(&part)),
            Event::End(TagEnd::CodeBlock) => literal = block.take().map(|it| it.trim_end().into()),
            // A span may wrap, and then the next line's indent is no part of it.
            Event::Code(span) => literal = Some(span.split_whitespace().collect()),
            Event::Start(Tag::Link { dest_url, .. }) if !has_no_text(&text[range]) => {
                literal = Some(dest_url.into_string());
            }
            Event::Start(Tag::Image { dest_url, .. }) => literal = Some(dest_url.into_string()),
            _ => {}
        }
        if let Some(literal) = literal.filter(|_| footnotes == 0) {
            *found.entry(literal).or_default() += 1;
        }
    }
    found
}

pub fn has_no_text(link: &str) -> bool {
    link.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(']'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_that_keeps_every_letter_is_still_seen() {
        let source = "Run `a -b`, see [c](d/e.md).\n\n```\nif f:\n  g\n```\n";
        assert!(survives(source, &source.replace("Run ", "Run\n")));
        for (old, new) in [("-b", "+b"), ("d/e", "d.e"), ("  g", "g"), ("```\nif", "if")] {
            assert!(!survives(source, &source.replace(old, new)), "{new}");
        }
    }
}
