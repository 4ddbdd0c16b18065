//! The fuzz targets for skill content.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

pub mod frontmatter;
pub mod intake;
pub mod rebuild;

use super::package::{self, Package};
use super::reporter::Reporter;
use crate::sandbox::Event;
use crate::skill::{Delivery, Entry, Limits, MANIFEST_FILE, Node, Snapshot};

/// Files of the project, each with its path.
type Samples<'a> = &'a [(String, Vec<u8>)];

/// What a worker says while it inspects each sample skill, while it rebuilds it, and when it is
/// handed them all at once.
pub fn transcripts(samples: Samples) -> Vec<Vec<Event>> {
    let limits = Limits::default();
    let stages: [fn(Package, &Limits, &mut Reporter); 2] = [
        |package, limits, reporter| super::inspect::inspect(&package, limits, reporter),
        |package, limits, reporter| {
            super::rebuild::rebuild(package, limits, None, reporter).unwrap()
        },
    ];
    let mut transcripts = vec![skills(samples).map(Event::Member).collect()];
    for stage in stages {
        for skill in skills(samples) {
            let package = Package::open(skill, &limits, Delivery::Rebuilt).unwrap();
            let (name, content_digest) = (package.name.clone(), package.content_digest);
            let told = Reporter::collect(|reporter| {
                reporter.event(Event::Opened { name, content_digest, pin: None });
                stage(package, &limits, reporter);
            });
            transcripts.push(told.1);
        }
    }
    transcripts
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
