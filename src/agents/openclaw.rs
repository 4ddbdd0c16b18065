//! OpenClaw, and its `security.installPolicy`, version 1. Every verdict exits with 0.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::{ArgMatches, Args};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Agent;
use super::gate::{Fault, Gate, MakeScanner, Reply, parse_flags, request};
use super::judgement::{self, GateVerdict, Judgement};

pub const AGENT: Agent = Agent {
    name: "openclaw",
    in_home_and_project: &[".agents/skills"],
    in_home: &[
        ".openclaw/skills",
        ".openclaw/workspace/skills",
        ".openclaw/workspace/.agents/skills",
    ],
    fixed: &["skills"],
    moved_by: None,
    gate: Some(Gate { flags: Flags::augment_args, answer, refusal }),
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

fn answer(flags: &ArgMatches, make_scanner: MakeScanner) -> Result<Reply, Fault> {
    let Flags { strict, .. } = parse_flags(flags)?;
    let Request { protocol_version, source_path, origin } = request()?;
    if protocol_version != PROTOCOL_VERSION {
        return Err("it speaks only version 1 of the protocol");
    } else if !source_path.is_absolute() {
        return Err("the request's sourcePath is not absolute");
    }
    match origin["type"].as_str() {
        // The probe installs nothing, and asks only whether the policy works.
        Some("doctor") => {
            return judgement::start_scanner(make_scanner).map(|_| reply("allow", "", &[]));
        }
        // The plugin was judged a stage before. What npm added to it is mostly past the limits.
        Some("plugin-dependency-tree") if !strict && has_dependencies(&source_path) => {
            let reason = "vault-skills has not inspected the plugin's installed dependencies.";
            return Ok(reply("warn", reason, &[]));
        }
        _ => {}
    }

    let judgement = Judgement::of(&[source_path], make_scanner)?;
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
