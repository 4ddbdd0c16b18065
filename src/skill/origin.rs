//! Where a drop came from. A skill has no say in it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Finding;

const MAX_PLAIN_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Origin {
    /// Put there by whoever can write to the volume.
    Local,
    Fetched(Box<Listing>),
}

impl Origin {
    /// As a policy names it: `local`, `clawhub.ai/owner/slug` or `github.com/owner/repo/folder`.
    pub fn address(&self) -> String {
        let Self::Fetched(listing) = self else { return "local".into() };
        let registry = match listing.registry.as_str() {
            "api.github.com" => "github.com",
            other => other,
        };
        let parts = match &listing.slug {
            // A slug must not be able to pass for an owner.
            Some(slug) => {
                [Some(listing.owner.as_ref().map_or("-", Plain::as_str)), Some(slug.as_str())]
            }
            None => [&listing.repository, &listing.path].map(|it| it.as_ref().map(Plain::as_str)),
        };
        [registry].into_iter().chain(parts.into_iter().flatten()).collect::<Vec<_>>().join("/")
    }

    /// The finding for a skill that its registry had marked when it was downloaded.
    pub fn suspicion(&self) -> Option<Finding> {
        let Self::Fetched(listing) = self else { return None };
        listing.suspicious.then(|| Finding::new(rule!("origin.suspicious")).because(listing))
    }
}

/// A skill's place in a registry. Each registry fills the fields that it has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// The host that was asked, with its port if that is not 443. A site that is no registry has
    /// `https://` before it, and a `path` alone.
    pub registry: Plain,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slug: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Plain>,
    /// The folder in the repository, percent-encoded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<Plain>,
    /// The registry's own checks have marked the skill.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suspicious: bool,
}

impl Listing {
    pub fn at(registry: Plain) -> Self {
        Self {
            registry,
            owner: None,
            slug: None,
            version: None,
            repository: None,
            commit: None,
            path: None,
            suspicious: false,
        }
    }
}

/// Short ASCII with no spaces or markup: the agent can read a certificate, and a registry
/// chooses these words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Plain(String);

#[derive(Debug, thiserror::Error)]
#[error("an origin's field takes 1 to {MAX_PLAIN_BYTES} ASCII letters, digits and URL marks")]
pub struct NotPlain;

impl Plain {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Plain {
    type Error = NotPlain;

    fn try_from(text: String) -> Result<Self, NotPlain> {
        let plain = text.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-+/%:[]".contains(&it));
        let fits = (1..=MAX_PLAIN_BYTES).contains(&text.len());
        if plain && fits { Ok(Self(text)) } else { Err(NotPlain) }
    }
}

impl fmt::Display for Plain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: [(&str, &Option<Plain>, &str); 3]| -> String {
            let known = parts.into_iter().filter_map(|(before, part, after)| {
                part.as_ref().map(|part| format!("{before}{part}{after}"))
            });
            known.collect()
        };
        let skill =
            joined([("@", &self.owner, "/"), ("", &self.slug, ""), ("@", &self.version, "")]);
        let files =
            joined([("", &self.repository, ""), ("/", &self.path, ""), ("@", &self.commit, "")]);
        let both = if skill.is_empty() || files.is_empty() { "" } else { " = " };
        match self.registry.as_str().starts_with("https://") {
            true => write!(f, "{}{files}", self.registry),
            false => write!(f, "{skill}{both}{files} from {}", self.registry),
        }
    }
}

/// With the version or commit.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local => f.write_str("local"),
            Self::Fetched(listing) => listing.fmt(f),
        }
    }
}
