//! The type of a binary file, and whether the file bears it out.

use std::io::Cursor;

use memchr::memmem;

use super::{containers, pdf, plain_data, printer};
use crate::skill::Finding;
use crate::worker::document::{Binary, Document, Role};
use crate::worker::formats::Format;
use crate::worker::package::records::{self, OLE_SIGNATURE};
use crate::worker::path::extension;
use crate::worker::rebuild::is_rebuilt_as_a_picture;

/// A zip is found from its end, so any file can be one too.
const ZIP_END_WITHIN: usize = 65_557;

pub fn name(kind: Binary, bytes: &[u8]) -> &'static str {
    match kind {
        Binary::Unknown if records::has_finder_content(bytes) => "finder",
        Binary::Unknown if printer::is_settings(bytes) => "printer-settings",
        _ => kind.into(),
    }
}

/// `as_is` says that no rebuild will touch the file.
pub fn check(
    document: &Document,
    as_is: bool,
    kind: Binary,
    bytes: &[u8],
    pdf: &mut pdf::Reader,
) -> Result<(), Finding> {
    let is_member = document.role == Role::Member;
    let name = name(kind, bytes);
    let unknown = Finding::new(rule!("verifier.unknown-format"));
    match kind {
        Binary::Executable | Binary::Bytecode => {
            return Err(
                Finding::new(rule!("verifier.executable")).because(format!("its type is {name}"))
            );
        }
        // An archive is delivered whole, with whatever macOS put into it.
        Binary::Unknown if is_member && records::is_finder_record(&document.path, bytes) => {}
        Binary::Unknown if as_is && !is_member && records::is_record(&document.path, bytes) => {}
        _ if is_named_as_text(&document.path) => {
            let cause = format!("its type is {name}");
            return Err(Finding::new(rule!("verifier.disguised-binary")).because(cause));
        }
        Binary::Unknown if bytes.starts_with(OLE_SIGNATURE) => {
            let cause = "it is an OLE file, which can hold macros and objects";
            return Err(Finding::new(rule!("verifier.active-content")).because(cause));
        }
        Binary::Unknown
            if is_member
                && printer::is_place_of_settings(&document.path)
                && printer::is_settings(bytes) => {}
        Binary::Unknown => return Err(unknown),
        Binary::Archive => return Ok(()),
        Binary::Pdf => pdf.check(bytes)?,
        // Its first and last bytes say too little by themselves.
        Binary::Parquet if !matches!(&*extension(&document.path), "parquet" | "pq") => {
            return Err(unknown);
        }
        Binary::Sqlite if plain_data::sqlite_reaches_outside(bytes) => {
            let cause = "it names a function that loads code or opens files";
            return Err(Finding::new(rule!("verifier.active-content")).because(cause));
        }
        Binary::Numpy if !plain_data::is_numpy_without_objects(bytes) => {
            let cause = "it may hold pickled objects, which run as they load";
            return Err(Finding::new(rule!("verifier.active-content")).because(cause));
        }
        _ if !is_well_formed(kind, bytes) => {
            return Err(unknown.because(format!("it only begins as the type {name}")));
        }
        // The rebuild keeps nothing of a picture but its pixels.
        _ if !as_is && is_rebuilt_as_a_picture(kind, bytes) => return Ok(()),
        _ => {}
    }
    match embedded_program(bytes) {
        Some(what) => {
            Err(Finding::new(rule!("verifier.executable")).because(format!("it holds {what}")))
        }
        None => Ok(()),
    }
}

/// A picture, font or sound with nothing after it or inside it.
pub fn is_whole_asset(kind: Binary, bytes: &[u8]) -> bool {
    let tail = &bytes[bytes.len().saturating_sub(32)..];
    let ends_with = |marker: &[u8]| memmem::find(tail, marker).is_some();
    let ends_properly = match kind {
        Binary::Png => ends_with(b"IEND"),
        Binary::Jpeg => ends_with(b"\xff\xd9"),
        Binary::Gif => ends_with(b"\0;"),
        Binary::Webp => containers::is_riff(bytes),
        _ => true,
    };
    ends_properly && is_well_formed(kind, bytes) && embedded_program(bytes).is_none()
}

fn is_well_formed(kind: Binary, bytes: &[u8]) -> bool {
    match kind {
        Binary::Font => containers::is_font(bytes),
        Binary::Media | Binary::Avif => containers::is_media(bytes),
        Binary::Sqlite => plain_data::is_sqlite(bytes),
        Binary::Numpy => plain_data::is_numpy_without_objects(bytes),
        Binary::Parquet => plain_data::is_parquet(bytes),
        Binary::Png | Binary::Jpeg | Binary::Gif | Binary::Webp | Binary::Bmp | Binary::Icon => {
            let reader = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format();
            reader.is_ok_and(|reader| reader.into_dimensions().is_ok())
        }
        _ => false,
    }
}

fn embedded_program(bytes: &[u8]) -> Option<&'static str> {
    let holds = |bytes, mark: &[u8]| memmem::find(bytes, mark).is_some();
    let tail = &bytes[bytes.len().saturating_sub(ZIP_END_WITHIN)..];
    let programs: [&[u8]; 4] = [
        b"\x7fELF\x02\x01\x01",
        b"\x7fELF\x01\x01\x01",
        b"\xcf\xfa\xed\xfe\x0c\0\0\x01",
        b"cannot be run in DOS mode",
    ];
    if holds(tail, b"PK\x05\x06") && holds(bytes, b"PK\x01\x02") {
        Some("a zip, which Python and Java can run")
    } else {
        programs.iter().any(|mark| holds(bytes, mark)).then_some("a compiled program")
    }
}

fn is_named_as_text(path: &str) -> bool {
    matches!(Format::of(path, ""), Format::Markdown | Format::Script(_) | Format::OtherCode)
}
