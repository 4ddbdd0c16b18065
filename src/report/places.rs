//! Where a finding lies in the repository, and what tells it from every other as lines move.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use regex::Regex;

use crate::scanner::policy::{Evidence, Report};
use crate::skill::{Digest, Entry, MANIFEST_FILE, Snapshot, Span};

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
/// 128 bits, so that nobody can make a harmful line that passes for an accepted one.
const FINGERPRINT_DIGITS: usize = 32;

/// One package's report, with the place of each of its findings.
pub struct PlacedReport {
    pub report: Report,
    pub places: Vec<Placed>,
}

pub struct Placed {
    pub uri: String,
    /// Absent where a viewer could open no such line, as inside an archive.
    pub span: Option<Span>,
    pub fingerprint: String,
}

pub struct Places {
    root: PathBuf,
}

impl Places {
    /// Paths are told from the top of the repository around the working folder, if there is one.
    pub fn here() -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let top = here.ancestors().find(|folder| folder.join(".git").exists());
        Self { root: top.unwrap_or(&here).to_owned() }
    }

    /// One for each finding. `path` is the package's folder or file, unless it was downloaded.
    pub fn of(
        &self,
        path: Option<&Path>,
        report: &Report,
        original: Option<&Snapshot>,
    ) -> Vec<Placed> {
        let member = report.source.as_str().split_once("!/").map_or("", |(_, member)| member);
        let member = if report.collection.is_some() { member } else { "" };
        let mut seen = HashMap::new();
        let mut digests = HashMap::new();
        let mut place = |finding: &'_ Evidence| {
            let name = finding.file.as_str().split("!/").next().unwrap_or_default();
            let manifest = report.package.as_ref().map_or(MANIFEST_FILE, |it| it.manifest.as_str());
            let shown = if name.is_empty() { manifest } else { name };
            let entry = original.and_then(|original| entry(original, shown));
            let shown = entry.and_then(|it| str::from_utf8(&it.path).ok()).unwrap_or(shown);
            let (uri, has_lines) = match path {
                Some(folder) if folder.is_dir() => (self.uri(&folder.join(shown)), true),
                Some(file) => (self.uri(file), !Snapshot::is_archive_name(&file.to_string_lossy())),
                None => {
                    (encode(&Path::new(if member == "." { "" } else { member }).join(shown)), true)
                }
            };
            let bytes = (!quotes_its_line(finding)).then(|| {
                let of_file =
                    || entry.filter(|_| !name.is_empty()).map(|it| Digest::of(it.node.content()));
                *digests.entry(name.to_owned()).or_insert_with(|| of_file().or(report.digest))
            });
            let bytes = bytes.flatten().map(String::from).unwrap_or_default();
            let identity = identity(finding, [&uri, member, &bytes]);
            let count: &mut usize = seen.entry(identity).or_default();
            *count += 1;
            let fingerprint = format!("{}:{count}", &identity.to_string()[..FINGERPRINT_DIGITS]);
            let span = finding.span.filter(|_| has_lines && name == finding.file.as_str());
            Placed { uri, span, fingerprint }
        };
        report.findings.iter().map(&mut place).collect()
    }

    /// Code scanning shows nothing for a path that passes through a link.
    fn uri(&self, file: &Path) -> String {
        let real = file.canonicalize().ok().filter(|real| real.starts_with(&self.root));
        let file = real.or_else(|| std::path::absolute(file).ok()).unwrap_or(file.to_owned());
        match file.strip_prefix(&self.root) {
            Ok(below) if below != Path::new("") => encode(below),
            _ => format!("file://{}", encode(&file)),
        }
    }
}

/// A worker calls the manifest `SKILL.md` however the file is spelt.
fn entry<'a>(original: &'a Snapshot, name: &str) -> Option<&'a Entry> {
    let entries = &original.entries;
    let exact = entries.binary_search_by(|entry| entry.path.as_slice().cmp(name.as_bytes()));
    let near = || entries.iter().find(|entry| entry.path.eq_ignore_ascii_case(name.as_bytes()));
    exact.ok().map(|index| &entries[index]).or_else(near)
}

/// Otherwise what was found could change unseen, so the whole file is part of its identity.
fn quotes_its_line(finding: &Evidence) -> bool {
    let excerpt = finding.excerpt.as_str();
    let is_cut = excerpt.starts_with('…') || excerpt.ends_with('…');
    finding.span.is_some() && !excerpt.is_empty() && !is_cut && !excerpt.contains("****")
}

fn identity(finding: &Evidence, context: [&str; 3]) -> Digest {
    static CITED_LINE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r":\d+\)").expect("the pattern is valid"));
    let detail = CITED_LINE.replace_all(finding.detail.as_str(), ")");
    let own = [finding.rule.as_str(), finding.file.as_str(), finding.excerpt.as_str()];
    Digest::of_parts(own.into_iter().chain([finding.severity.as_str(), &detail]).chain(context))
}

fn encode(path: &Path) -> String {
    percent_encode(path.as_os_str().as_encoded_bytes(), ENCODED).to_string()
}
