//! The daemon: certifies each drop in `inbound/`, guards `certified/`, and follows the policy.
//!
//! One async loop takes file events, rescans and signals, and schedules drops in a `Queue`. Each
//! step with a drop runs on a blocking thread (`job.rs`). Three more threads run for the daemon's
//! life: `tamper_watcher.rs` repairs the volume, `reload.rs` loads new rules and policy, and
//! `pusher.rs` keeps registries up to date.

mod fingerprint;
mod in_hand;
mod inbound;
mod job;
mod other_users;
mod pusher;
mod queue;
mod reload;
mod tamper_watcher;
mod troubles;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;
use tokio::task::{self, JoinSet};
use tokio::time::{self, MissedTickBehavior};

pub use self::in_hand::marks;
use self::inbound::Inbound;
pub use self::inbound::{drops_in, is_undeleted};
use self::job::{Daemon, DropState, Outcome};
pub use self::queue::Load;
use self::queue::Queue;
use self::troubles::Part;
pub use self::troubles::Trouble;
use super::shown;
use crate::firewall::Firewall;
use crate::firewall::vault::{Behind, DaemonLock};
use crate::sandbox::release_free_memory;
use crate::scanner::Scanner;
use crate::skill::Escaped;

/// Less than the ten seconds that `docker stop` waits. Work cut off is done again at next start.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);
/// How soon after SIGHUP `status` is told what came of it.
const STATUS_AFTER_RELOAD: Duration = Duration::from_secs(2);
/// Events past this many are dropped, and a listing finds what they were about.
const EVENT_BACKLOG: usize = 4096;

#[derive(Clone, Copy)]
pub struct QueueSettings {
    pub jobs: usize,
    pub settle: Duration,
    pub rescan: Duration,
    /// For one request to a registry.
    pub push_timeout: Duration,
}

/// Runs until SIGTERM or SIGINT. `observe` is told of the load and the troubles whenever they may
/// have changed.
pub fn run(
    firewall: Firewall,
    settings: QueueSettings,
    rules: Vec<PathBuf>,
    daemon_lock: &DaemonLock,
    observe: impl FnMut(&Scanner, Load, Vec<Trouble>),
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // Asking whether a drop is still being written can raise this, which would end the process.
    let _handled = runtime.block_on(async { signal(SignalKind::io()) })?;
    // Skills that borrow it are handed from one job's thread to another's.
    let daemon = Arc::new(Daemon::new(Box::leak(Box::new(firewall)))?);
    let outcome = runtime.block_on(serve(&daemon, daemon_lock, settings, observe, rules));
    runtime.shutdown_background();
    // A job that outlived the timeout must not be cut off in the middle of a publication, nor
    // begin one: the lock is held from here until the process ends.
    std::mem::forget(daemon.firewall.vault.lock());
    tracing::info!("stopped");
    outcome
}

