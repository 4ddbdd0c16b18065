//! A file that is a PDF as well as something else gets the checks of both.

use super::records::is_finder_record;
use crate::worker::document::Binary;
use crate::worker::document::is_named_as_pdf;
use crate::worker::document::{Content, Document, Role};
use crate::worker::pdf;

/// The bytes of a file that a reader would open as a PDF, or whose name says that it is one.
pub struct MaybePdf(Option<Vec<u8>>);

impl MaybePdf {
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        // What macOS keeps beside a PDF has its name.
        let is_claimed =
            is_named_as_pdf(path) && !bytes.is_empty() && !is_finder_record(path, bytes);
        Self((is_claimed || pdf::lies_within(bytes)).then(|| bytes.to_vec()))
    }

    /// The PDF as a member of `file`, unless it is checked already as `file` or one of `members`.
    pub fn beside(self, file: &Document, members: &[Document]) -> Option<Document> {
        let bytes = self.0?;
        let from_header = &bytes[pdf::header(&bytes).unwrap_or(0)..];
        let is_stored_first = |member: &Document| match &member.content {
            Content::Binary { kind: Binary::Pdf, bytes } => from_header.starts_with(bytes),
            _ => false,
        };
        if matches!(file.content, Content::Binary { kind: Binary::Pdf, .. })
            || (!is_named_as_pdf(&file.path) && members.iter().any(is_stored_first))
        {
            return None;
        }
        let role = if file.role == Role::Litter { Role::Litter } else { Role::Member };
        let content = Content::Binary { kind: Binary::Pdf, bytes };
        Some(Document::of(format!("{}!/as.pdf", file.path), content, role))
    }
}
