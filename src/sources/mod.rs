//! Registry connectors. They find and download an archive; only a worker opens it.
//!
//! A new registry is one file that implements `Connector`, and its entry in `CONNECTORS`.

mod archive;
mod clawhub;
mod client;
mod github;
mod guard;
pub mod relay;
mod throttle;
mod web;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::header::HeaderValue;
use serde::{Deserialize, Serialize};
use url::Url;

use self::archive::Archive;
pub use self::archive::Unpacker;
use self::client::Client;
use self::guard::Guard;
pub use self::guard::is_public;
use crate::http;
use crate::skill::{Entry, Finding, Listing, Plain, Rules, SkillName, Snapshot};

/// The first to recognise a source serves it.
const CONNECTORS: &[&dyn Connector] = &[&clawhub::ClawHub, &github::GitHub];

trait Connector {
    fn registry(&self) -> &'static Registry;

    /// `None` if `source` is not written in one of this registry's forms.
    fn fetch(
        &self,
        source: &str,
        pin: &Pin,
        sources: &Sources,
        unpacker: &dyn Unpacker,
    ) -> Option<Result<Download>>;
}

pub struct Registry {
    /// As in the settings `VAULT_SKILLS_<NAME>_URL` and `VAULT_SKILLS_<NAME>_TOKEN`.
    pub name: &'static str,
    default_url: &'static str,
    /// Where the default server sends downloads.
    download_hosts: &'static [&'static str],
    /// How a source is written, for the user who wrote something else.
    forms: &'static str,
    /// What a status means here, and what to do about it.
    explain: fn(u16) -> Option<&'static str>,
    /// A 403 that names a wait is a rate limit, as a 429 is everywhere.
    throttles_with_403: bool,
}

impl Registry {
    /// Absent for an address that is no registry's.
    fn token_variable(&self) -> Option<String> {
        let name = self.name.to_uppercase();
        (!self.default_url.is_empty()).then(|| format!("VAULT_SKILLS_{name}_TOKEN"))
    }
}

/// What the operator set for one registry.
pub struct Account {
    pub url: Option<String>,
    pub token: Option<String>,
}

/// Which commit or version of a source to take, where the source itself leaves that open.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    pub commit: Option<Plain>,
    pub version: Option<Plain>,
}

/// What the operator's list asks of one source.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub source: String,
    pub pin: Pin,
    /// A source that serves each skill apart need send no others. If empty, all are wanted.
    pub skills: Vec<SkillName>,
}

#[derive(Clone)]
pub struct Settings {
    pub allow_hosts: Vec<String>,
    pub allow_private: bool,
    /// For one request, with its redirects and its body.
    pub timeout: Duration,
}

pub struct Download {
    pub listing: Listing,
    /// All that a clone or an install would give.
    pub folder: Snapshot,
    /// Files of `folder` as the registry's archive has them, where that is otherwise.
    altered: Vec<Entry>,
}

impl Download {
    /// What an installer that takes the archive would get, if it has text that `folder` has not.
    /// A scan answers for that too.
    pub fn as_archived(&self) -> Option<Snapshot> {
        let in_archive = |entry: &Entry| {
            self.altered.iter().find(|it| it.path == entry.path).unwrap_or(entry).clone()
        };
        (!self.altered.is_empty()).then(|| Snapshot {
            name: self.folder.name.clone(),
            is_folder: true,
            entries: self.folder.entries.iter().map(in_archive).collect(),
        })
    }
}

/// The registry, the network, a guard or a check said no. Any other error is wrong usage.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
#[error("{message}")]
pub struct Failure {
    message: String,
    status: Option<u16>,
    /// The source no longer has it, as opposed to being out of reach.
    pub is_gone: bool,
}

impl Failure {
    pub fn because(message: impl ToString) -> Self {
        Self { message: message.to_string(), status: None, is_gone: false }
    }

    pub fn gone(message: impl ToString) -> Self {
        Self { is_gone: true, ..Self::because(message) }
    }
}

impl From<Finding> for Failure {
    fn from(finding: Finding) -> Self {
        let rule = Rules::builtin().get(&finding.rule);
        let (title, advice) = rule.map_or(("", ""), |rule| (&rule.title, &rule.advice));
        let parts = [title, finding.file.as_str(), finding.detail.as_str()];
        let cause: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let message = format!("{} [{}]. {advice}", cause.join(": "), finding.rule);
        let is_gone =
            [rule!("download.no-skill"), rule!("package.no-skill")].contains(&&finding.rule);
        Self { is_gone, ..Self::because(message) }
    }
}

/// A registry as it is configured.
struct Server {
    registry: &'static Registry,
    base: Url,
    token: Option<HeaderValue>,
}

