//! GitHub: `owner/repo[/path][@ref]` or its URL, as a zip, so that no git hook can run.
//!
//! The ref is resolved to a commit. `tree.rs` lists what a clone would have, and `files.rs` takes
//! those files from the zip, and downloads any that it lacks.

mod api;
mod files;
mod tree;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use self::api::Api;
use super::{Connector, Download, Failure, Pin, Registry, Server, Sources, Unpacker, word};
use crate::skill::{Listing, MANIFEST_FILE, Plain, SafePath};

const WEB_HOSTS: [&str; 2] = ["github.com", "www.github.com"];
/// A URL does not show where a branch such as `fix/typo` ends, so each length is tried.
const MAX_REF_PARTS: usize = 4;
pub(super) const ENCODED_IN_A_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

static REGISTRY: Registry = Registry {
    name: "GitHub",
    default_url: "https://api.github.com",
    download_hosts: &["codeload.github.com"],
    forms: "owner/repo[/path][@ref] or its https URL",
    explain: |status| match status {
        403 => Some("the rate limit is spent, or access denied; set VAULT_SKILLS_GITHUB_TOKEN"),
        404 => Some(
            "there is no such repository or ref; check the spelling (a ClawHub skill begins \
             with @), and for a private one set VAULT_SKILLS_GITHUB_TOKEN",
        ),
        409 => Some("the repository is empty; choose another"),
        410 | 451 => Some("the repository was taken down; choose another"),
        422 => Some("there is no such branch, tag or commit; check the ref"),
        _ => None,
    },
    throttles_with_403: true,
};

pub struct GitHub;

impl Connector for GitHub {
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
        let server = sources.server(&REGISTRY).ok()?;
        Some(Wanted::parse(source, server.base.host_str()?)?.fetch(pin, server, sources, unpacker))
    }
}

#[derive(Debug, PartialEq)]
struct Wanted {
    repository: Plain,
    /// Each way to read the source as a ref and a path. Git lets only one of them exist.
    readings: Vec<(String, Option<SafePath>)>,
}

impl Wanted {
    fn parse(source: &str, own_host: &str) -> Option<Self> {
        let source = match source.starts_with("github.com/") {
            true => &format!("https://{source}"),
            false => source,
        };
        if source.contains("://") {
            let url = Url::parse(source).ok().filter(|url| url.scheme() == "https")?;
            url.host_str().filter(|&host| WEB_HOSTS.contains(&host) || host == own_host)?;
            return Self::of_page(&percent_decode_str(url.path()).decode_utf8().ok()?);
        }
        // An @ that begins a folder's name is part of the path.
        let at = source.match_indices('@').find(|&(at, _)| !source[..at].ends_with('/'));
        let (place, reference) =
            at.map_or((source, "HEAD"), |(at, _)| (&source[..at], &source[at + 1..]));
        let parts: Vec<&str> = place.trim_end_matches('/').split('/').collect();
        let [owner, name, path @ ..] = parts.as_slice() else { return None };
        Some(Self {
            repository: repository(owner, name)?,
            readings: vec![reading(reference, path)?],
        })
    }

    fn of_page(page: &str) -> Option<Self> {
        let parts: Vec<&str> = page.trim_matches('/').split('/').collect();
        let [owner, name, rest @ ..] = parts.as_slice() else { return None };
        let readings = match rest {
            [] => vec![reading("HEAD", &[])?],
            ["tree" | "blob", rest @ ..] if !rest.is_empty() => {
                let splits = (1..=rest.len().min(MAX_REF_PARTS)).map(|at| rest.split_at(at));
                let readings = splits.map(|(reference, path)| reading(&reference.join("/"), path));
                readings.collect::<Option<_>>()?
            }
            _ => return None,
        };
        Some(Self { repository: repository(owner, name)?, readings })
    }

    fn fetch(
        self,
        pin: &Pin,
        server: &Server,
        sources: &Sources,
        unpacker: &dyn Unpacker,
    ) -> Result<Download> {
        let repository = self.repository.as_str();
        let api = Api { client: &sources.client, server, repository };
        let mut failure = Failure::because("the source names no ref");
        for (reference, path) in &self.readings {
            let pinned =
                pin.commit.as_ref().filter(|_| !is_commit(reference)).map(Plain::to_string);
            let commit = match pinned {
                // Its branch may have been deleted since.
                Some(pinned) if self.readings.len() == 1 => Ok(pinned),
                pinned => api.commit(reference).map(|latest| pinned.unwrap_or(latest)),
            };
            match commit {
                Ok(commit) => {
                    // A branch can be named after a commit.
                    if is_commit(reference) && !commit.eq_ignore_ascii_case(reference) {
                        let moved = "GitHub answered with another commit than the one pinned";
                        return Err(Failure::because(moved).into());
                    }
                    let path = path.as_ref().map_or("", SafePath::as_str);
                    let listing = server.listing()?;
                    return at_commit(sources, unpacker, repository, &commit, path, listing);
                }
                Err(unknown) if matches!(unknown.status, Some(404 | 422)) => failure = unknown,
                Err(other) => return Err(other.into()),
            }
        }
        Err(failure.into())
    }
}

