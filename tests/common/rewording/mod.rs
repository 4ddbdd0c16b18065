//! One small skill, sent through the real binary with a model configured.

pub mod scripted;

use crate::common::{Run, Scratch};

/// Three sentences and a fragment.
pub const SKILL: &str = "\
---
name: notes
description: Checks meeting notes.
---

# Check the notes

Run `tidy --check` to check the notes in {baseDir}/inbox. Do not change docs/2024 while the script runs.

If the list is missing, show the result to the user. Done.

```sh
tidy --check notes.md
```
";

pub const SENTENCES: u64 = 4;
pub const LITERALS: [&str; 5] = [
    "# Check the notes",
    "`tidy --check`",
    "{baseDir}/inbox",
    "docs/2024",
    "```sh\ntidy --check notes.md\n```",
];

pub struct RewordingSetup {
    pub scratch: Scratch,
    variables: Vec<(&'static str, String)>,
}

impl RewordingSetup {
    pub fn new(model: &str, endpoint: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("notes/SKILL.md", SKILL);
        let setup = Self { scratch, variables: Vec::new() };
        setup.with("CDR_MODEL", model).with("CDR_ENDPOINT", endpoint)
    }

    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    /// There is then no exam and no second call, so each of the three sentences costs one call.
    pub fn by_words(self) -> Self {
        self.with("VAULT_SKILLS_REWORD_GATE", "words")
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(self.scratch.command(arguments).envs(self.variables.iter().cloned()))
    }

    /// The same sentences in other bytes, since bytes that are in service are not rebuilt.
    pub fn resave(&self) -> &Self {
        self.scratch.write("notes/SKILL.md", self.scratch.read("notes/SKILL.md") + "\n");
        self
    }

    /// Returns the delivered `SKILL.md`, and how many sentences the certificate calls reworded.
    #[track_caller]
    pub fn assert_certified(&self, model: &str) -> (String, u64) {
        self.run("certify notes --vault vault").expect(0);
        self.scratch.audit().expect(0);
        let delivered = self.scratch.read("vault/certified/notes/SKILL.md");
        for literal in LITERALS {
            assert_eq!(delivered.matches(literal).count(), 1, "{literal} in {delivered}");
        }
        let certificate = self.scratch.certificate("notes");
        let rebuild = &certificate["rebuild"];
        assert_eq!(rebuild["level"], "model", "{certificate}");
        assert_eq!(rebuild["model"], model);
        let count = |name: &str| rebuild["sentences"][name].as_u64().unwrap();
        assert_eq!(count("reworded") + count("kept"), SENTENCES);
        (delivered, count("reworded"))
    }

    #[track_caller]
    pub fn assert_deferred(&self, cause: &str) -> Run {
        let run = self.run("certify notes --vault vault").expect(1).says("deferred").says(cause);
        assert!(self.scratch.published().is_empty());
        run
    }
}
