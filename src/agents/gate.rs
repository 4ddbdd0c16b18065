//! What the gates of all agents share: one request on standard input, one reply, and no way to
//! end without a verdict.
//!
//! The agent reads the reply, so it is made of fixed words, rule ids and rule titles alone.

use std::io::{self, Read, Write};
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{panic, process, thread};

use anyhow::Context;
use clap::{ArgMatches, FromArgMatches};
use serde::de::DeserializeOwned;

use crate::scanner::Scanner;

/// A typed prompt comes with a request, and can be long.
const MAX_REQUEST_BYTES: u64 = 16 << 20;

/// Why the gate has no verdict. A cause could name a file of the skill's, so none is given.
pub type Fault = &'static str;
/// An agent's way to block when there is no verdict.
pub type Refusal = fn(Fault) -> Reply;
/// Called only if the request needs a scan.
pub type MakeScanner<'a> = &'a dyn Fn() -> anyhow::Result<Scanner>;

pub struct Reply {
    pub(super) stdout: String,
    pub(super) stderr: String,
    pub(super) code: i32,
}

/// How one agent asks for a verdict.
pub struct Gate {
    /// Adds its help and flags to `gate <agent>`. One of them is `timeout`, in seconds.
    pub flags: fn(clap::Command) -> clap::Command,
    /// Reads the request, and judges what it names.
    pub(super) answer: fn(&ArgMatches, MakeScanner) -> Result<Reply, Fault>,
    pub(super) refusal: Refusal,
}

impl Gate {
    /// From here on, a panic or the timeout blocks. Call it before reading any settings.
    pub fn start(&self, flags: &ArgMatches) -> anyhow::Result<()> {
        let seconds: &NonZeroU32 = flags.try_get_one("timeout")?.context("it has no timeout")?;
        block_on_panic_or_timeout(self.refusal, Duration::from_secs(seconds.get().into()));
        Ok(())
    }

    pub fn reply(&self, flags: &ArgMatches, make_scanner: MakeScanner) -> ! {
        send(&(self.answer)(flags, make_scanner).unwrap_or_else(self.refusal))
    }
}

pub(super) fn parse_flags<T: FromArgMatches>(flags: &ArgMatches) -> Result<T, Fault> {
    T::from_arg_matches(flags).map_err(|_| "it does not understand its own flags")
}

fn block_on_panic_or_timeout(refusal: Refusal, timeout: Duration) {
    panic::set_hook(Box::new(move |_| send(&refusal("it met a fault of its own"))));
    thread::spawn(move || {
        thread::sleep(timeout);
        send(&refusal("the check ran out of time"))
    });
}

/// Stops at the end of the JSON, whether or not the host closes the pipe.
pub(super) fn request<T: DeserializeOwned>() -> Result<T, Fault> {
    let input = io::stdin().lock().take(MAX_REQUEST_BYTES);
    T::deserialize(&mut serde_json::Deserializer::from_reader(input))
        .map_err(|_| "it does not understand the request")
}

/// Only the first caller replies; the process then exits.
#[expect(clippy::exit, reason = "the other thread may be stuck, and must not be waited for")]
fn send(reply: &Reply) -> ! {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    let said = io::stdout().write_all(reply.stdout.as_bytes()).and_then(|()| io::stdout().flush());
    process::exit(if said.is_ok() { reply.code } else { 2 })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents::Agent;

    /// Runs itself again, as a gate that panics with a skill's words.
    #[test]
    fn a_panic_blocks_and_quotes_nothing() {
        if let Ok(host) = std::env::var("PANICKING_GATE") {
            let refusal = Agent::named(&host).unwrap().gate.as_ref().unwrap().refusal;
            block_on_panic_or_timeout(refusal, Duration::from_secs(30));
            panic!("words of the skill");
        }
        for (host, code, block) in [("claude-code", 2, "blocked"), ("openclaw", 0, "\"block\"")] {
            let output = process::Command::new(std::env::current_exe().unwrap())
                .args(["gate::tests::a_panic_blocks", "--nocapture"])
                .env("PANICKING_GATE", host)
                .output()
                .unwrap();
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_eq!(output.status.code(), Some(code), "{said}");
            assert!(said.contains(block) && !said.contains("words of the skill"), "{said}");
        }
    }
}
