//! The fuzz targets for skill content.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

pub mod frontmatter;
pub mod inspect;
pub mod intake;
pub mod rebuild;

use super::context::Context;
use super::inspect::inspect;
use super::package::{self, Package};
use super::rebuild::RebuildReporter;
use super::reporter::Reporter;
use super::tasks::identity;
use crate::sandbox::tasks::{Inspect, InspectEvent, InspectOutput, Rebuild};
use crate::sandbox::{Message, MessageOf};
use crate::skill::{Delivery, Entry, Limits, MANIFEST_FILE, Node, Snapshot};

/// Files of the project, each with its path.
type Samples<'a> = &'a [(String, Vec<u8>)];

/// What a worker says while it inspects each sample skill, and when it is handed them all at once.
pub fn inspections(samples: Samples) -> Vec<Vec<MessageOf<Inspect<'static>>>> {
    let inspect = |skill| {
        let package = open(skill);
        let (signals, events) = Reporter::collect(|reporter| {
            reporter.event(InspectEvent::Opened(identity(&package)));
            inspect(&package, &Limits::default(), reporter)
        });
        messages(events, InspectOutput::Package(signals))
    };
    let collection = messages(Vec::new(), InspectOutput::Collection(skills(samples).collect()));
    skills(samples).map(inspect).chain([collection]).collect()
}

/// What a worker says while it rebuilds each sample skill.
pub fn rebuilds(samples: Samples) -> Vec<Vec<MessageOf<Rebuild<'static>>>> {
    let rebuild = |skill| {
        let (counts, events) = RebuildReporter::collect(|reporter| {
            super::rebuild::rebuild(open(skill), &Context::default(), None, reporter).unwrap()
        });
        messages(events, counts)
    };
    skills(samples).map(rebuild).collect()
}

fn open(skill: Snapshot) -> Package {
    Package::open(skill, &Limits::default(), Delivery::Rebuilt).unwrap()
}

fn messages<Event, Output>(events: Vec<Event>, output: Output) -> Vec<Message<Event, Output>> {
    events.into_iter().map(Message::Event).chain([Message::Done(output)]).collect()
}

fn skills(samples: Samples) -> impl Iterator<Item = Snapshot> {
    samples.iter().filter_map(|(path, _)| path.strip_suffix(MANIFEST_FILE)).map(|root| {
        folder(
            samples.iter().filter_map(|(path, bytes)| Some((path.strip_prefix(root)?, &**bytes))),
        )
    })
}

fn folder<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Snapshot {
    let entries = files.into_iter().map(|(path, bytes)| Entry {
        path: path.into(),
        node: Node::File { bytes: bytes.to_vec(), executable: false },
    });
    Snapshot { name: "demo".into(), is_folder: true, entries: entries.collect() }
}
