//! What a file is for, by its path. It decides how much of the file a rebuild keeps.

use super::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::path::{extension, file_name, folders_above};
use crate::worker::tables::{TABLES, among};

/// Whether the agent reads or copies the file, so that its comments are part of what it says.
pub fn is_read_or_copied(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    // A script called `template_tool.py` is still only run.
    let is_data =
        matches!(Format::of(&name, ""), Format::Json | Format::Toml | Format::Xml | Format::Yaml);
    let mut parts =
        name.split(|c| c == '.' || (is_data && "-_".contains(c))).skip(usize::from(!is_data));
    parts.any(|part| among(&TABLES.paths.marks_of_content, part))
        || folders_above(path)
            .any(|it| among(&TABLES.paths.folders_of_content, &file_name(it).to_lowercase()))
}

impl Document {
    /// Whether it is code or data whose comments a rebuild keeps.
    pub fn keeps_its_comments(&self) -> bool {
        let has_comments = matches!(
            self.text(),
            Some((Format::Script(_) | Format::Json | Format::Toml | Format::Xml | Format::Yaml, _))
        );
        let has_nothing_else = || {
            let mut lines = self.text_or_empty().lines().map(str::trim);
            self.is_data() && lines.all(|line| line.is_empty() || line.starts_with('#'))
        };
        has_comments
            && self.role == Role::Resource
            && (is_read_or_copied(&self.path) || has_nothing_else())
    }

    /// Whether it is Markdown to be filled in, whose comments say how.
    pub fn is_a_template(&self) -> bool {
        self.role == Role::Resource && self.path.to_lowercase().contains("template")
    }

    /// Whether a program reads it, and so may count on its encoding.
    pub fn is_data(&self) -> bool {
        match self.text() {
            Some((Format::Csv | Format::Json | Format::Toml | Format::Yaml, _)) => true,
            Some((Format::Plain, _)) => {
                !self.executable && among(&TABLES.paths.endings_of_data, &extension(&self.path))
            }
            _ => false,
        }
    }
}
