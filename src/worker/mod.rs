//! All that touches skill content. It runs only in a worker process, which handles one skill
//! and exits.

mod inspect;
mod invisible;
mod package;
mod rebuild;
mod reporter;
mod suppressions;
mod syntax;

use std::io;
use std::process::ExitCode;

use nix::sys::signal::{SigSet, Signal};

use self::package::{Contents, Package};
use self::reporter::Reporter;
use self::suppressions::Suppressions;
use crate::sandbox::{self, Event, Job, Task, read_frame, write_frame};
use crate::skill::{Answer, Escaped, Finding, Prompt, Snapshot, TRUST_FILE};

pub fn main(confined: bool) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        send(Event::Failed(format!("the worker met a fault of its own: {panic}").into()));
    }));
    match serve(confined) {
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
    // A stop meant for the daemon often reaches its whole group. The daemon decides when a
    // worker ends; dying first would hold an honest skill.
    SigSet::from_iter([Signal::SIGINT, Signal::SIGTERM]).thread_block()?;
    let job: Job = receive()?;
    sandbox::restrict_resources(&job.limits)?;
    if confined {
        sandbox::confine().map_err(io::Error::other)?;
    }
    send(Event::Ready);

    let drop: Snapshot = receive()?;
    let mut send = send;
    let mut reporter = Reporter::new(&mut send);
    if let Err(refusal) = work(&job, drop, &mut reporter) {
        reporter.refuse(refusal);
    }
    Ok(())
}

fn work(job: &Job, drop: Snapshot, reporter: &mut Reporter) -> Result<(), Finding> {
    let package = match package::split(drop, &job.limits)? {
        Contents::Skill(folder) => Package::open(folder, &job.limits)?,
        Contents::Collection(members) => {
            members.into_iter().for_each(|member| send(Event::Member(member)));
            return Ok(());
        }
    };
    let (name, content_digest) = (package.name.clone(), package.content_digest);
    send(Event::Opened { name, content_digest, pin: pin(&package) });

    match job.task {
        Task::Inspect { own } => {
            if own {
                reporter.honour(Suppressions::read(&package)?);
            }
            inspect::inspect(&package, &job.limits, reporter);
            Ok(())
        }
        Task::Rebuild { reword } => {
            let mut ask = ask;
            rebuild::rebuild(package, &job.limits, reword.then_some(&mut ask), reporter)
        }
    }
}

/// The digest that a `.trust` file claims. It is reported and waives nothing.
fn pin(package: &Package) -> Option<Escaped> {
    let pin = package.documents.iter().find(|document| document.path == TRUST_FILE)?;
    let text = pin.text().map_or("", |(_, text)| text);
    let digest = text.lines().find_map(|line| line.strip_prefix("VERIFY_HASH=sha256:"));
    Some(digest.unwrap_or_default().trim().into())
}

fn ask(prompt: Prompt) -> Answer {
    send(Event::Ask(prompt));
    receive().unwrap_or_else(|error| Answer::Unusable(error.to_string().into()))
}

fn receive<T: serde::de::DeserializeOwned>() -> io::Result<T> {
    read_frame(io::stdin().lock(), &mut { usize::MAX })
}

fn send(event: Event) {
    // A write fails only when the supervisor has gone, and then nobody is left to tell.
    let _ = write_frame(io::stdout().lock(), &event);
}
