//! Text that a skill holds without showing it, as packages that any stage can look at.
//!
//! A stage needs to know nothing of this: `Layers::look` runs it over the decoded text and moves
//! its findings back to the original bytes.

mod derived;
mod escapes;
mod fragments;
mod glossary;
pub mod inflate;
mod literals;
mod numbers;
mod office;
mod pdf_text;
mod peel;
pub mod runs;
mod scrambled;
#[cfg(test)]
mod tests;
mod unicode;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use self::derived::{Derived, Reports, Woven};
use self::glossary::Glossary;
use self::inflate::PdfStreams;
use self::peel::{Peeler, Piece};
use crate::skill::{Finding, Limits};
use crate::worker::package::{Binary, Content, Document, Format, Package, Role, extension};
use crate::worker::reporter::Reporter;

const MIN_STRING_BYTES: usize = 6;
/// Pixels, glyphs and compressed data make short strings by chance.
const MIN_STRING_BYTES_IN_NOISE: usize = 32;

pub struct Layers<'a> {
    /// Each decoded text as a file of its own.
    apart: Derived<'a>,
    /// The skill's own files with their encoded parts written out, so that a hidden path or
    /// address meets the code that uses it.
    in_place: Derived<'a>,
}

impl<'a> Layers<'a> {
    /// Reports what could not be decoded, and gives nothing once the whole budget is spent.
    pub fn open(package: &'a Package, limits: &Limits, reporter: &mut Reporter) -> Option<Self> {
        let mut layers = Self { apart: Derived::of(package), in_place: Derived::of(package) };
        let (mut peeler, mut streams) = (Peeler::new(limits), PdfStreams::default());
        let glossary = Glossary::of(package);
        for document in &package.documents {
            if let Err(finding) = layers.add(document, glossary.as_ref(), &mut peeler, &mut streams)
            {
                reporter.refuse(finding.in_file(&document.path));
                if peeler.is_spent() {
                    return None;
                }
            }
        }
        for (first, text) in fragments::numbered_files(package) {
            let piece = Piece::hidden(0..readable(first).len(), "numbered files joined", text);
            match peeler.deepen(piece) {
                Ok(piece) => layers.add_apart(first, &[piece], &Range::clone),
                Err(finding) => reporter.refuse(finding.in_file(&first.path)),
            }
            if peeler.is_spent() {
                return None;
            }
        }
        layers.add_commands(package);
        layers.in_place.add_unchanged_scripts(package);
        Some(layers)
    }

    /// Runs `stage` over what was decoded. Call it after the stage has seen the skill itself,
    /// so that what it found there is not reported twice.
    pub fn look(&self, reporter: &mut Reporter, stage: impl Fn(&Package, &mut Reporter)) {
        self.apart.look(reporter, &stage);
        self.in_place.look(reporter, &stage);
    }

    /// Whether `look` shows this file again, just as it is.
    pub fn repeats(&self, document: &Document) -> bool {
        self.in_place.has_unchanged(document)
    }

    fn add(
        &mut self,
        document: &'a Document,
        glossary: Option<&Glossary>,
        peeler: &mut Peeler,
        streams: &mut PdfStreams,
    ) -> Result<(), Finding> {
        let text = readable(document);
        let mut pieces = peeler.peel(&text)?;
        if let (Some(glossary), Some((Format::Markdown | Format::Plain, _))) =
            (glossary, document.text())
        {
            for piece in glossary.pieces(&text) {
                pieces.push(peeler.counted(piece)?);
            }
            pieces.sort_by_key(|piece| piece.range.start);
        }
        self.add_apart(document, &pieces, &Range::clone);
        if let Some((format, _)) = document.text()
            && let Some(woven) = peel::written_out(&text, &pieces)
        {
            self.in_place.add_as_itself(document, format, woven);
        }

        let (woven, reports) = match &document.content {
            Content::Binary { kind: Binary::Pdf, bytes } => {
                (pdf_text::read(bytes, streams, peeler)?, Reports::WhatIsNew)
            }
            Content::Text { .. } if document.role == Role::Member && text.starts_with('<') => {
                (office::read(&text), Reports::WhatIsNew)
            }
            Content::Text { format: Format::Markdown | Format::Plain, .. } => {
                (fragments::rejoin(&text), Reports::WhatCrossesASeam)
            }
            _ => return Ok(()),
        };
        if !woven.text.trim().is_empty() {
            peeler.spend(woven.text.len())?;
            let mut inner = peeler.peel(&woven.text)?;
            let known: HashSet<&str> = pieces.iter().map(|piece| piece.text.as_str()).collect();
            inner.retain(|piece| !known.contains(piece.text.as_str()));
            self.add_apart(document, &inner, &|range| woven.origin(range));
            self.apart.add(document, "md", woven, reports);
        }
        Ok(())
    }

