//! Each exemption is tested beside its harmful twin.

mod binaries;
mod blobs;
mod documents;
mod pdfs;
mod text;

use std::io::{Cursor, Write};

use sha2::{Digest, Sha256};

use super::*;
use crate::sandbox::tasks::InspectEvent;

fn events(files: &[(&str, &[u8])]) -> Vec<InspectEvent> {
    Reporter::collect(|reporter| {
        verify(&Package::of(files), &Limits::default(), reporter, |_, _| {})
    })
    .1
}

fn findings(path: &str, content: impl AsRef<[u8]>) -> Vec<Finding> {
    let found = events(&[(path, content.as_ref())]).into_iter().filter_map(|event| match event {
        InspectEvent::Finding(finding) => Some(finding),
        _ => None,
    });
    found.collect()
}

#[track_caller]
fn passes(path: &str, content: impl AsRef<[u8]>) {
    assert_eq!(
        findings(path, &content),
        [],
        "{:.200}",
        content.as_ref().escape_ascii().to_string()
    );
}

#[track_caller]
fn holds(rule: &str, path: &str, content: impl AsRef<[u8]>) -> Finding {
    let shown: String = String::from_utf8_lossy(content.as_ref()).chars().take(200).collect();
    let found = findings(path, content);
    let finding = found.iter().find(|finding| finding.rule.as_str().ends_with(rule));
    let finding = finding.unwrap_or_else(|| panic!("no {rule} for {shown:?} in {found:?}"));
    assert_eq!(crate::skill::Rules::builtin().severity_of(finding), crate::skill::Severity::High);
    finding.clone()
}

/// Bytes with no pattern, the same on every run.
fn noise(length: usize) -> Vec<u8> {
    (0_u32..).flat_map(|block| Sha256::digest(block.to_be_bytes())).take(length).collect()
}

fn elf() -> Vec<u8> {
    [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 300]].concat()
}

fn png() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let picture = image::GrayImage::from_raw(48, 48, noise(48 * 48)).unwrap();
    picture.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn zipped(name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(content.as_ref()).unwrap();
    zip.finish().unwrap().into_inner()
}
