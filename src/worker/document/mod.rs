//! One file of a skill, and the parts of it that the checks read.
//!
//! A check asks the document for a part: its frontmatter's fields, its Markdown, its sentences.
//! The part is made at the first request and then shared, so that all checks agree on what the
//! file says. A place in a part is a range of bytes in the document's text.
//!
//! The rebuild parses each file again for itself, since that second parse is its proof.

mod comments;
pub mod encoding;
pub mod fold;
pub mod frontmatter;
mod identify;
mod mapped_text;
pub mod markdown;
pub mod normalised;
mod purpose;
pub mod sentences;

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::Value;

use self::encoding::{LineEnds, SavedAs};
pub use self::identify::{Binary, is_named_as_pdf};
pub use self::mapped_text::MappedText;
use self::markdown::Markdown;
pub use self::purpose::is_read_or_copied;
use super::formats::Format;
use super::formats::yaml::{self, YamlError};
use super::path::{extension, file_name};
use crate::skill::{Finding, MANIFEST_FILE};

/// Sentences can take ten times their source, so a worker keeps them for only this much text.
const MAX_BYTES_WITH_KEPT_SENTENCES: usize = 4 << 20;
const MIN_STRING_BYTES: usize = 6;
/// Pixels, glyphs and compressed data make short strings by chance.
const MIN_STRING_BYTES_IN_NOISE: usize = 32;

#[derive(Debug)]
pub struct Document {
    /// Relative to the skill. A member of an archive reads `kit.zip!/run.sh`.
    pub path: String,
    pub executable: bool,
    pub content: Content,
    pub role: Role,
    /// The bytes of a text file that is not saved as Unicode. Its text has U+FFFD for each
    /// character that could not be read.
    pub undecoded: Option<Vec<u8>>,
    pub saved_as: SavedAs,
    /// The bytes of a text file that `saved_as` cannot give back, for its mixed line ends.
    pub irregular: Option<Vec<u8>>,
    body_start: OnceLock<usize>,
    fields: OnceLock<Result<Value, YamlError>>,
    markdown: OnceLock<Markdown>,
    sentences: OnceLock<MappedText>,
}

#[derive(Debug)]
pub enum Content {
    /// Decoded, with no byte-order mark and with `\n` line ends.
    Text {
        format: Format,
        text: String,
    },
    Binary {
        kind: Binary,
        bytes: Vec<u8>,
    },
}

/// Every document is inspected. The role says what becomes of it after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A `SKILL.md`, at the root or below it, or a plugin's command or agent.
    Manifest,
    Resource,
    /// Inside an archive or office file, which is delivered whole.
    Member,
    /// Caches, `.git`, OS litter, ignore and trust files, where a rebuild will drop them; and in
    /// any case git's sample hooks.
    Litter,
}

impl Document {
    /// Typed by its content.
    pub fn new(path: String, bytes: Vec<u8>, role: Role) -> Self {
        let Some(decoded) = identify::as_text(&path, &bytes) else {
            return Self::of(path, Content::Binary { kind: Binary::of(&bytes), bytes }, role);
        };
        let format = Format::of(&path, &decoded.text);
        let document = Self::of(path, Content::Text { format, text: decoded.text }, role);
        let saved_as = SavedAs::of(&bytes);
        match saved_as.line_ends {
            _ if decoded.has_gaps => Self { saved_as, undecoded: Some(bytes), ..document },
            LineEnds::Other => Self { saved_as, irregular: Some(bytes), ..document },
            _ => Self { saved_as, ..document },
        }
    }

    pub fn of(path: String, content: Content, role: Role) -> Self {
        Self {
            path,
            executable: false,
            content,
            role,
            undecoded: None,
            saved_as: SavedAs::default(),
            irregular: None,
            body_start: OnceLock::new(),
            fields: OnceLock::new(),
            markdown: OnceLock::new(),
            sentences: OnceLock::new(),
        }
    }