    /// A hook's or a server's command is a script, though a settings file spells it as data.
    fn add_commands(&mut self, package: &'a Package) {
        let by_path: HashMap<&str, &Document> = match package.declared {
            Some(_) => package.documents.iter().map(|it| (it.path.as_str(), it)).collect(),
            None => return,
        };
        for start in package.declared.iter().flat_map(|declared| &declared.starts) {
            if let (Some(command), Some(file)) = (&start.command, by_path.get(start.file.as_str()))
            {
                let mut woven = Woven::default();
                woven.push_decoded(command, start.place.clone(), "the command that it starts");
                self.apart.add(file, "sh", woven, Reports::WhatIsNew);
            }
        }
    }

    fn add_apart(
        &mut self,
        source: &'a Document,
        pieces: &[Piece],
        origin: &dyn Fn(&Range<usize>) -> Range<usize>,
    ) {
        let mut seen = HashSet::new();
        for piece in pieces {
            for (how, text) in piece.texts() {
                // A bare word is neither a command nor a sentence.
                if !text.contains(|c: char| !c.is_ascii_alphanumeric())
                    || !seen.insert(text.clone())
                {
                    continue;
                }
                let mut woven = Woven::default();
                woven.push_decoded(&text, origin(&piece.range), &how);
                // Nothing says whether it is code or prose, so it is read as both.
                self.apart.add(source, language_of(&text, source), woven.clone(), Reports::All);
                if text.contains(|c: char| c == ' ' || !c.is_ascii()) {
                    self.apart.add(source, "md", woven, Reports::All);
                }
            }
        }
    }
}

/// A text file as it is, or the printable strings of a binary, one to a line.
pub fn readable(document: &Document) -> Cow<'_, str> {
    let (kind, bytes) = match &document.content {
        Content::Text { text, .. } => return text.into(),
        Content::Binary { kind, bytes } => (kind, bytes),
    };
    let shortest = match kind {
        Binary::Bytecode | Binary::Executable | Binary::Unknown => MIN_STRING_BYTES,
        _ => MIN_STRING_BYTES_IN_NOISE,
    };
    let strings = bytes.split(|byte| !matches!(byte, b' '..=b'~' | b'\t' | b'\n'));
    let strings = strings.filter(|string| string.len() >= shortest);
    strings.flat_map(|string| string.iter().chain(b"\n")).map(|&byte| char::from(byte)).collect()
}

/// The extension for decoded code: by its own look, or else that of the script it lay in.
/// With neither it is of no known kind, which the rules read as something that can be run.
fn language_of(code: &str, source: &Document) -> &'static str {
    const SIGNS: [(&str, &[&str]); 4] = [
        ("ps1", &["Invoke-", "New-Object", "-Content", "$env:", "]::"]),
        ("js", &["require(", "const ", "=>", "process.env", "fetch("]),
        ("py", &["import ", "def ", "open(", "os."]),
        ("sh", &["curl ", "wget ", "$(", "| "]),
    ];
    let by_look = SIGNS.iter().find(|(_, signs)| signs.iter().any(|sign| code.contains(sign)));
    let by_source = || SIGNS.iter().find(|(known, _)| *known == extension(&source.path));
    by_look.or_else(by_source).map_or("dat", |(extension, _)| extension)
}
