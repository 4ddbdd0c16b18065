//! Code that lies inside other files: fences, inline commands, hooks and package scripts.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use pulldown_cmark::{CodeBlockKind, Event, Tag, TagEnd};
use serde_json::Value;

use super::form::Dialect;
use super::loose_yaml;
use super::strings::normalise;
use crate::skill::Limits;
use crate::worker::inspect::json;
use crate::worker::inspect::markdown::{self, Located};
use crate::worker::package::{Document, Format, extension, frontmatter};

const SHELL_TAGS: &[&str] = &["", "shell", "console", "terminal", "shellscript", "sh-session", "!"];
/// Keys under which a settings file keeps commands.
const COMMAND_KEYS: &[&str] = &["command", "run", "script", "scripts", "apiKeyHelper"];

/// Signs, in lower case and with no quotes, of a source, of an upload, of a way to run text, or of
/// a word being put together. A document whose snippets show none is left to the text rules.
const SIGNS: &str = "cat ,$(,<(, < ,<~,</h,<$,=@, @-, @~, @/, @$, @.,-d@, -t ,-file,tar ,zip ,scp ,\
    rsync ,cp ,base64,xxd,rev ,printf,printenv,env |,env|,`env,env >,set |,export -p,env:,\
    environ,process.env,open(,read_text,read_bytes,readfile,readall,readstream,get-content,\
    .ssh,.aws,/.env, .env,eval(,eval ,eval),exec(,exec ,iex,invoke-ex,new function,system(,\
    subprocess,child_process,source ,import(,__import__,getattr,sh -c,/dev/tcp,}$,\
    |sh,| sh,|bash,| bash,| zsh,| sudo,| /,| .,| $,| {,| python,| node,| perl,| pwsh,| tee,\
    wget, -o ,chmod,>>, > ,crontab,-content,writefile,appendfile,write_text,\
    aws_,github_,gh_token,gitlab_,anthropic_,openai_,gemini_,google_api,npm_,slack_,stripe_,\
    hf_token,private_key,bot_token,cloudflare_,vercel_,azure_,pypi_,mnemonic,\
    --data, -d ,--json,--form,-x p,-xp,-body,.post(,.put(,.patch(,body:";
/// Parts of the names of files that pass only as data.
const RECORDS: &[&str] = &[" ._", "/._", ".ds_store", "thumbs.db", ".git/"];
/// Programs that take a host with no scheme.
const CLIENTS: &[&str] = &["curl", "ssh", "sftp", "nc", "ncat", "netcat", "telnet", "iwr", "irm"];
/// These look like signs of the whole environment, and are not.
const NOT_SIGNS: &[&str] = &["process.env.", "environ.get(", "environment"];

pub struct Snippet {
    pub dialect: Dialect,
    pub code: String,
    /// `(offset in the code, offset in the document)` for each piece of it.
    anchors: Vec<(usize, usize)>,
}

impl Snippet {
    fn new(dialect: Dialect, code: &str, at: usize) -> Self {
        Self { dialect, code: code.to_owned(), anchors: vec![(0, at)] }
    }

    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let after = self.anchors.partition_point(|&(here, _)| here <= range.start);
        let (here, there) = after.checked_sub(1).map_or((0, 0), |index| self.anchors[index]);
        let start = there + range.start - here;
        start..start + range.len()
    }
}

/// The snippets of `document` that could matter, in order.
pub fn of(document: &Document, limits: &Limits) -> Vec<Snippet> {
    match document.text() {
        Some((Format::Markdown, text)) => {
            let start = frontmatter::split(text).map_or(0, |block| block.body_start);
            of_markdown(text, &mut markdown::events(text, start..text.len()))
        }
        Some((format @ (Format::Json | Format::Yaml), text)) if may_name(COMMAND_KEYS, text) => {
            let parsed = match format {
                Format::Json => json::parse(text, limits.nesting).unwrap_or_default(),
                _ => loose_yaml::documents(text),
            };
            let mut snippets = Vec::new();
            commands(&parsed, false, text, &mut snippets);
            those_that_matter(snippets)
        }
        _ => Vec::new(),
    }
}

/// A key can be spelt with escapes.
fn may_name(keys: &[&str], text: &str) -> bool {
    keys.iter().chain(&["\\u", "\\U", "\\x", "\\\n"]).any(|key| text.contains(key))
}

/// The same, for Markdown whose `body` is being parsed.
pub fn of_markdown(text: &str, body: &mut dyn Iterator<Item = Located>) -> Vec<Snippet> {
    let (mut snippets, mut body_start) = (Vec::new(), 0);
    if let Some(block) = frontmatter::split(text) {
        body_start = block.body_start;
        if may_name(&["command"], block.yaml) {
            let fields = Value::Object(block.fields().unwrap_or_default());
            commands(&fields, false, text, &mut snippets);
        }
        // By itself, so that a fence that it leaves open hides nothing of the body.
        in_markdown(text, &mut markdown::events(text, 0..block.body_start), &mut snippets);
    }
    let mut html_hides_code = false;
    let mut body = body.inspect(|(event, _)| {
        if let Event::Html(html) | Event::InlineHtml(html) = event {
            html_hides_code |= html.contains('`') || html.contains("~~~");
        }
    });
    in_markdown(text, &mut body, &mut snippets);
    if html_hides_code {
        add_those_in_html(text, body_start, &mut snippets);
    }
    those_that_matter(snippets)
}

