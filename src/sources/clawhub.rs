//! ClawHub: `[@owner/]slug[@version]`, or the URL of a skill's page.
//!
//! The name is resolved to one owner and version, whose zip must match the registry's list of files.
//! A skill that ClawHub hands off to GitHub is downloaded from there, at the commit that it names.

use anyhow::{Result, ensure};
use serde::Deserialize;
use url::Url;

use super::{
    Archive, Connector, Download, Failure, Pin, Registry, Server, Sources, Unpacker, client,
    github, word,
};
use crate::skill::{Digest, FileList, Finding, Listing, MANIFEST_FILE, Plain, Selection};

const WEB_HOSTS: [&str; 2] = ["clawhub.ai", "www.clawhub.ai"];
/// What the server may add to a zip without listing it.
const ADDED: [&str; 2] = ["_meta.json", "skill-card.md"];
/// Whoever installs a skill and publishes it again uploads this, and the server writes over it.
const OVERWRITTEN: [&str; 1] = ["_meta.json"];
/// In any case. The first that a skill has is its manifest.
const MANIFESTS: [&str; 2] = [MANIFEST_FILE, "skills.md"];

static REGISTRY: Registry = Registry {
    name: "ClawHub",
    default_url: "https://clawhub.ai",
    download_hosts: &[],
    forms: "[@owner/]slug[@version] or its https URL",
    explain: |status| match status {
        403 => Some("the skill is blocked as malicious, or hidden; do not install it another way"),
        404 => Some("there is no such skill or version; check the spelling"),
        409 => Some("the slug is ambiguous, or its source incomplete; name it as @owner/slug"),
        410 => Some("the skill or this version was removed; choose another"),
        423 => Some("its security scan has not finished; try again in a few minutes"),
        _ => None,
    },
    throttles_with_403: false,
};

pub struct ClawHub;

impl Connector for ClawHub {
    fn registry(&self) -> &'static Registry {
        &REGISTRY
    }

    fn fetch(
        &self,
        source: &str,
        pin: &Pin,
        sources: &Sources,
        unpacker: &dyn Unpacker,
    ) -> Option<Result<Download>> {
        let own_host = sources.server(&REGISTRY).ok()?.base.host_str()?;
        let wanted = Wanted::of_page(source, own_host).or_else(|| Wanted::parse(source))?;
        let version = wanted.version.or_else(|| word(pin.version.as_ref()?.as_str()));
        Some(Wanted { version, ..wanted }.fetch(pin, sources, unpacker))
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

#[derive(Deserialize)]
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
    security: Option<Security>,
}

#[derive(Deserialize)]
struct Security {
    status: Option<String>,
}

impl Detail {
    fn is_suspicious(&self) -> Result<bool, Failure> {
        let Some(moderation) = &self.moderation else { return Ok(false) };
        if moderation.is_malware_blocked == Some(true) {
            return Err(malicious());
        }
        Ok(moderation.is_suspicious == Some(true))
    }
}

impl Version {
    fn is_suspicious(&self) -> Result<bool, Failure> {
        match self.security.as_ref().and_then(|it| it.status.as_deref()) {
            Some("malicious") => Err(malicious()),
            status => Ok(status == Some("suspicious")),
        }
    }

    fn into_list(self) -> Result<FileList, Failure> {
        let named = |name: &&str| self.files.iter().find(|it| it.path.eq_ignore_ascii_case(name));
        let manifest = MANIFESTS.iter().find_map(named).map(|file| file.path.clone());
        // Without one at the top, the files around a deeper one would belong to no skill.
        let manifest = manifest.ok_or_else(|| Finding::new(rule!("download.no-skill")))?;
        if !manifest.eq_ignore_ascii_case(MANIFEST_FILE) {
            tracing::info!("{manifest} is taken as {MANIFEST_FILE}, the name that agents look for");
        }
        Ok(FileList {
            files: self.files.into_iter().map(|file| (file.path, file.sha256)).collect(),
            added: ADDED.map(String::from).into(),
            overwritten: OVERWRITTEN.map(String::from).into(),
            manifest,
        })
    }
}

fn malicious() -> Failure {
    Failure::gone("ClawHub has blocked the skill as malicious; do not install it another way")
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

    fn of_page(source: &str, own_host: &str) -> Option<Self> {
        let is_bare = source.split_once('/').is_some_and(|(host, _)| WEB_HOSTS.contains(&host));
        let url = Url::parse(&format!("{}{source}", if is_bare { "https://" } else { "" })).ok()?;
        let host = url.host_str().filter(|_| url.scheme() == "https")?;
        let (owner, slug) = match url.path().trim_matches('/').split('/').collect::<Vec<_>>()[..] {
            [owner, "skills", slug] if WEB_HOSTS.contains(&host) || host == own_host => {
                (owner, slug)
            }
            // On a host that serves GitHub's API too, this form is a repository.
            [owner, slug] if WEB_HOSTS.contains(&host) => (owner, slug),
            _ => return None,
        };
        let version = url.query_pairs().find(|(key, _)| key == "version").map(|(_, it)| it);
        let owner = word(owner.trim_start_matches('@'))?;
        let slug = word(slug)?;
        Self::parse(&format!("@{owner}/{slug}@{}", version.as_deref().unwrap_or("latest")))
    }

    fn fetch(self, pin: &Pin, sources: &Sources, unpacker: &dyn Unpacker) -> Result<Download> {
        let server = sources.server(&REGISTRY)?;
        let client = &sources.client;
        let is_pinned = self.version.is_some();
        let detail: Detail =
            client.json(server, &self.url(server, &["skills", self.slug.as_str()]))?;
        let suspicious = detail.is_suspicious()?;
        let latest = detail.latest_version.as_ref().map(|it| it.version.clone());
        let found = self.resolve(detail)?;
        let slug = found.slug.as_str();
        let version = found.version.as_ref().map(Plain::as_str);

        let mut url = found.url(server, &["download"]);
        url.query_pairs_mut().append_pair("slug", slug);
        url.query_pairs_mut().extend_pairs(version.map(|version| ("version", version)));
        let archive = client.archive(server, &url)?;
        let listing = Listing {
            owner: found.owner.clone(),
            slug: Some(found.slug.clone()),
            suspicious,
            ..server.listing()?
        };

        if archive.trim_ascii_start().starts_with(b"{") {
            let unpinnable = "the skill is kept on GitHub and has no versions; drop the @version";
            ensure!(!is_pinned, Failure::because(unpinnable));
            let HandOff { repo, commit, path } = client::parse(server, &archive)?;
            let commit = pin.commit.as_ref().map_or(commit.as_str(), Plain::as_str);
            return github::at_commit(sources, unpacker, &repo, commit, &path, listing);
        }
        let version = version.ok_or_else(|| {
            Failure::because("ClawHub names no version, so the files cannot be checked; pin one")
        })?;
        let listed: VersionDetail =
            client.json(server, &found.url(server, &["skills", slug, "versions", version]))?;
        // The skill's own marks are about its latest version, and reflect the moderators' final decision.
        let is_earlier = latest.as_deref() != Some(version);
        let suspicious = (is_earlier && listed.version.is_suspicious()?) || suspicious;
        let wanted = Selection::Listed(listed.version.into_list()?);
        Ok(Download {
            folder: Archive::new(slug, archive, unpacker).open(&wanted)?,
            listing: Listing { version: found.version, suspicious, ..listing },
            altered: vec![],
        })
    }

    /// Fills in what the user left open, so that every later request is about the same files.
    fn resolve(self, detail: Detail) -> Result<Self, Failure> {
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
