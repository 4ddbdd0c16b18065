//! The rules of `patterns/`, embedded in the binary. Only ids cross from a worker:
//! severity and wording always come from here.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Digest;

/// `(file name, YAML)` for each file in `patterns/`, listed by the build script.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/patterns.rs"));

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
    /// Absent for a check that is written in code.
    pub pattern: Option<String>,
    #[serde(default)]
    pub matches: Vec<String>,
    #[serde(default)]
    pub passes: Vec<String>,
}

impl Rule {
    pub fn category(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }
}

pub struct Catalogue {
    rules: Vec<Rule>,
    by_id: HashMap<String, usize>,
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
        for (name, yaml) in sources {
            let parsed: Vec<Rule> =
                serde_saphyr::from_str(yaml).map_err(|error| format!("{name}: {error}"))?;
            rules.extend(parsed);
        }
        let mut by_id = HashMap::new();
        for (index, rule) in rules.iter().enumerate() {
            if by_id.insert(rule.id.clone(), index).is_some() {
                return Err(format!("two rules have the id {}", rule.id));
            }
        }
        Ok(Self { rules, by_id })
    }

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.by_id.get(id).map(|&index| &self.rules[index])
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }
}