async fn serve(
    daemon: &Arc<Daemon>,
    daemon_lock: &DaemonLock,
    settings: QueueSettings,
    mut observe: impl FnMut(&Scanner, Load, Vec<Trouble>),
    rules: Vec<PathBuf>,
) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let (sender, mut events) = mpsc::channel(EVENT_BACKLOG);
    let missed = Arc::new(AtomicBool::new(false));
    let _watcher = watch(&daemon.inbound, sender, Arc::clone(&missed))
        .inspect_err(|error| tracing::warn!("only the rescan will find drops: {}", shown(error)));
    let mut rescan = time::interval(settings.rescan);
    rescan.set_missed_tick_behavior(MissedTickBehavior::Delay);

    release_free_memory();
    let mut queue = Queue::new(settings);
    let mut jobs = JoinSet::new();
    let mut names: HashMap<task::Id, OsString> = HashMap::new();
    let (gives_way, mut gave_way) = mpsc::unbounded_channel();
    tracing::info!(inbound = %Escaped::path(daemon.inbound.path()), jobs = settings.jobs, "watching");
    let (ask_reload, asked) = std::sync::mpsc::sync_channel(1);
    let for_watcher = Arc::clone(daemon);
    let for_reloader = Arc::clone(daemon);
    let mut tamper_watcher =
        task::spawn_blocking(move || tamper_watcher::run(&for_watcher, settings.rescan));
    let mut reloader =
        task::spawn_blocking(move || reload::run(&for_reloader, &rules, settings.rescan, &asked));
    let for_pusher = Arc::clone(daemon);
    // Not a blocking task, which may not start a runtime of its own.
    std::thread::Builder::new()
        .spawn(move || pusher::run(&for_pusher, settings.rescan, settings.push_timeout))?;
    let mut status_due = None;
    let mut self_checks = JoinSet::new();
    let end = loop {
        let now = Instant::now();
        while let Some(job) = queue.take_due(now) {
            let daemon = Arc::clone(daemon);
            let name = job.name.clone();
            let gives_way = gives_way.clone();
            let work = move || daemon.handle(job, &|| _ = gives_way.send(task::id()));
            names.insert(jobs.spawn_blocking(work).id(), name);
        }
        daemon.in_hand.note_the_time();
        observe(&daemon.firewall.scanner, queue.load(), daemon.troubles.list());
        status_due = status_due.filter(|&due| due > now);
        let in_hand_due = (!jobs.is_empty()).then(|| now + in_hand::A_WHILE / 2);
        let due = [queue.next_due(now), status_due, in_hand_due].into_iter().flatten().min();
        tokio::select! {
            _ = terminate.recv() => break Ok(()),
            _ = interrupt.recv() => break Ok(()),
            _ = hangup.recv() => {
                _ = ask_reload.try_send(());
                status_due = Some(Instant::now() + STATUS_AFTER_RELOAD);
            }
            Err(panic) = &mut reloader => break Err(panic.into()),
            Err(panic) = &mut tamper_watcher => break Err(panic.into()),
            Some(Ok(checked)) = self_checks.join_next() => match checked {
                Err::<(), anyhow::Error>(behind) if behind.is::<Behind>() => break Err(behind),
                checked => {
                    let trouble = checked.err().map(|error| Trouble::stopping(shown(&error)));
                    daemon.troubles.set(Part::Vault, trouble);
                }
            },
            Some(event) = events.recv() => {
                let more = std::iter::from_fn(|| events.try_recv().ok()).take(EVENT_BACKLOG);
                for event in [event].into_iter().chain(more) {
                    queue.observe(&event, &daemon.inbound, Instant::now());
                }
                if missed.swap(false, Ordering::Relaxed) {
                    rescan.reset_immediately();
                }
            }
            _ = rescan.tick() => {
                // Two missed rescans in a row make `health` fail.
                let listed = daemon.inbound.names().map(|present| queue.rescan(present, &daemon.inbound, Instant::now()));
                if let Err(error) = listed.and_then(|()| daemon_lock.renew(settings.rescan * 2 + SHUTDOWN_TIMEOUT)) {
                    tracing::error!("the rescan failed: {error}");
                }
                if self_checks.is_empty() {
                    let daemon = Arc::clone(daemon);
                    self_checks.spawn_blocking(move || daemon.firewall.vault.check_itself());
                }
            }
            Some(id) = gave_way.recv() => names.get(&id).into_iter().for_each(|name| queue.give_way(name)),
            Some(finished) = jobs.join_next_with_id() => {
                let crashed = (Outcome::Left, DropState::default());
                let (id, (outcome, state)) = finished.unwrap_or_else(|panic| (panic.id(), crashed));
                let name = names.remove(&id).context("a job has no name")?;
                queue.finish(&name, outcome, state, Instant::now());
                if jobs.is_empty() {
                    release_free_memory();
                }
            }
            () = time::sleep_until(due.unwrap_or_else(Instant::now).into()), if due.is_some() => {}
        }
    };

    daemon.in_hand.stop();
    tracing::info!(running = jobs.len(), "stopping");
    if time::timeout(SHUTDOWN_TIMEOUT, async { while jobs.join_next().await.is_some() {} })
        .await
        .is_err()
    {
        tracing::warn!(drops = jobs.len(), "unfinished drops stay in inbound for the next start");
    }
    end.context("the daemon can no longer guard the volume")
}

fn watch(
    inbound: &Inbound,
    sender: mpsc::Sender<notify::Event>,
    missed: Arc<AtomicBool>,
) -> Result<RecommendedWatcher> {
    let forward = move |event: notify::Result<notify::Event>| match event {
        Ok(event) => {
            if event.need_rescan() {
                tracing::warn!("the kernel's event queue overflowed; inbound will be listed again");
                missed.store(true, Ordering::Relaxed);
            }
            missed.fetch_or(sender.try_send(event).is_err(), Ordering::Relaxed);
        }
        Err(error) => tracing::warn!("the watcher missed something: {}", shown(&error.into())),
    };
    let mut watcher = RecommendedWatcher::new(forward, changes_only())?;
    watcher.watch(inbound.path(), RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Reads, ours or the agent's, must not wake the daemon or look like a copy in progress. A write
/// through a mapping shows only as a close.
fn changes_only() -> notify::Config {
    let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
    notify::Config::default().with_follow_symlinks(false).with_event_kinds(kinds)
}
