//! Telling text from binary data, and one kind of binary from another, by content.

use super::encoding::{self, Decoded};
use crate::skill::saved_text::UTF8_MARK;
use crate::worker::package::is_archive;
use crate::worker::path::extension;
use crate::worker::pdf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Binary {
    Png,
    Jpeg,
    Gif,
    Webp,
    Bmp,
    Icon,
    Pdf,
    Font,
    /// Sound and video.
    Media,
    /// A zip, tar or gzip, office files included. Its members are documents too.
    Archive,
    Avif,
    Sqlite,
    Numpy,
    Parquet,
    Bytecode,
    Executable,
    Unknown,
}

impl Binary {
    pub fn of(bytes: &[u8]) -> Self {
        use infer::MatcherType;

        if is_archive(bytes) {
            return Self::Archive;
        }
        // CPython's magic number changes with each release but always ends in CR LF.
        if matches!(bytes, [_, 0x0c..=0x0f, b'\r', b'\n', ..]) {
            return Self::Bytecode;
        }
        if opens_as_pdf(bytes) {
            return Self::Pdf;
        }
        if bytes.starts_with(b"\x93NUMPY") {
            return Self::Numpy;
        }
        if bytes.starts_with(b"PAR1") {
            return Self::Parquet;
        }
        let Some(found) = infer::get(bytes) else { return Self::Unknown };
        match (found.matcher_type(), found.extension()) {
            (_, "png") => Self::Png,
            (_, "jpg") => Self::Jpeg,
            (_, "gif") => Self::Gif,
            (_, "webp") => Self::Webp,
            (_, "bmp") => Self::Bmp,
            (_, "ico") => Self::Icon,
            (_, "avif") => Self::Avif,
            (_, "sqlite") => Self::Sqlite,
            (MatcherType::Font, _) => Self::Font,
            (MatcherType::Audio | MatcherType::Video, _) => Self::Media,
            (_, "elf" | "exe" | "dll" | "mach" | "wasm" | "class" | "dex" | "obj") => {
                Self::Executable
            }
            _ => Self::Unknown,
        }
    }
}

/// Text is tried first, so that a script cannot pass for a picture by opening with `GIF89a`.
pub(super) fn as_text(path: &str, bytes: &[u8]) -> Option<Decoded> {
    let is_pdf = is_named_as_pdf(path) && opens_as_pdf(bytes);
    if is_pdf { None } else { encoding::decode(bytes) }
}

pub fn is_named_as_pdf(path: &str) -> bool {
    extension(path) == "pdf"
}

/// With nothing before the header that could make it something else.
fn opens_as_pdf(bytes: &[u8]) -> bool {
    let blank = |lead: &[u8]| lead.strip_prefix(UTF8_MARK).unwrap_or(lead).trim_ascii().is_empty();
    pdf::header(bytes).is_some_and(|at| blank(&bytes[..at]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::document::{Content, Document, Role};
    use crate::worker::formats::{Format, Language};

    fn identify(path: &str, bytes: Vec<u8>) -> Content {
        Document::new(path.into(), bytes, Role::Resource).content
    }

    fn format_of(path: &str, text: &str) -> Format {
        match identify(path, text.into()) {
            Content::Text { format, .. } => format,
            Content::Binary { kind, .. } => panic!("{path} typed as {kind:?}"),
        }
    }

    #[test]
    fn content_outranks_the_name() {
        let python = Format::Script(Language::Python);
        assert_eq!(format_of("logo.png", "#!/usr/bin/env python3.12\nprint(1)\n"), python);
        assert_eq!(format_of("run", "#!/bin/sh\n"), Format::Script(Language::Bash));
        assert_eq!(format_of("a.txt", "<?xml version='1.0'?>\n<svg/>"), Format::Svg);
        assert_eq!(format_of("a.gif", "GIF89a=1\necho hi\n"), Format::Plain);
        let elf = [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 64]].concat();
        assert!(matches!(identify("a.md", elf), Content::Binary { kind: Binary::Executable, .. }));
    }
}
