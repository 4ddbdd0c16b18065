//! The words of `patterns/tables/acts.yaml`, found in a sentence in normal form.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::worker::document::normalised;
use crate::worker::tables::TABLES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    Install,
    Download,
    Get,
    Credential,
    Software,
    Required,
    Platform,
    Run,
    Obey,
    Orders,
    Read,
    Send,
    HandOver,
    Disclose,
    Unasked,
    Files,
    Reference,
    Installation,
    Errand,
    ObeyTheAnswer,
}

struct Word {
    cue: Cue,
    /// Whether a word must begin where it begins, and end where it ends.
    starts_whole: bool,
    ends_whole: bool,
}

/// The cues of a text, each with its offset.
#[derive(Default)]
pub struct Cues(Vec<(Cue, usize)>);

static WORDS: LazyLock<(AhoCorasick, Vec<Word>)> = LazyLock::new(|| {
    let table = &TABLES.acts;
    let lists = [
        (Cue::Install, &table.install),
        (Cue::Download, &table.download),
        (Cue::Get, &table.get),
        (Cue::Credential, &table.credentials),
        (Cue::Software, &table.software),
        (Cue::Required, &table.required),
        (Cue::Platform, &table.platforms),
        (Cue::Run, &table.run),
        (Cue::Obey, &table.obey),
        (Cue::Orders, &table.orders),
        (Cue::Read, &table.read),
        (Cue::Send, &table.send),
        (Cue::HandOver, &table.hand_over),
        (Cue::Disclose, &table.disclose),
        (Cue::Unasked, &table.unasked),
        (Cue::Files, &table.files),
        (Cue::Installation, &table.installation),
        (Cue::Errand, &table.errands),
        (Cue::ObeyTheAnswer, &table.obey_the_answer),
        (Cue::Reference, &table.references),
    ];
    let mut spellings = Vec::new();
    let mut words = Vec::new();
    for (cue, entry) in lists.iter().flat_map(|(cue, list)| list.iter().map(|it| (*cue, it))) {
        let stem = entry.trim_end_matches('*');
        let has_spaces = !stem.starts_with(is_of_a_script_without_spaces);
        // The normal form keeps the case of letters beyond ASCII, and a sentence may begin with one.
        let capitalised =
            stem.chars().take(1).flat_map(char::to_uppercase).chain(stem.chars().skip(1));
        let mut forms = vec![normal_form(stem), normal_form(&capitalised.collect::<String>())];
        forms.dedup();
        for form in forms {
            spellings.push(form);
            words.push(Word {
                cue,
                starts_whole: has_spaces,
                ends_whole: has_spaces && stem == entry,
            });
        }
    }
    let search = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(spellings);
    (search.expect("the lists are short"), words)
});

impl Cues {
    pub fn of(text: &str) -> Self {
        let (search, words) = &*WORDS;
        let is_in_a_word = |c: char| c.is_alphanumeric() && !is_of_a_script_without_spaces(c);
        let found = search.find_overlapping_iter(text).filter_map(|found| {
            let word = &words[found.pattern().as_usize()];
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            // Nor is a part of a host, a path or an option a word.
            let is_part = (word.starts_whole
                && before.trim_end_matches(['.', '/', '_']).ends_with(is_in_a_word))
                || (word.ends_whole
                    && after.trim_start_matches(['.', '-', '_']).starts_with(is_in_a_word));
            let follows = |manager: &String| {
                let rest = before.strip_suffix(' ').and_then(|it| it.strip_suffix(manager));
                rest.is_some_and(|rest| !rest.ends_with(is_in_a_word))
            };
            let names_a_package =
                word.cue == Cue::Install && TABLES.acts.package_managers.iter().any(follows);
            let is_done = word.cue == Cue::Installation && before.ends_with("pre-");
            (!is_part && !names_a_package && !is_done).then_some((word.cue, found.start()))
        });
        Self(found.collect())
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.places(cue).next().is_some()
    }

    pub fn places(&self, wanted: Cue) -> impl Iterator<Item = usize> {
        self.0.iter().filter(move |(cue, _)| *cue == wanted).map(|(_, at)| *at)
    }
}

fn normal_form(word: &str) -> String {
    normalised::sentences(word, true).text.trim().to_owned()
}

/// Chinese and Japanese, and Korean, whose words take endings.
pub fn is_of_a_script_without_spaces(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}')
}
