//! Text that a skill holds without showing it: encoded, cut into fragments, or inside a PDF or an
//! office file.
//!
//! `decoder.rs` finds the encoded pieces of each file, and the pieces within those, with one module
//! for each encoding. `package.rs` makes packages of the results. A stage needs to know nothing of
//! this: `DecodedText::run_stage` runs it over those packages, and moves its findings back to the
//! original bytes.

mod decoder;
mod escapes;
mod fragments;
mod glossary;
pub mod inflate;
mod literals;
mod numbers;
mod office;
mod package;
mod pdf_text;
pub mod runs;
mod scrambled;
#[cfg(test)]
mod tests;
mod unicode;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use self::decoder::{Decoder, Piece};
use self::glossary::Glossary;
use self::inflate::PdfStreams;
use self::package::{DecodedPackage, Reports};
use crate::skill::{Finding, Limits};
use crate::worker::document::MappedText;
use crate::worker::document::{Binary, Content, Document, Role};
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::path::extension;
use crate::worker::reporter::Reporter;

pub struct DecodedText<'a> {
    /// Each decoded text as a file of its own.
    separate: DecodedPackage<'a>,
    /// The skill's own files with their encoded parts written out, so that a hidden path or
    /// address meets the code that uses it.
    in_place: DecodedPackage<'a>,
    has_news_for_code: bool,
}

impl<'a> DecodedText<'a> {
    /// Reports what could not be decoded, and gives nothing once the whole budget is spent.
    pub fn open(package: &'a Package, limits: &Limits, reporter: &mut Reporter) -> Option<Self> {
        let [separate, in_place] = [package; 2].map(DecodedPackage::of);
        let mut decoded = Self { separate, in_place, has_news_for_code: false };
        let mut decoder = Decoder::new(limits);
        let mut streams = PdfStreams::default();
        let glossary = Glossary::of(package);
        // A term that another file defines can change what a checked file says.
        let documents = match glossary {
            Some(_) => package.documents.iter().collect(),
            None => reporter.unchecked(package),
        };
        for document in documents {
            if let Err(finding) =
                decoded.add(document, glossary.as_ref(), &mut decoder, &mut streams)
            {
                reporter.refuse(finding.in_file(&document.path));
                if decoder.is_spent() {
                    return None;
                }
            }
        }
        for (first, text) in fragments::numbered_files(package) {
            let piece = Piece::hidden(0..first.readable().len(), "numbered files joined", text);
            match decoder.decode_inner(piece) {
                Ok(piece) => decoded.add_separately(first, &[piece], &Range::clone),
                Err(finding) => reporter.refuse(finding.in_file(&first.path)),
            }
            if decoder.is_spent() {
                return None;
            }
        }
        decoded.add_commands(package);
        decoded.in_place.add_unchanged_scripts(package);
        Some(decoded)
    }

    /// Runs `stage` over what was decoded. Call it after the stage has seen the skill itself,
    /// so that what it found there is not reported twice.
    pub fn run_stage(&self, reporter: &mut Reporter, stage: impl Fn(&Package, &mut Reporter)) {
        self.separate.run_stage(reporter, &stage);
        self.in_place.run_stage(reporter, &stage);
    }

    /// Without the scripts, if the code analysis would find in them only what it has already.
    pub fn for_code_analysis(mut self) -> Self {
        if !self.has_news_for_code {
            self.in_place.remove_scripts();
        }
        self
    }

    /// Whether `run_stage` shows this file again, just as it is.
    pub fn repeats(&self, document: &Document) -> bool {
        self.in_place.unchanged.contains(&document.path)
    }

    fn add(
        &mut self,
        document: &'a Document,
        glossary: Option<&Glossary>,
        decoder: &mut Decoder,
        streams: &mut PdfStreams,
    ) -> Result<(), Finding> {
        let text = document.readable();
        let mut pieces = decoder.decode(&text)?;
        if let (Some(glossary), Some((Format::Markdown | Format::Plain, _))) =
            (glossary, document.text())
        {
            for piece in glossary.pieces(&text) {
                pieces.push(decoder.charge_for(piece)?);
            }
            pieces.sort_by_key(|piece| piece.range.start);
        }
        self.add_separately(document, &pieces, &Range::clone);
        if let Some((format, _)) = document.text()
            && let Some(mapped) = decoder::written_out(&text, &pieces)
        {
            self.in_place.add_as_itself(document, format, mapped);
            self.has_news_for_code |= pieces.iter().any(Piece::is_news_in_code);
        }

        let (mapped, reports) = match &document.content {
            Content::Binary { kind: Binary::Pdf, bytes } => {
                (pdf_text::read(bytes, streams, decoder)?, Reports::WhatIsNew)
            }
            Content::Text { .. } if document.role == Role::Member && text.starts_with('<') => {
                (office::read(&text), Reports::WhatIsNew)
            }
            Content::Text { format: Format::Markdown | Format::Plain, .. } => {
                (fragments::rejoin(&text), Reports::WhatSpansPieces)
            }
            _ => return Ok(()),
        };
        if !mapped.text.trim().is_empty() {
            decoder.spend(mapped.text.len())?;
            let mut inner = decoder.decode(&mapped.text)?;
            let known: HashSet<&str> = pieces.iter().map(|piece| piece.text.as_str()).collect();
            inner.retain(|piece| !known.contains(piece.text.as_str()));
            self.add_separately(document, &inner, &|range| mapped.source_range(range));
            self.separate.add(document, "md", mapped, reports);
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
                let mut mapped = MappedText::default();
                mapped.push_decoded(command, start.place.clone(), "the command that it starts");
                self.separate.add(file, "sh", mapped, Reports::WhatIsNew);
            }
        }
    }

    fn add_separately(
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
                let mut mapped = MappedText::default();
                mapped.push_decoded(&text, origin(&piece.range), &how);
                // Nothing says whether it is code or prose, so it is read as both.
                self.separate.add(source, language_of(&text, source), mapped.clone(), Reports::All);
                if text.contains(|c: char| c == ' ' || !c.is_ascii()) {
                    self.separate.add(source, "md", mapped, Reports::All);
                }
            }
        }
    }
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
