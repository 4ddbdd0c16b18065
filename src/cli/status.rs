//! `status`: what an operator looks at first.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::flags::{GlobalArgs, VaultArgs};
use crate::firewall::monitor::{Status, metrics};
use crate::firewall::vault::DaemonState;
use crate::report::{counted, say, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print what the metrics port would serve
    #[arg(long, conflicts_with = "json")]
    metrics: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let status = global.load(&[&args.vault])?.status()?;
    let ok = status.is_ok();
    if args.json {
        let mut json = json!({"version": 1, "ok": ok});
        let fields = serde_json::from_value::<serde_json::Map<_, _>>(json!(status))?;
        fields.into_iter().for_each(|(name, value)| json[name] = value);
        say(serde_json::to_string_pretty(&json)?)?;
    } else if args.metrics {
        say(metrics::encode(&status)?.trim_end())?;
    } else {
        lines(&status).iter().try_for_each(|(label, line)| say(format!("{label:<11} {line}")))?;
    }
    Ok(ok)
}

fn lines(status: &Status) -> Vec<(&'static str, String)> {
    let daemon = status.daemon.as_ref().map(|it| match (it.state, it.started, &it.release) {
        (DaemonState::Absent, ..) => "not running".into(),
        (DaemonState::Stalled, ..) => "stalled".into(),
        (_, Some(started), Some(release)) => {
            format!("watching for {}, release {release}", age(started))
        }
        _ => "watching".into(),
    });
    let inbound = status.inbound.as_ref().map(|it| {
        let load = status.daemon.as_ref().map(|daemon| daemon.load).unwrap_or_default();
        let shares = [(load.running, "in hand"), (load.retrying, "to be tried again")];
        format!("{}{}{}", counted(it.drops, "drop"), parts(&shares), oldest(it.oldest))
    });
    let quarantine = status.quarantine.as_ref().map(|it| {
        let shares = parts(&[(it.held, "held"), (it.blocked, "blocked")]);
        format!("{} undecided{shares}{}; {} decided", it.undecided, oldest(it.oldest), it.decided)
    });
    let ledger = status.ledger.as_ref().map(|it| match it.latest {
        Some(time) if it.entries == 1 => format!("1 entry, {} ago", age(time)),
        Some(time) => format!("{} entries, the last {} ago", it.entries, age(time)),
        None => "empty".into(),
    });
    let policy = status.policy.as_ref().map(|it| {
        let file = it.file.as_ref().map_or("built in", |file| file.as_str());
        format!("{file}, digest {}", it.digest.short())
    });
    let parts = [
        ("daemon", daemon),
        ("inbound", inbound),
        ("certified", status.certified.map(|count| counted(count, "skill"))),
        ("quarantine", quarantine),
        ("ledger", ledger),
        ("key", status.key.map(|id| id.short())),
        ("policy", policy),
    ];
    let mut lines = Vec::from(parts.map(|(label, line)| (label, line.unwrap_or("unknown".into()))));
    for (role, it) in &status.models {
        lines.push(("model", format!("{role}: {}; {}", it.model, it.usage)));
    }
    if status.models.is_empty() && status.daemon.as_ref().is_some_and(|it| it.started.is_some()) {
        lines.push(("model", "none; rebuilds are structural".into()));
    }
    lines.extend(status.spent_today.filter(|it| it.calls > 0).map(|it| {
        let cost = if it.cost > 0.0 { format!(", cost {:.4}", it.cost) } else { String::new() };
        ("today", format!("calls {}, tokens {}{cost}", it.calls, it.tokens()))
    }));
    let webhook = status.webhook.as_ref();
    lines.extend(
        webhook.map(|it| ("webhook", format!("{} waiting", counted(it.waiting, "notice")))),
    );
    lines.extend(status.problems.iter().map(|problem| ("PROBLEM", problem.to_string())));
    lines
}

/// Those that are not zero, in brackets.
fn parts(parts: &[(usize, &str)]) -> String {
    let some = parts.iter().filter(|(count, _)| *count > 0);
    let some: Vec<_> = some.map(|(count, what)| format!("{count} {what}")).collect();
    if some.is_empty() { String::new() } else { format!(" ({})", text::list(&some)) }
}

fn oldest(time: Option<Timestamp>) -> String {
    time.map(|time| format!(", the oldest for {}", age(time))).unwrap_or_default()
}

/// In the largest unit that there are two of.
fn age(time: Timestamp) -> String {
    let seconds = Timestamp::now().duration_since(time).max(SignedDuration::ZERO).as_secs();
    let units = [(86_400, "days"), (3600, "hours"), (60, "minutes")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "s"));
    format!("{} {unit}", seconds / size)
}
