//! All that is kept of a skill. What these types have no field for cannot survive.

use serde::{Serialize, Serializer};

use super::header::Header;
use super::markdown::{EMPTY_COMMENT, Markdown};
use super::prose::Prose;
use super::{Removed, data, image, script, seam};
use crate::sandbox::Event;
use crate::skill::{Carrier, Digest, File, Finding, Limits, MANIFEST_FILE, SafePath, SkillName};
use crate::worker::invisible;
use crate::worker::package::{self, Content, Document, Format, Package, Role, frontmatter};
use crate::worker::reporter::Reporter;

const MANIFEST_TEMPLATE: &str = include_str!("../../../templates/SKILL.md.j2");

/// A manifest in one of these turns the skill's folder into a plugin, with no install step.
const PLUGIN_FOLDERS: &[&str] = &[".claude-plugin", ".codex-plugin", ".cursor-plugin"];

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

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Body {
    Manifest {
        header: Header,
        document: Markdown,
    },
    /// Other Markdown. Its frontmatter is the skill's own data, so every key stays.
    Page {
        frontmatter: Option<String>,
        document: Markdown,
    },
    /// A script, data file or image, already written again by its own rebuilder.
    #[serde(serialize_with = "outline")]
    Rebuilt(Vec<u8>),
    /// Inspected, but in a form that has no rebuilder.
    #[serde(serialize_with = "outline")]
    Checked(Vec<u8>),
}

impl Intent {
    pub fn parse(
        package: Package,
        limits: &Limits,
        reporter: &mut Reporter,
    ) -> Result<Self, Finding> {
        let mut parts = Vec::new();
        for Document { path, executable, content, role, .. } in package.documents {
            if role == Role::Member || (role == Role::Litter && path.contains("!/")) {
                continue;
            }
            let mut removed = |carrier: Carrier, text: &str| reporter.removal(&path, carrier, text);
            if role == Role::Litter || is_plugin_manifest(&path) {
                removed(Carrier::File, "");
                continue;
            }
            let body = match content {
                Content::Text { text, .. } if role == Role::Manifest => Body::manifest(
                    without_unseen_start(&text, &mut removed),
                    &path,
                    &package.name,
                    limits,
                    &mut removed,
                ),
                Content::Text { format, text } => {
                    Body::text(format, &text, &path, executable, limits, &mut removed)
                }
                Content::Binary { kind, bytes } => image::rebuild(kind, &bytes, &mut removed)
                    .map(|rebuilt| rebuilt.map_or(Body::Checked(bytes), Body::Rebuilt)),
            };
            parts.push(Part {
                body: body.map_err(|cause| not_equivalent(&path, cause))?,
                path,
                executable,
            });
        }
        Ok(Self { parts })
    }

    /// The paragraphs of each `SKILL.md`, which are what the model level rewords.
    pub fn paragraphs(&mut self) -> Vec<&mut Prose> {
        let manifests = self.parts.iter_mut().filter_map(|part| match &mut part.body {
            Body::Manifest { document, .. } => Some(document),
            _ => None,
        });
        manifests.flat_map(Markdown::paragraphs).collect()
    }

