//! What is kept of one file.

use serde::{Serialize, Serializer};

use super::approved::Approved;
use super::header::Header;
use super::intent::{defuse, not_equivalent};
use super::markdown::{Comments, EMPTY_COMMENT, Markdown};
use super::{LONE_CR, Removed, as_is, code, image, seam};
use crate::skill::{Carrier, Digest, SkillName};
use crate::worker::context::Context;
use crate::worker::document::encoding::SavedAs;
use crate::worker::document::{Content, Document, Role, frontmatter};
use crate::worker::formats::Format;
use crate::worker::formats::yaml;
use crate::worker::invisible;
use crate::worker::rebuild::RebuildReporter;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    Manifest {
        header: Header,
        document: Markdown,
        #[serde(skip)]
        approved: Approved,
    },
    /// Other Markdown. Its frontmatter is the skill's own data, so every key stays.
    Page { frontmatter: Option<String>, document: Markdown },
    /// A script, data file or image, already written again by its own rebuilder.
    #[serde(serialize_with = "outline")]
    Rebuilt(Vec<u8>),
    /// Inspected, but in a form that has no rebuilder.
    #[serde(serialize_with = "outline")]
    Checked(Vec<u8>),
}

impl Body {
    /// A file that cannot be shown to come out the same holds the skill, and stays as it is in
    /// case the operator approves that.
    pub fn of(
        document: Document,
        skill: Option<SkillName>,
        context: &Context,
        reporter: &mut RebuildReporter,
    ) -> Self {
        let comments =
            if document.is_a_template() { Comments::OfATemplate } else { Comments::Hidden };
        let keeps_its_comments = document.keeps_its_comments();
        let is_data = document.is_data();
        let Document { path, executable, content, role, undecoded, saved_as, irregular, .. } =
            document;
        // Written from its text, it would lose each character that could not be read.
        if let Some(bytes) = undecoded {
            return Self::Checked(bytes);
        }
        let save = |old: &str, text: &str, reporter: &mut RebuildReporter| {
            let bytes = match &irregular {
                Some(bytes) if is_data && old == text => bytes.clone(),
                _ if is_data => saved_as.encode(text),
                _ => as_is::saved(&path, text),
            };
            report_saving(&path, saved_as, SavedAs::of(&bytes), reporter);
            bytes
        };
        let (rebuilt, removals) = RebuildReporter::collect(|draft| -> Result<_, String> {
            let removed: Removed = &mut |carrier, text| draft.removal(&path, carrier, text);
            match &content {
                Content::Text { text, .. } if role == Role::Manifest => {
                    let approved = Approved::of(&path, text);
                    let text = without_unseen_start(text, removed);
                    let body = Self::manifest(text, skill, approved, context, removed)?;
                    report_saving(&path, saved_as, SavedAs::default(), draft);
                    Ok(Some(body))
                }
                Content::Text { format: Format::Markdown, text } => {
                    let text = without_unseen_start(text, removed);
                    let body = Self::page(text, comments, context, removed)?;
                    report_saving(&path, saved_as, SavedAs::default(), draft);
                    Ok(Some(body))
                }
                // With its comments it is the file that came, and is marked as not rebuilt.
                Content::Text { format, text }
                    if keeps_its_comments && code::has_comments(*format, text, context) =>
                {
                    Ok(None)
                }
                Content::Text { format, text } => {
                    let rebuilt =
                        code::without_comments(*format, text, executable, context, removed)?;
                    // A program may compare its data byte for byte, last line end and all.
                    let is_the_same =
                        |new: &String| is_data && new.strip_suffix('\n') == Some(text);
                    let rebuilt =
                        rebuilt.map(|new| if is_the_same(&new) { text.clone() } else { new });
                    Ok(rebuilt.map(|new| Self::Rebuilt(save(text, &new, draft))))
                }
                Content::Binary { kind, bytes } => {
                    Ok(image::rebuild(*kind, bytes, removed)?.map(Self::Rebuilt))
                }
            }
        });
        match rebuilt {
            Ok(Some(body)) => {
                removals.into_iter().for_each(|removal| reporter.event(removal));
                return body;
            }
            Ok(None) => {}
            Err(cause) => reporter.finding(not_equivalent(&path, cause)),
        }
        let removed: Removed = &mut |carrier, text| reporter.removal(&path, carrier, text);
        Self::Checked(match content {
            Content::Binary { bytes, .. } => bytes,
            Content::Text { format, text } => {
                let approved = Approved::of(&path, &text);
                let visible = as_is::visible(format, &text, executable, removed);
                match role {
                    Role::Manifest => defuse(&visible, &approved, removed).into(),
                    _ => save(&text, &visible, reporter),
                }
            }
        })
    }

    fn manifest(
        text: &str,
        skill: Option<SkillName>,
        approved: Approved,
        context: &Context,
        removed: Removed,
    ) -> Result<Self, String> {
        let block = frontmatter::split(text).map(frontmatter::Block::without_stray_paragraphs);
        let body = &text[block.as_ref().map_or(0, |block| block.body_start)..];
        let defused = |text: &str, removed: Removed| defuse(text, &approved, removed);
        let document = Markdown::parse_defused(below_frontmatter(body), context, removed, defused)?;
        Ok(Self::Manifest {
            header: Header::parse(skill, block.as_ref(), &document, &approved.keys, removed)?,
            document,
            approved,
        })
    }

    fn page(
        text: &str,
        comments: Comments,
        context: &Context,
        removed: Removed,
    ) -> Result<Self, String> {
        let block = page_frontmatter(text);
        if block.as_ref().is_some_and(|block| block.yaml.contains('\r')) {
            return Err(LONE_CR.into());
        }
        let yaml = block.as_ref().map(|block| {
            let visible = seam::visible_code(block.yaml, removed);
            Format::Yaml.rebuild(&visible, context.limits.nesting, removed)
        });
        let frontmatter = yaml.transpose()?.flatten();
        let start = block.filter(|_| frontmatter.is_some()).map_or(0, |block| block.body_start);
        let mut document = match start {
            0 => Markdown::parse(text, comments, context, removed)?,
            _ => Markdown::parse(&below_frontmatter(&text[start..]), comments, context, removed)?,
        };
        // What stood under a comment must not move up to become frontmatter.
        if start == 0 && page_frontmatter(&document.render()).is_some() {
            let parted = format!("{EMPTY_COMMENT}\n{}", document.render());
            document = Markdown::parse(&parted, comments, context, removed)?;
        }
        Ok(Self::Page { frontmatter, document })
    }
}

fn report_saving(path: &str, before: SavedAs, after: SavedAs, reporter: &mut RebuildReporter) {
    if let Some(change) = before.change_to(after) {
        reporter.removal(path, Carrier::Encoding, &change);
    }
}

/// As it will be written, after a blank line, so that it is not read as the start of a file.
fn below_frontmatter(body: &str) -> String {
    format!("\n{body}")
}

fn page_frontmatter(text: &str) -> Option<frontmatter::Block<'_>> {
    frontmatter::split(text).filter(|block| {
        block.tag.is_empty() && yaml::parse(block.yaml).is_ok_and(|it| it.is_object())
    })
}

/// A printed intent gives the size and digest of a file that has no structure of its own.
fn outline<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::json!({ "bytes": bytes.len(), "sha256": Digest::of(bytes) }).serialize(serializer)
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
