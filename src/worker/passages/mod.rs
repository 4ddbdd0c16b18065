//! The digest of the passage around a finding and of all that it runs, which says whether an approval
//! of that finding still fits a later version.
//!
//! It errs toward taking in too much: that costs one more approval, and too little would cost a leak.

mod named_files;
mod pages;
mod scripts;
#[cfg(test)]
mod tests;

use self::pages::Page;
pub use self::scripts::is_a_remark;
use super::document::{Content, Document};
use super::formats::{Format, Language};
use super::package::Package;
use crate::sandbox::tasks::PassageAt;
use crate::skill::{Digest, Escaped};

/// `None` if the package has no such place.
pub fn digest(package: &Package, at: &PassageAt) -> Option<Digest> {
    let outermost = at.file.as_str().split("!/").next()?;
    let document =
        package.documents.iter().find(|it| Escaped::new(&it.path).as_str() == outermost)?;
    let line = at.line.filter(|_| outermost == at.file.as_str());
    let text = document.text_or_empty();
    let offset = line
        .map(|line| text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum());
    let passage = match (document.text(), offset) {
        (Some((Format::Markdown, _)), Some(offset)) => Page::new(document).passage_at(offset)?,
        (Some((Format::Script(language), _)), Some(offset)) => scripts::passage_at(
            text,
            offset,
            !matches!(language, Language::Bash | Language::Python),
        ),
        _ => text.to_owned(),
    };
    let is_whole = line.is_none() || document.text().is_none();
    let files = named_files::run_by(package, document, &format!("{passage}\n{}", at.cause));
    let files = files.into_iter().chain(is_whole.then_some(document));
    let files =
        files.map(|it| format!("{} {} {}", it.path, it.executable, Digest::of(bytes_of(it))));
    let calls = named_files::callers_of(package, document);
    Some(Digest::of_parts([passage.clone()].into_iter().chain(files).chain(calls)))
}

fn bytes_of(document: &Document) -> &[u8] {
    match &document.content {
        Content::Binary { bytes, .. } => bytes,
        Content::Text { .. } => {
            document.undecoded.as_deref().unwrap_or(document.text_or_empty().as_bytes())
        }
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}
