//! Code that lies inside other files: fences, inline commands, hooks and package scripts.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use serde_json::Value;

use super::ir::Dialect;

use super::strings::normalise;
use crate::skill::Limits;
use crate::worker::bytes::places_of;
use crate::worker::document::Document;
use crate::worker::document::MappedText;
use crate::worker::document::markdown::Code;
use crate::worker::formats::Format;
use crate::worker::formats::{json, yaml};
use crate::worker::path::extension;
use crate::worker::tables::{ProgramKind, TABLES, among};

pub struct Snippet {
    pub dialect: Dialect,
    pub code: MappedText,
}

/// The snippets of `document` that could matter, in order.
pub fn of(document: &Document, limits: &Limits) -> Vec<Snippet> {
    match document.text() {
        Some((Format::Markdown, _)) => worth_parsing(in_markdown(document)),
        Some((format @ (Format::Json | Format::Yaml), text)) if may_name(command_keys(), text) => {
            let parsed = match format {
                Format::Json if is_strict_and_names_no_command(text) => return Vec::new(),
                Format::Json => json::parse(text, limits.nesting).unwrap_or_default(),
                _ => yaml::loose::documents(text),
            };
            let mut snippets = Vec::new();
            commands(&parsed, false, text, &mut snippets);
            worth_parsing(snippets)
        }
        _ => Vec::new(),
    }
}

fn command_keys() -> impl Iterator<Item = &'static str> {
    let table = &TABLES.self_running;
    table.command_keys.iter().map(String::as_str).chain(table.keys_of_commands())
}

fn is_strict_and_names_no_command(text: &str) -> bool {
    json::Texts::of(text).is_some_and(|texts| !command_keys().any(|key| texts.has(key)))
}

/// A key can be spelt with escapes.
fn may_name(keys: impl Iterator<Item = &'static str>, text: &str) -> bool {
    keys.chain(["\\u", "\\U", "\\x", "\\\n"]).any(|key| places_of(key, text).next().is_some())
}

fn in_markdown(document: &Document) -> Vec<Snippet> {
    let text = document.text_or_empty();
    let body_start = document.body_start();
    let mut snippets = Vec::new();
    if let Some(fields) =
        document.fields().ok().filter(|_| may_name(["command"].into_iter(), &text[..body_start]))
    {
        commands(fields, false, text, &mut snippets);
    }
    let markdown = document.markdown();
    snippets.extend(markdown.code.iter().filter_map(snippet_of));
    if let Some(more) = markdown.code_ignoring_html(text, body_start) {
        snippets.extend(more.iter().filter_map(snippet_of));
        let start = |snippet: &Snippet| snippet.code.source_start();
        snippets.sort_by_key(start);
        snippets.dedup_by(|a, b| start(a) == start(b) && a.code.text.trim() == b.code.text.trim());
    }
    snippets
}

fn snippet_of(code: &Code) -> Option<Snippet> {
    let dialect = match code.tag.as_deref() {
        Some(tag) => {
            Dialect::named(tag).or(among(&TABLES.snippets.shell_tags, tag).then_some(Dialect::Bash))
        }
        None => may_be_a_command(&code.content.text).then_some(Dialect::Bash),
    };
    Some(Snippet { dialect: dialect?, code: code.content.clone() })
}

fn worth_parsing(mut snippets: Vec<Snippet>) -> Vec<Snippet> {
    for snippet in snippets.iter_mut().filter(|snippet| snippet.dialect.is_shell()) {
        snippet.code.text = without_placeholders(&snippet.code.text);
    }
    // A name set in one block may be used in the next, so one that matters brings in the others.
    let signed: Vec<bool> = snippets.iter().map(|snippet| has_sign(&snippet.code.text)).collect();
    let mut wanted: Vec<Dialect> = Vec::new();
    for (snippet, _) in snippets.iter().zip(&signed).filter(|(_, signed)| **signed) {
        if !wanted.contains(&snippet.dialect) {
            wanted.push(snippet.dialect);
        }
    }
    let mut signed = signed.into_iter();
    snippets.retain(|snippet| {
        let shares_names =
            || snippet.code.text.contains(['=', '$', '@']) || !snippet.dialect.is_shell();
        signed.next() == Some(true) || (wanted.contains(&snippet.dialect) && shares_names())
    });
    snippets.shrink_to_fit();
    snippets
}

