//! A plain repository, such as a bot or an MCP server: a README, and Go, Python or JS/TS source.

use serde_json::Value;

use super::Label;
use super::survey::Survey;
use crate::skill::{PackageKind, is_readme};
use crate::worker::document::Document;

/// Every package is at least this, so it also fills in what a plugin's manifest leaves out.
pub fn read(survey: &mut Survey) -> Label {
    let text = |path| survey.get(path).and_then(Document::text).map(|(_, text)| text);
    let python = text("pyproject.toml").and_then(|text| toml::from_str::<Value>(text).ok());
    let project = match survey.package_json() {
        Value::Null => python.map(|file| file["project"].clone()).unwrap_or_default(),
        project => project,
    };
    let module = text("go.mod").and_then(|text| {
        let path = text.lines().find_map(|line| line.strip_prefix("module "))?;
        path.trim().rsplit('/').next().map(str::to_owned)
    });

    let readme = readme(survey);
    let stands_for_all = readme.or_else(|| survey.matching(|_| true).first().copied());
    let manifest = stands_for_all.map_or("", |document| &document.path);
    let label = Label::of(PackageKind::Repository, manifest, &project);
    let opening = readme.and_then(Document::text).and_then(|(_, text)| first_paragraph(text));
    Label { name: label.name.or(module), description: opening.or(label.description), ..label }
}

pub fn readme<'a>(survey: &Survey<'a>) -> Option<&'a Document> {
    let others = || survey.matching(|path| is_readme(path) && !path.contains('/'));
    survey.get("readme.md").or_else(|| others().first().copied())
}

/// Passes over headings, badges and markup.
fn first_paragraph(readme: &str) -> Option<String> {
    let mut paragraphs = readme.split("\n\n").map(str::trim);
    paragraphs.find(|text| text.starts_with(char::is_alphanumeric)).map(|it| it.replace('\n', " "))
}
