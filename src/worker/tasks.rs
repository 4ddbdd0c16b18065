//! The worker's side of each task in `sandbox/tasks.rs`.

use std::io;

use super::context::Context;
use super::package::{self, Contents, Package};
use super::pipes::{self, Events};
use super::rebuild::{RebuildReporter, Reword};
use super::reporter::Reporter;
use super::suppressions::Suppressions;
use super::{
    brief, download, inspect, passages, preview, rebuild, relay, restore, review, signature, view,
};
use crate::sandbox::tasks::{
    CheckSignature, Choose, DigestPassages, Exam, FindLostFiles, Identity, Inspect, InspectEvent,
    InspectOutput, Preview, ReadHeading, Rebuild, RebuildEvent, Restore, Review, ShowDiff,
    ShowIntent, ShowText, TaskKind, Unpack, Unredacted,
};
use crate::sandbox::{MessageOf, Mode, Task};
use crate::skill::{Delivery, Escaped, Finding, Limits, Rewording, Snapshot, TRUST_FILE};

pub fn run(kind: TaskKind, context: &Context) -> io::Result<()> {
    let limits = &context.limits;
    match kind {
        TaskKind::Inspect => serve(|task, events| inspect(task, events, context)),
        TaskKind::Rebuild => serve(|task, events| rebuild(task, events, context)),
        TaskKind::Review => serve(|Review { package, mode, leads, acts }, events| {
            let package = open_one(package.into_owned(), mode, limits)?;
            review::serve(&package, &leads, &acts, events, context)
        }),
        TaskKind::Exam => serve(|Exam { at_once, whole }, events| {
            Ok(rebuild::exam::take(at_once, whole, |all| relay::ask(all, |it| events.send(it))))
        }),
        TaskKind::CheckSignature => serve(|CheckSignature { skill, mode, anchors }, _| {
            signature::check(skill.into_owned(), &anchors, limits, mode)
        }),
        TaskKind::Unpack => serve(|Unpack { download, wanted, scope }, _| {
            download::open(download.into_owned(), &wanted, limits, scope)
        }),
        TaskKind::Restore => serve(|Restore { packed }, _| restore::unpack(packed, limits)),
        TaskKind::Preview => serve(|Preview { drop }, _| Ok(preview::outline(drop, limits))),
        TaskKind::Choose => {
            serve(|Choose { drop, wanted }, _| package::choose(drop, &wanted, limits))
        }
        TaskKind::ReadHeading => serve(|ReadHeading { page }, _| Ok(preview::heading(page))),
        TaskKind::FindLostFiles => serve(|FindLostFiles { skill, wanted }, _| {
            Ok(open_one(skill.into_owned(), Mode::REBUILD, limits)?.lost_files(wanted))
        }),
        TaskKind::DigestPassages => serve(|DigestPassages { skill, mode, places }, _| {
            let package = open_one(skill.into_owned(), mode, limits)?;
            Ok(places.iter().map(|at| passages::digest(&package, at)).collect())
        }),
        TaskKind::ShowText => {
            serve(|ShowText { skill }, _| view::text(skill.into_owned(), context))
        }
        TaskKind::ShowDiff => serve(|task: ShowDiff, _| {
            view::diff(task.before.into_owned(), task.after.into_owned(), task.context, context)
        }),
        TaskKind::ShowIntent => serve(|ShowIntent { skill }, _| {
            let package = open_one(skill.into_owned(), Mode::REBUILD, limits)?;
            let secrets = view::secrets(&package, context);
            Ok(Unredacted { content: rebuild::intent_as_json(package, context)?, secrets })
        }),
    }
}

/// Reads the input, does the work, and sends the last message.
fn serve<T: Task>(work: impl FnOnce(T, Events<T>) -> Result<T::Output, Finding>) -> io::Result<()> {
    let outcome = work(pipes::receive()?, Events::default());
    pipes::send(&outcome.map_or_else(MessageOf::<T>::Refused, MessageOf::<T>::Done));
    Ok(())
}

fn inspect(
    task: Inspect,
    events: Events<Inspect>,
    &Context { ref limits, rules }: &Context,
) -> Result<InspectOutput, Finding> {
    brief::take(task.brief);
    let (contents, rest) = package::split(task.drop.into_owned(), limits, task.mode.scope)?;
    if let Some(files) = rest.files.filter(|_| task.mode.wants_the_rest()) {
        events.send(InspectEvent::Rest(files));
    }
    rest.left_out.into_iter().for_each(|part| events.send(InspectEvent::LeftOut(part)));
    if let Contents::Collection(members) = contents {
        return Ok(InspectOutput::Collection(members));
    }
    let package = Package::open_mended(contents, limits, task.mode.delivery)?;
    events.send(InspectEvent::Opened(identity(&package)));
    package.info().into_iter().for_each(|info| events.send(InspectEvent::Package(info)));

    let mut send = |event| match event {
        InspectEvent::Act(_)
        | InspectEvent::Capability(_)
        | InspectEvent::Checked(_)
        | InspectEvent::Lines(_)
        | InspectEvent::Reach(_) => events.queue(event),
        _ => events.send(event),
    };
    let mut reporter = Reporter::new(rules, &mut send);
    if task.mode.delivery == Delivery::AsIs {
        reporter = reporter.without_reach();
    }
    if task.own {
        reporter.honour(Suppressions::read(&package)?);
    }
    let signals = inspect::inspect_again(&package, &task.checked, limits, &mut reporter);
    // The process ends next, so freeing each part would be for nothing.
    std::mem::forget(package);
    Ok(InspectOutput::Package(signals))
}

fn rebuild(
    task: Rebuild,
    events: Events<Rebuild>,
    context: &Context,
) -> Result<Rewording, Finding> {
    brief::take(task.brief);
    let package = open_one(task.skill.into_owned(), Mode::REBUILD, &context.limits)?;
    let mut send = |event| match event {
        RebuildEvent::Removal(_) => events.queue(event),
        _ => events.send(event),
    };
    let mut supervisor = events;
    let reword =
        task.reword.map(|plan| Reword { plan, found: &task.found, relay: &mut supervisor });
    rebuild::rebuild(package, context, reword, &mut RebuildReporter::new(&mut send))
}

fn open_one(drop: Snapshot, mode: Mode, limits: &Limits) -> Result<Package, Finding> {
    Package::open_mended(package::split(drop, limits, mode.scope)?.0, limits, mode.delivery)
}

pub fn identity(package: &Package) -> Identity {
    Identity {
        name: package.name.clone(),
        content_digest: package.content_digest,
        pin: pin(package),
    }
}

/// The digest that a `.trust` file claims. It is reported and waives nothing.
fn pin(package: &Package) -> Option<Escaped> {
    let pin = package.documents.iter().find(|document| document.path == TRUST_FILE)?;
    let text = pin.text_or_empty();
    let digest = text.lines().find_map(|line| line.strip_prefix("VERIFY_HASH=sha256:"));
    Some(digest.unwrap_or_default().trim().into())
}