pub fn is_powershell(document: &Document) -> bool {
    let shebang = document.text().and_then(|(_, text)| text.lines().next()?.strip_prefix("#!"));
    matches!(extension(&document.path).as_str(), "ps1" | "psm1")
        || shebang.is_some_and(|line| line.contains("pwsh"))
}

/// `<name>` is for the reader to fill in, where a shell would see two redirections.
fn without_placeholders(code: &str) -> String {
    let mut pieces = code.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && !name.contains(['/', '$', '\n', '`', ';', '(', '"', '\''])
                && !name.contains(" |")
                && !name.ends_with(' ')
        };
        match piece.split_once('>').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => plain.extend(["$", &"_".repeat(name.len() + 1), rest]),
            None => plain.extend(["<", piece]),
        }
    }
    plain
}

fn has_sign(code: &str) -> bool {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(TABLES.snippets.signs.iter().chain(&TABLES.snippets.data_files))
            .ok()
    });
    // Python reads fullwidth and mathematical letters in a name as plain ones.
    let plain = normalise(code).replace(['"', '\''], "").to_ascii_lowercase();
    let without = |plain: String, word: &String| match plain.contains(word) {
        true => plain.replace(word, "_"),
        false => plain,
    };
    let plain = TABLES.snippets.not_signs.iter().fold(plain, without);
    let escapes_a_letter = plain
        .split('\\')
        .skip(1)
        .any(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric() && c != 'n'));
    let joins_variables = plain
        .split('$')
        .skip(1)
        .collect::<Vec<_>>()
        .windows(2)
        .any(|pair| pair[0].bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    // A URL is listed as a capability anyway, and a bare host only by way of the analysis.
    let has_bare_host = |line: &str| {
        !line.contains("://")
            && line.split(' ').any(|word| TABLES.programs.is(word, ProgramKind::HostClient))
    };
    escapes_a_letter
        || plain.replace("\\\n", " ").lines().any(has_bare_host)
        || joins_variables
        || FINDER.as_ref().is_none_or(|finder| finder.is_match(&plain))
}

fn may_be_a_command(code: &str) -> bool {
    let names_a_record = || {
        let code = code.to_ascii_lowercase();
        TABLES.snippets.data_files.iter().any(|name| code.contains(name))
    };
    code.contains(' ')
        && (code.contains(['|', '@', '<', '>', '$', ';', '&', ':']) || names_a_record())
}

/// The parsers have bounded the depth.
fn commands(value: &Value, is_command: bool, text: &str, snippets: &mut Vec<Snippet>) {
    match value {
        Value::String(code) if is_command => snippets.push(located(code, text, snippets.len())),
        Value::Array(items) => {
            items.iter().for_each(|item| commands(item, is_command, text, snippets))
        }
        Value::Object(fields) => {
            if let (Some(program), Some(words)) =
                (value["command"].as_str(), value["args"].as_array())
            {
                let quoted = words
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|word| format!(" '{}'", word.replace('\'', r"'\''")));
                let code = quoted.fold(program.to_owned(), |code, word| code + &word);
                let mut snippet = located(program, text, snippets.len());
                snippet.code.text = code;
                snippets.push(snippet);
            }
            for (key, field) in fields {
                let is_script = is_command && field.is_string();
                commands(field, is_script || command_keys().any(|it| it == key), text, snippets);
            }
        }
        _ => {}
    }
}

/// Each search reads the whole file, so commands after the first few point at its start.
fn located(code: &str, text: &str, earlier: usize) -> Snippet {
    const MAX_SEARCHES: usize = 100;
    let opening = code.split(['"', '\\', '\n', '\'']).next().unwrap_or_default();
    let at = (earlier < MAX_SEARCHES).then(|| text.find(opening)).flatten();
    Snippet { dialect: Dialect::Bash, code: MappedText::copy_of(code, at.unwrap_or_default()) }
}
