//! What the author shipped arrives, and every change is listed.

mod changes;
mod collections;
mod content;
mod plain_data;
mod plugins;

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::common::{Run, Scratch, THEFT, manifest, zip};

fn certify(scratch: &Scratch, path: &str) -> Run {
    scratch.run(&format!("certify {path} --vault vault"))
}

fn delivered(scratch: &Scratch, path: &str) -> String {
    scratch.read(&format!("vault/certified/{path}"))
}

fn is_delivered(scratch: &Scratch, path: &str) -> bool {
    scratch.path("vault/certified").join(path).symlink_metadata().is_ok()
}

/// The skill `s`, with one more file.
fn skill_with(path: &str, content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("s", "Sort them.");
    scratch.write(&format!("s/{path}"), content);
    scratch
}

/// Each change in the report on `path`, as "file kind".
fn changes(scratch: &Scratch, path: &str) -> Vec<String> {
    let (code, report) = scratch.certify(path);
    assert_eq!(code, 0, "{report}");
    let line = |it: &Value| {
        format!("{} {}", it["file"].as_str().unwrap(), it["carrier"].as_str().unwrap())
    };
    report["removals"].as_array().into_iter().flatten().map(line).collect()
}
