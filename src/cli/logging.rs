//! The log on standard error, for people or as JSON Lines.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;
use tracing_subscriber::EnvFilter;

use crate::config::LogFormat;
use crate::skill::Escaped;

static AS_JSON: AtomicBool = AtomicBool::new(false);

pub fn start(format: LogFormat) -> Result<()> {
    let filter = EnvFilter::try_from_env("VAULT_SKILLS_LOG");
    let filter = filter.unwrap_or_else(|_| EnvFilter::new("warn,vault_skills=info"));
    let log = tracing_subscriber::fmt()
        // Its trace has each chat message whole, and so any key that a user registers.
        .with_env_filter(filter.add_directive("tungstenite=off".parse()?))
        .with_writer(io::stderr)
        .with_ansi(
            io::stderr().is_terminal()
                && std::env::var_os("NO_COLOR").is_none_or(|it| it.is_empty()),
        )
        .with_target(false)
        .log_internal_errors(false);
    if format == LogFormat::Json {
        AS_JSON.store(true, Ordering::Relaxed);
        log.json().flatten_event(true).init();
    } else {
        log.init();
    }
    Ok(())
}

/// Whatever the filter. An error can quote a file name, so it is escaped like any outside text.
pub fn print_error(error: &anyhow::Error) {
    let message = Escaped::new(&format!("{error:#}"));
    let line = if AS_JSON.load(Ordering::Relaxed) {
        json!({"timestamp": Timestamp::now(), "level": "ERROR", "message": message}).to_string()
    } else {
        format!("vault-skills: {message}")
    };
    let _ = writeln!(io::stderr(), "{line}");
}
