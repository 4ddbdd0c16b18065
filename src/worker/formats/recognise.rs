//! Choosing the format of a text, by its first line and its name.

use super::{DATA_FORMATS, Format, Language};
use crate::worker::path::extension;
use crate::worker::tables::TABLES;

impl Format {
    pub fn of(path: &str, text: &str) -> Self {
        let extension = extension(path);
        let named = match extension.as_str() {
            "md" | "markdown" | "mdc" => return Self::Markdown,
            "sh" | "bash" | "zsh" => Some(Self::Script(Language::Bash)),
            "py" | "pyi" | "pyw" => Some(Self::Script(Language::Python)),
            "js" | "mjs" | "cjs" | "jsx" => Some(Self::Script(Language::JavaScript)),
            // These say more than a shebang that names only the runtime.
            "ts" | "mts" | "cts" => return Self::Script(Language::TypeScript),
            "tsx" => return Self::Script(Language::Tsx),
            "ps1" | "psm1" | "bat" | "cmd" | "vbs" | "fish" | "rb" | "pl" | "php" | "lua"
            | "go" | "rs" | "c" | "h" | "cpp" | "cs" | "java" | "kt" | "swift" | "r" | "sql"
            | "awk" | "applescript" | "css" | "vue" | "svelte" => Some(Self::OtherCode),
            other => {
                DATA_FORMATS.iter().find(|it| it.extensions.contains(&other)).map(|it| it.format)
            }
        };
        // A file that is named as XML may be a drawing or a page.
        let exact = named.filter(|&format| format != Self::Xml);
        shebang(text).or(exact).or_else(|| markup(text)).or(named).unwrap_or(Self::Plain)
    }
}

impl Language {
    /// That of an interpreter, whose name may end in its version.
    pub fn run_by(program: &str) -> Option<Self> {
        let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        TABLES.programs.named(name)?.runs.as_deref()?.parse().ok()
    }
}

fn shebang(text: &str) -> Option<Format> {
    let line = text.lines().next()?.strip_prefix("#!").filter(|rest| !rest.starts_with('['))?;
    let language = line.split(['/', ' ', '\t']).find_map(|word| match word {
        // In a command these two do other things as well.
        "uv" => Some(Language::Python),
        "zx" => Some(Language::JavaScript),
        _ => Language::run_by(word),
    });
    Some(language.map_or(Format::OtherCode, Format::Script))
}

fn markup(text: &str) -> Option<Format> {
    let text = text.trim_start();
    let head = text[..text.floor_char_boundary(1024)].to_ascii_lowercase();
    let root = head.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic));
    if head.starts_with("<!doctype html") || head.starts_with("<html") {
        Some(Format::Html)
    } else if head.starts_with('<') && root.is_some_and(|root| root.starts_with("svg")) {
        Some(Format::Svg)
    } else {
        head.starts_with("<?xml").then_some(Format::Xml)
    }
}
