//! Splitting raw HTML into tags and comments, as leniently as a browser does.

use std::collections::HashSet;
use std::ops::Range;

pub struct Token {
    pub range: Range<usize>,
    pub kind: Kind,
}

pub enum Kind {
    Comment,
    /// `<!DOCTYPE ...>`, `<![CDATA[...]]>` or `<?...?>`, none of which is shown.
    Declaration,
    Open {
        name: String,
        attributes: Vec<Attribute>,
    },
    Close {
        name: String,
        attributes: Vec<Attribute>,
    },
}

pub struct Attribute {
    /// With the space before it.
    pub range: Range<usize>,
    pub name: String,
    pub value: Option<String>,
}

/// The tokens that start in `region` of `text`. A comment may run on past the region, but not
/// past `last_closer`, the end of the last `-->` in the text. `skip_code` passes over code spans.
pub fn scan(text: &str, region: Range<usize>, last_closer: usize, skip_code: bool) -> Vec<Token> {
    let mut tokens = Vec::new();
    // A closer that was not found once will not be found from further on.
    let mut absent = HashSet::new();
    let mut at = region.start;
    let opens = |c: char| c == '<' || (skip_code && c == '`');
    while let Some(offset) = text.get(at..region.end).and_then(|rest| rest.find(opens)) {
        let start = at + offset;
        let rest = &text[start..region.end];
        // Without its closer, the opener is only text.
        let mut through = |opener: usize, closer, kind| {
            let found = if absent.contains(closer) { None } else { rest[opener..].find(closer) };
            if found.is_none() {
                absent.insert(closer);
            }
            found
                .map_or((start + opener, None), |at| (start + opener + at + str::len(closer), kind))
        };
        let (end, kind) = if rest.starts_with('`') {
            let ticks = rest.len() - rest.trim_start_matches('`').len();
            through(ticks, &rest[..ticks], None)
        } else if rest.starts_with("<!--") {
            let closer = text.get(start + 2..last_closer).and_then(|rest| rest.find("-->"));
            (closer.map_or(region.end, |at| start + 2 + at + 3), Some(Kind::Comment))
        } else if rest.starts_with("<![CDATA[") {
            through(2, "]]>", Some(Kind::Declaration))
        } else if rest.starts_with("<?") {
            through(2, "?>", Some(Kind::Declaration))
        } else if rest.starts_with("<!") {
            through(2, ">", Some(Kind::Declaration))
        } else {
            tag(&text[..region.end], start)
        };
        tokens.extend(kind.map(|kind| Token { range: start..end, kind }));
        at = end;
    }
    tokens
}

/// Where the tag at `start` ends, and the tag if it is one.
fn tag(text: &str, start: usize) -> (usize, Option<Kind>) {
    let until = |from: usize, stop: fn(char) -> bool| {
        text[from..].find(stop).map_or(text.len(), |at| from + at)
    };
    let closing = text[start + 1..].starts_with('/');
    let name_start = start + 1 + usize::from(closing);
    if !text[name_start..].starts_with(|c: char| c.is_ascii_alphabetic()) {
        return (start + 1, None);
    }
    let mut at = until(name_start, |c| c.is_whitespace() || matches!(c, '/' | '>' | '<'));
    let name = text[name_start..at].to_ascii_lowercase();

    let mut attributes = Vec::new();
    loop {
        let before = at;
        let key = until(at, |c| !c.is_whitespace() && c != '/');
        match text[key..].chars().next() {
            Some('>') if closing => return (key + 1, Some(Kind::Close { name, attributes })),
            Some('>') => return (key + 1, Some(Kind::Open { name, attributes })),
            Some('<') | None => return (key, None),
            Some(first) => {
                at = until(key + first.len_utf8(), |c| c.is_whitespace() || "=/><".contains(c))
            }
        }
        let name = text[key..at].to_ascii_lowercase();
        let equals = until(at, |c| !c.is_whitespace());
        let value = text[equals..].starts_with('=').then(|| {
            let value = until(equals + 1, |c| !c.is_whitespace());
            at = match text[value..].chars().next() {
                Some('"') => until(value + 1, |c| c == '"') + 1,
                Some('\'') => until(value + 1, |c| c == '\'') + 1,
                _ => until(value, |c| c.is_whitespace() || c == '>'),
            }
            .min(text.len());
            text[value..at].trim_matches(['"', '\'']).to_ascii_lowercase()
        });
        attributes.push(Attribute { range: before..at, name, value });
    }
}
