//! Looking up secrets and persistent files in the tables, and where each secret may rightly go.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::strings::{HOLES, is_within};
use crate::worker::bytes::has;
use crate::worker::tables::{Key, Persistence, SecretFile, TABLES, among};

/// False if it is neither a secret nor a persistent file.
pub fn may_be_known(path: &str) -> bool {
    comparable(path).is_some_and(|path| is_listed(&path))
}

pub fn secret_file(path: &str) -> Option<&'static SecretFile> {
    let path = comparable(path).filter(|path| is_listed(path))?;
    let file = TABLES.paths.secrets.iter().find(|file| matches(&path, &file.paths));
    file.filter(|_| !matches(&path, &TABLES.paths.public))
}

/// How what is written to `path` acts after the skill has finished.
pub fn persistence(path: &str) -> Option<Persistence> {
    let path = comparable(path).filter(|path| is_listed(path))?;
    TABLES.paths.persistent.iter().find(|file| matches(&path, &file.paths)).map(|file| file.kind)
}

pub fn key_in(variable: &str) -> Option<&'static Key> {
    if !variable.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    TABLES.keys.known.iter().find(|key| among(&key.variables, variable))
}

pub fn key_printed_by(program: &str, operands: &[&str]) -> Option<&'static Key> {
    // One secret that is asked for by name is a skill's own business.
    if program == "kubectl" && operands.len() > 2 {
        return None;
    }
    let is_this = |command: &String| {
        let mut words = command.split(' ');
        words.next() == Some(program) && words.all(|word| operands.contains(&word))
    };
    TABLES.keys.known.iter().find(|key| key.printed_by.iter().any(is_this))
}

/// Whether a member of a library's key pair is the part that anyone may know.
pub fn is_public_half(module: &str, member: &str) -> bool {
    among(&TABLES.calls.wallet_libraries, module)
        && among(&TABLES.calls.public_key_members, &member.to_ascii_lowercase())
}

/// Whether `host` belongs to the service of this name.
pub fn serves(service: Option<&str>, host: &str) -> bool {
    let mut domains = service.and_then(|it| TABLES.services.domains.get(it)).into_iter().flatten();
    domains.any(|domain| is_within(host, domain)) && !matches(host, &TABLES.services.rented_hosts)
}

/// Everything in a folder is the folder.
fn comparable(path: &str) -> Option<String> {
    let path = path.trim().trim_end_matches(|c| HOLES.contains(&c) || "/\\*.".contains(c));
    if path.is_empty() || path.contains('\n') || has(path, b"://") {
        return None;
    }
    let mut plain = String::with_capacity(path.len() + "//".len());
    plain.push('/');
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        plain.push_str(part.trim_start_matches(HOLES));
        plain.push('/');
    }
    plain.pop();
    plain.make_ascii_lowercase();
    Some(plain + "$")
}

/// One search, where the lists would take hundreds.
fn is_listed(path: &str) -> bool {
    static PARTS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let secrets = TABLES.paths.secrets.iter().flat_map(|file| &file.paths);
        let persistent = TABLES.paths.persistent.iter().flat_map(|file| &file.paths);
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA));
        builder.build(secrets.chain(persistent)).ok()
    });
    PARTS.as_ref().is_none_or(|parts| parts.is_match(path))
}

fn matches(path: &str, parts: &[String]) -> bool {
    parts.iter().any(|part| path.contains(part))
}
