//! Getting every file of a part of a commit: from the zip, and one by one where that falls short.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use anyhow::{Result, ensure};

use super::api::Api;
use super::tree::Part;
use crate::skill::{
    Blobs, Entry, Finding, GitFile, GitFolder, Limits, SafePath, Selection, Snapshot,
};
use crate::sources::{Archive, Failure, Unpacker};

/// Each costs a request, and GitHub allows 60 an hour without a token and 5,000 with one.
const MAX_BLOBS: usize = 40;
const MAX_BLOBS_WITH_A_TOKEN: usize = 400;
/// How many paths a refusal names.
const MAX_NAMED: usize = 5;

type Files = BTreeMap<String, GitFile>;

/// The files of a clone, and those of them that the zip has with other bytes.
pub fn download(
    api: &Api,
    commit: &str,
    part: Part,
    name: &str,
    unpacker: &dyn Unpacker,
) -> Result<(Snapshot, Vec<Entry>)> {
    let Part { path, files, attributes } = part;
    refuse_unfit_paths(&files)?;
    refuse_oversize(&files, unpacker.limits())?;
    refuse_oversize(&attributes, unpacker.limits())?;
    let archive = Archive::new(name, api.zip(commit)?, unpacker);
    let mut singly = BlobDownloader::new(api);
    let attributes = singly.get(&attributes)?.into_values().collect();
    let folder = GitFolder { path: path.clone(), files: files.clone(), attributes };

    let found = archive.open(&Selection::Cloned { folder: folder.clone(), blobs: None })?;
    let lacking = lacking_in(&found, &files);
    if lacking.is_empty() {
        return Ok((found, vec![]));
    }
    drop(found);
    let blobs = Some(singly.get(&lacking)?);
    let mut altered = archive.open(&Selection::Archived { path })?.entries;
    altered.retain(|entry| lacking.contains_key(&*String::from_utf8_lossy(&entry.path)));
    let whole = archive.open(&Selection::Cloned { folder, blobs })?;
    let left_out = lacking_in(&whole, &files);
    ensure!(left_out.is_empty(), incomplete(&left_out, "the worker did not return them"));
    Ok((whole, altered))
}

fn lacking_in(found: &Snapshot, files: &Files) -> Files {
    let found: HashSet<&[u8]> = found.entries.iter().map(|entry| &entry.path[..]).collect();
    let lacking = files.iter().filter(|(path, _)| !found.contains(path.as_bytes()));
    lacking.map(|(path, file)| (path.clone(), file.clone())).collect()
}

/// Any other odd name is left to the inspection, which holds only the skill that has it.
fn refuse_unfit_paths(files: &Files) -> Result<(), Failure> {
    files.keys().try_for_each(|path| match SafePath::new(path) {
        Err(error) if error.escapes() => {
            Err(Finding::new(rule!("package.traversal")).in_file(path).because(error).into())
        }
        _ => Ok(()),
    })
}

/// By the listed sizes, which no single download may exceed.
fn refuse_oversize(files: &Files, limits: &Limits) -> Result<(), Failure> {
    let total = files.values().fold(0, |total, file| file.size.saturating_add(total));
    Err(match files.iter().find(|(_, file)| file.size > limits.file_bytes) {
        Some((path, _)) => Finding::limit("file_bytes", limits.file_bytes).in_file(path),
        None if files.len() > limits.drop_files => Finding::limit("drop_files", limits.drop_files),
        None if total > limits.drop_bytes => Finding::limit("drop_bytes", limits.drop_bytes),
        None => return Ok(()),
    }
    .into())
}

/// Downloads files one by one, within one allowance of requests and of time.
struct BlobDownloader<'a> {
    api: &'a Api<'a>,
    requests_left: usize,
    deadline: Instant,
}

impl<'a> BlobDownloader<'a> {
    fn new(api: &'a Api) -> Self {
        let requests_left =
            if api.server.token.is_some() { MAX_BLOBS_WITH_A_TOKEN } else { MAX_BLOBS };
        Self { api, requests_left, deadline: api.client.deadline() }
    }

    fn get(&mut self, files: &Files) -> Result<Blobs, Failure> {
        let distinct: BTreeMap<_, _> = files.iter().map(|it| (&it.1.id, it)).collect();
        let too_many = format!(
            "they would have to be downloaded one by one, which is done for {MAX_BLOBS} files, or \
             {MAX_BLOBS_WITH_A_TOKEN} with VAULT_SKILLS_GITHUB_TOKEN"
        );
        let left = self.requests_left.checked_sub(distinct.len());
        self.requests_left = left.ok_or_else(|| incomplete(files, &too_many))?;
        let blobs = distinct.into_values().map(|(path, file)| {
            if Instant::now() > self.deadline {
                let cause = "getting them one by one took longer than --fetch-timeout";
                return Err(incomplete(files, cause));
            }
            Ok((file.id.clone(), self.api.blob(path, file)?.into()))
        });
        blobs.collect()
    }
}

fn incomplete(files: &Files, cause: &str) -> Failure {
    let mut named: Vec<String> = files.keys().take(MAX_NAMED).cloned().collect();
    named
        .extend((files.len() > MAX_NAMED).then(|| format!("and {} more", files.len() - MAX_NAMED)));
    Finding::new(rule!("download.incomplete"))
        .because(format!("{}: {cause}", named.join(", ")))
        .into()
}
