//! A skill's text, and the lines that differ between two skills.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::context::Context;
use super::inspect;
use super::package::{self, Package};
use super::reporter::Reporter;
use crate::sandbox::tasks::{InspectEvent, Unredacted};
use crate::skill::{
    Change, Delivery, Escaped, FileView, Finding, Line, LineText, Removal, Scope, Snapshot,
};
use crate::worker::document::{Content, Document, Role};

/// What is shown of one file, and of all. Each line also counts for `LINE_BYTES`.
const FILE_BYTES: usize = 1024 * 1024;
const ALL_BYTES: usize = 8 * FILE_BYTES;
const LINE_BYTES: usize = 16;
/// After this a diff is still right, but no longer the shortest.
const DIFF_TIMEOUT: Duration = Duration::from_secs(5);

/// Every file, in one hunk each.
pub fn text(skill: Snapshot, context: &Context) -> Result<Unredacted<Vec<FileView>>, Finding> {
    let Unredacted { content: skill, secrets } = open(skill, context)?;
    let mut files = Vec::new();
    let mut room = ALL_BYTES;
    for document in in_order(&skill).into_values() {
        let lines = lines_of(Some(document));
        let all = (0..lines.len()).map(|at| line(Some(at), Some(at), lines[at]));
        let mut view = heading(Some(document), Some(document), &document.path);
        fill(&mut view, [all], &mut room);
        files.push(view);
    }
    Ok(Unredacted { content: files, secrets })
}

/// The files that differ, with `margin` unchanged lines around each change.
pub fn diff(
    before: Snapshot,
    after: Snapshot,
    margin: usize,
    context: &Context,
) -> Result<Unredacted<Vec<FileView>>, Finding> {
    let (before, after) = (open(before, context)?, open(after, context)?);
    let secrets = [before.secrets, after.secrets].concat();
    let mut files: Vec<FileView> = unseen_changes(&before.content, &after.content).collect();
    let (before, after) = (in_order(&before.content), in_order(&after.content));
    let deadline = Instant::now() + DIFF_TIMEOUT;
    let mut room = ALL_BYTES;
    for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (old, new) = (before.get(key).copied(), after.get(key).copied());
        let mut view = heading(old, new, key.1);
        if view.change == Change::Same {
            continue;
        }
        if key.0 == Rank::Litter {
            view.cut = !view.binary;
        } else {
            let (old, new) = (lines_of(old), lines_of(new));
            let steps =
                similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
            let groups = similar::group_diff_ops(steps, margin.min(old.len()));
            let changes = |step: &DiffOp| step.iter_changes(&old, &new);
            let hunks = groups.iter().map(|group| {
                let changes = group.iter().flat_map(changes);
                changes.map(|it| line(it.old_index(), it.new_index(), it.value()))
            });
            fill(&mut view, hunks, &mut room);
        }
        files.push(view);
    }
    Ok(Unredacted { content: files, secrets })
}

/// What differs between the files, and not between the documents that they open as.
fn unseen_changes(before: &Package, after: &Package) -> impl Iterator<Item = FileView> {
    let changes = before.changes.iter().filter(|it| !after.changes.contains(it));
    changes.map(|Removal { file, carrier, excerpt }| FileView {
        path: file.clone(),
        change: if carrier.is_removed() { Change::Removed } else { Change::Changed },
        executable: (None, None),
        binary: false,
        hunks: Vec::new(),
        cut: false,
        note: Some(format!("{}: {excerpt}", carrier.describe()).into()),
    })
}

/// Opens one skill or plugin with no change to it, and finds its credentials.
fn open(unit: Snapshot, context: &Context) -> Result<Unredacted<Package>, Finding> {
    let (mut contents, _) = package::split(unit, &context.limits, Scope::OneUnit)?;
    let left_out = package::leave_out_leftovers(&mut contents);
    let mut package = Package::open_as_it_came(contents, &context.limits, Delivery::Rebuilt)?;
    package.changes.extend(left_out);
    Ok(Unredacted { secrets: secrets(&package, context), content: package })
}

pub fn secrets(package: &Package, context: &Context) -> Vec<Escaped> {
    let ((), events) =
        Reporter::collect_under(context.rules, |quiet| inspect::secrets(package, quiet));
    let secret = |event| if let InspectEvent::Secret(it) = event { Some(it) } else { None };
    events.into_iter().filter_map(secret).collect()
}

/// What an agent reads comes first, so that it is the last to run out of room.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Manifest,
    Resource,
    Member,
    Litter,
}

fn in_order(package: &Package) -> BTreeMap<(Rank, &str), &Document> {
    let rank = |document: &Document| match document.role {
        Role::Manifest => Rank::Manifest,
        Role::Resource => Rank::Resource,
        Role::Member => Rank::Member,
        Role::Litter => Rank::Litter,
    };
    package.documents.iter().map(|it| ((rank(it), it.path.as_str()), it)).collect()
}

fn heading(old: Option<&Document>, new: Option<&Document>, path: &str) -> FileView {
    let note =
        old.zip(new).and_then(|(old, new)| old.saved_as.change_to(new.saved_as)).map(Into::into);
    let change = match (old, new) {
        (None, _) => Change::Added,
        (_, None) => Change::Removed,
        _ if note.is_some() => Change::Changed,
        (Some(old), Some(new)) if bytes(old) == bytes(new) && old.executable == new.executable => {
            Change::Same
        }
        _ => Change::Changed,
    };
    FileView {
        path: path.into(),
        change,
        executable: (old.map(|it| it.executable), new.map(|it| it.executable)),
        binary: old.into_iter().chain(new).any(|it| it.text().is_none()),
        hunks: Vec::new(),
        cut: false,
        note,
    }
}

fn bytes(document: &Document) -> &[u8] {
    match &document.content {
        Content::Text { text, .. } => document
            .undecoded
            .as_deref()
            .or(document.irregular.as_deref())
            .unwrap_or(text.as_bytes()),
        Content::Binary { bytes, .. } => bytes,
    }
}

fn lines_of(document: Option<&Document>) -> Vec<&str> {
    let text = document.and_then(Document::text).map_or("", |(_, text)| text);
    text.split_inclusive('\n').collect()
}

fn line(old: Option<usize>, new: Option<usize>, text: &str) -> Line {
    let ended = text.strip_suffix('\n');
    Line {
        old: old.map(|index| index + 1),
        new: new.map(|index| index + 1),
        text: LineText::new(ended.unwrap_or(text)),
        unended: ended.is_none(),
    }
}

/// Adds lines until the file, or the whole reply, has no `room` left.
fn fill(
    view: &mut FileView,
    hunks: impl IntoIterator<Item = impl Iterator<Item = Line>>,
    room: &mut usize,
) {
    let mut left = FILE_BYTES.min(*room);
    let mut full = false;
    for hunk in hunks {
        let mut fits = |line: &Line| {
            let size = line.text.as_str().len() + LINE_BYTES;
            full = size > left;
            if !full {
                (left, *room) = (left - size, *room - size);
            }
            !full
        };
        let lines: Vec<Line> = hunk.take_while(&mut fits).collect();
        view.cut |= full || lines.iter().any(|line| line.text.is_cut());
        view.hunks.extend((!lines.is_empty()).then_some(lines));
        if full {
            return;
        }
    }
}
