//! What the gates of all agents share: one request on standard input, one reply, and no way to
//! end without a verdict.
//!
//! The agent reads the reply, so it is made of fixed words, rule ids and rule titles alone.

use std::io::{self, Read, Write};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{panic, process, thread};

use clap::ArgMatches;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::judge::NoScanner;
use super::judgement::{GateVerdict, Judgement};
use super::{Checked, Item, Judge, Surroundings, setup};

/// A typed prompt comes with a request, and can be long.
const MAX_REQUEST_BYTES: u64 = 16 << 20;
const USUAL_TIMEOUT_SECONDS: NonZeroU32 = NonZeroU32::new(30).unwrap();
const NOT_UNDERSTOOD: Fault = "it does not understand the request";

/// Why the gate has no verdict. A cause could name a file of the skill's, so none is given.
pub type Fault = &'static str;
/// An agent's way to block when there is no verdict.
pub type Refusal = fn(Fault) -> Reply;

pub struct Reply {
    pub(super) stdout: String,
    pub(super) stderr: String,
    pub(super) code: i32,
}

/// How one agent asks for a verdict.
pub struct Gate {
    /// Adds its help and flags to `gate <agent>`. One of them is `timeout`, in seconds.
    pub flags: fn(clap::Command) -> clap::Command,
    pub(super) answer: fn(Value, &Options, &Judge) -> Result<Reply, Fault>,
    pub(super) refusal: Refusal,
}

#[derive(clap::Args)]
pub(super) struct TimeoutFlag {
    /// Block after this long. Keep it below the hook's own timeout, after which the agent goes on
    #[arg(long, value_name = "SECONDS", default_value_t = USUAL_TIMEOUT_SECONDS)]
    timeout: NonZeroU32,
}

/// What the flags of any gate can say.
#[derive(Default)]
pub struct Options {
    pub roots: Vec<PathBuf>,
    pub allow: Vec<String>,
    pub strict: bool,
    pub timeout: Option<NonZeroU32>,
}

impl Options {
    /// A flag that this agent's gate lacks is left at its default.
    pub fn of(flags: &ArgMatches) -> Self {
        fn all<T: Clone + Send + Sync + 'static>(flags: &ArgMatches, name: &str) -> Vec<T> {
            flags.try_get_many(name).ok().flatten().into_iter().flatten().cloned().collect()
        }
        Self {
            roots: all(flags, "root"),
            allow: all(flags, "allow"),
            strict: all::<bool>(flags, "strict").contains(&true),
            timeout: all(flags, "timeout").pop(),
        }
    }

    /// `cwd` is what the request says.
    pub(super) fn surroundings(&self, cwd: Option<PathBuf>) -> Result<Surroundings, Fault> {
        let own = Surroundings::of_this_process().map_err(|_| "it cannot find the home folder")?;
        let roots = self.roots.iter().map(|root| own.working.join(root)).collect();
        let working = cwd.unwrap_or(own.working);
        Ok(Surroundings { project: working.clone(), working, roots, home: own.home })
    }
}

impl Gate {
    /// From here on, a panic or the timeout blocks. Call it before reading any settings.
    pub fn start(&self, options: &Options) {
        let seconds = options.timeout.unwrap_or(USUAL_TIMEOUT_SECONDS).get();
        block_on_panic_or_timeout(self.refusal, Duration::from_secs(seconds.into()));
    }

    pub fn reply(&self, request: Result<Value, Fault>, options: &Options, judge: &Judge) -> ! {
        send(&request.and_then(|it| (self.answer)(it, options, judge)).unwrap_or_else(self.refusal))
    }
}

/// The replies of Claude Code's hooks, which Codex and Gemini CLI share. Only exit code 2 blocks, and
/// a pass prints nothing, so that the user's own permission prompt still follows.
impl Reply {
    pub(super) fn pass() -> Self {
        Self { stdout: String::new(), stderr: String::new(), code: 0 }
    }

    pub(super) fn block(why: &str) -> Self {
        Self { stdout: String::new(), stderr: format!("vault-skills {why}\n"), code: 2 }
    }

    pub(super) fn refusal(fault: Fault) -> Self {
        Self::block(&format!("blocked this. It has no verdict: {fault}."))
    }

    /// Blocks unless the item may be loaded. After `setup`, what is stopped also gets a case.
    pub(super) fn on(item: &Item, checked: &Checked, may_be_held: bool, judge: &Judge) -> Self {
        let judgement = Judgement::of(checked);
        if judgement.outcome <= if may_be_held { GateVerdict::Held } else { GateVerdict::Passed } {
            return Self::pass();
        }
        let next = match checked {
            Checked::Uncertified(_) => {
                "It is not certified, was changed, or has left service. The operator can run \
                 `vault-skills guard` without --hook to see which."
            }
            _ if setup::open_cases(checked, judge).unwrap_or(false) => {
                "The user can run `vault-skills quarantine review` to see the evidence and decide."
            }
            _ => "The user can run `vault-skills scan` to see the evidence.",
        };
        let kind: &str = item.kind.into();
        let reasons = judgement.reasons().map(|(_, rule, title)| format!("\n- {title} [{rule}]"));
        let reasons: String = reasons.collect();
        Self::block(&format!("blocked this {kind}. Do not read or run its files. {next}{reasons}"))
    }

    pub(super) fn is_a_pass(&self) -> bool {
        self.code == 0
    }
}

pub(super) fn fault(error: anyhow::Error) -> Fault {
    if error.is::<NoScanner>() {
        "it cannot read its policy, or start a sandboxed worker, which needs Landlock on Linux 5.13 \
         or later, or the container on such a kernel; `vault-skills scan` says more"
    } else {
        "it cannot read the agent's files or its own; `vault-skills scan` says more"
    }
}

pub(super) fn understand<T: DeserializeOwned>(request: Value) -> Result<T, Fault> {
    serde_json::from_value(request).map_err(|_| NOT_UNDERSTOOD)
}

fn block_on_panic_or_timeout(refusal: Refusal, timeout: Duration) {
    panic::set_hook(Box::new(move |_| send(&refusal("it met a fault of its own"))));
    thread::spawn(move || {
        thread::sleep(timeout);
        send(&refusal("the check ran out of time"))
    });
}

/// Stops at the end of the JSON, whether or not the host closes the pipe.
pub fn request() -> Result<Value, Fault> {
    let input = io::stdin().lock().take(MAX_REQUEST_BYTES);
    let first = serde_json::Deserializer::from_reader(input).into_iter().next();
    first.and_then(Result::ok).ok_or(NOT_UNDERSTOOD)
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
