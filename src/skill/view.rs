//! The text of a skill's files, or what differs between two skills, fit to show a person.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Escaped;
use super::escaped::needs_escape;

/// A paragraph of Markdown is one line, so a line must hold far more than a quotation does.
const MAX_LINE_CHARS: usize = 20_000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileView {
    /// As findings name it. A member of an archive reads `kit.zip!/run.sh`.
    pub path: Escaped,
    pub change: Change,
    /// Whether the run bit is set, before and after. Absent on a side that lacks the file.
    pub executable: (Option<bool>, Option<bool>),
    /// It is not text, and so has no lines.
    pub binary: bool,
    /// Runs of adjacent lines.
    pub hunks: Vec<Vec<Line>>,
    /// Lines were left out, or cut short.
    pub cut: bool,
    /// A change that no line shows, such as another encoding.
    #[serde(default)]
    pub note: Option<Escaped>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Same,
    Added,
    Removed,
    Changed,
}

/// A removed line has only its `old` number, and an added one only its `new`. Both count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub text: LineText,
    /// The file ends here, with no line end.
    pub unended: bool,
}

/// Like `Escaped`, but longer, and a tab stays a tab.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct LineText(String);

impl LineText {
    pub fn new(untrusted: &str) -> Self {
        let mut text = String::new();
        for c in untrusted.chars().take(MAX_LINE_CHARS + 1) {
            if c != '\t' && needs_escape(c) {
                text.extend(c.escape_default())
            } else {
                text.push(c)
            }
        }
        if text.chars().nth(MAX_LINE_CHARS).is_some() {
            text = text.chars().take(MAX_LINE_CHARS - 1).chain(['…']).collect();
        }
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_cut(&self) -> bool {
        self.0.ends_with('…') && self.0.chars().count() == MAX_LINE_CHARS
    }
}

impl From<String> for LineText {
    fn from(untrusted: String) -> Self {
        Self::new(&untrusted)
    }
}

impl fmt::Display for LineText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FileView {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.hunks.iter().flatten()
    }

    /// As `diff -u` would print it.
    pub fn unified(&self) -> String {
        let side = |prefix: &str, absent: Change| match self.change {
            change if change == absent => "/dev/null".to_owned(),
            _ => format!("{prefix}/{}", self.path),
        };
        let mut lines = vec![
            format!("--- {}", side("a", Change::Added)),
            format!("+++ {}", side("b", Change::Removed)),
        ];
        for hunk in &self.hunks {
            lines.push(format!("@@ -{} +{} @@", span(hunk, |it| it.old), span(hunk, |it| it.new)));
            for line in hunk {
                let mark = match (line.old, line.new) {
                    (Some(_), Some(_)) => ' ',
                    (Some(_), None) => '-',
                    (None, _) => '+',
                };
                lines.push(format!("{mark}{}", line.text));
                lines.extend(line.unended.then(|| r"\ No newline at end of file".into()));
            }
        }
        let notes = [
            (self.binary, "Not text, so it is not shown"),
            (self.cut, "Not all of it is shown"),
            (
                self.executable.0 != Some(true) && self.executable.1 == Some(true),
                "Gains the run bit",
            ),
            (self.executable == (Some(true), Some(false)), "Loses the run bit"),
        ];
        lines.extend(notes.iter().filter(|(holds, _)| *holds).map(|(_, note)| (*note).into()));
        lines.extend(self.note.iter().map(ToString::to_string));
        lines.join("\n")
    }
}

fn span(hunk: &[Line], number: fn(&Line) -> Option<usize>) -> String {
    let numbers = || hunk.iter().filter_map(number);
    format!("{},{}", numbers().next().unwrap_or(0), numbers().count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_escaped_and_bounded_whoever_sent_it() {
        let read: LineText = serde_json::from_str(r#""a\t\u001b[2J\n\u202e""#).unwrap();
        assert_eq!((read.as_str(), read.is_cut()), ("a\t\\u{1b}[2J\\n\\u{202e}", false));
        let long = LineText::new(&"\x07x".repeat(MAX_LINE_CHARS));
        assert!(long.is_cut());
        assert_eq!(LineText::new(long.as_str()), long);
    }
}
