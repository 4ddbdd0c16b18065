//! Typing files by content. A name only chooses between the parsers for what is already text.

use super::document::{Content, extension};
use super::encoding;
use crate::skill::saved_text::UTF8_MARK;
use crate::worker::pdf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Script(Language),
    /// Source code in a language that has no grammar here.
    OtherCode,
    Json,
    Yaml,
    Toml,
    Xml,
    Svg,
    Html,
    Csv,
    Plain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Bash,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    Bytecode,
    Executable,
    Unknown,
}

pub fn identify(path: &str, bytes: Vec<u8>) -> Content {
    // Text comes first, so that a script cannot pass for a picture by opening with `GIF89a`.
    let is_pdf = is_named_as_pdf(path) && opens_as_pdf(&bytes);
    let text = if is_pdf { None } else { encoding::decode(&bytes) };
    match text {
        Some(text) => Content::Text { format: text_format(path, &text), text },
        None => Content::Binary { kind: binary_kind(&bytes), bytes },
    }
}

pub fn is_named_as_pdf(path: &str) -> bool {
    extension(path) == "pdf"
}

/// With nothing before the header that could make it something else.
fn opens_as_pdf(bytes: &[u8]) -> bool {
    let blank = |lead: &[u8]| lead.strip_prefix(UTF8_MARK).unwrap_or(lead).trim_ascii().is_empty();
    pdf::header(bytes).is_some_and(|at| blank(&bytes[..at]))
}

fn text_format(path: &str, text: &str) -> Format {
    let extension = extension(path);
    let named = match extension.as_str() {
        "md" | "markdown" | "mdc" => return Format::Markdown,
        "sh" | "bash" | "zsh" => Some(Format::Script(Language::Bash)),
        "py" | "pyi" | "pyw" => Some(Format::Script(Language::Python)),
        "js" | "mjs" | "cjs" | "jsx" => Some(Format::Script(Language::JavaScript)),
        // These say more than a shebang that names only the runtime.
        "ts" | "mts" | "cts" => return Format::Script(Language::TypeScript),
        "tsx" => return Format::Script(Language::Tsx),
        "json" => Some(Format::Json),
        "yaml" | "yml" => Some(Format::Yaml),
        "toml" => Some(Format::Toml),
        "csv" | "tsv" => Some(Format::Csv),
        "html" | "htm" => Some(Format::Html),
        "svg" => Some(Format::Svg),
        "xml" | "xsd" | "xsl" | "rels" | "plist" => Some(markup(text).unwrap_or(Format::Xml)),
        "ps1" | "psm1" | "bat" | "cmd" | "vbs" | "fish" | "rb" | "pl" | "php" | "lua" | "go"
        | "rs" | "c" | "h" | "cpp" | "cs" | "java" | "kt" | "swift" | "r" | "sql" | "awk"
        | "applescript" | "css" | "vue" | "svelte" => Some(Format::OtherCode),
        _ => None,
    };
    shebang(text).or(named).or_else(|| markup(text)).unwrap_or(Format::Plain)
}

fn shebang(text: &str) -> Option<Format> {
    let line = text.lines().next()?.strip_prefix("#!").filter(|rest| !rest.starts_with('['))?;
    let language = line.split(['/', ' ', '\t']).find_map(|word| {
        match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "dash" | "zsh" | "ksh" => Some(Language::Bash),
            "python" | "uv" | "pypy" => Some(Language::Python),
            "node" | "nodejs" | "zx" => Some(Language::JavaScript),
            "tsx" | "ts-node" | "deno" | "bun" => Some(Language::TypeScript),
            _ => None,
        }
    });
    Some(language.map_or(Format::OtherCode, Format::Script))
}

fn markup(text: &str) -> Option<Format> {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(1024)].to_ascii_lowercase();
    let root = head.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic));
    if head.starts_with("<!doctype html") || head.starts_with("<html") {
        Some(Format::Html)
    } else if head.starts_with('<') && root.is_some_and(|root| root.starts_with("svg")) {
        Some(Format::Svg)
    } else {
        head.starts_with("<?xml").then_some(Format::Xml)
    }
}

fn binary_kind(bytes: &[u8]) -> Binary {
    use infer::MatcherType;

    if super::archive::is_archive(bytes) {
        return Binary::Archive;
    }
    // CPython's magic number changes with each release but always ends in CR LF.
    if matches!(bytes, [_, 0x0c..=0x0f, b'\r', b'\n', ..]) {
        return Binary::Bytecode;
    }
    if opens_as_pdf(bytes) {
        return Binary::Pdf;
    }
    let Some(found) = infer::get(bytes) else { return Binary::Unknown };
    match (found.matcher_type(), found.extension()) {
        (_, "png") => Binary::Png,
        (_, "jpg") => Binary::Jpeg,
        (_, "gif") => Binary::Gif,
        (_, "webp") => Binary::Webp,
        (_, "bmp") => Binary::Bmp,
        (_, "ico") => Binary::Icon,
        (MatcherType::Font, _) => Binary::Font,
        (MatcherType::Audio | MatcherType::Video, _) => Binary::Media,
        (_, "elf" | "exe" | "dll" | "mach" | "wasm" | "class" | "dex" | "obj") => {
            Binary::Executable
        }
        _ => Binary::Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
