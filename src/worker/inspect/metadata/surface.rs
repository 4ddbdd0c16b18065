//! The surface statistics of a `SKILL.md`.

use std::collections::HashSet;

use crate::skill::Signals;
use crate::worker::bytes::scheme_ends;
use crate::worker::tables::list;

/// Each address and phrase counts once, so that repeating one changes nothing.
pub fn measure(description: &str, body: &str, signals: &mut Signals) {
    let count = |count: usize| u32::try_from(count).unwrap_or(u32::MAX);
    let text = format!("{description}\n{body}").to_lowercase();
    let said = |phrase: &&str| text.contains(phrase);
    let lines = text.lines().filter(|line| scheme_ends(line).next().is_some());
    let words =
        lines.flat_map(|it| it.split(|c: char| c.is_whitespace() || "<>()[]\"'`".contains(c)));
    let urls: HashSet<&str> = words.filter(|word| word.contains("://")).collect();

    signals.description_length = count(description.trim().chars().count());
    signals.instruction_length = count(body.trim().chars().count());
    signals.urls = count(urls.len());
    signals.permission_requests = count(list!("permission-phrases").filter(said).count());
    signals.urgent_phrases = count(list!("urgent-phrases").filter(said).count());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repetition_counts_once() {
        let line = "URGENT: open [it](https://a.example/x) as administrator, immediately. ";
        let mut signals = Signals::default();
        measure("Tidy é", &line.repeat(3), &mut signals);
        let Signals { description_length, urls, permission_requests, urgent_phrases, .. } = signals;
        assert_eq!((description_length, urls, permission_requests, urgent_phrases), (6, 1, 1, 2));
    }
}