/// To Markdown, a fence under a line such as `<step>` is part of an HTML block. An agent reads it
/// as code, so the body is parsed again with nothing in it that opens a tag.
fn add_those_in_html(text: &str, body_start: usize, snippets: &mut Vec<Snippet>) {
    let tagless = text.replace('<', "x");
    let as_written = |(event, range): Located| {
        let written = &text[range.clone()];
        let event = match event {
            Event::Text(_) => Event::Text(written.into()),
            Event::Code(_) => Event::Code(written.trim_matches('`').replace('\n', " ").into()),
            Event::Start(Tag::CodeBlock(kind)) => Event::Start(Tag::CodeBlock(kind.into_static())),
            Event::End(tag) => Event::End(tag),
            _ => return None,
        };
        Some((event, range))
    };
    let mut events = markdown::events(&tagless, body_start..text.len()).filter_map(as_written);
    in_markdown(text, &mut events, snippets);
    snippets.sort_by_key(|snippet| snippet.anchors[0].1);
    snippets.dedup_by(|a, b| a.anchors[0] == b.anchors[0] && a.code.trim() == b.code.trim());
}

fn those_that_matter(mut snippets: Vec<Snippet>) -> Vec<Snippet> {
    for snippet in snippets.iter_mut().filter(|snippet| snippet.dialect.is_shell()) {
        snippet.code = without_placeholders(&snippet.code);
    }
    // A name set in one block may be used in the next, so one that matters brings in the others.
    let signed: Vec<bool> = snippets.iter().map(|snippet| has_sign(&snippet.code)).collect();
    let mut wanted: Vec<Dialect> = Vec::new();
    for (snippet, _) in snippets.iter().zip(&signed).filter(|(_, signed)| **signed) {
        if !wanted.contains(&snippet.dialect) {
            wanted.push(snippet.dialect);
        }
    }
    let mut signed = signed.into_iter();
    snippets.retain(|snippet| {
        let shares_names = || snippet.code.contains(['=', '$', '@']) || !snippet.dialect.is_shell();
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
            .build(SIGNS.split(',').chain(RECORDS.iter().copied()))
            .ok()
    });
    // Python reads fullwidth and mathematical letters in a name as plain ones.
    let plain = normalise(code).replace(['"', '\''], "").to_ascii_lowercase();
    let plain = NOT_SIGNS.iter().fold(plain, |plain, word| plain.replace(word, "_"));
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
    let has_bare_host =
        |line: &str| !line.contains("://") && line.split(' ').any(|word| CLIENTS.contains(&word));
    escapes_a_letter
        || plain.replace("\\\n", " ").lines().any(has_bare_host)
        || joins_variables
        || FINDER.as_ref().is_none_or(|finder| finder.is_match(&plain))
}

fn in_markdown(text: &str, events: &mut dyn Iterator<Item = Located>, snippets: &mut Vec<Snippet>) {
    let mut open: Option<Snippet> = None;
    for (event, range) in events {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let tag = match &kind {
                    CodeBlockKind::Fenced(info) => {
                        info.split([' ', ',', '{', ':']).next().unwrap_or_default()
                    }
                    CodeBlockKind::Indented => "",
                };
                let tag = tag.to_ascii_lowercase();
                let dialect = Dialect::named(&tag)
                    .or(SHELL_TAGS.contains(&tag.as_str()).then_some(Dialect::Bash));
                open = dialect.map(|dialect| Snippet::new(dialect, "", range.start));
            }
            Event::Text(piece) => {
                if let Some(snippet) = &mut open {
                    snippet.anchors.push((snippet.code.len(), range.start));
                    snippet.code.push_str(&piece);
                }
            }
            Event::End(TagEnd::CodeBlock) => snippets.extend(open.take()),
            Event::Code(code) if may_be_a_command(&code) => {
                let at = text[range.clone()].find(|c| c != '`').unwrap_or_default();
                snippets.push(Snippet::new(Dialect::Bash, &code, range.start + at));
            }
            _ => {}
        }
    }
}

fn may_be_a_command(code: &str) -> bool {
    let names_a_record = || {
        let code = code.to_ascii_lowercase();
        RECORDS.iter().any(|name| code.contains(name))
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
                snippets.push(Snippet { code, ..located(program, text, snippets.len()) });
            }
            for (key, field) in fields {
                let is_script = is_command && field.is_string();
                commands(field, is_script || COMMAND_KEYS.contains(&key.as_str()), text, snippets);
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
    Snippet::new(Dialect::Bash, code, at.unwrap_or_default())
}
