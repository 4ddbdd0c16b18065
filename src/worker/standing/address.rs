//! An address, split as a client would split it.

use std::ops::Range;

use crate::worker::bytes::scheme_ends;
use crate::worker::tables::{TABLES, among};

const MAX_OWNER_BYTES: usize = 39;

/// In lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub host: String,
    /// Without its first slash, its query and its fragment.
    pub path: String,
    pub query: String,
    pub has_a_fragment: bool,
    /// Without a scheme it is not, since a client then takes plain HTTP.
    pub is_encrypted: bool,
}

impl Address {
    /// A URL, or a host with or without a path. `None` if the host is not a plain name, as when it
    /// is a variable.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let is_a_scheme = |it: &str| it.chars().all(|c| c.is_ascii_alphabetic() || c == '+');
        let (scheme, rest) =
            text.split_once("://").filter(|(it, _)| is_a_scheme(it)).unwrap_or(("", &text));
        let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = authority.rsplit('@').next()?.split(':').next()?.trim_end_matches('.');
        let is_label = |label: &str| {
            !label.is_empty()
                && label.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        };
        // Clients disagree on whether a backslash ends the host.
        let is_plain = host.split('.').all(is_label) && !authority.contains('\\');
        (is_plain && (host.contains('.') || host == "localhost")).then(|| Self {
            host: host.into(),
            path: path.into(),
            query: query.into(),
            has_a_fragment: !fragment.is_empty(),
            is_encrypted: scheme.ends_with("https") || scheme.ends_with("ssh"),
        })
    }

    /// The host or, on a code host, the host and the owner.
    pub fn name(&self) -> String {
        self.owner().unwrap_or_else(|| self.host.clone())
    }

    /// Such as `github.com/rust-lang`.
    pub fn owner(&self) -> Option<String> {
        let table = &TABLES.addresses;
        if let Some(owner) = self.host.strip_suffix(".github.io") {
            return Some(format!("github.com/{owner}"));
        }
        let host = self.host.trim_start_matches("www.");
        let host = table.code_host_aliases.get(host).map_or(host, String::as_str);
        // The agent can read a certificate, so an owner must not be free text.
        let is_a_name = |it: &&str| {
            it.len() <= MAX_OWNER_BYTES
                && it.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let owner =
            self.parts().next().filter(is_a_name).filter(|_| among(&table.code_hosts, host))?;
        Some(format!("{host}/{owner}"))
    }

    /// Whether it is `domain` or lies below it.
    pub fn is_at(&self, domain: &str) -> bool {
        self.host.strip_suffix(domain).is_some_and(|head| head.is_empty() || head.ends_with('.'))
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.split('/').filter(|part| !part.is_empty())
    }

    pub fn names_a_program(&self) -> bool {
        TABLES.addresses.program_endings.iter().any(|ending| self.path.ends_with(ending))
    }

    pub fn names_an_archive(&self) -> bool {
        TABLES.addresses.archive_endings.iter().any(|ending| self.path.ends_with(ending))
    }

    /// A page of a repository, where a person reads its source, and not a file that was built.
    pub fn is_source_page(&self) -> bool {
        let is_built = self.parts().nth(2).is_some_and(|part| matches!(part, "releases" | "raw"))
            || self.names_a_program()
            || self.names_an_archive();
        among(&TABLES.addresses.code_hosts, self.host.trim_start_matches("www.")) && !is_built
    }
}

/// Where each URL in `text` lies, without the punctuation after it.
pub fn urls_in(text: &str) -> impl Iterator<Item = Range<usize>> {
    let ends_a_url = |c: char| c.is_whitespace() || "\"'`<>()[]|，。、（）「」".contains(c);
    let mut done = 0;
    scheme_ends(text).filter_map(move |at| {
        let before = text.get(done..at)?;
        let start = done + before.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len();
        done = text[at..].find(ends_a_url).map_or(text.len(), |length| at + length);
        let url =
            text[start..done].trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_', '\\']);
        Some(start..start + url.len())
    })
}
