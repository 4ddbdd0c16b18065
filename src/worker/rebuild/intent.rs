//! All that is kept of a skill. What these types have no field for cannot survive.

use serde::Serialize;

use super::Removed;
use super::approved::{Approved, is_approved_plugin};
use super::body::Body;
use super::header::Header;
use super::markdown::Markdown;
use super::prose::{Inline, Prose};
use super::reword::{Pages, Paragraph};
use crate::sandbox::tasks::RebuildEvent;
use crate::skill::{Carrier, File, Finding, MANIFEST_FILE, SafePath, SkillName};
use crate::worker::context::Context;
use crate::worker::document::{Document, Role};
use crate::worker::package::{Package, name_of};
use crate::worker::path::{file_name, folder_of};
use crate::worker::rebuild::RebuildReporter;
use crate::worker::tables::TABLES;

const MANIFEST_TEMPLATE: &str = include_str!("../../../templates/SKILL.md.j2");

#[derive(Serialize)]
pub struct Intent {
    #[serde(rename = "files")]
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    path: String,
    executable: bool,
    #[serde(flatten)]
    body: Body,
}

impl Intent {
    pub fn parse(package: Package, context: &Context, reporter: &mut RebuildReporter) -> Self {
        let mut parts = Vec::new();
        package.changes.into_iter().for_each(|it| reporter.event(RebuildEvent::Removal(it)));
        let is_a_plugin = package.declared.is_some();
        for document in package.documents {
            let path = document.path.clone();
            let executable = document.executable;
            match document.role {
                Role::Member => {}
                Role::Litter if path.contains("!/") => {}
                role if role == Role::Litter
                    || (!is_a_plugin
                        && is_plugin_manifest(&path)
                        && !is_approved_plugin(&path)) =>
                {
                    reporter.removal(&path, Carrier::File, "");
                }
                _ => {
                    let name = skill_name(&document, &package.name, is_a_plugin);
                    let body = Body::of(document, name, context, reporter);
                    parts.push(Part { path, executable, body });
                }
            }
        }
        Self { parts }
    }

    /// Visits all running text that the agent may read: descriptions, headings and tables too.
    pub fn each_prose(&mut self, pages: &Pages, mut visit: impl FnMut(&str, &Prose)) {
        for Part { path, body, .. } in
            self.parts.iter_mut().filter(|it| !pages.is_material(&it.path))
        {
            if let Body::Manifest { header, .. } = body {
                visit(path, &Prose(vec![Inline::Words(header.description().into())]));
            }
            if let Body::Manifest { document, .. } | Body::Page { document, .. } = body {
                document.prose().into_iter().for_each(|(prose, _)| visit(path, prose));
            }
        }
    }

    /// Those of the Markdown that the agent loads, which are what the model level rewords.
    pub fn paragraphs(&mut self, pages: &Pages) -> Vec<Paragraph<'_>> {
        let mut all = Vec::new();
        for Part { path, body, .. } in &mut self.parts {
            let (document, is_always_loaded) = match body {
                Body::Manifest { document, approved, .. } if !approved.has_commands() => {
                    (document, true)
                }
                Body::Page { document, .. } if pages.is_loaded(path) => (document, false),
                _ => continue,
            };
            let file = path.as_str();
            let paragraphs = document.prose().into_iter().filter(|(_, is_paragraph)| *is_paragraph);
            all.extend(paragraphs.map(|(prose, _)| Paragraph { file, is_always_loaded, prose }));
        }
        all
    }

    pub fn render(self, reporter: &mut RebuildReporter) -> Result<(), Finding> {
        for Part { path, executable, body } in self.parts {
            let rebuilt = match &body {
                Body::Manifest { approved, .. } => approved.is_empty(),
                body => !matches!(body, Body::Checked(_)),
            };
            let bytes = match body {
                Body::Manifest { header, document, approved } => {
                    let text = render_manifest(&header, &document)
                        .map_err(|cause| not_equivalent(&path, cause))?;
                    defuse(&text, &approved, &mut |carrier, text| {
                        reporter.removal(&path, carrier, text)
                    })
                    .into()
                }
                Body::Page { frontmatter: Some(yaml), document } => {
                    format!("{}\n", format!("---\n{yaml}---\n\n{}", document.render()).trim_end())
                        .into()
                }
                Body::Page { frontmatter: None, document } => document.render().into(),
                Body::Rebuilt(bytes) | Body::Checked(bytes) => bytes,
            };
            let path = SafePath::new(&path).map_err(|cause| not_equivalent(&path, cause))?;
            reporter.event(RebuildEvent::File { path, file: File { bytes, executable }, rebuilt });
        }
        Ok(())
    }
}

/// That of the skill whose `SKILL.md` this is. A command or an agent has none.
fn skill_name(document: &Document, unit: &SkillName, is_in_a_plugin: bool) -> Option<SkillName> {
    let folder = folder_of(&document.path);
    let own = || match folder {
        "" if is_in_a_plugin => name_of(document, unit.as_str()),
        "" => None,
        _ => name_of(document, file_name(folder)),
    };
    (document.file_name() == MANIFEST_FILE).then(|| own().unwrap_or_else(|| unit.clone()))
}

fn render_manifest(header: &Header, document: &Markdown) -> Result<String, minijinja::Error> {
    let (header, body) = (header.as_yaml(), document.render());
    // A command may have no frontmatter, and then its first lines must not become some.
    if header.is_empty() && !body.trim_start().starts_with("---") {
        return Ok(body);
    }
    let context = minijinja::context! { header, body };
    minijinja::Environment::empty().render_str(MANIFEST_TEMPLATE, context)
}

/// Some agents run the text after any "!`" in a `SKILL.md`, even inside a code example.
pub fn defuse(text: &str, approved: &Approved, removed: Removed) -> String {
    let mut rest = text;
    let defuse_line = |line: &str| {
        let mut defused = String::new();
        let mut done = 0;
        for (at, _) in line.match_indices("!`").filter(|&(at, _)| !approved.begins(&rest[at..])) {
            defused.extend([&line[done..=at], " "]);
            done = at + 1;
        }
        defused.push_str(&line[done..]);
        rest = &rest[line.len()..];
        if defused.len() > line.len() {
            removed(Carrier::LoadTimeMarker, line);
        }
        defused
    };
    text.split_inclusive('\n').map(defuse_line).collect()
}

fn is_plugin_manifest(path: &str) -> bool {
    path.split('/').any(|part| {
        TABLES.self_running.plugin_folders.iter().any(|folder| part.eq_ignore_ascii_case(folder))
    })
}

pub fn not_equivalent(path: &str, cause: impl ToString) -> Finding {
    Finding::new(rule!("rebuild.not-equivalent")).in_file(path).because(cause)
}
