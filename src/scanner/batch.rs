//! Scanning many packages at once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

use anyhow::{Context, Result};

use super::found::Found;
use super::progress_bar::BatchProgress;
use super::{Inspection, ScanOptions, Scanner};

/// A mistyped path is wrong usage, and is caught before any work is done.
pub fn require_paths(paths: &[PathBuf]) -> Result<()> {
    paths.iter().try_for_each(|path| match path.metadata() {
        Err(error) if error.kind() != std::io::ErrorKind::PermissionDenied => {
            Err(error).with_context(|| format!("cannot read {}", path.display()))
        }
        _ => Ok(()),
    })
}

impl Scanner {
    /// Scans every package below one path, one after another.
    pub fn scan_path(
        &self,
        path: &Path,
        options: ScanOptions,
        mut visit: impl FnMut(Inspection) -> Result<()>,
    ) -> Result<()> {
        Found::below(path, options)
            .iter()
            .try_for_each(|it| self.scan_found(it, options, &mut visit))
    }

    /// Scans every package below `paths` on all cores, and hands the results over in name order.
    pub fn scan_paths<T: Send>(
        &self,
        paths: &[PathBuf],
        options: ScanOptions,
        summarise: impl Fn(&Path, Inspection) -> T + Sync,
        mut receive: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        require_paths(paths)?;
        let all: Vec<Found> = paths.iter().flat_map(|path| Found::below(path, options)).collect();
        self.expect(all.len());
        let scan = |found: &Found| -> Result<Vec<T>> {
            let mut results = Vec::new();
            self.scan_found(found, options, |package| {
                results.push(summarise(&found.path, package));
                Ok(())
            })?;
            Ok(results)
        };
        on_all_cores(&all, scan, |results| results.into_iter().try_for_each(&mut receive))
    }
}

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Works on several items at once, and hands the results over in the items' order.
pub fn on_all_cores<'a, I: Sync, T: Send>(
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T> + Sync,
    receive: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    // One more, since each spends some of its time waiting for a worker to start or end.
    on_threads(cores() + 1, items, work, receive)
}

/// The same, on so many threads.
pub fn on_threads<'a, I: Sync, T: Send>(
    threads: usize,
    items: &'a [I],
    work: impl Fn(&'a I) -> Result<T> + Sync,
    mut receive: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let threads = threads.min(items.len());
    // A program that uses the library has no log of ours, and wants no bar either.
    let is_shown = tracing::enabled!(tracing::Level::INFO);
    let mut progress =
        if is_shown { BatchProgress::of(items.len()) } else { BatchProgress::hidden() };
    let next = AtomicUsize::new(0);
    thread::scope(|scope| {
        let (sender, finished) = mpsc::sync_channel(threads);
        for _ in 0..threads {
            let sender = sender.clone();
            let next = &next;
            let work = &work;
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

        let mut early = BTreeMap::new();
        let mut due = 0;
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
