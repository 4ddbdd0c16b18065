//! Colour, only on a terminal, and not under `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};

static IS_WANTED: LazyLock<bool> = LazyLock::new(|| {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|it| it == "dumb");
    io::stdout().is_terminal() && !is_set("NO_COLOR") && !is_dumb
});

/// A verdict or a severity in its colour. Any spaces after the word only pad it.
pub fn by_meaning(word: impl Display) -> String {
    let word = word.to_string();
    let style = match word.trim_end() {
        "passed" | "certified" | "approved" => AnsiColor::Green.on_default(),
        "held" | "high" | "deferred" | "outdated" => AnsiColor::Yellow.on_default().bold(),
        "blocked" | "critical" | "rejected" | "gone" | "failed" => {
            AnsiColor::Red.on_default().bold()
        }
        _ => Style::new(),
    };
    paint(style, word)
}

pub fn bold(text: impl Display) -> String {
    paint(Style::new().bold(), text)
}

pub fn dim(text: impl Display) -> String {
    paint(Style::new().dimmed(), text)
}

fn paint(style: Style, text: impl Display) -> String {
    if *IS_WANTED { format!("{style}{text}{style:#}") } else { text.to_string() }
}
