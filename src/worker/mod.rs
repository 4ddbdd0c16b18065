//! All that touches skill content. It runs only in a worker process, which handles one skill
//! and exits.

mod brief;
mod bytes;
mod download;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod inspect;
mod invisible;
mod lfs;
mod package;
mod pdf;
mod pipes;
mod rebuild;
#[cfg(target_os = "linux")]
mod rehearsal;
mod relay;
mod reporter;
mod restore;
mod review;
mod signature;
mod suppressions;
mod syntax;
mod view;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use nix::sys::signal::{SigSet, Signal};

use self::package::{Contents, Package};
use self::pipes::{receive, send};
use self::reporter::Reporter;
use self::suppressions::Suppressions;
use crate::sandbox::{self, Event, Job, Task};
use crate::skill::{Catalogue, Escaped, Finding, Snapshot, TRUST_FILE};

pub fn main(flags: &[OsString]) -> ExitCode {
    let given = |flag: &str| flags.iter().any(|it| it == flag);
    sandbox::prepare_memory(given(sandbox::FORK_SERVER_FLAG));
    // A stop meant for the daemon often reaches its whole group. The daemon decides when a
    // worker ends; dying first would hold an honest skill.
    let stops = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    if stops.thread_block().is_err() {
        return ExitCode::FAILURE;
    }
    #[cfg(target_os = "linux")]
    if given(sandbox::FORK_SERVER_FLAG) && sandbox::serve_forks(rehearsal::STEPS).is_err() {
        return ExitCode::FAILURE;
    }
    std::panic::set_hook(Box::new(|panic| {
        send(Event::Failed(format!("the worker met a fault of its own: {panic}").into()));
    }));
    match serve(!given(sandbox::UNCONFINED_FLAG)) {
        Ok(()) => {
            send(Event::Done);
            ExitCode::SUCCESS
        }
        Err(error) => {
            send(Event::Failed(error.to_string().into()));
            ExitCode::FAILURE
        }
    }
}

fn serve(confined: bool) -> io::Result<()> {
    let (job, added_rules): (Job, _) = receive()?;
    Catalogue::extend(added_rules);
    sandbox::restrict_resources(&job.limits)?;
    if confined {
        sandbox::confine().map_err(io::Error::other)?;
    }
    send(Event::Ready);

    let (limits, mut send) = (&job.limits, send);
    let mut reporter = Reporter::new(&mut send);
    if matches!(job.task, Task::Inspect { .. } | Task::Rebuild { .. }) {
        brief::take(receive()?);
    }
    let outcome = match job.task {
        Task::Inspect { own } => with_package(receive()?, &job, |package| {
            if own {
                reporter.honour(Suppressions::read(&package)?);
            }
            inspect::inspect(&package, limits, &mut reporter);
            Ok(())
        }),
        Task::Rebuild { reword } => with_package(receive()?, &job, |package| {
            rebuild::rebuild(package, limits, reword, &mut reporter)
        }),
        Task::Review => with_package(receive()?, &job, |it| review::serve(&it, limits)),
        Task::Text => view::text(receive()?, limits, &mut reporter),
        Task::Diff { context } => {
            view::diff(receive()?, receive()?, context, limits, &mut reporter)
        }
        Task::Intent => view::open(receive()?, limits, &mut reporter)
            .and_then(|package| rebuild::show_intent(package, limits, &mut reporter)),
        Task::Signature => {
            let anchors: Vec<_> = receive()?;
            let signature = signature::check(receive()?, &anchors, limits, job.delivery);
            signature.map(|signature| reporter.event(Event::Signature(signature)))
        }
        Task::Unpack => {
            let wanted = receive()?;
            let folder = download::open(receive()?, &wanted, limits, job.scope);
            folder.map(|folder| reporter.event(Event::Member(folder)))
        }
        Task::Restore => {
            restore::unpack(receive()?, limits).map(|it| reporter.event(Event::Member(it)))
        }
    };
    if let Err(refusal) = outcome {
        reporter.refuse(refusal);
    }
    Ok(())
}

/// Hands the drop to `work` if it is one package. A collection's members go back instead.
fn with_package(
    drop: Snapshot,
    job: &Job,
    work: impl FnOnce(Package) -> Result<(), Finding>,
) -> Result<(), Finding> {
    let limits = &job.limits;
    let (contents, rest) = package::split_within(drop, limits, job.scope)?;
    if let Some(rest) = rest.filter(|_| job.wants_the_rest()) {
        send(Event::Rest(rest));
    }
    let package = match contents {
        Contents::Skill(folder) => Package::open(folder, limits, job.delivery)?,
        Contents::Other(folder) => Package::open_other(folder, limits)?,
        Contents::Collection(members) => {
            members.into_iter().for_each(|member| send(Event::Member(member)));
            return Ok(());
        }
    };
    let (name, content_digest) = (package.name.clone(), package.content_digest);
    send(Event::Opened { name, content_digest, pin: pin(&package) });
    package.info().into_iter().for_each(|info| send(Event::Package(info)));
    work(package)
}

/// The digest that a `.trust` file claims. It is reported and waives nothing.
fn pin(package: &Package) -> Option<Escaped> {
    let pin = package.documents.iter().find(|document| document.path == TRUST_FILE)?;
    let text = pin.text().map_or("", |(_, text)| text);
    let digest = text.lines().find_map(|line| line.strip_prefix("VERIFY_HASH=sha256:"));
    Some(digest.unwrap_or_default().trim().into())
}
