//! What the policy allows and denies, and how each kind of name is matched.

use serde::{Deserialize, Serialize};

use crate::skill::HostPattern;

pub trait Pattern {
    fn matches(&self, value: &str) -> bool;

    /// For deny lists, where a near miss would go unnoticed.
    fn matches_in_any_case(&self, value: &str) -> bool {
        self.matches(value)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lists<P> {
    /// Absent allows all, and empty allows none.
    allow: Option<Vec<P>>,
    #[serde(default = "Vec::new")]
    deny: Vec<P>,
}

impl<P> Default for Lists<P> {
    fn default() -> Self {
        Self { allow: None, deny: Vec::new() }
    }
}

impl<P: Pattern> Lists<P> {
    pub fn denies(&self, value: &str) -> bool {
        self.deny.iter().any(|pattern| pattern.matches_in_any_case(value))
    }

    pub fn allows(&self, value: &str) -> bool {
        self.allow.as_ref().is_none_or(|list| list.iter().any(|pattern| pattern.matches(value)))
    }

    pub fn is_open(&self) -> bool {
        self.allow.is_none() && self.deny.is_empty()
    }
}

impl Pattern for HostPattern {
    fn matches(&self, host: &str) -> bool {
        self.covers(host)
    }
}

/// A name as reports show it, in which `*` stands for any text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct NamePattern(String);

impl TryFrom<String> for NamePattern {
    type Error = String;

    /// Spelt as a capability is, so that `Bash(git add:*)` finds its own.
    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        if text.is_empty() {
            return Err("a name cannot be empty".into());
        }
        Ok(Self(text.replace(|c: char| !c.is_ascii_graphic(), "_")))
    }
}

impl Pattern for NamePattern {
    fn matches(&self, value: &str) -> bool {
        let Some((start, rest)) = self.0.split_once('*') else { return value == self.0 };
        let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
        let inner = value.strip_prefix(start).and_then(|value| value.strip_suffix(end));
        let after = |left: &'_ str, part: &str| left.find(part).map(|at| at + part.len());
        inner.is_some_and(|inner| {
            middle
                .split('*')
                .try_fold(0, |at, part| Some(at + after(&inner[at..], part)?))
                .is_some()
        })
    }

    fn matches_in_any_case(&self, value: &str) -> bool {
        Self(self.0.to_ascii_lowercase()).matches(&value.to_ascii_lowercase())
    }
}

/// `local`, or the first parts of `registry/owner/name`. A part may be `*`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct OriginPattern(String);

impl TryFrom<String> for OriginPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_part =
            |part: &str| part == "*" || !(part.is_empty() || part.contains(['*', '@', ' ']));
        if text.strip_prefix("https://").unwrap_or(&text).split('/').all(is_part) {
            return Ok(Self(text));
        }
        Err(format!(
            "{text:?} is not an origin; write local, clawhub.ai/owner or github.com/owner/repo"
        ))
    }
}

impl Pattern for OriginPattern {
    fn matches(&self, address: &str) -> bool {
        let mut parts = address.split('/');
        // Registries take an owner's name in any case.
        self.0.split('/').all(|wanted| {
            parts.next().is_some_and(|part| wanted == "*" || wanted.eq_ignore_ascii_case(part))
        })
    }
}
