//! A pattern of a rule, which is compiled only once some line might match it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::Regex;

use super::need::Need;
use super::prefilter::Index;
use crate::skill::Catalogue;

/// Each search may read to the end of its line, so their number needs a bound.
const MAX_HITS_ON_A_LINE: usize = 50;

/// What each term needs, in order, and what each embedded pattern does.
static NEEDS: LazyLock<(Vec<Need>, HashMap<&str, Need>)> = LazyLock::new(|| {
    let derived = include_bytes!(concat!(env!("OUT_DIR"), "/needs.bin"));
    postcard::from_bytes(derived).expect("the build script wrote the same types")
});

pub struct Hit {
    pub range: Range<usize>,
    /// The line that it lies on.
    pub line: Range<usize>,
    /// It stands for all the rest of a line with too many hits, so nothing may excuse it.
    pub crowded: bool,
}

pub struct Pattern {
    source: String,
    need: OnceLock<Need>,
    regex: OnceLock<Regex>,
}

impl Pattern {
    pub fn new(source: &str) -> Self {
        Self { source: source.into(), need: OnceLock::new(), regex: OnceLock::new() }
    }

    /// Hits may overlap, so that one which is excused cannot swallow one which is not.
    pub fn hits(&self, index: &Index) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (start, line) in index.candidates(self.need(), &NEEDS.0) {
            let mut from = 0;
            for count in 1..=MAX_HITS_ON_A_LINE {
                let found =
                    (from < line.len()).then(|| self.regex().find_at(line.as_bytes(), from));
                let Some(found) = found.flatten() else { break };
                let crowded = count == MAX_HITS_ON_A_LINE;
                let end = if crowded { line.len() } else { found.end() };
                let range = start + found.start()..start + end;
                hits.push(Hit { range, line: start..start + line.len(), crowded });
                from = found.start() + 1;
            }
        }
        hits
    }

    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let built = Catalogue::current().compile(&self.source);
            built.expect("the self-test or the supervisor has compiled the same pattern")
        })
    }

    fn need(&self) -> &Need {
        NEEDS.1.get(self.source.as_str()).unwrap_or_else(|| {
            let terms: Vec<&str> =
                Catalogue::current().terms().keys().map(String::as_str).collect();
            self.need.get_or_init(|| Need::of(&self.source, &terms))
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::prefilter::Prefilter;
    use super::*;

    fn places(pattern: &Pattern, text: &str, prefilter: Prefilter) -> Vec<Range<usize>> {
        pattern.hits(&Index::new(text, prefilter)).into_iter().map(|hit| hit.range).collect()
    }

    #[test]
    fn a_pattern_that_cannot_match_is_never_compiled() {
        let pattern = Pattern::new(r"\b(nc|ncat) .*-e {{shell}}");
        let apart = format!("sync the branch with bash\n{}\nnc -e x", "filler ".repeat(40));
        assert!(places(&pattern, &apart, Prefilter::On).is_empty());
        assert!(pattern.regex.get().is_none());
        assert_eq!(places(&pattern, "nc -e sh", Prefilter::On).len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

        #[test]
        fn the_prefilter_loses_no_hit(
            source in r"(ab|c|中| |-|\\b|\^|\$|\.\*|\[ -\]\+|\(ab\|c \)|\(c\|中\)\?|\(ab\)\+){1,6}",
            text in "(ab|c|中| |-|\n){0,300}",
        ) {
            let pattern = Pattern::new(&source);
            prop_assert_eq!(places(&pattern, &text, Prefilter::On), places(&pattern, &text, Prefilter::Off));
        }
    }
}
