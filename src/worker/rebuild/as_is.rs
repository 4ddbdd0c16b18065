//! Text that no rebuilder has written again, and the little that is still done to it.

use std::borrow::Cow;

use super::{Removed, seam};
use crate::worker::formats::Format;
use crate::worker::path::extension;

pub fn visible<'a>(
    format: Format,
    text: &'a str,
    executable: bool,
    removed: Removed,
) -> Cow<'a, str> {
    match format {
        Format::Markdown | Format::Plain if !executable => seam::visible_prose(text, removed),
        _ => seam::visible_code(text, removed),
    }
}

/// UTF-8 with LF, but for the formats whose readers would take that amiss.
pub fn saved(path: &str, text: &str) -> Vec<u8> {
    let marked = || format!("\u{feff}{text}");
    match extension(path).as_str() {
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
