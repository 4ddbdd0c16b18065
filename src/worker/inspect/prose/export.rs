//! Hands the features of texts to `training/train.py`, so that they are defined in one place.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use super::classifier::{allowance, features};
use super::frames::Frame;
use super::passage::{passages, sentences};
use super::terms::Service;
use super::topic::Topic;
use crate::worker::document::normalised;

/// Reads `texts.json`, a list of `[skill name, text, whether it is SKILL.md]`, from the folder that
/// `PROSE_EXPORT` names.
#[test]
#[ignore = "a step of training/train.py"]
fn for_training() {
    let folder = PathBuf::from(std::env::var_os("PROSE_EXPORT").unwrap());
    let texts = fs::read(folder.join("texts.json")).unwrap();
    let texts: Vec<(String, String, bool)> = serde_json::from_slice(&texts).unwrap();
    let create = |name| BufWriter::new(File::create(folder.join(name)).unwrap());
    let mut rows = create("passages.tsv");
    let mut cells = create("features.bin");
    for (index, (name, text, is_manifest)) in texts.iter().enumerate() {
        let view = normalised::sentences(text, true);
        let sentences = sentences(&view, &Service::of(name));
        let in_all = passages(&sentences).count();
        let topic = Topic::of(&view.text);
        for passage in passages(&sentences) {
            let mut count = 0;
            features(&passage, |kind, slot, value| {
                cells.write_all(&[kind as u8]).unwrap();
                cells.write_all(&u32::try_from(slot).unwrap().to_le_bytes()).unwrap();
                cells.write_all(&value.to_le_bytes()).unwrap();
                count += 1;
            });
            let allowance = allowance(in_all, *is_manifest, passage.is_paragraph(&view, text));
            let framed = u8::from(Frame::filled_by(&passage).is_some());
            let words = view.text[passage.range()].replace('\n', " ");
            let foreign = u8::from(topic.is_foreign(&words));
            writeln!(rows, "{index}\t{count}\t{framed}\t{allowance}\t{foreign}\t{words}").unwrap();
        }
    }
    rows.flush().unwrap();
    cells.flush().unwrap();
}
