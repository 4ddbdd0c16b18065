//! What a message asks for.

use std::collections::BTreeSet;

use url::Url;

/// A message with more is some other text that happens to hold a link.
const MAX_LINES_AROUND_A_LINK: usize = 3;

pub enum Request<'a> {
    Scan(Target),
    /// The words after the command.
    Key(Vec<&'a str>),
    Forget,
    /// It has a link, but not just one, or not to GitHub.
    BadLink,
    Help,
}

pub enum Target {
    GitHub(Url),
    /// A `SKILL.md`.
    Pasted(String),
}

impl<'a> Request<'a> {
    pub fn of(text: &'a str) -> Self {
        let text = text.trim_start_matches('\u{feff}').trim();
        let mut words = text.split_whitespace();
        match words.next().map(str::to_ascii_lowercase).as_deref() {
            Some("/key") => return Self::Key(words.collect()),
            Some("/forget") => return Self::Forget,
            // A mistyped `/key` must not have its key scanned or fetched.
            Some(word) if word.starts_with('/') => return Self::Help,
            _ => {}
        }
        let skill = unfenced(text).unwrap_or(text);
        if skill.starts_with("---") && skill.contains('\n') {
            return Self::Scan(Target::Pasted(format!("{skill}\n")));
        }
        let links = links(text);
        match links.first() {
            Some(link) if text.lines().count() <= MAX_LINES_AROUND_A_LINK => {
                let url = on_github(link).filter(|_| links.len() == 1);
                url.map_or(Self::BadLink, |url| Self::Scan(Target::GitHub(url)))
            }
            _ => Self::Help,
        }
    }
}

/// The inside of a message that is all one code block.
fn unfenced(text: &str) -> Option<&str> {
    let (_language, inside) = text.strip_prefix("```")?.split_once('\n')?;
    Some(inside.strip_suffix("```")?.trim_end_matches('`').trim())
}

fn links(text: &str) -> BTreeSet<&str> {
    let words = text.split(|c: char| c.is_whitespace() || "<>()[]\"`，。：；！？（）".contains(c));
    let links = words.filter(|word| word.contains("://"));
    // Chinese has no space before a link.
    let links = links.map(|word| word.trim_start_matches(|c: char| !c.is_ascii_alphabetic()));
    links.map(|link| link.trim_end_matches(['.', ',', ';', '!', '?'])).collect()
}

fn on_github(link: &str) -> Option<Url> {
    let mut url = Url::parse(link).ok()?;
    url.set_query(None);
    url.set_fragment(None);
    // The authority takes in any user, password or port.
    let is_github = matches!(url.authority(), "github.com" | "www.github.com");
    (url.scheme() == "https" && is_github).then_some(url)
}
