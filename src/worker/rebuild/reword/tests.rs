use super::*;
use crate::worker::rebuild::prose::Inline;

/// Code spans, links and marks of emphasis become literals, and line ends become breaks.
pub fn prose(markdown: &str) -> Prose {
    let parts = regex::Regex::new(r"`[^`]*`|\[[^\]]*\]\([^)]*\)|\*\*|\*\b|\b\*|\b_|_\b|(  )?\n").unwrap();
    let mut prose = Prose::default();
    let mut done = 0;
    for part in parts.find_iter(markdown) {
        outline::push_words(&mut prose, &markdown[done..part.start()]);
        prose.0.push(match part.as_str() {
            "\n" => Inline::Break { hard: false, indent: 0 },
            "  \n" => Inline::Break { hard: true, indent: 0 },
            literal => Inline::Literal(literal.into()),
        });
        done = part.end();
    }
    outline::push_words(&mut prose, &markdown[done..]);
    prose
}

