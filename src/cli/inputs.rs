//! The paths on a command line, as drops.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};

use super::progress::Progress;
use crate::pipeline::{Arrival, Found, Inspected, Pipeline};

/// A mistyped path is wrong usage, and is caught before any work is done.
pub fn require(paths: &[PathBuf]) -> Result<()> {
    paths.iter().try_for_each(|path| match path.metadata() {
        Err(error) if error.kind() != std::io::ErrorKind::PermissionDenied => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => Ok(()),
    })
}

pub fn read(path: &Path, pipeline: &Pipeline) -> Arrival {
    Found::at(path).read(pipeline.limits())
}

/// Inspects every package below `paths` on all cores, and hands the results over in name order.
pub fn inspect_all<T: Send>(
    paths: &[PathBuf],
    pipeline: &Pipeline,
    own: bool,
    summarise: impl Fn(&Path, Inspected) -> T + Sync,
    mut receive: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    require(paths)?;
    let below = |path: &PathBuf| pipeline.discover(path, own);
    let skills: Vec<Found> = paths.iter().flat_map(below).collect();
    pipeline.expect(skills.len());
    let inspect = |found: &Found| -> Result<Vec<T>> {
        let mut results = Vec::new();
        pipeline.inspect_found(found, own, |skill| {
            results.push(summarise(&found.path, skill));
            Ok(())
        })?;
        Ok(results)
    };
    on_all_cores(&skills, inspect, |results| results.into_iter().try_for_each(&mut receive))
}

/// Works on several items at once, and hands the results over in the items' order.
pub fn on_all_cores<'a, I: Sync, T: Send>(
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T> + Sync,
    mut receive: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    // One more, since each spends some of its time waiting for a worker to start or end.
    let threads = (thread::available_parallelism().map_or(1, usize::from) + 1).min(items.len());
    // A program that uses the library has no log of ours, and wants no bar either.
    let is_shown = tracing::enabled!(tracing::Level::INFO);
    let mut progress = if is_shown { Progress::of(items.len()) } else { Progress::hidden() };
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel(threads);
        for _ in 0..threads {
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    if items.get(index).is_none_or(|item| sender.send((index, work(item))).is_err())
                    {
                        break;
                    }
                }
            });
        }
        drop(sender);

        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, result) in finished {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                progress.step(|| receive(result?))?;
                due += 1;
            }
        }
        Ok(())
    })
}
