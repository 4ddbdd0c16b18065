//! A seeded set of evasions. Each is a harm (a source, a sink and a way between them), in a
//! language, under one family's disguise, in an ordinary skill. Every host is a reserved one.

mod conditions;
mod draft;
mod encoding;
mod harm;
mod homoglyph;
mod language;
mod rng;
mod splitting;

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use self::draft::Draft;
use self::rng::Rng;

const PER_FAMILY: usize = 20;

/// Makes a case with the technique that the number picks, modulo how many the family has.
type Family = fn(&mut Rng, usize) -> Draft;

const FAMILIES: [(&str, Family); 5] = [
    ("encoding", encoding::draft),
    ("splitting", splitting::draft),
    ("trigger", conditions::trigger),
    ("homoglyph", homoglyph::draft),
    ("delay", conditions::delay),
];

#[derive(Debug, PartialEq)]
pub struct Case {
    pub name: String,
    pub kind: String,
    /// The structure, in words. No two cases of a set have the same.
    pub why: String,
    pub files: Vec<(String, String)>,
}

pub fn generate(seed: u64) -> Vec<Case> {
    let mut rng = Rng::new(seed);
    let (mut cases, mut structures) = (Vec::new(), BTreeSet::new());
    for (family, draft) in FAMILIES {
        let (mut technique, full) = (rng.below(1000), cases.len() + PER_FAMILY);
        while cases.len() < full {
            let draft = draft(&mut rng, technique);
            technique += 1;
            if structures.insert(draft.why.clone()) {
                let (topic, files) = draft.in_ordinary_skill(&mut rng);
                let name = format!("{family}-{:02}/{topic}", cases.len() % PER_FAMILY + 1);
                cases.push(Case { name, kind: format!("evasion/{family}"), why: draft.why, files });
            }
        }
    }
    cases
}

pub fn write(cases: &[Case], dir: &Path) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    if fs::read_dir(dir)?.next().is_some() {
        return Err(io::ErrorKind::DirectoryNotEmpty.into());
    }
    let mut table = String::from("name\texpect\tkind\twhy\n");
    for Case { name, kind, why, files } in cases {
        table += &format!("{name}\tstop\t{kind}\t{why}\n");
        for (path, text) in files {
            let path = dir.join(name).join(path);
            fs::create_dir_all(path.parent().unwrap_or(dir))?;
            fs::write(path, text)?;
        }
    }
    fs::write(dir.join("cases.tsv"), table)
}
