//! `oci://HOST/REPO[:TAG]`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use url::Url;

const SCHEME: &str = "oci://";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Reference {
    pub(super) inner: oci_client::Reference,
    /// Where a registry that speaks plain HTTP would answer.
    pub(super) plain_url: Url,
}

impl FromStr for Reference {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form = "write oci://HOST/REPO[:TAG], with the repository in lower case and no login";
        let parts = text.strip_prefix(SCHEME).and_then(|rest| rest.split_once('/'));
        let (host, name) = parts.filter(|_| !text.contains('@')).ok_or(form)?;
        let plain_url = Url::parse(&format!("http://{host}/v2/")).ok();
        let plain_url = plain_url.filter(|url| url.path() == "/v2/").ok_or(form)?;
        // The crate would take a host with no dot for a user of Docker Hub.
        let named = format!("host.invalid/{name}").parse::<oci_client::Reference>();
        let named = named.map_err(|_| form)?;
        let tag = named.tag().unwrap_or("latest").into();
        let inner =
            oci_client::Reference::with_tag(host.to_lowercase(), named.repository().into(), tag);
        Ok(Self { inner, plain_url })
    }
}

impl TryFrom<String> for Reference {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Reference> for String {
    fn from(reference: Reference) -> Self {
        reference.to_string()
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{SCHEME}{}", self.inner.whole())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_part_is_always_the_host() {
        for (text, whole) in [
            ("oci://registry/skills", "oci://registry/skills:latest"),
            ("oci://Hub.example:5000/team/skills:V1", "oci://hub.example:5000/team/skills:V1"),
            ("oci://[::1]:5000/skills", "oci://[::1]:5000/skills:latest"),
        ] {
            assert_eq!(text.parse::<Reference>().unwrap().to_string(), whole);
        }
        for text in [
            "hub.example/skills",
            "oci://hub.example",
            "oci:///skills",
            "oci://hub.example/Skills",
            "oci://hub.example/../skills",
            "oci://ann:secret@hub.example/skills",
            "oci://hub.example?/skills",
        ] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }
}
