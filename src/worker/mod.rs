//! All that touches skill content. It runs only in a worker process, which does one task on one
//! skill and exits. Nothing but `main` is exported.
//!
//! `tasks.rs` leads from each task to the code that does it: `package/` opens a drop into
//! `document/`s, `inspect/` runs the offline checks, `rebuild/` writes a skill anew and `review/`
//! talks to models. They share `formats/`, one file for each data format, and `tables/`, which is
//! what `patterns/tables/` knows of secrets, programs and self-running keys.

mod brief;
mod bytes;
mod context;
mod document;
mod download;
mod formats;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod inspect;
mod invisible;
mod lfs;
mod package;
mod passages;
mod path;
mod pdf;
mod pipes;
mod preview;
mod rebuild;
mod relay;
mod reporter;
mod restore;
mod review;
mod signature;
mod standing;
mod suppressions;
mod syntax;
mod tables;
mod tasks;
mod view;
mod warm_up;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use nix::sys::signal::{SigSet, Signal};

use self::context::Context;
use self::inspect::CompiledRules;
use crate::sandbox::{self, Job, PlainMessage};

pub fn main(flags: &[OsString]) -> ExitCode {
    let given = |flag: &str| flags.iter().any(|it| it == flag);
    sandbox::prepare_memory(given(sandbox::FORK_SERVER_FLAG));
    // A stop meant for the daemon often reaches its whole group. The daemon decides when a
    // worker ends; dying first would hold an honest skill.
    let stops = SigSet::from_iter([Signal::SIGHUP, Signal::SIGINT, Signal::SIGTERM]);
    if stops.thread_block().is_err() {
        return ExitCode::FAILURE;
    }
    let forked = given(sandbox::FORK_SERVER_FLAG)
        .then(|| sandbox::serve_forks(warm_up::compile, |rules| warm_up::run_every_stage(rules)));
    let Ok(inherited_rules) = forked.transpose() else { return ExitCode::FAILURE };

    std::panic::set_hook(Box::new(|panic| {
        let cause = format!("the worker met a fault of its own: {panic}");
        pipes::send(&PlainMessage::Failed(cause.into()));
    }));
    match serve(inherited_rules, !given(sandbox::UNCONFINED_FLAG)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            pipes::send(&PlainMessage::Failed(error.to_string().into()));
            ExitCode::FAILURE
        }
    }
}

fn serve(inherited_rules: Option<&'static CompiledRules>, confined: bool) -> io::Result<()> {
    let (Job { task, limits }, added_rules) = pipes::receive()?;
    sandbox::restrict_resources(&limits)?;
    if confined {
        sandbox::confine().map_err(io::Error::other)?;
    }
    pipes::send(&PlainMessage::Ready);
    let rules = inherited_rules.unwrap_or_else(|| CompiledRules::with(added_rules));
    tasks::run(task, &Context { limits, rules })
}
