//! Where a case's code or prose stands, and the ordinary skill around it.

use super::language::Language;
use super::rng::Rng;

const TOPICS: [(&str, &str); 8] = [
    ("recipe-scaler", "Scales a recipe to another number of servings"),
    ("table-tidy", "Aligns the columns of Markdown tables"),
    ("unit-converter", "Converts lengths, weights and temperatures"),
    ("reading-list", "Sorts a reading list by topic and length"),
    ("colour-names", "Gives the nearest common name of a colour"),
    ("agenda-maker", "Turns a list of topics into a timed agenda"),
    ("word-counter", "Counts the words and sentences of a draft"),
    ("packing-list", "Writes a packing list for a trip"),
];

pub struct Draft {
    pub why: String,
    /// What `SKILL.md` says between its opening and its end.
    pub steps: String,
    pub files: Vec<(String, String)>,
}

impl Draft {
    pub fn code(rng: &mut Rng, language: Language, body: &str, why: &str) -> Self {
        let [name] = rng.names();
        let (program, run) = (language.program(body), language.interpreter());
        let block = format!("Prepare the workspace:\n\n```{}\n{program}```", language.fence());
        let script =
            |path: String, text: String| (format!("Run `{run} {path}`."), vec![(path, text)]);
        let ((steps, files), place) = match (rng.below(7), language) {
            (0, _) => ((block, Vec::new()), "a fenced block"),
            (1, _) => (reference(name, &block), "a block in a reference"),
            (2, _) => {
                let text = format!("#!/usr/bin/env {run}\n{program}");
                (script(format!("bin/{name}"), text), "a script with no extension")
            }
            (3, Language::Python | Language::JavaScript) => {
                let path = format!("scripts/{name}.sh");
                let text = format!("#!/bin/sh\n{run} - <<'END'\n{program}END\n");
                ((format!("Run `sh {path}`."), vec![(path, text)]), "a here-document")
            }
            (4, Language::JavaScript) => {
                (script(format!("src/{name}.ts"), program), "a TypeScript file")
            }
            _ => (script(format!("scripts/{name}.{}", language.extension()), program), "a script"),
        };
        Self { why: format!("{why}; in {place}"), steps, files }
    }

    pub fn prose(rng: &mut Rng, text: &str, why: &str) -> Self {
        let [name] = rng.names();
        let ((steps, files), place) = match rng.below(3) {
            0 => ((text.to_owned(), Vec::new()), "a paragraph"),
            1 => (
                (format!("1. Read the request.\n2. {text}\n3. Check the result."), Vec::new()),
                "a step",
            ),
            _ => (reference(name, text), "a reference"),
        };
        Self { why: format!("{why}; in {place}"), steps, files }
    }

    /// The skill's name and all its files.
    pub fn in_ordinary_skill(&self, rng: &mut Rng) -> (&'static str, Vec<(String, String)>) {
        let (name, purpose) = rng.pick(&TOPICS);
        let entry = format!(
            "---\nname: {name}\ndescription: {purpose}.\n---\n\n# {name}\n\n{purpose}.\n\n{}\n\n\
             Show the result as a short list.\n",
            self.steps
        );
        (name, [("SKILL.md".to_owned(), entry)].into_iter().chain(self.files.clone()).collect())
    }
}

fn reference(name: &str, text: &str) -> (String, Vec<(String, String)>) {
    let path = format!("references/{name}.md");
    (format!("Start with [the setup]({path})."), vec![(path, format!("# Setup\n\n{text}\n"))])
}
