//! Packages that are not skills. An adapter reads what one host would make of the files; the
//! files themselves go to the same engine as a skill's.
//!
//! A new kind is one file with a `read` function, its entry in `ADAPTERS`, and the file name
//! that marks it in `skill/packages.rs`.

mod claude_marketplace;
mod claude_plugin;
mod hooks;
mod openclaw;
mod opencode;
mod repository;
mod survey;

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

pub(super) use self::claude_marketplace::local_source;
use self::survey::Survey;
pub(super) use self::survey::parse as parse_settings;
use crate::skill::{Delivery, Finding, PackageKind, SkillName};
use crate::worker::document::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::path::folders_above;

/// One folder often serves several hosts, so all of them read it. The first to know it names it.
const ADAPTERS: &[fn(&mut Survey) -> Option<Label>] =
    &[openclaw::read, claude_plugin::read, claude_marketplace::read, opencode::read];

/// What a package says of itself.
#[derive(Debug)]
pub struct Declared {
    pub kind: PackageKind,
    /// The path of the file that stands for the whole.
    pub manifest: String,
    /// From the manifest, or else the README's first paragraph.
    pub description: String,
    pub readme: Option<String>,
    pub starts: Vec<Start>,
    /// The files whose hooks and servers are all among `starts`.
    pub listed: BTreeSet<String>,
    /// Apart from the package's own: these quote a line, so they wait until credentials are known.
    pub faults: Vec<Finding>,
}

/// Something that the host runs or connects to by itself.
#[derive(Debug)]
pub struct Start {
    /// Such as `hook:Stop:make lint`.
    pub summary: String,
    /// As a shell would be given it.
    pub command: Option<String>,
    pub file: String,
    pub place: Range<usize>,
}

struct Label {
    kind: PackageKind,
    manifest: String,
    name: Option<String>,
    description: Option<String>,
}

impl Label {
    fn of(kind: PackageKind, manifest: &str, fields: &Value) -> Self {
        let field = |key: &str| fields[key].as_str().map(str::to_owned);
        let name = field("id").or_else(|| field("name"));
        Self { kind, manifest: manifest.to_owned(), name, description: field("description") }
    }
}

/// Also gives each document the role that it has in a package.
pub fn declare(
    documents: &mut [Document],
    folder: &str,
    delivery: Delivery,
) -> Option<(SkillName, Declared)> {
    let mut survey = Survey::new(documents);
    let labels: Vec<Label> = ADAPTERS.iter().filter_map(|read| read(&mut survey)).collect();
    hooks::usual_files(&mut survey);
    let project = repository::read(&mut survey);
    // A vault delivers no other kind, whichever hosts the plugin also serves.
    let is_wanted =
        |it: &&Label| delivery == Delivery::AsIs || it.kind == PackageKind::ClaudePlugin;
    let label = labels.iter().find(is_wanted).unwrap_or(&project);

    let names = [label.name.as_deref(), project.name.as_deref(), Some(folder), Some("package")];
    let name = names.into_iter().flatten().find_map(SkillName::slug)?;
    let readme = repository::readme(&survey).map(|readme| readme.path.clone());
    let Survey { starts, listed, faults, prompts, .. } = survey;
    let declared = Declared {
        kind: label.kind,
        manifest: label.manifest.clone(),
        description: label.description.clone().or(project.description.clone()).unwrap_or_default(),
        readme,
        starts,
        listed,
        faults,
    };

    mark_prompts(documents, &prompts);
    Some((name, declared))
}

/// A plugin manifest in a skill brings the skill's commands and agents to life.
pub fn mark_prompts_of_a_plugin(documents: &mut [Document]) {
    let mut survey = Survey::new(documents);
    if claude_plugin::read(&mut survey).is_some() {
        let prompts = survey.prompts;
        mark_prompts(documents, &prompts);
    }
}

/// The host loads the Markdown at or below each of `prompts` as it does a `SKILL.md`.
fn mark_prompts(documents: &mut [Document], prompts: &BTreeSet<String>) {
    for document in documents {
        let below = |prompts: &String| {
            let mut places = folders_above(&document.path).chain([document.path.as_str()]);
            places.any(|place| place.eq_ignore_ascii_case(prompts))
        };
        let is_markdown = matches!(document.text(), Some((Format::Markdown, _)));
        if document.role == Role::Resource && is_markdown && prompts.iter().any(below) {
            document.role = Role::Manifest;
        }
    }
}
