//! What `doctor` checks in a vault. Each check says what it found, or fails with the cause, and
//! leaves nothing behind.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::monitor::Health;
use super::self_test::try_every_stage;
use super::vault::{Layout, VaultReader};
use crate::audit::{PublicKey, audit_volume};
use crate::durable;
use crate::scanner::Scanner;
use crate::skill::Limits;

const MAX_NAMED: usize = 5;

pub fn stages(scanner: Scanner, layout: &Layout) -> Result<String> {
    // Not the temporary folder, which a container with a read-only root lacks.
    try_every_stage(scanner, nearest_existing(&layout.state()))?;
    Ok("a small skill was inspected, rebuilt, signed, published and read back".into())
}

fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."))
}

/// `folder` is one of the layout's.
pub fn volume(layout: &Layout, folder: &Path) -> Result<String> {
    // Only the fetcher writes origins, so the daemon may have it read-only.
    let written = folder != layout.origins();
    let shown = folder.display();
    if folder.exists() && !written {
        folder.read_dir().with_context(|| format!("cannot read {shown}"))?;
        return Ok(format!("{shown} is readable"));
    }
    let nearest = nearest_existing(folder);
    durable::probe(nearest)
        .with_context(|| format!("cannot write and swap folders in {}", nearest.display()))?;
    Ok(format!(
        "{shown} {}",
        if nearest == folder { "is writable" } else { "will be made on first start" }
    ))
}

pub fn permissions(layout: &Layout) -> Result<String> {
    let mode = |path: &Path| path.metadata().map(|it| it.permissions().mode()).ok();
    let mut commands = Vec::new();
    for (folder, intended) in layout.folders() {
        // The fetcher's group may write where drops arrive. No one else may write anywhere.
        let arrivals = folder == layout.inbound() || folder == layout.origins();
        let allowed = intended | if arrivals { 0o020 } else { 0 };
        // The agent is another user.
        let needed = if folder == layout.certified() { 0o005 } else { 0 };
        if mode(&folder).is_some_and(|mode| mode & 0o077 & !allowed != 0 || mode & needed != needed)
        {
            commands.push(format!("chmod {allowed:o} {}", folder.display()));
        }
    }
    // A given key is often a secret that the engine mounts for this container alone.
    if !layout.has_given_key() && mode(&layout.private_key()).is_some_and(|mode| mode & 0o077 != 0)
    {
        commands.push(format!("chmod 600 {}", layout.private_key().display()));
    }
    ensure!(commands.is_empty(), "other users have the wrong access: {}", commands.join("; "));
    Ok("other users can read the certified skills, and neither the key nor the quarantine".into())
}

pub fn key(layout: &Layout) -> Result<String> {
    Ok(match layout.check_key()? {
        Some(key) => {
            format!("{} has the id {}", layout.private_key().display(), key.id().short())
        }
        None => "it will be made on first start".into(),
    })
}

pub fn ledger(layout: &Layout) -> Result<String> {
    layout.require_current()?;
    if !layout.ledger_file().exists() {
        return Ok("it will be made on first start".into());
    }
    let Some(verified) = layout.ledger()?.verify()? else {
        return Ok("entries, none signed yet: 0".into());
    };
    verified.checkpoint.keys.accept(&PublicKey::read(&layout.public_key())?)?;
    let steps = verified.steps_back.iter().map(|step| format!("; {step}"));
    let entries = verified.checkpoint.ledger.sequence;
    Ok(format!("entries, chained and signed: {entries}{}", steps.take(1).collect::<String>()))
}

/// A recheck needs the original of each skill in service, and a repair its kept copy.
pub fn store(layout: &Layout, scanner: &Scanner) -> Result<String> {
    if !layout.ledger_file().exists() {
        return Ok("nothing is kept yet".into());
    }
    let reader = VaultReader::open(layout)?;
    let in_service = reader.ledger()?.certificates()?;
    let mut faults = Vec::new();
    for certificate in in_service.iter().map(|serving| &serving.certificate) {
        let original = reader.original_of(certificate)?.restore(scanner).map(drop);
        let fault = original.and_then(|()| reader.check_kept_copy(certificate)).err();
        faults.extend(fault.map(|error| format!("{}: {error:#}", certificate.name)));
    }
    let first = faults[..faults.len().min(MAX_NAMED)].join("; ");
    ensure!(faults.is_empty(), "{} of {} cannot be read: {first}", faults.len(), in_service.len());
    Ok(format!("originals and kept copies read back: {}", in_service.len()))
}

pub fn certified(layout: &Layout, limits: &Limits) -> Result<String> {
    if !layout.public_key().exists() || !layout.certified().exists() {
        return Ok("none yet".into());
    }
    let key = PublicKey::read(&layout.public_key())?;
    let audit = audit_volume(&layout.certified(), &key, limits)?;
    let failed = audit.failed();
    ensure!(failed == 0, "{failed} of {} do not verify", audit.skills.len());
    Ok(format!("{} verified", audit.skills.len()))
}

pub fn daemon(layout: &Layout) -> Result<String> {
    let Health { state, troubles } = Health::of(layout)?;
    let causes: Vec<&str> = troubles.iter().map(|trouble| trouble.cause.as_str()).collect();
    ensure!(causes.is_empty(), causes.join("; "));
    Ok(state.describe().into())
}
