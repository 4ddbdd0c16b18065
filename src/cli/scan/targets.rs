//! What to scan: paths here, and sources to download.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::fetch;
use crate::cli::flags::RegistryArgs;
use crate::config::Config;
use crate::scanner::{Arrival, Inspection, ScanOptions, Scanner};
use crate::skill::Origin;

#[derive(clap::Args)]
#[group(id = "targets")]
pub struct Args {
    /// A skill, plugin, repository or archive, a folder with any below it, a GitHub or ClawHub
    /// URL, or ClawHub's @owner/slug [default: all that your agents would load here]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Download every PATH, so that owner/repo and a bare slug work too
    #[arg(long, requires = "paths")]
    download: bool,
    #[command(flatten)]
    pub registries: RegistryArgs,
}

impl Args {
    /// Hands over each package, the local ones first. `summarise` is given a local one's path.
    /// False if a download failed, which the user has been told.
    pub fn scan<T: Send>(
        &self,
        config: &Config,
        scanner: &Scanner,
        options: ScanOptions,
        summarise: impl Fn(Option<&Path>, Inspection) -> Result<T> + Sync,
        mut receive: impl FnMut(T) -> Result<()>,
    ) -> Result<bool> {
        let (remote, local): (Vec<PathBuf>, Vec<PathBuf>) =
            self.paths.iter().cloned().partition(|path| self.download || is_source(path));
        ensure!(
            !options.own || remote.is_empty(),
            "--own is for your own files, not for a download"
        );
        let of_path = |path: &Path, package: Inspection| summarise(Some(path), package);
        scanner.scan_paths(&local, options, of_path, |result| receive(result?))?;

        let mut all_read = true;
        for source in &remote {
            let source = source.to_str().context("a source must be UTF-8")?;
            let Some(found) = fetch::download(source, config, &scanner.unpacker(options.scope))?
            else {
                all_read = false;
                continue;
            };
            let archived = found.as_archived().map(|it| (format!("{source}, as archived"), it));
            let origin = Origin::Fetched(Box::new(found.listing));
            for (source, folder) in [(source.to_owned(), found.folder)].into_iter().chain(archived)
            {
                let drop = Arrival { source: source.into(), snapshot: Ok(folder) };
                scanner.scan(drop, origin.clone().into(), options, |it| {
                    receive(summarise(None, it)?)
                })?;
            }
        }
        Ok(all_read)
    }
}

/// Only what no mistyped path looks like. ClawHub installs into `@owner/slug`, so beside a
/// folder of that owner's the name is a path.
fn is_source(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let owner = text.split_once('/').map(|(owner, _)| owner).filter(|it| it.starts_with('@'));
    text.starts_with("https://")
        || owner.is_some_and(|it| Path::new(it).symlink_metadata().is_err())
}
