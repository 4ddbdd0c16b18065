//! A pattern of a rule, which is compiled only once some line might match it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use regex_automata::meta::{Cache, Regex};
use regex_automata::{Input, Match};

use super::prefilter::{self, Prefilter};
use super::required_literals::RequiredLiterals;
use crate::skill::Rules;
use crate::worker::bytes::lines_of;

/// Each search may read to the end of its line, so their number needs a bound.
const MAX_HITS_ON_A_LINE: usize = 50;

/// What each term needs, in order, and what each embedded pattern does.
static REQUIRED: LazyLock<(Vec<RequiredLiterals>, HashMap<&str, RequiredLiterals>)> =
    LazyLock::new(|| {
        let derived = include_bytes!(concat!(env!("OUT_DIR"), "/required_literals.bin"));
        postcard::from_bytes(derived).expect("the build script wrote the same types")
    });

pub struct Hit {
    pub range: Range<usize>,
    /// The line that it lies on.
    pub line: Range<usize>,
    /// It stands for all the rest of a line with too many hits, so nothing may excuse it.
    pub is_overflow: bool,
}

pub struct Pattern {
    pub source: &'static str,
    required: OnceLock<&'static RequiredLiterals>,
    regex: OnceLock<Regex>,
    /// Not the regex's own, so that a search writes nothing to memory that forked workers share.
    scratch: Mutex<Option<Box<Cache>>>,
}

/// For each of `patterns`, the blocks of lines in `text` that it might match.
pub fn candidates<'a>(
    patterns: impl Iterator<Item = &'a Pattern>,
    text: &str,
    prefilter: Prefilter,
) -> Vec<Vec<Range<usize>>> {
    let requirements: Vec<&RequiredLiterals> = patterns.map(Pattern::required).collect();
    prefilter::candidates(text, &requirements, &REQUIRED.0, prefilter)
}

impl Pattern {
    pub fn new(source: &'static str) -> Self {
        Self {
            source,
            required: OnceLock::new(),
            regex: OnceLock::new(),
            scratch: Mutex::new(None),
        }
    }

    pub fn search(&self, text: &str, prefilter: Prefilter) -> Vec<Hit> {
        self.hits(text, &candidates([self].into_iter(), text, prefilter)[0])
    }

    /// Hits may overlap, so that one which is excused cannot swallow one which is not.
    pub fn hits(&self, text: &str, blocks: &[Range<usize>]) -> Vec<Hit> {
        let mut hits = Vec::new();
        let lines = |block: &Range<usize>| {
            let offset = block.start;
            lines_of(&text[block.clone()]).map(move |(start, line)| (offset + start, line))
        };
        for (start, line) in blocks.iter().flat_map(lines) {
            let mut from = 0;
            for count in 1..=MAX_HITS_ON_A_LINE {
                let found = (from < line.len()).then(|| self.find(line.as_bytes(), from));
                let Some(found) = found.flatten() else { break };
                let is_overflow = count == MAX_HITS_ON_A_LINE;
                let end = if is_overflow { line.len() } else { found.end() };
                let range = start + found.start()..start + end;
                hits.push(Hit { range, line: start..start + line.len(), is_overflow });
                from = found.start() + 1;
            }
        }
        hits
    }

    pub fn find(&self, text: &[u8], from: usize) -> Option<Match> {
        let mut scratch = self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let scratch = scratch.get_or_insert_with(|| Box::new(self.regex().create_cache()));
        self.regex().search_with(scratch, &Input::new(text).range(from..))
    }

    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| {
            let built = Rules::builtin().compile(self.source);
            built.expect("the self-test or the supervisor has compiled the same pattern")
        })
    }

    fn required(&self) -> &'static RequiredLiterals {
        self.required.get_or_init(|| {
            REQUIRED.1.get(self.source).unwrap_or_else(|| {
                let terms: Vec<&str> =
                    Rules::builtin().terms().keys().map(String::as_str).collect();
                // An operator's pattern lasts as long as the process.
                Box::leak(Box::new(RequiredLiterals::of(self.source, &terms)))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn places(pattern: &Pattern, text: &str, prefilter: Prefilter) -> Vec<Range<usize>> {
        pattern.search(text, prefilter).into_iter().map(|hit| hit.range).collect()
    }

    #[test]
    fn a_pattern_that_cannot_match_is_never_compiled() {
        let pattern = Pattern::new(r"\b(nc|ncat) .*-e {{shell}}");
        let apart = format!("sync the branch with bash\n{}\nnc -e x", "filler ".repeat(40));
        assert!(places(&pattern, &apart, Prefilter::On).is_empty());
        assert!(pattern.regex.get().is_none());
        assert_eq!(places(&pattern, "nc -e sh", Prefilter::On).len(), 1);
    }

    #[test]
    fn a_long_line_is_ruled_out_too() {
        let line: String = (0..20_000).map(|number| format!("w{number} ")).collect();
        let pattern = Pattern::new(r"\bnetcat .*--execute");
        assert!(places(&pattern, &line, Prefilter::On).is_empty());
        assert!(pattern.regex.get().is_none());
        let far_apart = format!("netcat {line} --execute");
        assert_eq!(places(&pattern, &far_apart, Prefilter::On).len(), 1);
    }

    #[test]
    fn a_long_line_must_have_the_words_and_not_only_their_parts() {
        let line = "the shop has cash ".repeat(500);
        let pattern = Pattern::new(r"\bsh\b");
        assert!(places(&pattern, &line, Prefilter::On).is_empty());
        assert!(pattern.regex.get().is_none());
        assert_eq!(places(&pattern, &format!("{line}|sh"), Prefilter::On).len(), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..ProptestConfig::default() })]

        #[test]
        fn the_prefilter_loses_no_hit(
            source in r"(ab|c|中| |-|&|\\\(|\\b|\^|\$|\.\*|\[ -\]\+|\(ab\|c \)|\(c\|中\)\?|\(ab\)\+){1,6}",
            text in "(ab|c|中| |-|&|[(]|\n){0,300}",
            padding in prop_oneof![Just(0), Just(5000)],
        ) {
            let text = text.replacen(' ', &format!(" {} ", "z".repeat(padding)), 1);
            let pattern = Pattern::new(source.leak());
            prop_assert_eq!(places(&pattern, &text, Prefilter::On), places(&pattern, &text, Prefilter::Off));
        }
    }
}
