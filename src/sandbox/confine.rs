//! What a worker does to itself before it is sent a byte of the skill.

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetError, RulesetStatus, Scope,
};
use nix::sys::prctl;
use nix::sys::signal::{SigHandler, Signal, signal};

/// The newest Landlock that the tests have run on. An older kernel enforces what it knows.
const LANDLOCK_ABI: ABI = ABI::V10;

/// Call while the process has one thread. There is no way back.
pub fn confine() -> Result<(), String> {
    close_inherited_descriptors()?;
    prctl::set_pdeathsig(Signal::SIGKILL).map_err(|error| format!("prctl: {error}"))?;
    start_random_numbers()?;
    die_plainly_of_a_crash()?;
    deny_files_ports_and_signals()?;
    let filter = super::syscalls::FILTER.as_ref().map_err(|error| format!("seccomp: {error}"))?;
    seccompiler::apply_filter(filter).map_err(|error| format!("seccomp: {error}"))
}

/// Whatever started the supervisor may have left descriptors open across exec.
fn close_inherited_descriptors() -> Result<(), String> {
    // SAFETY: the call takes three integers. It runs at the start of a fresh process, where
    // no value owns a descriptor above standard error.
    match unsafe { libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, 0_u32) } {
        0 => Ok(()),
        _ => Err(format!("close_range: {}", std::io::Error::last_os_error())),
    }
}

/// From glibc 2.41, the first `getrandom` of a thread sets up its state with calls that the filter
/// does not allow. Later ones need none.
fn start_random_numbers() -> Result<(), String> {
    let mut byte = 0_u8;
    // SAFETY: the call writes at most the one byte that it is given.
    match unsafe { libc::getrandom((&raw mut byte).cast(), 1, 0) } {
        1 => Ok(()),
        _ => Err(format!("getrandom: {}", std::io::Error::last_os_error())),
    }
}

/// Rust's own handler makes calls that the filter does not allow, so a crash would be reported as
/// the filter's doing.
fn die_plainly_of_a_crash() -> Result<(), String> {
    for crash in [Signal::SIGSEGV, Signal::SIGBUS] {
        // SAFETY: the default action runs no code of ours.
        unsafe { signal(crash, SigHandler::SigDfl) }.map_err(|error| format!("signal: {error}"))?;
    }
    Ok(())
}

/// A ruleset with no rules: the skill arrives by pipe, so no path at all is needed.
fn deny_files_ports_and_signals() -> Result<(), String> {
    let restrict = || -> Result<RulesetStatus, RulesetError> {
        let ruleset = Ruleset::default()
            .handle_access(AccessFs::from_all(LANDLOCK_ABI))?
            .handle_access(AccessNet::from_all(LANDLOCK_ABI))?
            .scope(Scope::from_all(LANDLOCK_ABI))?;
        Ok(ruleset.create()?.restrict_self()?.ruleset)
    };
    match restrict() {
        Ok(RulesetStatus::NotEnforced) => Err("Landlock is not available".into()),
        Ok(_) => Ok(()),
        Err(error) => Err(format!("Landlock: {error}")),
    }
}

#[cfg(test)]
#[path = "confine_tests.rs"]
mod tests;
