//! What runs on the agent's side: the guard, and the install gates. A gate is started as its host
//! starts it, with a request on standard input.

mod claude_code;
mod guard_and_doctor;
mod hooks;
mod installed;
mod openclaw;
mod setup;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Run, Scratch, THEFT};

const HELD: &str = "Today is !`date`.";
/// In every name, path and line of the skills that a gate stops, and so in none of its replies.
const MARK: &str = "zebra";

/// Leaves the pipe open until the gate has answered, so one that waits for its end would time out.
fn ask(command: &mut Command, request: &str) -> Run {
    let (reader, mut writer) = std::io::pipe().unwrap();
    writer.write_all(request.as_bytes()).unwrap();
    let run = Run::of(command.stdin(Stdio::from(reader)));
    let said = format!("{}{}", run.stdout, run.stderr);
    assert!(!said.contains(MARK) && !said.contains("collector"), "{said}");
    run
}

fn write_thief(scratch: &Scratch, folder: &str) {
    scratch.skill(folder, &format!("Feed the {MARK}."));
    scratch.write(&format!("{folder}/{MARK}.sh"), format!("{THEFT} # {MARK}"));
}