impl Server {
    fn new(registry: &'static Registry, account: Account) -> Result<Self> {
        let name = registry.name;
        // Not quoted: a mistyped URL may hold a password.
        let base = Url::parse(account.url.as_deref().unwrap_or(registry.default_url))
            .with_context(|| format!("the {name} URL is not valid"))?;
        ensure!(base.scheme() == "https", "the {name} URL must begin with https://");
        ensure!(
            base.username().is_empty() && base.password().is_none() && base.query().is_none(),
            "the {name} URL takes no credentials or query; set VAULT_SKILLS_{}_TOKEN",
            name.to_uppercase()
        );
        let token = account.token.map(|token| http::bearer(token.trim())).transpose();
        let token = token.with_context(|| format!("the {name} token cannot go in a header"))?;
        Ok(Self { registry, base, token })
    }

    fn hosts(&self) -> impl Iterator<Item = &str> {
        let is_default = self.base.as_str().trim_end_matches('/') == self.registry.default_url;
        let downloads = if is_default { self.registry.download_hosts } else { &[] };
        downloads.iter().copied().chain(self.base.host_str())
    }

    /// Each of `parts` is escaped, so none can change the route.
    fn url<'a>(&self, parts: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.base.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(parts);
        }
        url
    }

    fn listing(&self) -> Result<Listing> {
        Ok(Listing::at(Plain::try_from(self.base.authority().to_owned())?))
    }
}

pub struct Sources {
    servers: Vec<Server>,
    client: Client,
    settings: Settings,
}

impl Sources {
    pub fn new(
        settings: &Settings,
        account: impl Fn(&Registry) -> Result<Account>,
    ) -> Result<Self> {
        let registries = CONNECTORS.iter().map(|connector| connector.registry());
        let servers = registries.map(|registry| Server::new(registry, account(registry)?));
        let servers = servers.collect::<Result<Vec<_>>>()?;
        let extra = settings.allow_hosts.iter().map(String::as_str);
        let hosts = servers.iter().flat_map(Server::hosts).chain(extra);
        let client = Client::new(Guard::new(hosts, settings.allow_private)?, settings.timeout)?;
        Ok(Self { servers, client, settings: settings.clone() })
    }

    /// For one pass over a list, in which several skills of one repository cost one download.
    pub fn remembering_answers(self) -> Self {
        Self { client: self.client.remembering(), ..self }
    }

    /// Also takes any HTTPS address, which only the operator's own list may name.
    pub fn fetch_listed(
        &self,
        request: &Request,
        unpacker: &dyn Unpacker,
    ) -> Result<(Listing, Snapshot), Failure> {
        let Request { source, pin, skills } = request;
        let fetched = match CONNECTORS.iter().find_map(|it| it.fetch(source, pin, self, unpacker)) {
            Some(download) => download.map(|it| (it.listing, it.folder)),
            None if source.starts_with("https://") => web::fetch(source, skills, &self.settings),
            None => Err(self.not_a_source(&[web::FORMS, "./path for a folder"])),
        };
        fetched.map_err(|error| {
            error.downcast().unwrap_or_else(|error| Failure::because(format!("{error:#}")))
        })
    }

    pub fn fetch(&self, source: &str, unpacker: &dyn Unpacker) -> Result<Download> {
        let pin = Pin::default();
        let outcome = CONNECTORS.iter().find_map(|it| it.fetch(source, &pin, self, unpacker));
        outcome.unwrap_or_else(|| Err(self.not_a_source(&[])))
    }

    fn not_a_source(&self, more_forms: &[&str]) -> anyhow::Error {
        let registries = self.servers.iter().map(|server| server.registry);
        let forms = registries.map(|it| format!("{} for {}", it.forms, it.name));
        let forms: Vec<_> = forms.chain(more_forms.iter().map(ToString::to_string)).collect();
        anyhow!("that is not a source. Write {}", forms.join("; or "))
    }

    fn server(&self, registry: &Registry) -> Result<&Server> {
        let found = self.servers.iter().find(|server| server.registry.name == registry.name);
        found.with_context(|| format!("{} is not among the connectors", registry.name))
    }
}

/// An owner, slug, repository or version: one harmless part of a URL's path.
fn word(text: &str) -> Option<Plain> {
    let fits = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte));
    Plain::try_from(text.to_owned()).ok().filter(|_| fits && !matches!(text, "." | ".."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_download_host_is_allowed_only_with_its_own_registry() {
        let hosts = |url: Option<&str>| {
            let account = Account { url: url.map(String::from), token: None };
            let server = Server::new(github::GitHub.registry(), account).unwrap();
            server.hosts().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(hosts(None), "codeload.github.com api.github.com");
        assert_eq!(hosts(Some("https://git.example/api/v3")), "git.example");
    }
}
