//! The skill as the models see it, in parts if need be, and the check of what they quote from it.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::redact::Redactor;
use crate::skill::review::{Lead, Quote};
use crate::skill::{Act, Escaped};
use crate::worker::document::{Content, Role};
use crate::worker::package::Package;

/// With less room than this, a part says too little to be judged.
const MIN_ROOM_BYTES: usize = 600;
/// The findings, the acts, and what a later part repeats of `SKILL.md`, each get this share of the room.
const SHARE: usize = 6;
const MAX_OPENING_BYTES: usize = 1500;
const MAX_DETAIL_BYTES: usize = 200;
/// A part repeats up to this much of the one before, so that no command is seen only in halves.
const MAX_OVERLAP_BYTES: usize = 400;
/// Anything shorter is found in every skill.
const MIN_QUOTE_BYTES: usize = 4;
/// For the headings within a part.
const HEADINGS_BYTES: usize = 120;

pub struct SkillText {
    /// Every delivered file under a heading, `SKILL.md` first.
    text: String,
    files: Vec<File>,
    leads: Vec<String>,
    acts: Vec<String>,
    /// How many of the leads, from the first, are about text that the models see as it is.
    pub leads_in_view: usize,
    /// `text` without its white space, which neither models nor the client keep as it was.
    squeezed: OnceCell<String>,
}

struct File {
    path: String,
    /// Where its heading starts in the text. Its first line follows that one.
    start: usize,
}

pub struct Part {
    pub text: String,
    /// From 1.
    pub number: usize,
    pub of: usize,
}

impl SkillText {
    pub fn new(package: &Package, leads: &[Lead], acts: &[Act], redactor: &Redactor) -> Self {
        let mut documents: Vec<_> =
            package.documents.iter().filter(|it| it.role != Role::Litter).collect();
        let texts = documents.iter().filter(|it| it.text().is_some());
        let texts: HashSet<Escaped> = texts.map(|it| Escaped::new(&it.path)).collect();
        // A skill can have any word removed, such as a host, by planting it as a credential.
        let is_in_view = |lead: &&Lead| {
            redactor.hides_nothing() && (lead.file.is_empty() || texts.contains(&lead.file))
        };
        let leads_in_view = leads.iter().take_while(is_in_view).count();
        let introduction = package.introduction().map(|it| &it.path);
        documents.sort_by_key(|it| (Some(&it.path) != introduction, &it.path));
        let mut text = String::new();
        let mut files = Vec::new();
        for document in documents {
            let path = redactor.clean(&document.path).replace('\n', r"\n");
            let body = match &document.content {
                Content::Text { text, .. } => redactor.clean(text),
                Content::Binary { kind, bytes } => {
                    format!("({} bytes, not shown: {kind:?})", bytes.len())
                }
            };
            let start = text.len();
            text += &format!("File {path}:\n{}\n\n", body.trim_end());
            files.push(File { path, start });
        }
        let leads = leads.iter().map(|lead| redactor.clean(&describe(lead))).collect();
        // Those that raised a rule come first, since room may run out.
        let mut acts = Vec::from_iter(acts);
        acts.sort_by_key(|act| act.rule.is_none());
        let acts = acts.iter().map(|it| format!("\n- {it} ({} line {})", it.file, it.line));
        let acts = acts.map(|act| redactor.clean(&act)).collect();
        Self { text, files, leads, acts, leads_in_view, squeezed: OnceCell::new() }
    }

    /// Parts of at most `room` bytes that leave nothing out, and how many leads each one lists.
    pub fn split(&self, room: usize) -> Option<(Vec<Part>, usize)> {
        if room < MIN_ROOM_BYTES {
            return None;
        }
        let (acts, _) = listed("Its acts", &self.acts, room / SHARE);
        let spare = room.saturating_sub(self.text.len() + acts.len() + HEADINGS_BYTES);
        let (findings, leads_shown) =
            listed("Scanner findings", &self.leads, spare.max(room / SHARE));
        let findings = acts + &findings;
        let opening = cut(&self.text, (room / SHARE).min(MAX_OPENING_BYTES));
        let mut texts = Vec::new();
        let mut start = 0;
        loop {
            let lead_in = match start {
                0 => String::new(),
                _ => {
                    let path = cut(&self.file_at(start).path, room / SHARE);
                    format!("{opening}\n(...)\n\nFile {path}, continued:\n")
                }
            };
            let left = room - lead_in.len() - findings.len();
            let body = whole_lines(&self.text[start..], left);
            texts.push(format!("{lead_in}{body}{findings}"));
            let end = start + body.len();
            if end == self.text.len() {
                break;
            }
            start = self.text.ceil_char_boundary(end - MAX_OVERLAP_BYTES.min(body.len() / 4));
        }
        let of = texts.len();
        let parts = texts.into_iter().zip(1..).map(|(text, number)| Part { text, number, of });
        Some((parts.collect(), leads_shown))
    }

    /// Where the skill says this, if it does.
    pub fn locate(&self, quoted: &str) -> Option<Quote> {
        let wanted = squeeze(quoted.trim().trim_end_matches("...").trim_end_matches('…'));
        let squeezed = self.squeezed.get_or_init(|| squeeze(&self.text));
        let found = squeezed.find(&wanted).filter(|_| wanted.len() >= MIN_QUOTE_BYTES)?;
        let mut seen = 0;
        let mut range = 0..0;
        for (at, c) in self.text.char_indices().filter(|(_, c)| !c.is_whitespace()) {
            if seen == found {
                range.start = at;
            }
            seen += c.len_utf8();
            if seen == found + wanted.len() {
                range.end = at + c.len_utf8();
                break;
            }
        }
        let file = self.file_at(range.start);
        let line = self.text[file.start..range.start].matches('\n').count().max(1);
        Some(Quote { file: file.path.as_str().into(), line, text: self.text[range].into() })
    }

    fn file_at(&self, offset: usize) -> &File {
        // The first file starts at 0, and with no file there is no offset to ask for.
        &self.files[self.files.partition_point(|file| file.start <= offset) - 1]
    }
}

/// As many of the first `items` as fit `room`, under their heading, and how many those are.
fn listed(heading: &str, items: &[String], room: usize) -> (String, usize) {
    let mut used = 0;
    let fits = |item: &&String| {
        used += item.len();
        used <= room
    };
    let shown: Vec<&str> = items.iter().take_while(fits).map(String::as_str).collect();
    let rest = match items.len() - shown.len() {
        0 if shown.is_empty() => "\nnone".into(),
        0 => String::new(),
        more => format!("\n- {more} not listed"),
    };
    (format!("\n{heading}:{}{rest}", shown.concat()), shown.len())
}

fn describe(Lead { severity, title, file, line, detail }: &Lead) -> String {
    let place = match line {
        Some(line) => format!(" ({file} line {line})"),
        None if file.is_empty() => String::new(),
        None => format!(" ({file})"),
    };
    let colon = if detail.is_empty() { "" } else { ": " };
    let detail = cut(detail.as_str(), MAX_DETAIL_BYTES);
    format!("\n- {}: {title}{place}{colon}{detail}", severity.as_str())
}

pub fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// As much as fits, ending with a line unless that would waste half the room.
fn whole_lines(text: &str, room: usize) -> &str {
    let fits = cut(text, room);
    match fits.rfind('\n') {
        Some(end) if fits.len() < text.len() && end >= room / 2 => &fits[..=end],
        _ => fits,
    }
}

fn squeeze(text: &str) -> String {
    text.split_whitespace().collect()
}
