//! `gate`: a verdict for an agent that is about to install or load something.
//!
//! The agent reads the reply, so it is made of fixed words, rule ids and rule titles alone.

mod claude_code;
mod claude_skills;
mod judgement;
mod openclaw;

use std::io::{self, Read, Write};
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{panic, process, thread};

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::settings::Settings;

/// A typed prompt comes with a request, and can be long.
const MAX_REQUEST_BYTES: u64 = 16 << 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answer one request of OpenClaw's security.installPolicy
    Openclaw {
        /// Block what the firewall would hold, rather than ask the operator
        #[arg(long)]
        strict: bool,
        /// Block after this long. Keep it below the policy's timeoutMs
        #[arg(long, value_name = "SECONDS", default_value = "9")]
        timeout: NonZeroU32,
    },
    /// Answer one PreToolUse, UserPromptExpansion or ConfigChange event of Claude Code
    ClaudeCode {
        #[command(flatten)]
        args: claude_code::Args,
        /// Block after this long. Keep it below the hook's own timeout, which lets a skill through
        #[arg(long, value_name = "SECONDS", default_value = "30")]
        timeout: NonZeroU32,
    },
}

/// Why the gate has no verdict. A cause could name a file of the skill's, so none is given.
type Fault = &'static str;

struct Reply {
    stdout: String,
    stderr: String,
    code: i32,
}

/// From here on, a panic or a hang blocks too. Call it before reading any settings. Wrong usage
/// and bad settings exit with 2, which both hosts take for a block.
pub fn arm(command: &Command) {
    let (refusal, timeout): (fn(Fault) -> Reply, _) = match command {
        Command::Openclaw { timeout, .. } => (openclaw::refusal, *timeout),
        Command::ClaudeCode { timeout, .. } => (claude_code::refusal, *timeout),
    };
    panic::set_hook(Box::new(move |_| send(&refusal("it met a fault of its own"))));
    thread::spawn(move || {
        thread::sleep(Duration::from_secs(timeout.get().into()));
        send(&refusal("the check ran out of time"))
    });
}

pub fn run(command: &Command, settings: &Settings) -> Result<bool> {
    send(&match command {
        Command::Openclaw { strict, .. } => {
            openclaw::answer(*strict, settings).unwrap_or_else(openclaw::refusal)
        }
        Command::ClaudeCode { args, .. } => {
            claude_code::answer(args, settings).unwrap_or_else(claude_code::refusal)
        }
    })
}

/// Stops at the end of the JSON, whether or not the host closes the pipe.
fn request<T: DeserializeOwned>() -> Result<T, Fault> {
    let input = io::stdin().lock().take(MAX_REQUEST_BYTES);
    T::deserialize(&mut serde_json::Deserializer::from_reader(input))
        .map_err(|_| "it does not understand the request")
}

/// The first thread to come here has the only word.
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
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Gate {
        #[command(subcommand)]
        command: Command,
    }

    /// Runs itself again, as a gate that panics with a skill's words.
    #[test]
    fn a_panic_blocks_and_quotes_nothing() {
        if let Ok(host) = std::env::var("PANICKING_GATE") {
            arm(&Gate::parse_from(["gate", &host]).command);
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
