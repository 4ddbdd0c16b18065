//! `doctor`: what would stop the daemon from working, and how to mend it. It leaves nothing behind.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::flags::ModelArgs;
use super::flags::{GlobalArgs, VaultArgs};
use crate::audit::{PublicKey, audit_volume, chain};
use crate::config::Config;
use crate::firewall::try_every_stage;
use crate::firewall::vault::{DaemonState, Layout, durable};
use crate::report::say;
use crate::scanner::Scanner;
use crate::scanner::model;
use crate::scanner::review;
use crate::skill::{Escaped, Prompt, Shape};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = &global.load(&[&args.vault, &args.model])?;
    let layout = config.layout()?;
    let mut healthy = true;
    let mut tell = |subject: &str, outcome: Result<String>, remedy: &str| match outcome {
        Ok(found) => say(format!("ok      {subject}: {}", Escaped::new(&found))),
        Err(error) => {
            healthy = false;
            say(format!("FAILED  {subject}: {}", Escaped::new(&format!("{error:#}"))))?;
            say(format!("        to mend: {remedy}"))
        }
    };

    let sandboxed = Scanner::new(true, config.limits);
    let (kernel, trial) = match sandboxed {
        Ok(scanner) => {
            (Ok("Landlock and seccomp confine a worker".into()), Some(stages(scanner, &layout)))
        }
        Err(error) => (Err(error), None),
    };
    tell("kernel", kernel, "give this machine Landlock, or use the container on one that has it")?;
    if let Some(trial) = trial {
        tell(
            "stages",
            trial,
            "raise the limit or mend the volume that is named; if the filter killed a worker, use \
             the container, and report this system's C library and kernel as a bug",
        )?;
    }
    let remedy = format!(
        "mount it for writing from a local file system, and give it to user {}",
        nix::unistd::geteuid()
    );
    for (folder, _) in layout.folders() {
        // Only the fetcher writes origins, so the daemon may have it read-only.
        tell("volume", volume(&folder, folder != layout.origins()), &remedy)?;
    }
    tell("permissions", permissions(&layout), "run the chmod shown")?;
    tell(
        "key",
        key(&layout),
        "give this user the vault's Ed25519 key, in PKCS#8 PEM, at that path or in VAULT_SKILLS_KEY_FILE",
    )?;
    tell(
        "ledger",
        ledger(&layout),
        "restore it from a backup; or stop the daemon, move it aside as evidence, and start again",
    )?;
    tell(
        "certified skills",
        certified(&layout, config),
        "`audit verify` names them, and `skills recheck` repairs or withdraws them",
    )?;
    tell("rules", rules(config), "correct the file; `rules test` tries each rule's examples")?;
    tell("policy", policy(config), "correct the file; `policy check` tries it")?;
    tell(
        "model",
        config.rebuild_model().and_then(answers),
        "start the server and pull the model, correct VAULT_SKILLS_ENDPOINT, _MODEL and _API_KEY, \
         or set VAULT_SKILLS_LEVEL=structural",
    )?;
    tell(
        "review",
        reviewers(config),
        "start the servers, or correct the VAULT_SKILLS_REVIEW_ and VAULT_SKILLS_JUROR settings",
    )?;
    tell(
        "model use today",
        config.models(Some(&layout)).and_then(|models| Ok(models.spent_today()?.to_string())),
        "correct the setting, or delete the file to start the day's count again",
    )?;
    tell("daemon", daemon(&layout), "read its log, then restart it")?;
    Ok(healthy)
}

fn stages(scanner: Scanner, layout: &Layout) -> Result<String> {
    // Not the temporary folder, which a container with a read-only root lacks.
    try_every_stage(scanner, nearest_existing(&layout.state()))?;
    Ok("a small skill was inspected, rebuilt, signed, published and read back".into())
}

fn nearest_existing(folder: &Path) -> &Path {
    folder.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."))
}

fn volume(folder: &Path, written: bool) -> Result<String> {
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

fn permissions(layout: &Layout) -> Result<String> {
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

fn key(layout: &Layout) -> Result<String> {
    Ok(match layout.check_key()? {
        Some(key) => {
            format!("{} has the id {}", layout.private_key().display(), key.id().short())
        }
        None => "it will be made on first start".into(),
    })
}

fn ledger(layout: &Layout) -> Result<String> {
    if !layout.ledger_file().exists() {
        return Ok("it will be made on first start".into());
    }
    let ledger = layout.ledger()?;
    let (lines, mut export) = (ledger.lines_after(0, u32::MAX)?, Vec::new());
    for line in &lines {
        line.entry()?;
        writeln!(export, "{}", line.exported()?)?;
    }
    if lines.is_empty() || !ledger.is_current()? {
        return Ok(format!("entries, none signed yet: {}", lines.len()));
    }
    chain::verify(export.as_slice(), &PublicKey::read(&layout.public_key())?, None)??;
    Ok(format!("entries, chained and signed: {}", lines.len()))
}

fn rules(config: &Config) -> Result<String> {
    let rules = config.rules()?;
    let (all, own) = (rules.all().len(), rules.added().len());
    Ok(format!("{} built in, and {own} of your own", all - own))
}

fn policy(config: &Config) -> Result<String> {
    Ok(match config.policy()?.path() {
        Some(file) => format!("{} can be used", file.display()),
        None => "none is set, so the rules' own severities decide".into(),
    })
}

fn certified(layout: &Layout, config: &Config) -> Result<String> {
    if !layout.public_key().exists() || !layout.certified().exists() {
        return Ok("none yet".into());
    }
    let key = PublicKey::read(&layout.public_key())?;
    let skills = audit_volume(&layout.certified(), &key, &config.limits)?.skills;
    let failed = skills.iter().filter(|skill| skill.outcome.is_err()).count();
    ensure!(failed == 0, "{failed} of {} do not verify", skills.len());
    Ok(format!("{} verified", skills.len()))
}

fn answers(settings: Option<model::Settings>) -> Result<String> {
    let Some(settings) = settings else {
        return Ok("none is needed at the structural level".into());
    };
    greet(&model::Client::new(settings)?)
}

fn reviewers(config: &Config) -> Result<String> {
    let mut models = model::Models::default();
    if config.panel(&mut models)?.is_none() {
        return Ok("no reviewer is configured".into());
    }
    let clients = review::roles().filter_map(|role| models.client(role));
    Ok(clients.map(greet).collect::<Result<Vec<_>>>()?.join(", "))
}

fn greet(client: &model::Client) -> Result<String> {
    // A reply that is cut short still shows that the model is there.
    client.ask(&Prompt {
        system: "Answer in one word.".into(),
        user: "Ready?".into(),
        max_tokens: 8,
        shape: Shape::Line,
    })?;
    Ok(format!("{} answers", client.model()))
}

fn daemon(layout: &Layout) -> Result<String> {
    match DaemonState::of(layout)? {
        state @ DaemonState::Stalled => bail!(state.describe()),
        state => Ok(state.describe().into()),
    }
}