    /// A `SKILL.md` that came from no file.
    pub fn manifest(text: &str) -> Self {
        let content = Content::Text { format: Format::Markdown, text: text.into() };
        Self::of(MANIFEST_FILE.into(), content, Role::Manifest)
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.path)
    }

    pub fn text(&self) -> Option<(Format, &str)> {
        match &self.content {
            Content::Text { format, text } => Some((*format, text)),
            Content::Binary { .. } => None,
        }
    }

    pub fn text_or_empty(&self) -> &str {
        self.text().map_or("", |(_, text)| text)
    }

    /// A shell runs any file that it is given, so only what is plainly a document or data cannot run.
    pub fn can_run(&self) -> bool {
        match self.text() {
            None | Some((Format::Script(_) | Format::OtherCode, _)) => true,
            Some((Format::Plain, _)) => {
                let is_a_template =
                    [".md.tmpl", ".md.j2", ".md.template"].iter().any(|it| self.path.ends_with(it));
                let is_a_document =
                    matches!(&*extension(&self.path), "txt" | "rst" | "mdx" | "jsonl");
                self.executable || !(is_a_document || is_a_template)
            }
            Some((_, text)) => text.starts_with("#!"),
        }
    }

    /// Points at the first character that could not be read, if there is one.
    pub fn encoding_fault(&self) -> Option<Finding> {
        let text = self.text_or_empty();
        let at = self.undecoded.as_ref().and_then(|_| text.find(char::REPLACEMENT_CHARACTER))?;
        let range = at..at + char::REPLACEMENT_CHARACTER.len_utf8();
        Some(Finding::new(rule!("verifier.encoding")).in_file(&self.path).at(text, range))
    }

    /// A text file as it is, or the printable strings of a binary, one to a line.
    pub fn readable(&self) -> Cow<'_, str> {
        let (kind, bytes) = match &self.content {
            Content::Text { text, .. } => return text.into(),
            Content::Binary { kind, bytes } => (kind, bytes),
        };
        if matches!(kind, Binary::Sqlite | Binary::Parquet) {
            // Their values are UTF-8.
            let text = String::from_utf8_lossy(bytes);
            let is_binary =
                |c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && c != '\n');
            let strings = text.split(is_binary).filter(|it| it.len() >= MIN_STRING_BYTES);
            return strings.flat_map(|it| [it, "\n"]).collect();
        }
        let shortest = match kind {
            Binary::Bytecode | Binary::Executable | Binary::Unknown => MIN_STRING_BYTES,
            _ => MIN_STRING_BYTES_IN_NOISE,
        };
        let strings = bytes.split(|byte| !matches!(byte, b' '..=b'~' | b'\t' | b'\n'));
        let strings = strings.filter(|string| string.len() >= shortest);
        strings.flat_map(|it| it.iter().chain(b"\n")).map(|&byte| char::from(byte)).collect()
    }

    /// Where the text below the frontmatter begins.
    pub fn body_start(&self) -> usize {
        *self.body_start.get_or_init(|| self.frontmatter().map_or(0, |block| block.body_start))
    }

    pub fn body(&self) -> &str {
        &self.text_or_empty()[self.body_start()..]
    }

    /// The frontmatter as an object, or null where there is none. Fails only for YAML that is
    /// built to exhaust a parser.
    pub fn fields(&self) -> Result<&Value, &YamlError> {
        let parse = || self.frontmatter().map_or(Ok(Value::Null), |it| it.fields().map(Into::into));
        self.fields.get_or_init(parse).as_ref()
    }

    /// Null where the frontmatter has no such key.
    pub fn field(&self, key: &str) -> &Value {
        self.fields().map_or(&Value::Null, |fields| &fields[key])
    }

    pub fn markdown(&self) -> &Markdown {
        self.markdown.get_or_init(|| Markdown::parse(self.text_or_empty(), self.body_start()))
    }

    /// The readable text in normal form, one sentence to a line.
    pub fn sentences(&self) -> Cow<'_, MappedText> {
        static SOURCE_BYTES: AtomicUsize = AtomicUsize::new(0);
        if let Some(kept) = self.sentences.get() {
            return Cow::Borrowed(kept);
        }
        let source = self.readable();
        let is_markdown = matches!(self.text(), Some((Format::Markdown, _)));
        let sentences = normalised::sentences(&source, is_markdown);
        if SOURCE_BYTES.fetch_add(source.len(), Relaxed) + source.len()
            > MAX_BYTES_WITH_KEPT_SENTENCES
        {
            return Cow::Owned(sentences);
        }
        Cow::Borrowed(self.sentences.get_or_init(|| sentences))
    }

    /// The readable text in normal form, one logical line to a line. Only the pattern scan reads
    /// this, so it is not kept.
    pub fn logical_lines(&self) -> MappedText {
        normalised::lines(&self.readable())
    }

    /// The value of a file of strict JSON or YAML. It can be many times the file's size, so it is
    /// not kept.
    pub fn data(&self) -> Option<Value> {
        match self.text()? {
            (_, text) if text.trim().is_empty() => Some(Value::Null),
            (Format::Json, text) => serde_json::from_str(text).ok(),
            (Format::Yaml, text) => yaml::parse(text).ok(),
            _ => None,
        }
    }

    fn frontmatter(&self) -> Option<frontmatter::Block<'_>> {
        frontmatter::split(self.text_or_empty())
    }
}
