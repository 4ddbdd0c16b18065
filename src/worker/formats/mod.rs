//! The formats of text files. Each data format is one file or folder here, which says how the
//! format is recognised, how the line verifier reads it and how it is rebuilt. To add one, give it
//! a case of `Format` and an entry in `DATA_FORMATS`.

mod csv;
mod html;
pub mod json;
mod recognise;
mod spacing;
mod svg;
#[cfg(test)]
mod testing;
mod toml;
mod xml;
pub mod yaml;

use std::ops::Range;

use super::bytes::lines_of;
use crate::skill::{Carrier, Finding, Limits, LineClass};

const DATA_FORMATS: &[DataFormat] = &[
    csv::FORMAT,
    html::FORMAT,
    json::FORMAT,
    svg::FORMAT,
    toml::FORMAT,
    xml::FORMAT,
    yaml::FORMAT,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    Markdown,
    Script(Language),
    /// Source code in a language that has no grammar here.
    #[strum(serialize = "code")]
    OtherCode,
    #[strum(serialize = "text")]
    Plain,
    Csv,
    Html,
    Json,
    Svg,
    Toml,
    Xml,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Language {
    Bash,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
}

/// Told of each thing that a rebuild leaves out of one file, with its text.
pub type Removed<'a> = &'a mut dyn FnMut(Carrier, &str);

/// `None` is a text that does not parse, and an error one that would not come out the same.
type Rebuilt = Result<Option<String>, String>;

struct DataFormat {
    format: Format,
    extensions: &'static [&'static str],
    /// `None` is a text that does not parse, and an error one that is past a limit.
    classify: fn(&str, &Limits) -> Result<Option<LineClasses>, Finding>,
    /// Writes the text again without its comments, given the limit on nesting. Values keep their
    /// spelling and their order.
    rebuild: fn(&str, usize, Removed) -> Rebuilt,
}

/// What the line verifier learns from a data file.
pub struct LineClasses {
    /// Of every line that is not a comment.
    pub class: LineClass,
    pub comments: Vec<Range<usize>>,
}

impl Format {
    /// As reports give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Script(language) => language.into(),
            _ => self.into(),
        }
    }

    /// `None` if the text is not data, or does not parse.
    pub fn classify(self, text: &str, limits: &Limits) -> Result<Option<LineClasses>, Finding> {
        self.data().map_or(Ok(None), |data| (data.classify)(text, limits))
    }

    /// The data written again, or `None` if the text is not data or does not parse.
    pub fn rebuild(self, text: &str, nesting: usize, removed: Removed) -> Rebuilt {
        self.data().map_or(Ok(None), |data| (data.rebuild)(text, nesting, removed))
    }

    fn data(self) -> Option<&'static DataFormat> {
        DATA_FORMATS.iter().find(|data| data.format == self)
    }
}

impl LineClasses {
    fn all(class: LineClass) -> Self {
        Self { class, comments: Vec::new() }
    }

    fn data_with_hash_comments(text: &str) -> Self {
        let comments = lines_of(text).filter(|(_, line)| line.trim_start().starts_with('#'));
        let comments = comments.map(|(at, line)| at..at + line.len()).collect();
        Self { class: LineClass::Data, comments }
    }
}

/// For the element that opens at `at`.
pub fn over_nesting(limits: &Limits, text: &str, at: usize) -> Finding {
    Finding::limit("nesting", limits.nesting).at(text, at..at + 1)
}

/// Why a rebuild stopped at the limit on nesting.
pub fn too_deep(nesting: usize) -> String {
    Finding::limit("nesting", nesting).detail.to_string()
}

fn changed() -> String {
    "the rebuilt file would hold other data".into()
}
