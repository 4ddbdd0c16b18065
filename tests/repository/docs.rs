//! The manual: its links lead somewhere, and its commands are ones that the binary takes.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::common::{Scratch, pages};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn pages_in(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(Path::new(ROOT).join(folder)).unwrap().map(|it| it.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|end| end == "md")).collect()
}

fn all_pages() -> Vec<PathBuf> {
    ["", "docs", "adr", "examples"].into_iter().flat_map(pages_in).collect()
}

#[derive(Default)]
struct Page {
    links: Vec<String>,
    /// As GitHub makes them from the headings.
    anchors: Vec<String>,
    code: String,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (mut page, mut text) = (Self::default(), String::new());
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => text.clear(),
                Event::Text(words) | Event::Code(words) => text += &words,
                Event::End(TagEnd::CodeBlock) => page.code += &text,
                Event::End(TagEnd::Heading(_)) => {
                    text.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                    page.anchors.push(text.to_lowercase().replace(' ', "-"));
                }
                _ => {}
            }
        }
        page
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for path in all_pages() {
        for link in Page::read(&path).links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let links = Page::read(&Path::new(ROOT).join("README.md")).links;
    let mut unlisted = pages_in("docs");
    unlisted.retain(|page| !links.iter().any(|link| Path::new(ROOT).join(link) == *page));
    assert!(unlisted.is_empty(), "{unlisted:#?}");
}

/// With `--help` at its end, a command is parsed and not run.
#[test]
fn every_command_that_a_page_shows_is_understood() {
    let before = r"(?:^(?:\$ |\w+=\S+ )*|\| |(?:exec|exec -T|--rm|-u) vault-skills )";
    let command = Regex::new(&format!(r"(?m){before}vault-skills ([a-z][^#|&<>\n]*)")).unwrap();
    let quoted = Regex::new(r#""[^"]*"|'[^']*'"#).unwrap();
    let (scratch, mut count) = (Scratch::new(), 0);
    for path in all_pages() {
        for found in command.captures_iter(&Page::read(&path).code.replace("\\\n", " ")) {
            let line = quoted.replace_all(found[1].split(" -- ").next().unwrap(), "text");
            let words: Vec<_> = line.split_whitespace().chain(["--help"]).collect();
            if words[0] != "bot" || cfg!(feature = "feishu") {
                let run = scratch.run(&words.join(" "));
                assert_eq!(run.code, 0, "{}: {}\n{}", path.display(), &found[0], run.stderr);
                count += 1;
            }
        }
    }
    assert!(count > 50, "only {count} commands were found");
}

#[test]
fn the_readme_takes_an_operator_and_an_auditor_to_a_result() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(Path::new(ROOT).join("examples"), scratch.path("examples")).unwrap();
    let operator = pages::commands("../README.md", "As the operator");
    let (once, daemon) = operator.split_once("vault-skills watch").unwrap();
    assert_eq!(daemon.lines().count(), 1, "nothing may follow a command that does not end");
    // One example is blocked, so some of these exit with 1.
    let run = scratch.shell(&[], &format!("set +e\n{once}")).expect(0);
    run.says("2 certified, 1 blocked").says("to approve:");
    let run = scratch.shell(&[], &pages::commands("../README.md", "As the auditor")).expect(0);
    run.says("2 verified, 0 failed").says("entries 1 to 3");
}
