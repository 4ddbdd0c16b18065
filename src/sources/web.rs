//! A site of the operator's choosing: an archive, or a well-known index of skills.
//!
//! Neither keeps old versions, so a lock can only tell that the files have changed.

use anyhow::{Context, Result, ensure};
use percent_encoding::{percent_decode_str, utf8_percent_encode};
use serde::Deserialize;
use url::Url;

use super::client::{self, Client, MAX_ARCHIVE_BYTES};
use super::github::ENCODED_IN_A_PATH;
use super::{Failure, Guard, Registry, Server, Settings};
use crate::skill::{Digest, Entry, Listing, MANIFEST_FILE, Node, Plain, SkillName, Snapshot};

pub const FORMS: &str = "the https URL of an archive, or of a site with a well-known index";
const INDEX: &str = ".well-known/agent-skills/index.json";
/// Each costs a request.
const MAX_SKILLS: usize = 500;
/// Where github.com sends the downloads of its archives and releases.
const GITHUB_DOWNLOADS: [&str; 3] = [
    "codeload.github.com",
    "objects.githubusercontent.com",
    "release-assets.githubusercontent.com",
];

static SITE: Registry = Registry {
    name: "the site",
    default_url: "",
    download_hosts: &[],
    forms: FORMS,
    explain: |status| match status {
        401 | 403 => Some("it wants a login, and none is sent; add a copy of the files instead"),
        404 | 410 => Some("there is no such archive, skill or well-known index; check the address"),
        429 => Some("too many requests; try again later"),
        _ => None,
    },
    throttles_with_403: false,
};

#[derive(Deserialize)]
struct Index {
    skills: Vec<Offered>,
}

#[derive(Deserialize)]
struct Offered {
    name: String,
    #[serde(rename = "type")]
    kind: String,
    url: String,
    digest: String,
}

struct Site {
    server: Server,
    client: Client,
}

pub fn fetch(
    source: &str,
    skills: &[SkillName],
    settings: &Settings,
) -> Result<(Listing, Snapshot)> {
    let mut url = Url::parse(source).context("its address is not valid")?;
    let no_login = "an address may hold no login, since the list is shared";
    ensure!(url.username().is_empty() && url.password().is_none(), no_login);
    let is_an_archive = Snapshot::is_archive_name(url.path());
    if !is_an_archive && !url.path().ends_with(".json") {
        url.set_path(&format!("{}/{INDEX}", url.path().trim_end_matches('/')));
    }
    let host = url.host_str().unwrap_or_default();
    let downloads = GITHUB_DOWNLOADS.into_iter().filter(|_| host == "github.com");
    let hosts = settings.allow_hosts.iter().map(String::as_str).chain(downloads).chain([host]);
    let client = Client::new(Guard::new(hosts, settings.allow_private)?, settings.timeout)?;
    let site = Site { server: Server { registry: &SITE, base: url, token: None }, client };
    let files = if is_an_archive { site.archive()? } else { site.indexed(skills)? };
    Ok((site.listing()?, files))
}

impl Site {
    /// With its scheme, so that a file which someone has put on a registry's host cannot pass for
    /// one of that registry's skills.
    fn listing(&self) -> Result<Listing> {
        let url = &self.server.base;
        let path: Vec<u8> = percent_decode_str(url.path().trim_start_matches('/')).collect();
        let path =
            utf8_percent_encode(&String::from_utf8_lossy(&path), ENCODED_IN_A_PATH).to_string();
        let path = Plain::try_from(path).context("its address is too long to record")?;
        let registry = Plain::try_from(format!("https://{}", url.authority()))?;
        Ok(Listing { path: Some(path), ..Listing::at(registry) })
    }

    fn archive(&self) -> Result<Snapshot> {
        let url = &self.server.base;
        let name = url.path().rsplit('/').next().unwrap_or_default();
        let entries = vec![file(name, self.client.archive(&self.server, url)?)];
        Ok(Snapshot { name: name.into(), is_folder: false, entries })
    }

    /// A folder of skills, some of them still packed.
    fn indexed(&self, wanted: &[SkillName]) -> Result<Snapshot> {
        let json = self.client.answer(&self.server, &self.server.base, "application/json")?;
        let Index { skills } = client::parse(&self.server, &json)?;
        let mut offered: Vec<(SkillName, Offered)> =
            skills.into_iter().filter_map(|it| Some((SkillName::slug(&it.name)?, it))).collect();
        // A skill may call itself otherwise than the index does.
        if !wanted.is_empty() && wanted.iter().all(|it| offered.iter().any(|(name, _)| name == it))
        {
            offered.retain(|(name, _)| wanted.contains(name));
        }
        ensure!(
            offered.len() <= MAX_SKILLS,
            "it has over {MAX_SKILLS} skills; name some with --skill"
        );

        let mut entries: Vec<Entry> = Vec::new();
        let mut total = 0;
        for (name, skill) in offered {
            let path = match skill.kind.as_str() {
                "skill-md" => format!("{name}/{MANIFEST_FILE}"),
                // A worker goes by the content, whatever the ending.
                "archive" => format!("{name}.skill"),
                _ => continue,
            };
            if entries.iter().all(|it| it.path != path.as_bytes()) {
                let bytes = self.checked(&name, &skill)?;
                total += bytes.len() as u64;
                ensure!(
                    total <= MAX_ARCHIVE_BYTES,
                    "its skills are too large; name some with --skill"
                );
                entries.push(file(&path, bytes));
            }
        }
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Snapshot { name: "skills".into(), is_folder: true, entries })
    }

    fn checked(&self, name: &SkillName, skill: &Offered) -> Result<Vec<u8>, Failure> {
        let about =
            |cause: &dyn ToString| Failure::because(format!("{name}: {}", cause.to_string()));
        let url = self.server.base.join(&skill.url).map_err(|error| about(&error))?;
        let bytes = self.client.archive(&self.server, &url).map_err(|error| about(&error))?;
        match skill.digest.eq_ignore_ascii_case(&format!("sha256:{}", Digest::of(&bytes))) {
            true => Ok(bytes),
            false => Err(about(&"its SHA-256 is not the one that the index gives")),
        }
    }
}

fn file(path: &str, bytes: Vec<u8>) -> Entry {
    Entry { path: path.into(), node: Node::File { bytes, executable: false } }
}
