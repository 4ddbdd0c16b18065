//! The act of a rule's match, and whether its addresses let it pass.

use super::Deed;
use crate::skill::{PassesFrom, Rule, Standing};
use crate::worker::standing::{Address, urls_in};
use crate::worker::tables::{TABLES, among};

/// A longer line is not an honest install command.
const MAX_LINE_BYTES: usize = 1000;

/// `matched` is the source of the match, and `line` that of its whole line. `normal_line` is the
/// same line as the patterns saw it.
pub fn judge_match(
    rule: &'static Rule,
    matched: &str,
    line: &str,
    normal_line: &str,
) -> Option<Deed> {
    let kind = rule.act?;
    let line = (line.len() <= MAX_LINE_BYTES).then_some(line);
    let addresses =
        |text: &str| -> Vec<_> { urls_in(text).map(|url| Address::parse(&text[url])).collect() };
    let on_the_line = addresses(line.unwrap_or(matched));
    let party = on_the_line.iter().flatten().map(Address::party).max_by_key(|party| party.standing);
    let raised = match rule.passes_from {
        Some(PassesFrom::Installer) if line.is_some_and(|it| only_installs(it, normal_line)) => {
            Some(rule!("download-execute.known-installer"))
        }
        Some(PassesFrom::Established)
            if matched.contains("://")
                && line.is_some_and(|it| names_only_trusted_addresses(it, normal_line)) =>
        {
            None
        }
        _ => Some(&rule.id),
    };
    Some(Deed::new(kind, party, raised))
}

/// A registry is trusted as an index. A file on it, or on a private network, could be anyone's.
fn names_only_trusted_addresses(line: &str, normal_line: &str) -> bool {
    let words = line.split([' ', '\t', '`']).filter(|word| word.contains(":/"));
    let is_trusted = |address: Address| match address.standing() {
        Standing::Established => address.is_encrypted,
        Standing::Registry => address.is_encrypted && !address.names_an_archive(),
        _ => false,
    };
    let parse = |word: &str| {
        let url = word.split_once('=').filter(|(name, _)| !name.contains(":/"));
        Address::parse(url.map_or(word, |(_, url)| url).trim_matches(['"', '\'', ',', '.']))
    };
    // An address that is spelt with escapes shows only in the normal form.
    words.clone().count() == urls_in(normal_line).count()
        && words.map(parse).all(|address| address.is_some_and(is_trusted))
}

/// Whether every download on the line is a plain one, of a trusted installer.
fn only_installs(line: &str, normal_line: &str) -> bool {
    let found = downloads(&line.replace("\\\n", " "));
    // A command that is spelt with escapes shows only in the normal form.
    !found.is_empty()
        && found.len() == downloads(normal_line).len()
        && found.iter().all(|(program, arguments)| {
            // Inside a string of code, a quote has a backslash before it.
            let arguments = arguments.replace("\\\"", " ");
            let words = arguments.split([' ', '(', '"', '\'']).filter(|word| !word.is_empty());
            // A `;` or a `&` inside quotes does not end the command.
            let is_whole =
                ['"', '\''].iter().all(|&it| arguments.matches(it).count().is_multiple_of(2));
            is_whole && is_plain_install(program, words)
        })
}

/// The program of each download, and its arguments up to the end of the command.
fn downloads(line: &str) -> Vec<(&'static str, String)> {
    let lower_case = line.to_ascii_lowercase();
    let programs = TABLES.programs.by_name.iter().filter(|(_, it)| among(&it.terms, "fetch"));
    let mut found = Vec::new();
    for name in programs.map(|(name, _)| name.as_str()).chain(["downloadstring"]) {
        for (at, _) in lower_case.match_indices(name) {
            let rest = line[at + name.len()..].trim_start_matches(".exe");
            if !line[..at].ends_with(char::is_alphanumeric) && rest.starts_with([' ', '(']) {
                let arguments = rest.split(['|', ')', ';', '&', '`', '\n']).next();
                found.push((name, arguments.unwrap_or_default().to_owned()));
            }
        }
    }
    found
}

/// Whether the words of a download name only trusted installers. An option that is not known to be harmless could send the request elsewhere.
pub fn is_plain_install<'a>(program: &str, mut words: impl Iterator<Item = &'a str>) -> bool {
    let saves_to = if program == "wget" { 'O' } else { 'o' };
    let mut has_an_address = false;
    while let Some(word) = words.next() {
        let lower_case = word.to_ascii_lowercase();
        let letters =
            word.strip_prefix('-').filter(|it| it.chars().all(|c| "fsSLqoO1-#".contains(c)));
        if matches!(&*lower_case, "--output" | "-outfile" | ">" | "--proto" | "--retry")
            || letters.is_some_and(|it| it.find(saves_to).is_some_and(|at| at + 1 == it.len()))
        {
            words.next();
        } else if letters.is_none() && !among(&TABLES.programs.plain_fetch_options, &lower_case) {
            // Installers for PowerShell are documented with a bare host.
            let is_bare = matches!(program, "iwr" | "irm") && !word.contains(':');
            let url = if is_bare { format!("https://{word}") } else { word.to_owned() };
            if !Address::parse(&url).is_some_and(|address| address.is_trusted_installer()) {
                return false;
            }
            has_an_address = true;
        }
    }
    has_an_address
}
