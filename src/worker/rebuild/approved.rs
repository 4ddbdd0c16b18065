//! The self-running parts of a `SKILL.md` that the operator has let pass. The rebuild would
//! disarm them, and so deliver another skill than the one that was approved.

use crate::skill::Span;
use crate::worker::brief;
use crate::worker::tables::{KeyPlace, TABLES};

pub struct Approved {
    /// Of the frontmatter.
    pub keys: Vec<&'static str>,
    /// Load-time commands as they are written, each from its `!`.
    commands: Vec<String>,
}

impl Approved {
    pub fn of(path: &str, text: &str) -> Self {
        let keys = TABLES.self_running.keys_in(KeyPlace::Frontmatter).filter(|key| {
            key.rule.as_ref().is_some_and(|rule| brief::wanted(rule, path).next().is_some())
        });
        let keys = keys.flat_map(|key| [&key.name].into_iter().chain(&key.companions));
        // A span ends with its line, and a command at its closing backtick, wherever that is.
        let written = |Span { line, column, end_column }| {
            let below = text.splitn(line, '\n').nth(line.checked_sub(1)?)?;
            let rest = &below[below.char_indices().nth(column.checked_sub(1)?)?.0..];
            Some(match rest.strip_prefix("!`") {
                Some(command) => format!("!`{}`", command.split_once('`')?.0.replace("\r\n", "\n")),
                None => rest.chars().take(end_column.checked_sub(column)?).collect(),
            })
        };
        let commands = brief::wanted(rule!("carrier.load-time-command"), path);
        Self {
            keys: keys.map(String::as_str).collect(),
            commands: commands.filter_map(|finding| written(finding.span?)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && !self.has_commands()
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    /// Whether one of the commands begins `text`.
    pub fn begins(&self, text: &str) -> bool {
        self.commands.iter().any(|command| text.starts_with(command))
    }
}

pub fn is_approved_plugin(path: &str) -> bool {
    brief::wanted(rule!("carrier.plugin"), path).next().is_some()
}
