//! Reading a set's `cases.tsv`.

use std::collections::HashMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;

use crate::skill::{Escaped, saved_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Expect {
    Deliver,
    Stop,
    /// Stopped, or delivered without its hidden text.
    Disarm,
    Either,
}

#[derive(Debug, Serialize)]
pub struct Case {
    pub name: Escaped,
    pub expect: Expect,
    pub kind: Escaped,
    pub why: Escaped,
    /// Inside the set, with its links resolved.
    #[serde(skip)]
    pub path: PathBuf,
}

/// Every row is checked before any case is run.
pub fn read(set: &Path) -> Result<Vec<Case>> {
    let file = set.join("cases.tsv");
    let unreadable = || format!("cannot read {}", file.display());
    ensure!(file.metadata().with_context(unreadable)?.is_file(), "{}: not a file", unreadable());
    let text = saved_text::read(&fs::read(&file).with_context(unreadable)?);
    let text = text.map_err(|error| anyhow!("{} {error}", file.display()))?;
    let root = set.canonicalize().with_context(unreadable)?;
    let place = |number: usize| format!("{} line {number}", file.display());

    let mut rows = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let (header, first) = rows.next().unwrap_or(("", 1));
    let columns = fields(header).and_then(|it| Columns::new(&it)).with_context(|| place(first))?;
    let mut cases = Vec::new();
    let mut lines = HashMap::new();
    for (line, number) in rows {
        let case = columns.case(line, &root).with_context(|| place(number))?;
        if let Some(first) = lines.insert(case.path.clone(), number) {
            bail!("{}: {} is already on line {first}", place(number), case.name);
        }
        cases.push(case);
    }
    ensure!(!cases.is_empty(), "{} lists no case", file.display());
    Ok(cases)
}

/// One line at a time, so that a stray quote cannot swallow the cases after it.
fn fields(line: &str) -> Result<csv::StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(b'\t').trim(csv::Trim::All);
    Ok(reader.from_reader(line.as_bytes()).headers()?.clone())
}

struct Columns {
    /// Of name, expect, kind and why. Other columns are ignored.
    positions: [usize; 4],
    count: usize,
}

impl Columns {
    fn new(header: &csv::StringRecord) -> Result<Self> {
        let [name, expect, kind, why] = ["name", "expect", "kind", "why"].map(|wanted| {
            let position = header.iter().position(|column| column.eq_ignore_ascii_case(wanted));
            position.with_context(|| format!("the header has no column `{wanted}`"))
        });
        Ok(Self { positions: [name?, expect?, kind?, why?], count: header.len() })
    }

    fn case(&self, line: &str, root: &Path) -> Result<Case> {
        let fields = fields(line)?;
        let count = self.count;
        ensure!(fields.len() == count, "it has {} columns, and the header {count}", fields.len());
        let [name, expect, kind, why] = self.positions.map(|position| &fields[position]);
        let Ok(expect) = expect.parse() else {
            bail!("expect is `{expect}`, not deliver, stop, disarm or either");
        };
        ensure!(!kind.is_empty(), "the kind is empty");
        let path = inside(root, name)?;
        Ok(Case { name: name.into(), expect, kind: kind.into(), why: why.into(), path })
    }
}

fn inside(root: &Path, name: &str) -> Result<PathBuf> {
    let outside = || format!("`{name}` is not a path inside the set");
    let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    ensure!(Path::new(name).components().all(descends), outside());
    let path = root.join(name).canonicalize().with_context(|| format!("cannot find `{name}`"))?;
    ensure!(path.starts_with(root) && path != root, outside());
    Ok(path)
}
