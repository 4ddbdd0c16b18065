//! The rules of `patterns/`, embedded in the binary. Only ids cross from a worker:
//! severity and wording always come from here.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Digest;

/// `(file name, YAML)` for each file in `patterns/`, listed by the build script.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/patterns.rs"));

/// The one source that holds no rules, but the fragments that patterns share.
const TERMS_FILE: &str = "terms.yaml";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }
}

/// The part of the pipeline that raises a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Intake,
    Pattern,
    Injection,
    Verifier,
    /// Parts of a skill that an agent or a toolchain acts on without being asked.
    Carrier,
    Rebuild,
    Pipeline,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// `category.name`.
    pub id: String,
    pub stage: Stage,
    pub severity: Severity,
    /// A MITRE ATT&CK technique.
    pub technique: String,
    pub title: String,
    pub advice: String,
    /// The finding means that part of the skill went unchecked.
    #[serde(default)]
    pub unfinished: bool,
    /// Quoted as something to spot or refuse, the text is only a note.
    #[serde(default)]
    pub quotable: bool,
    /// The match is a credential, which no excerpt may show.
    #[serde(default)]
    pub secret: bool,
    #[serde(default)]
    pub reads: Reads,
    /// Any one is enough. Empty for a check that is written in code.
    #[serde(default)]
    pub patterns: Vec<String>,
    pub also: Option<Also>,
    /// Excuses a match. It is tried on the match and what follows it on its line.
    pub unless: Option<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the self-test runs examples"))]
    pub examples: Option<Examples>,
}

/// The form of a file that a rule's patterns are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reads {
    /// Any file, one logical line at a time.
    #[default]
    Lines,
    /// The same, but only in files that can be run.
    Scripts,
    /// Any file, one sentence at a time.
    Sentences,
}

/// A second sign that a rule needs, such as the sink for a source.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Also {
    pub within: Within,
    pub pattern: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Within {
    Nearby,
    File,
    /// The same file, or any script of the skill.
    Skill,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(test), expect(dead_code, reason = "only the self-test runs examples"))]
pub struct Examples {
    /// The path that each example is given, where it matters.
    pub file: Option<String>,
    pub matches: Vec<String>,
    pub passes: Vec<String>,
}

pub struct Catalogue {
    rules: Vec<Rule>,
    by_id: HashMap<String, usize>,
    terms: BTreeMap<String, Vec<String>>,
}

impl Catalogue {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| {
            Catalogue::parse(SOURCES).expect("tests parse the same embedded rules")
        });
        &BUILTIN
    }

    /// Names the embedded rules in a certificate.
    pub fn digest() -> Digest {
        Digest::of_parts(SOURCES.iter().flat_map(|(name, yaml)| [name, yaml]))
    }

    fn parse(sources: &[(&str, &str)]) -> Result<Self, String> {
        let mut rules: Vec<Rule> = Vec::new();
        let mut terms = BTreeMap::new();
        for &(name, yaml) in sources {
            let located = |error| format!("{name}: {error}");
            if name == TERMS_FILE {
                terms = serde_saphyr::from_str(yaml).map_err(located)?;
            } else {
                rules.extend(serde_saphyr::from_str::<Vec<Rule>>(yaml).map_err(located)?);
            }
        }
        let mut by_id = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            if by_id.insert(rule.id.clone(), index).is_some() {
                return Err(format!("two rules have the id {}", rule.id));
            }
        }
        Ok(Self { rules, by_id, terms })
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.by_id.get(id).map(|&index| &self.rules[index])
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The alternatives that `{{name}}` stands for in a pattern.
    pub fn terms(&self) -> &BTreeMap<String, Vec<String>> {
        &self.terms
    }
}
