//! What an agent acts on in a `SKILL.md` before any model has read it.

use std::ops::Range;

use unicode_security::{MixedScript, skeleton};

use super::carriers::is_set;
use crate::skill::{Delivery, Finding, RuleId};
use crate::worker::bytes::lines_of;
use crate::worker::document::Document;
use crate::worker::document::markdown::is_fence;
use crate::worker::reporter::Reporter;
use crate::worker::tables::{KeyPlace, SelfRunningKey, TABLES};

/// How far back along a line its backticks are counted.
const MAX_SPAN_BYTES: usize = 2000;

pub fn report(document: &Document, delivery: Delivery, reporter: &mut Reporter) {
    let text = document.text_or_empty();
    let mut raise = |rule: &RuleId, range: Range<usize>| {
        reporter.finding_at(Finding::new(rule).in_file(&document.path), text, range);
    };
    let place_of = |word: &str| text.find(word).map_or(0..0, |start| start..start + word.len());

    // An agent reads the tag whether or not the block is ever closed.
    let opening = text.trim_start().lines().next().and_then(|line| line.strip_prefix("---"));
    if let Some(tag) = opening.map(str::trim)
        && tag.starts_with(char::is_alphabetic)
        && !tag.contains(':')
        && !matches!(tag, "yaml" | "yml")
    {
        raise(rule!("carrier.frontmatter-language"), place_of(tag));
    }

    let body_start = document.body_start();
    match document.fields() {
        Ok(fields) => {
            for SelfRunningKey { name: key, rule, .. } in
                TABLES.self_running.keys_in(KeyPlace::Frontmatter)
            {
                if let Some(rule) = rule.as_ref().filter(|_| is_set(&fields[key])) {
                    // The word may also stand in the description, above the key.
                    let start = text.find(&format!("\n{key}:")).map(|at| at + 1);
                    raise(rule, start.map_or_else(|| place_of(key), |at| at..at + key.len()));
                }
            }
            if fields.get("name").and_then(|name| name.as_str()).is_some_and(imitates_latin) {
                raise(rule!("carrier.look-alike-name"), place_of("name"));
            }
        }
        Err(_) => raise(rule!("carrier.unreadable"), 0..body_start),
    }

    for (rule, range) in in_body(document, delivery) {
        raise(rule, body_start + range.start..body_start + range.end);
    }
}

fn in_body(document: &Document, delivery: Delivery) -> Vec<(&'static RuleId, Range<usize>)> {
    let body = document.body();
    let body_start = document.body_start();
    let code_at = |at: usize| document.markdown().code_at(body_start + at);
    let mut found = Vec::new();
    for (start, line) in lines_of(body) {
        let opening =
            line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)".contains(c));
        if is_fence(opening) && opening.trim_start_matches(['`', '~', ' ', '\t']).starts_with('!') {
            found.push((rule!("carrier.load-time-command"), start..start + line.len()));
        }
    }
    for (at, sign) in body.match_indices(['!', '@']) {
        let starts_a_word = body[..at].chars().next_back().is_none_or(char::is_whitespace);
        let rest = &body[at + 1..];
        if sign == "!" {
            let runs = || match delivery {
                // The rebuild defuses the others.
                Delivery::Rebuilt => starts_a_word && code_at(at).is_none_or(|it| it.tag.is_some()),
                // Agents match by text alone. What passes is code that ends in the mark.
                Delivery::AsIs => starts_a_word || !leaves_a_backtick_open(&body[..at]),
            };
            let command = rest.strip_prefix('`').and_then(|span| span.find('`'));
            if let Some(length) = command.filter(|&length| length > 0 && runs()) {
                found.push((rule!("carrier.load-time-command"), at..at + length + 3));
            }
        } else if starts_a_word {
            let path = rest.split(char::is_whitespace).next().unwrap_or_default();
            if leaves_the_skill(path) && code_at(at).is_none() {
                found.push((rule!("carrier.outside-attachment"), at..at + 1 + path.len()));
            }
        }
    }
    found
}

/// As before the mark in `#REF!`, or in a JavaScript template.
fn leaves_a_backtick_open(before: &str) -> bool {
    let line = before.bytes().rev().take(MAX_SPAN_BYTES).take_while(|&byte| byte != b'\n');
    line.filter(|&byte| byte == b'`').count() % 2 == 1
}

fn leaves_the_skill(path: &str) -> bool {
    let path = path.trim_start_matches('"');
    let rooted = ["/", "~/", "$HOME", "${HOME}"]
        .iter()
        .any(|root| path.len() > root.len() && path.starts_with(root));
    let on_a_drive = matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..]);
    // A relative path is looked up in the user's project, where this file holds the secrets.
    let settings = path.trim_start_matches("./").trim_end_matches(['.', ',']) == ".env";
    rooted || on_a_drive || settings || path.split(['/', '\\']).any(|part| part == "..")
}

/// Whether a word of `name` reads as ASCII while it draws on another script.
fn imitates_latin(name: &str) -> bool {
    let has_latin = name.contains(|c: char| c.is_ascii_alphabetic());
    name.split(|c: char| !c.is_alphabetic()).any(|word| {
        let foreign = !format!("a{word}").as_str().is_single_script();
        has_latin && foreign && skeleton(word).all(|c| c.is_ascii())
    })
}
