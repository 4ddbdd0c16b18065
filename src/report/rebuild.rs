//! The results of `cdr`: the rebuilt files, and what the rebuild did in plain words.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::durable;
use crate::report::{say, text};
use crate::scanner::Cleared;
use crate::skill::{Carrier, Limits, Removal, Snapshot};

/// Of one kind in one file. The JSON and the diff have them all.
const MAX_REMOVALS_SHOWN: usize = 5;

/// Writes the skill to a folder of its name in `out`. Only `force` replaces other content there.
pub fn write(skill: &Cleared, out: &Path, force: bool, limits: &Limits) -> Result<PathBuf> {
    let target = out.join(skill.name().as_str());
    // It may be the original, or anything else of the user's.
    if !force && target.symlink_metadata().is_ok() {
        let there = Snapshot::read(&target, &limits.for_published());
        let same = there.is_ok_and(|there| there.digest() == skill.tree().digest());
        ensure!(same, "{} already holds something else; --force replaces it", target.display());
        return Ok(target);
    }
    let written =
        fs::create_dir_all(out).and_then(|()| durable::Swap::new(&target, skill.tree()).map(drop));
    written.with_context(|| format!("cannot write {}", target.display()))?;
    Ok(target)
}

pub fn print(skill: &Cleared) -> Result<()> {
    let removals = &skill.report().removals;
    say(text::headline("rebuilt", skill.report()))?;
    say(format!("  level: {}", skill.record().level))?;
    let all = skill.tree().files().len();
    let checked = skill.record().not_rebuilt.len();
    let files = if all == 1 { "file" } else { "files" };
    say(match checked {
        0 => format!("  {all} {files} written afresh"),
        _ => format!("  {} of {all} {files} written afresh", all - checked),
    })?;
    let (removed, changed): (Vec<_>, Vec<_>) =
        removals.iter().partition(|it| it.carrier.is_removed());
    say(counted(&removed).map_or("  nothing was removed".into(), |it| format!("  took out {it}")))?;
    counted(&changed).into_iter().try_for_each(|it| say(format!("  changed {it}")))?;
    list(removals)?;
    skill
        .record()
        .not_rebuilt
        .iter()
        .try_for_each(|path| say(format!("  checked but not rebuilt: {path}")))
}

fn counted(removals: &[&Removal]) -> Option<String> {
    let mut counts = BTreeMap::<Carrier, usize>::new();
    removals.iter().for_each(|removal| *counts.entry(removal.carrier).or_default() += 1);
    let parts: Vec<_> = counts.into_iter().map(|(carrier, count)| carrier.counted(count)).collect();
    Some(match parts.split_last()? {
        (only, []) => only.clone(),
        (last, rest) => format!("{} and {last}", rest.join(", ")),
    })
}

fn list(removals: &[Removal]) -> Result<()> {
    let mut sorted = removals.to_vec();
    sorted.sort_by(|one, next| (&one.file, one.carrier).cmp(&(&next.file, next.carrier)));
    for alike in sorted.chunk_by(|one, next| one.file == next.file && one.carrier == next.carrier) {
        let (shown, rest) = alike.split_at(alike.len().min(MAX_REMOVALS_SHOWN));
        text::removals(shown)?;
        if let Some(Removal { file, .. }) = rest.first() {
            say(format!("    and {} more in {file}; --diff shows them all", rest.len()))?;
        }
    }
    Ok(())
}
