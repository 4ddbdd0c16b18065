//! ClawHub: `[@owner/]slug[@version]`.

use anyhow::{Result, ensure};
use serde::Deserialize;
use url::Url;

use super::{Connector, Download, Failure, Registry, Server, Sources, client, github, word};
use crate::skill::{Digest, Listing, Plain, Selection};

/// What the server adds to a zip without listing it.
const GENERATED: [&str; 2] = ["_meta.json", "skill-card.md"];

static REGISTRY: Registry = Registry {
    name: "ClawHub",
    default_url: "https://clawhub.ai",
    download_hosts: &[],
    forms: "[@owner/]slug[@version]",
    explain: |status| match status {
        403 => Some("the skill is blocked as malicious, or hidden; do not install it another way"),
        404 => Some("there is no such skill or version; check the spelling"),
        409 => Some("the slug is ambiguous, or its source incomplete; name it as @owner/slug"),
        410 => Some("the skill or this version was removed; choose another"),
        423 => Some("its security scan has not finished; try again in a few minutes"),
        _ => None,
    },
};

pub struct ClawHub;

impl Connector for ClawHub {
    fn registry(&self) -> &'static Registry {
        &REGISTRY
    }

    fn fetch(&self, source: &str, sources: &Sources) -> Option<Result<Download>> {
        Some(Wanted::parse(source)?.fetch(sources))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Detail {
    skill: Option<Skill>,
    owner: Option<Owner>,
    latest_version: Option<Latest>,
    moderation: Option<Moderation>,
}

#[derive(Deserialize)]
struct Skill {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct Owner {
    handle: Option<String>,
}

#[derive(Deserialize)]
struct Latest {
    version: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Moderation {
    is_suspicious: Option<bool>,
    is_malware_blocked: Option<bool>,
}

#[derive(Deserialize)]
struct VersionDetail {
    version: Version,
}

#[derive(Deserialize)]
struct Version {
    files: Vec<ListedFile>,
}

#[derive(Deserialize)]
struct ListedFile {
    path: String,
    sha256: Digest,
}

/// Its `archiveUrl` is not followed: the address is built from what the origin will record.
#[derive(Deserialize)]
struct HandOff {
    repo: String,
    commit: String,
    path: String,
}

struct Wanted {
    owner: Option<Plain>,
    slug: Plain,
    version: Option<Plain>,
}

impl Wanted {
    fn parse(source: &str) -> Option<Self> {
        let (owner, rest) = match source.strip_prefix('@') {
            Some(rest) => rest.split_once('/').map(|(owner, rest)| (Some(owner), rest))?,
            None => (None, source),
        };
        let (slug, version) = rest.split_once('@').map_or((rest, None), |(a, b)| (a, Some(b)));
        let optional = |text: Option<&str>| text.map_or(Some(None), |text| word(text).map(Some));
        let version = optional(version.filter(|&version| version != "latest"))?;
        Some(Self { owner: optional(owner)?, slug: word(slug)?, version })
    }

    fn fetch(self, sources: &Sources) -> Result<Download> {
        let (server, client) = (sources.server(&REGISTRY)?, &sources.client);
        let is_pinned = self.version.is_some();
        let detail = client.json(server, &self.url(server, &["skills", self.slug.as_str()]))?;
        let found = self.resolve(detail)?;
        let (slug, version) = (found.slug.as_str(), found.version.as_ref().map(Plain::as_str));

        let mut url = found.url(server, &["download"]);
        url.query_pairs_mut().append_pair("slug", slug);
        url.query_pairs_mut().extend_pairs(version.map(|version| ("version", version)));
        let archive = client.archive(server, &url)?;
        let listing = Listing {
            owner: found.owner.clone(),
            slug: Some(found.slug.clone()),
            ..server.listing()?
        };

        if archive.trim_ascii_start().starts_with(b"{") {
            let unpinnable = "the skill is kept on GitHub and has no versions; drop the @version";
            ensure!(!is_pinned, Failure::because(unpinnable));
            let HandOff { repo, commit, path } = client::parse(server, &archive)?;
            let download = github::at_commit(sources, &repo, &commit, &path, listing)?;
            return Ok(Download { name: slug.into(), ..download });
        }
        let version = version.ok_or_else(|| {
            Failure::because("ClawHub names no version, so the files cannot be checked; pin one")
        })?;
        let listed: VersionDetail =
            client.json(server, &found.url(server, &["skills", slug, "versions", version]))?;
        let files = listed.version.files.into_iter().map(|file| (file.path, file.sha256)).collect();
        Ok(Download {
            name: slug.into(),
            listing: Listing { version: found.version, ..listing },
            archive,
            selection: Selection::Listed { files, generated: GENERATED.map(String::from).into() },
        })
    }

    /// Fills in what the user left open, so that every later request is about the same files.
    fn resolve(self, detail: Detail) -> Result<Self, Failure> {
        let moderation = detail.moderation.unwrap_or_default();
        if moderation.is_malware_blocked == Some(true) {
            let blocked =
                "ClawHub has blocked the skill as malicious; do not install it another way";
            return Err(Failure::because(blocked));
        }
        if moderation.is_suspicious == Some(true) {
            tracing::warn!("ClawHub marks this skill as suspicious");
        }
        let checked = |what: &str, text: Option<String>| {
            let unfit = || Failure::because(format!("ClawHub's answer has a malformed {what}"));
            text.map(|text| word(&text).ok_or_else(unfit)).transpose()
        };
        let owner = checked("owner", detail.owner.and_then(|owner| owner.handle))?;
        if let (Some(asked), Some(owner)) = (&self.owner, &owner)
            && !asked.as_str().eq_ignore_ascii_case(owner.as_str())
        {
            return Err(Failure::because(format!(
                "the skill belongs to @{owner}, not @{asked}; if you trust them, ask for theirs"
            )));
        }
        // An old slug leads to the renamed skill.
        let slug = checked("slug", detail.skill.and_then(|skill| skill.slug))?;
        let version = match self.version {
            Some(pinned) => Some(pinned),
            None => checked("version", detail.latest_version.map(|latest| latest.version))?,
        };
        Ok(Self { owner: owner.or(self.owner), slug: slug.unwrap_or(self.slug), version })
    }

    fn url(&self, server: &Server, route: &[&str]) -> Url {
        let mut url = server.url(["api", "v1"].iter().chain(route).copied());
        if let Some(owner) = &self.owner {
            url.query_pairs_mut().append_pair("ownerHandle", owner.as_str());
        }
        url
    }
}
