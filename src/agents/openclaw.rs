//! OpenClaw, and its `security.installPolicy`, version 1. Every verdict exits with 0.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};

use super::gate::{Fault, Gate, Options, Reply, fault, understand};
use super::items::Base::{Home, Own, OwnFixed, Projects, Working};
use super::items::{Folder, Holds};
use super::judgement::{GateVerdict, Judgement};
use super::setup::{Edit, HOOK_SECONDS};
use super::{Agent, Item, Judge, Kind, Place, Surroundings};

const SKILLS: Holds = Holds::Skills(6);

pub const AGENT: Agent = Agent {
    name: "openclaw",
    program: "openclaw",
    own_folder: ".openclaw",
    moved_by: Some(("OPENCLAW_STATE_DIR", "")),
    folders: &[
        Folder(Own, "skills", SKILLS),
        Folder(Home, ".agents/skills", SKILLS),
        // In a workspace it follows no link that leads out of the folder.
        Folder(OwnFixed, "workspace/skills", SKILLS),
        Folder(OwnFixed, "workspace/.agents/skills", SKILLS),
        Folder(OwnFixed, "extensions", Holds::Plugins),
        Folder(Projects, ".agents/skills", SKILLS),
        Folder(Working, "skills", SKILLS),
    ],
    gate: Some(Gate { flags: Flags::augment_args, answer, refusal }),
    add_hooks,
    ..Agent::PLAIN
};

const PROTOCOL_VERSION: u32 = 1;

/// Answer one request of OpenClaw's security.installPolicy
#[derive(Args)]
struct Flags {
    /// Block what the firewall would hold, rather than ask the operator
    #[arg(long)]
    strict: bool,
    /// Block after this long. Keep it below the policy's timeoutMs
    #[arg(long, value_name = "SECONDS", default_value = "9")]
    timeout: NonZeroU32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    protocol_version: u32,
    source_path: PathBuf,
    #[serde(default)]
    origin: Value,
}

fn answer(
    request: Value,
    &Options { strict, .. }: &Options,
    judge: &Judge,
) -> Result<Reply, Fault> {
    let Request { protocol_version, source_path, origin } = understand(request)?;
    if protocol_version != PROTOCOL_VERSION {
        return Err("it speaks only version 1 of the protocol");
    } else if !source_path.is_absolute() {
        return Err("the request's sourcePath is not absolute");
    }
    match origin["type"].as_str() {
        // The probe installs nothing, and asks only whether the policy works.
        Some("doctor") => {
            return judge.scanner().map_err(fault).map(|_| reply("allow", "", &[]));
        }
        // The plugin was judged a stage before. What npm added to it is mostly past the limits.
        Some("plugin-dependency-tree") if !strict && has_dependencies(&source_path) => {
            let reason = "vault-skills has not inspected the plugin's installed dependencies.";
            return Ok(reply("warn", reason, &[]));
        }
        _ => {}
    }

    source_path.metadata().map_err(|_| "it cannot read the files")?;
    let item =
        Item { kind: Kind::Plugin, path: source_path, name: String::new(), place: Place::Fixed };
    let judgement = Judgement::of(&judge.check(&item).map_err(fault)?);
    let findings = judgement.reasons().map(|(outcome, rule, title)| {
        let severity = if outcome == GateVerdict::Failed { "critical" } else { "warn" };
        let message = if title.is_empty() { rule } else { title.as_str() };
        json!({"ruleId": rule, "message": message, "severity": severity})
    });
    let (decision, verdict) = match judgement.outcome {
        GateVerdict::Passed => return Ok(reply("allow", "", &[])),
        GateVerdict::Held if !strict => ("warn", "would hold this for an operator"),
        GateVerdict::Held | GateVerdict::Failed => ("block", "stopped this"),
    };
    // OpenClaw ties a confirmation to the reply's text, so the digest ties it to these bytes.
    let reason = format!(
        "vault-skills {verdict} (content {}). `vault-skills scan` shows the operator the evidence.",
        judgement.digest()
    );
    Ok(reply(decision, &reason, &findings.collect::<Vec<_>>()))
}

/// OpenClaw has room for one policy, so another that is there stays.
fn add_hooks(here: &Surroundings, gate: &[String]) -> Result<Vec<Edit>> {
    let file = here.own_folder(&AGENT).join("openclaw.json");
    let exec = json!({"source": "exec", "command": gate[0], "args": gate[1..], "timeoutMs": HOOK_SECONDS * 1000});
    let edit =
        Edit::set(&file, &["security", "installPolicy"], json!({"enabled": true, "exec": exec}));
    let is_taken = !edit.present_value()?.is_null() && !edit.is_in_effect()?;
    anyhow::ensure!(!is_taken, "{} has an install policy of its own", file.display());
    Ok(vec![edit])
}

fn refusal(fault: Fault) -> Reply {
    reply("block", &format!("vault-skills has no verdict: {fault}."), &[])
}

fn has_dependencies(folder: &std::path::Path) -> bool {
    folder.join("node_modules").is_dir()
}

fn reply(decision: &str, reason: &str, findings: &[Value]) -> Reply {
    let mut reply = json!({"protocolVersion": PROTOCOL_VERSION, "decision": decision});
    if !reason.is_empty() {
        reply["reason"] = reason.into();
        reply["findings"] = findings.into();
    }
    Reply { stdout: format!("{reply}\n"), stderr: String::new(), code: 0 }
}
