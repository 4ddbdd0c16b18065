//! The name of a rule. The build script reads `patterns/` with this same type.

use std::borrow::{Borrow, Cow};
use std::fmt;

use serde::{Deserialize, Serialize};

/// `category.name`, in lower-case letters, digits and dashes, so it is safe to print whoever sent
/// it. In code, write `rule!("category.name")`, which compiles only for a built-in rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RuleId(pub(super) Cow<'static, str>);

impl RuleId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The part before the dot.
    pub fn category(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }
}

impl TryFrom<String> for RuleId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        let is_slug = |part: &str| !part.is_empty() && part.bytes().all(is_allowed);
        if id.split_once('.').is_some_and(|(category, name)| is_slug(category) && is_slug(name)) {
            return Ok(Self(id.into()));
        }
        let id = id.escape_debug();
        Err(format!("the id {id} is not category.name, in lower-case letters, digits and dashes"))
    }
}

impl Borrow<str> for RuleId {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Only tests compare an id with a string, where a misspelling fails the test.
#[cfg(test)]
impl PartialEq<&str> for RuleId {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}
