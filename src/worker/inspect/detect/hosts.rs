//! The hosts that the URLs in a text lead to.
//!
//! Where a URL ends is a guess, so each is read twice: as a person would, and as a client that
//! was handed all of it would. Otherwise an allowed name could stand in front of another host.

use std::net::Ipv6Addr;

use crate::worker::bytes::scheme_ends;

const SCHEMES: &[&str] = &["http", "https", "ws", "wss", "ftp", "sftp", "ssh", "git"];
/// What a client takes for a dot.
const DOTS: &[&str] = &["%2e", "%2E", "&period;", "。", "．", "｡"];

pub fn of_urls(text: &str) -> impl Iterator<Item = String> {
    let is_url = |&at: &usize| {
        let scheme = text[..at].rsplit(|c: char| !c.is_ascii_alphabetic()).next();
        scheme.is_some_and(|it| SCHEMES.iter().any(|known| known.eq_ignore_ascii_case(it)))
    };
    scheme_ends(text).filter(is_url).flat_map(|at| {
        let rest = text[at + "://".len()..].split('/').next().unwrap_or_default();
        let plain = as_read(rest);
        // One more label is as likely the next word, after a full stop with no space.
        let is_another = |host: &String| {
            let more = plain.as_ref().and_then(|plain| host.strip_prefix(plain));
            more.is_none_or(|more| more.trim_start_matches(['.', '_']).contains('.'))
        };
        let other = as_sent(rest).filter(is_another);
        plain.into_iter().chain(other)
    })
}

/// A look-alike letter stays in the name, so that the host cannot pass for the one it imitates.
fn in_name(c: char) -> bool {
    matches!(c, '.' | '-') || (c.is_alphanumeric() && c < '\u{2e80}')
}

fn as_read(rest: &str) -> Option<String> {
    let authority = rest.split(|c: char| !in_name(c) && !"@:_%${}".contains(c)).next()?;
    named(authority.rsplit('@').next()?.split(|c| !in_name(c)).next()?)
}

fn as_sent(rest: &str) -> Option<String> {
    let rest = rest.split(char::is_whitespace).next()?;
    let rest = DOTS.iter().fold(without_references(rest), |rest, dot| rest.replace(dot, "."));
    let authority = rest.split(['?', '#', '"', '`', '<', '>', '|']).next()?;
    // The text of a Markdown link ends here, and its target is another matter.
    let host = authority.split("](").next()?.rsplit('@').next()?;
    if let Some((address, _)) = host.strip_prefix('[').and_then(|it| it.split_once(']')) {
        return address.parse::<Ipv6Addr>().ok().map(|address| format!("[{address}]"));
    }
    named(host.split(|c| !in_name(c) && c != '_').next()?)
}

fn named(name: &str) -> Option<String> {
    let host = name.trim_matches(['.', '-', '_']);
    (host.contains('.') || host == "localhost").then(|| host.to_ascii_lowercase())
}

/// Spells out `&#46;` and the like, as Markdown and HTML do.
fn without_references(text: &str) -> String {
    let mut pieces = text.split("&#");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let read = piece.split_once(';').and_then(|(number, rest)| {
            let (digits, radix) =
                number.strip_prefix(['x', 'X']).map_or((number, 10), |it| (it, 16));
            Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, rest))
        });
        let (first, rest) = read.unwrap_or(('#', piece));
        plain.push(first);
        plain.push_str(rest);
    }
    plain
}
