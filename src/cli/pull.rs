//! `pull`: a pushed volume from a registry, with the public key alone.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::flags::GlobalArgs;
use super::print_error;
use crate::audit::PublicKey;
use crate::oci::{Pulled, Puller, Reference};
use crate::report::say;
use crate::skill::{Escaped, Interval};

#[derive(clap::Args)]
pub struct Args {
    /// Where the vault pushed to
    #[arg(value_name = "oci://HOST/REPO[:TAG]")]
    reference: Reference,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The folder that the agent reads
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Pull again and again, until stopped
    #[arg(long)]
    watch: bool,
    /// How long to wait between two pulls
    #[arg(long, value_name = "TIME", requires = "watch", default_value = "1m")]
    #[arg(value_parser = super::period::not_zero)]
    every: Interval,
    /// Print JSON, with --watch one line for each pull that changed something
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[])?;
    let mut puller = Puller {
        reference: &args.reference,
        key: PublicKey::read(&args.key)?,
        folder: &args.out,
        limits: config.limits,
        timeout: config.fetch_timeout(),
        known: None,
    };
    if args.watch {
        return watch(args, puller).map(|()| true);
    }
    match pull(&mut puller) {
        Some(pulled) => print(args, &pulled).map(|()| true),
        None => Ok(false),
    }
}

/// `None` once the user has been told why it failed.
fn pull(puller: &mut Puller) -> Option<Pulled> {
    let pulled = puller.pull().with_context(|| format!("cannot pull {}", puller.reference));
    pulled.inspect_err(print_error).ok()
}

fn watch(args: &Args, mut puller: Puller) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listen = |kind| runtime.block_on(async { signal(kind) });
    let mut terminate = listen(SignalKind::terminate())?;
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut last_expiry = None;
    loop {
        if let Some(pulled) = pull(&mut puller) {
            let is_renewed = last_expiry.replace(pulled.expires) != Some(pulled.expires);
            if is_renewed || !pulled.replaced.is_empty() || !pulled.added.is_empty() {
                print(args, &pulled)?;
            }
        }
        let is_stopped = runtime.block_on(async {
            tokio::select! {
                _ = terminate.recv() => true,
                _ = interrupt.recv() => true,
                () = tokio::time::sleep(args.every.duration()) => false,
            }
        });
        if is_stopped {
            return Ok(());
        }
        // A mounted key may be replaced after a rotation.
        match PublicKey::read(&args.key) {
            Ok(key) => puller.key = key,
            Err(error) => print_error(&error),
        }
    }
}

fn print(args: &Args, pulled: &Pulled) -> Result<()> {
    let Pulled { serial, expires, added, replaced, removed, unchanged, foreign, .. } = pulled;
    for name in foreign {
        let folder = Escaped::path(&args.out);
        tracing::warn!("{name} in {folder} was not pulled. It stays, and `guard` will refuse it");
    }
    if args.json {
        return say(json!({"version": 1, "pulled": pulled, "ok": true}));
    }
    for (word, names) in [("added", added), ("replaced", replaced), ("removed", removed)] {
        names.iter().try_for_each(|name| say(format!("{word:<9}  {name}")))?;
    }
    let size = ByteSize(pulled.downloaded_bytes as u64);
    say(format!(
        "pulled     serial {serial}, valid until {expires:.0}: {size} of skills, {unchanged} unchanged"
    ))
}
