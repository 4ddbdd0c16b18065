//! The first byte chooses a file's name, and the rest is its content.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbImage};

use super::package::Package;
use super::{RebuildReporter, Samples, folder};
use crate::sandbox::tasks::RebuildEvent;
use crate::skill::{Delivery, Limits, MANIFEST_FILE, Removal};
use crate::worker::context::Context;
use crate::worker::path::extension;

const NAMES: &[&str] = &[
    MANIFEST_FILE,
    "a.md",
    "a.sh",
    "a.py",
    "a.js",
    "a.ts",
    "a.tsx",
    "a.json",
    "a.yaml",
    "a.toml",
    "a.xml",
    "a.svg",
    "a.csv",
    "a.txt",
];

pub fn run(input: &[u8]) -> bool {
    let Some((&choice, content)) = input.split_first() else { return false };
    settled(NAMES[usize::from(choice) % NAMES.len()], content).is_some()
}

/// The rebuilt file, unless it holds its skill. A second rebuild must leave it as it is.
pub fn settled(name: &str, content: &[u8]) -> Option<Vec<u8>> {
    let (once, _) = rebuilt(name, content).ok()?;
    let shown = once.escape_ascii().to_string();
    assert!(name != MANIFEST_FILE || !shown.contains("!`"), "a load-time command in {shown}");
    let (twice, removals) = rebuilt(name, &once).unwrap_or_else(|held| panic!("{held}: {shown}"));
    assert_eq!(shown, twice.escape_ascii().to_string(), "a second rebuild changed {name}");
    assert_eq!(removals, [], "left in {shown}");
    Some(once)
}

fn rebuilt(name: &str, content: &[u8]) -> Result<(Vec<u8>, Vec<Removal>), String> {
    let limits = Limits::default();
    let whole = b"---\nname: a\ndescription: A\n---\n".as_slice();
    let manifest = (name != MANIFEST_FILE).then_some((MANIFEST_FILE, whole));
    let skill = folder(manifest.into_iter().chain([(name, content)]));
    let package = Package::open(skill, &limits, Delivery::Rebuilt)
        .map_err(|refusal| format!("{refusal:?}"))?;
    let (outcome, events) = RebuildReporter::collect(|reporter| {
        crate::worker::rebuild::rebuild(package, &Context::default(), None, reporter)
    });
    outcome.map_err(|refusal| format!("{refusal:?}"))?;

    let mut output = None;
    let mut removals = Vec::new();
    for event in events {
        match event {
            RebuildEvent::File { path, file, .. } if path.as_str() == name => {
                assert!(!file.executable && output.replace(file.bytes).is_none());
            }
            RebuildEvent::File { path, .. } => assert_eq!(path.as_str(), MANIFEST_FILE),
            RebuildEvent::Removal(removal) => removals.push(removal),
            RebuildEvent::Finding(finding) => return Err(format!("{finding:?}")),
            other => panic!("{other:?}"),
        }
    }
    Ok((output.unwrap(), removals))
}

pub fn seeds(samples: Samples) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (path, bytes) in samples {
        let fitting = (0..).zip(NAMES).filter(|(_, name)| extension(name) == extension(path));
        seeds.extend(fitting.map(|(choice, _)| [&[choice], &**bytes].concat()));
    }
    let picture = RgbImage::from_raw(3, 3, (0..27).map(|it| it * 9).collect()).unwrap();
    let picture = DynamicImage::from(picture);
    let opaque = &picture;
    let clear = &picture.to_rgba8().into();
    for (picture, format) in [
        (opaque, ImageFormat::Png),
        (opaque, ImageFormat::Jpeg),
        (opaque, ImageFormat::Gif),
        (opaque, ImageFormat::WebP),
        (opaque, ImageFormat::Bmp),
        (clear, ImageFormat::Ico),
    ] {
        let mut bytes = Cursor::new(Vec::new());
        picture.write_to(&mut bytes, format).unwrap();
        seeds.push([&[1], &**bytes.get_ref()].concat());
    }
    seeds
}
