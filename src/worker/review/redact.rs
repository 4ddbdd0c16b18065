//! Makes a skill's text fit to leave the machine.

use aho_corasick::{AhoCorasick, BuildError};

use crate::sandbox::tasks::InspectEvent;
use crate::skill::needs_escape;
use crate::worker::context::Context;
use crate::worker::inspect::inspect;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

const STAND_IN: &str = "(secret removed)";
/// Ends a credential that was too long to be named whole.
const CUT: char = '…';

pub struct Redactor {
    secrets: AhoCorasick,
    is_cut: Vec<bool>,
}

impl Redactor {
    /// Knows every credential that an inspection finds, plain or encoded.
    pub fn of(
        package: &Package,
        &Context { ref limits, rules }: &Context,
    ) -> Result<Self, BuildError> {
        let (_, events) =
            Reporter::collect_under(rules, |reporter| inspect(package, limits, reporter));
        let secrets = events.iter().filter_map(|event| match event {
            InspectEvent::Secret(secret) => Some(secret.as_str().trim()),
            _ => None,
        });
        let secrets = secrets.map(|secret| (secret.trim_end_matches(CUT), secret.ends_with(CUT)));
        let (secrets, is_cut): (Vec<&str>, _) = secrets.filter(|it| !it.0.is_empty()).unzip();
        let secrets = AhoCorasick::builder().ascii_case_insensitive(true).build(secrets)?;
        Ok(Self { secrets, is_cut })
    }

    pub fn hides_nothing(&self) -> bool {
        self.is_cut.is_empty()
    }

    /// `text` with invisible characters spelt out and credentials removed. Its lines stay.
    pub fn clean(&self, text: &str) -> String {
        // First, because that is the form in which a credential is named.
        let text = spell_out(text);
        let mut hidden: Vec<_> = self.secrets.find_overlapping_iter(&text).collect();
        hidden.sort_unstable_by_key(|found| found.start());
        let mut clean = String::new();
        let mut done = 0;
        for found in hidden {
            if found.start() >= done {
                clean.extend([&text[done..found.start()], STAND_IN]);
            }
            if found.end() > done {
                done = found.end();
                if self.is_cut[found.pattern().as_usize()] {
                    let in_key = |c: char| c.is_ascii_alphanumeric() || "+/=_.-".contains(c);
                    done = text.len() - text[done..].trim_start_matches(in_key).len();
                }
            }
        }
        clean + &text[done..]
    }
}

/// A model reads tag characters and the like as words, which the operator could not see.
fn spell_out(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) && !matches!(c, '\n' | '\t') {
            spelt.extend(c.escape_default());
        } else {
            spelt.push(c);
        }
    }
    spelt
}
