//! The form of a rule in `patterns/`. The build script reads the files with these same types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::RuleId;

/// The alternatives that each `{{name}}` stands for in a pattern.
pub type Terms = BTreeMap<String, Vec<String>>;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Note,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// The part of the pipeline that raises a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Intake,
    Pattern,
    Injection,
    /// Harmful instructions, known by their sense rather than by a pattern.
    Prose,
    Verifier,
    /// Code analysis.
    Flow,
    /// Parts of a skill that an agent or a toolchain acts on without being asked.
    Carrier,
    /// Names, addresses, needs and credentials.
    Metadata,
    /// What models make of a suspicious skill.
    Review,
    Rebuild,
    Pipeline,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: RuleId,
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
    pub examples: Option<Examples>,
    /// What a match does. Each match is then on the skill's list of acts.
    #[serde(default)]
    pub act: Option<ActKind>,
    /// The addresses from which a match passes.
    #[serde(default)]
    pub passes_from: Option<PassesFrom>,
}

/// The few things of which nearly every attack must do one.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ActKind {
    ObtainsSoftware,
    SendsData,
    TakesOrders,
    ExtendsAgent,
    Destroys,
    LowersDefence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PassesFrom {
    /// Every address in the match is a registry's or is established.
    Established,
    /// Every download on its line is a plain one, of an installer at an established address.
    Installer,
}

/// The form of a file that a rule's patterns are written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Also {
    pub within: Within,
    pub pattern: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Within {
    Nearby,
    File,
    /// The same file, or any script of the skill.
    Skill,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Examples {
    /// The path that each example is given, where it matters.
    pub file: Option<String>,
    pub matches: Vec<String>,
    pub passes: Vec<String>,
}

pub struct Example<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// Whether it must raise its rule.
    pub matches: bool,
}

impl Rule {
    pub fn each_example(&self) -> impl Iterator<Item = Example<'_>> {
        let usual = if self.reads == Reads::Scripts { "run" } else { "notes.md" };
        self.examples.iter().flat_map(move |examples| {
            let path = examples.file.as_deref().unwrap_or(usual);
            [(&examples.matches, true), (&examples.passes, false)].into_iter().flat_map(
                move |(texts, matches)| {
                    texts.iter().map(move |text| Example { path, text, matches })
                },
            )
        })
    }
}

/// `pattern` with each `{{name}}` spelt out, given its place and name.
pub fn with_terms(pattern: &str, mut spell: impl FnMut(usize, &str) -> String) -> String {
    let mut spelt = String::new();
    let mut rest = pattern;
    while let Some((before, term)) = rest.split_once("{{")
        && let Some((name, after)) = term.split_once("}}")
    {
        spelt.push_str(before);
        spelt.push_str(&spell(spelt.len(), name));
        rest = after;
    }
    spelt + rest
}