    pub fn render(self, reporter: &mut Reporter) -> Result<(), Finding> {
        for Part { path, executable, body } in self.parts {
            let rebuilt = !matches!(body, Body::Checked(_));
            let bytes = match body {
                Body::Manifest { header, document } => {
                    let text = render_manifest(&header, &document)
                        .map_err(|cause| not_equivalent(&path, cause))?;
                    defuse(&text, &mut |carrier, text| reporter.removal(&path, carrier, text))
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
            reporter.event(Event::File { path, file: File { bytes, executable }, rebuilt });
        }
        Ok(())
    }
}

impl Body {
    fn manifest(
        text: &str,
        path: &str,
        skill: &SkillName,
        limits: &Limits,
        removed: Removed,
    ) -> Result<Self, String> {
        let name = match path.strip_suffix(MANIFEST_FILE).and_then(|rest| rest.strip_suffix('/')) {
            Some(folder) => package::name_of(text, package::file_name(folder)),
            None => None,
        };
        let block = frontmatter::split(text).map(frontmatter::Block::without_stray_paragraphs);
        let body = &text[block.as_ref().map_or(0, |block| block.body_start)..];
        let mut document = Markdown::parse(body, limits, removed)?;
        document.pad_code_ending_in_bang(removed);
        let name = name.unwrap_or_else(|| skill.clone());
        Ok(Self::Manifest {
            header: Header::parse(name, block.as_ref(), &document, removed)?,
            document,
        })
    }

    fn text(
        format: Format,
        text: &str,
        path: &str,
        executable: bool,
        limits: &Limits,
        removed: Removed,
    ) -> Result<Self, String> {
        if format == Format::Markdown {
            return Self::page(without_unseen_start(text, removed), limits, removed);
        }
        let rebuild = |text: &str, removed: Removed| match format {
            Format::Script(language) => script::rebuild(language, text, removed),
            _ => data::rebuild(format, text, removed),
        };
        if let Some(rebuilt) = rebuild(text, removed)? {
            return Ok(Self::Rebuilt(rebuilt.into()));
        }
        let visible = if format == Format::Plain && !executable {
            seam::visible_prose(text, removed)
        } else {
            seam::visible_code(text, removed)
        };
        // The strays may be all that kept it from parsing.
        let rebuilt = if visible == text { None } else { rebuild(&visible, removed)? };
        Ok(rebuilt.map_or_else(
            || Self::Checked(as_its_reader_needs(path, &visible)),
            |rebuilt| Self::Rebuilt(rebuilt.into()),
        ))
    }

    fn page(text: &str, limits: &Limits, removed: Removed) -> Result<Self, String> {
        let block = page_frontmatter(text);
        let yaml = block.as_ref().map(|block| {
            data::rebuild(Format::Yaml, &seam::visible_code(block.yaml, removed), removed)
        });
        let frontmatter = yaml.transpose()?.flatten();
        let start = block.filter(|_| frontmatter.is_some()).map_or(0, |block| block.body_start);
        let mut document = Markdown::parse(&text[start..], limits, removed)?;
        // What stood under a comment must not move up to become frontmatter.
        if start == 0 && page_frontmatter(&document.render()).is_some() {
            let parted = format!("{EMPTY_COMMENT}\n{}", document.render());
            document = Markdown::parse(&parted, limits, removed)?;
        }
        Ok(Self::Page { frontmatter, document })
    }
}

fn page_frontmatter(text: &str) -> Option<frontmatter::Block<'_>> {
    frontmatter::split(text).filter(|block| {
        block.tag.is_empty() && package::yaml::parse(block.yaml).is_ok_and(|it| it.is_object())
    })
}

/// A printed intent gives the size and digest of a file that has no structure of its own.
fn outline<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::json!({ "bytes": bytes.len(), "sha256": Digest::of(bytes) }).serialize(serializer)
}

fn render_manifest(header: &Header, document: &Markdown) -> Result<String, minijinja::Error> {
    let context = minijinja::context! {
        name => header.name_as_yaml(),
        description => header.description_as_yaml(),
        settings => header.settings_as_yaml(),
        body => document.render(),
    };
    minijinja::Environment::empty().render_str(MANIFEST_TEMPLATE, context)
}

/// Some agents run the text after any "!`" in a `SKILL.md`, even inside a code example.
fn defuse(text: &str, removed: Removed) -> String {
    text.lines()
        .filter(|line| line.contains("!`"))
        .for_each(|line| removed(Carrier::LoadTimeMarker, line));
    text.replace("!`", "! `")
}

/// Frontmatter behind a second byte-order mark is still frontmatter.
fn without_unseen_start<'a>(text: &'a str, removed: Removed) -> &'a str {
    let rest = text.trim_start_matches(invisible::is_invisible);
    if rest.len() == text.len() || !rest.starts_with("---") {
        return text;
    }
    removed(Carrier::InvisibleCharacters, &text[..text.len() - rest.len()]);
    rest
}

/// UTF-8 with LF, but for the formats whose readers would take that amiss.
fn as_its_reader_needs(path: &str, text: &str) -> Vec<u8> {
    let marked = || format!("\u{feff}{text}");
    match package::extension(path).as_str() {
        "bat" | "cmd" | "reg" | "ics" | "vcf" | "eml" => text.replace('\n', "\r\n"),
        _ if text.is_ascii() => text.into(),
        // Windows PowerShell reads a file with no mark in the system's code page.
        "ps1" | "psm1" | "psd1" if !text.starts_with("#!") => marked(),
        // The mark overrides a `charset` that the file was saved in and no longer has.
        "html" | "htm"
            if !text.to_ascii_lowercase().contains("utf-8") && text.contains("charset") =>
        {
            marked()
        }
        _ => text.into(),
    }
    .into()
}

fn is_plugin_manifest(path: &str) -> bool {
    path.split('/')
        .any(|part| PLUGIN_FOLDERS.iter().any(|folder| part.eq_ignore_ascii_case(folder)))
}

fn not_equivalent(path: &str, cause: impl ToString) -> Finding {
    Finding::new("rebuild.not-equivalent").in_file(path).because(cause)
}