/// Downloads `path` of a commit, and adds them to `listing`. Another registry may have named them.
pub fn at_commit(
    sources: &Sources,
    unpacker: &dyn Unpacker,
    full_name: &str,
    commit: &str,
    path: &str,
    listing: Listing,
) -> Result<Download> {
    let malformed = |what| Failure::because(format!("the registry named a malformed {what}"));
    let (owner, name) = full_name.split_once('/').unwrap_or_default();
    let repository = repository(owner, name).ok_or_else(|| malformed("repository"))?;
    let commit = word(commit).filter(|_| is_commit(commit)).ok_or_else(|| malformed("commit"))?;
    let path = Some(path.trim_end_matches('/')).filter(|path| !matches!(*path, "" | "."));
    let asked = path.map(SafePath::new).transpose().map_err(|_| malformed("path"))?;
    let last_part = path.and_then(|path| path.rsplit('/').next());
    let name = listing.slug.as_ref().map(Plain::as_str).or(last_part).unwrap_or(name);

    let server = sources.server(&REGISTRY)?;
    let api = Api { client: &sources.client, server, repository: repository.as_str() };
    let part = tree::part(&api, commit.as_str(), asked.as_ref())?;
    // Where the files are, so that a link cannot lend them the trust that its own folder has.
    let recorded = part.path.as_ref().map(|it| utf8_percent_encode(it.as_str(), ENCODED_IN_A_PATH));
    let recorded =
        recorded.map(|it| Plain::try_from(it.to_string())).transpose().map_err(|_| {
            Failure::because("the path is too long to record; fetch the folder above it")
        })?;
    let (folder, altered) = files::download(&api, commit.as_str(), part, name, unpacker)?;
    let repository = Some(repository);
    let commit = Some(commit);
    Ok(Download {
        listing: Listing { repository, commit, path: recorded, ..listing },
        folder,
        altered,
    })
}

fn repository(owner: &str, name: &str) -> Option<Plain> {
    let owner = word(owner)?;
    let name = word(name.strip_suffix(".git").unwrap_or(name))?;
    format!("{owner}/{name}").try_into().ok()
}

/// A path to a `SKILL.md` stands for its folder.
fn reading(reference: &str, path: &[&str]) -> Option<(String, Option<SafePath>)> {
    SafePath::new(reference).ok()?;
    let folder = match path {
        [folder @ .., file] if file.eq_ignore_ascii_case(MANIFEST_FILE) => folder,
        _ => path,
    };
    let folder = (!folder.is_empty()).then(|| SafePath::new(&folder.join("/")));
    Some((reference.to_owned(), folder.transpose().ok()?))
}

fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(source: &str) -> Option<String> {
        let wanted = Wanted::parse(source, "git.example")?;
        let readings = wanted.readings.iter().map(|(reference, path)| {
            format!(" {reference}:{}", path.as_ref().map_or("", SafePath::as_str))
        });
        Some(format!("{}{}", wanted.repository, readings.collect::<String>()))
    }

    #[test]
    fn reads_each_form() {
        for (source, expected) in [
            ("ann/kit", "ann/kit HEAD:"),
            ("ann/kit/a/b/", "ann/kit HEAD:a/b"),
            ("ann/kit/@team/b@fix/typo", "ann/kit fix/typo:@team/b"),
            ("ann/kit/a/SKILL.md@pdf@1.0", "ann/kit pdf@1.0:a"),
            ("github.com/ann/kit/", "ann/kit HEAD:"),
            ("https://git.example/ann/kit.git", "ann/kit HEAD:"),
            ("https://github.com/ann/kit/tree/v1/a%20b?tab=x#top", "ann/kit v1:a b v1/a b:"),
            ("https://github.com/ann/kit/blob/v1/SKILL.md", "ann/kit v1: v1/SKILL.md:"),
        ] {
            assert_eq!(read(source).as_deref(), Some(expected), "{source}");
        }
    }

    #[test]
    fn takes_nothing_that_could_change_the_route() {
        for source in [
            "ann/..",
            "ann/kit/../x",
            "ann/kit@../../x",
            "ann/kit@",
            "ann/kit?x",
            "/tmp/skill",
            "./skill",
            "http://github.com/ann/kit",
            "https://github.com.other.example/ann/kit",
            "https://github.com/ann/kit/issues/1",
            "https://github.com/ann/kit/tree/v1/..%2F..%2Fx",
        ] {
            assert_eq!(read(source), None, "{source}");
        }
    }
}
