//! A skill's name, which is also its folder in the certified volume.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::escaped::needs_escape;

/// The Agent Skills limit.
const MAX_CHARS: usize = 64;
/// Four-byte letters must still fit in a file name.
const MAX_BYTES: usize = 200;

/// Lower-case letters and digits of any script, with single inner hyphens.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SkillName(String);

impl SkillName {
    /// The slug nearest to `text`, if it has a letter or digit at all.
    pub fn slug(text: &str) -> Option<Self> {
        let visible = text.chars().filter(|&c| c.is_whitespace() || !needs_escape(c));
        let lower = visible.nfkc().flat_map(char::to_lowercase).nfkc();
        let mut slug = String::new();
        for c in lower {
            let spells = is_combining_mark(c) && slug.ends_with(|last: char| !last.is_ascii());
            let c = if c.is_alphanumeric() || spells { c } else { '-' };
            if slug.chars().count() == MAX_CHARS || slug.len() + c.len_utf8() > MAX_BYTES {
                break;
            }
            if c != '-' || !(slug.is_empty() || slug.ends_with('-')) {
                slug.push(c);
            }
        }
        match slug.trim_end_matches('-') {
            "" => None,
            // Claude Code keeps this folder name for itself.
            "synced" => Some(Self("synced-skill".into())),
            slug => Some(Self(slug.into())),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SkillName {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::slug(&text).filter(|slug| slug.0 == text).ok_or("not a skill name")
    }
}

impl fmt::Display for SkillName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn makes_a_slug_of_what_people_write() {
        for (text, slug) in [
            ("My  Cool_Skill!", "my-cool-skill"),
            ("../../etc", "etc"),
            ("会议 纪要", "会议-纪要"),
            ("ＰＤＦ", "pdf"),
            ("हिन्दी", "हिन्दी"),
            ("synced", "synced-skill"),
        ] {
            assert_eq!(SkillName::slug(text).unwrap().as_str(), slug);
        }
        assert_eq!(SkillName::slug("🙂 -"), None);
        assert_eq!(SkillName::slug(&"a".repeat(99)).unwrap().as_str().len(), 64);
    }

    #[test]
    fn a_stored_name_must_already_be_a_slug() {
        assert!(SkillName::try_from("../x".to_owned()).is_err());
        assert!(SkillName::try_from("x-1".to_owned()).is_ok());
    }
}
