//! The requests that are made about one repository.

use url::Url;

use super::tree;
use crate::skill::{Finding, GitFile};
use crate::sources::client::{self, Client};
use crate::sources::{Failure, Server};

/// GitHub cuts a list short at 100,000 entries or 7 MB, and its JSON comes on top of that.
const MAX_TREE_BYTES: u64 = 32_000_000;

pub struct Api<'a> {
    pub client: &'a Client,
    pub server: &'a Server,
    /// `owner/repo`.
    pub repository: &'a str,
}

impl Api<'_> {
    pub fn commit(&self, reference: &str) -> Result<String, Failure> {
        let url = self.url("commits", reference);
        let commit = self.client.answer(self.server, &url, "application/vnd.github.sha")?;
        Ok(String::from_utf8_lossy(commit.trim_ascii()).into_owned())
    }

    pub fn zip(&self, commit: &str) -> Result<Vec<u8>, Failure> {
        self.client.archive(self.server, &self.url("zipball", commit))
    }

    /// `id` is a commit's or a folder's.
    pub fn tree(&self, id: &str, recursive: bool) -> Result<tree::Answer, Failure> {
        let mut url = self.url("git/trees", id);
        url.set_query(recursive.then_some("recursive=1"));
        let accept = "application/vnd.github+json";
        client::parse(self.server, &self.client.up_to(MAX_TREE_BYTES, self.server, &url, accept)?)
    }

    /// The bytes that were committed, checked against their id.
    pub fn blob(&self, path: &str, file: &GitFile) -> Result<Vec<u8>, Failure> {
        let url = self.url("git/blobs", &file.id.to_string());
        let accept = "application/vnd.github.raw+json";
        let bytes = self.client.up_to(file.size as u64, self.server, &url, accept);
        let bytes =
            bytes.map_err(|cause| Failure::because(format!("cannot get {path}: {cause}")))?;
        if !file.id.names(&bytes) {
            let cause = "its bytes are not those of the commit";
            return Err(Finding::new(rule!("download.not-as-listed"))
                .in_file(path)
                .because(cause)
                .into());
        }
        Ok(bytes)
    }

    fn url(&self, kind: &str, name: &str) -> Url {
        let parts = ["repos", self.repository, kind, name];
        self.server.url(parts.into_iter().flat_map(|it| it.split('/')))
    }
}
