//! Builds `shim.c`, and runs the program under it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::common::daemon::Daemon;
use crate::common::{Run, Scratch};

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    // Another test process may have the last one loaded.
    let draft = tempfile::NamedTempFile::new_in(folder).unwrap().into_temp_path();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/faults/shim.c");
    Run::of(Command::new("cc").args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(&draft))
        .expect(0);
    draft.persist(folder.join("fault-shim.so")).unwrap();
    folder.join("fault-shim.so")
});

pub fn command(scratch: &Scratch, arguments: &str, faults: &[(&str, &str)]) -> Command {
    let mut command = scratch.command(arguments);
    command.env("LD_PRELOAD", &*LIBRARY).envs(faults.iter().copied());
    command
}

pub fn daemon<'a>(scratch: &'a Scratch, faults: &[(&str, &str)]) -> Daemon<'a> {
    let watch = "watch --vault vault --settle-ms 0 --rescan-seconds 1";
    Daemon::spawn(scratch, command(scratch, watch, faults))
}
