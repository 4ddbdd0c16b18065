//! A quarantined case in text, with all that an operator needs in order to decide.

use anyhow::Result;

use super::{say, snippet, text};
use crate::firewall::vault::{Case, CaseState, Layout};
use crate::scanner::policy::{Approval, Evidence, Rejection, Ruling};
use crate::skill::{Escaped, FileView, Line, Severity};

/// `files` is the original's text. Unless `whole_files`, only the parts that matter are printed.
pub fn print(
    case: &Case,
    layout: &Layout,
    ruling: Option<&Ruling>,
    files: &[FileView],
    whole_files: bool,
) -> Result<()> {
    text::report_in_place(&case.report, Severity::Note, &|it| snippet::around(it, files))?;
    let full = Evidence::at_the_cap(&case.report.findings);
    for (file, rule) in &full {
        say(format!("  {file} may have more of {rule} than are listed; read all of it"))?;
    }
    text::removals(&case.report.removals)?;
    if !case.report.capabilities.is_empty() {
        say(format!("  reaches: {}", text::list(&case.report.capabilities)))?;
    }
    for file in files {
        let is_whole = whole_files || full.iter().any(|(path, _)| *path == file.path);
        let count = is_whole.then_some(usize::MAX).or_else(|| self_running_lines(case, file));
        count.map(|count| print_start(file, count)).transpose()?;
    }
    print_record(layout, case, ruling)
}

pub fn print_how_to_approve(case: &Case) -> Result<()> {
    let force = if case.why_force_is_needed().is_some() { " --force" } else { "" };
    match Approval::obstacle(&case.report) {
        _ if !case.is_undecided() => Ok(()),
        Some(obstacle) => say(format!("  it cannot be approved: {obstacle}")),
        None => say(format!(
            "  to approve: vault-skills quarantine approve {} --shown {}{force} --reason TEXT",
            case.id,
            case.shown()?
        )),
    }
}

/// How many of the file's first lines hold all that would run by itself once approved. A finding
/// points at where such a part begins, and its commands may stand any way below that.
fn self_running_lines(case: &Case, file: &FileView) -> Option<usize> {
    let stopping = case.report.findings.iter().filter(|it| it.stops() && it.file == file.path);
    let is_marker = |line: &Line| line.text.as_str().trim_end_matches(r"\r") == "---";
    let frontmatter = || {
        let mut lines = file.lines();
        lines.next().filter(|line| is_marker(line))?;
        lines.position(is_marker).map(|inner| inner + 2)
    };
    let is_markdown = file.path.as_str().to_ascii_lowercase().ends_with(".md");
    let in_frontmatter =
        [rule!("carrier.hook"), rule!("carrier.server"), rule!("carrier.command-dispatch")];
    let runs_nothing = [rule!("carrier.look-alike-name"), rule!("carrier.outside-attachment")];
    let extent = |finding: &Evidence| match &finding.rule {
        rule if is_markdown && in_frontmatter.contains(&rule) => frontmatter().or(Some(usize::MAX)),
        rule if runs_nothing.contains(&rule) => None,
        rule => (rule.category() == "carrier").then_some(usize::MAX),
    };
    stopping.filter_map(extent).max()
}

fn print_start(file: &FileView, lines: usize) -> Result<()> {
    say(format!("  file {}{}", file.path, if file.binary { " (not text)" } else { "" }))?;
    for (number, line) in (1..).zip(file.lines().take(lines)) {
        say(format!("  {number:>5} | {}", line.text))?;
    }
    if file.cut { say("    not all of it is shown; export the original") } else { Ok(()) }
}

fn print_record(layout: &Layout, case: &Case, ruling: Option<&Ruling>) -> Result<()> {
    say(format!("  id: {}, stopped at {:.0}", case.id, case.time))?;
    if case.in_place {
        say("  an approval lets agents load these very bytes where they lie, with no rebuild")?;
    }
    if let Some(origin) = &case.report.origin {
        say(format!("  origin: {}", origin.address()))?;
    }
    match (case.report.digest, layout.quarantine().original(case)) {
        (Some(digest), Some(path)) => {
            say(format!("  digest: {digest}\n  original: {}", Escaped::path(&path)))?;
        }
        _ => say("  original: not copied; it was left where it is")?,
    }
    match ruling {
        Some(Ruling::Approved(Approval { id, decided, .. })) => {
            say(format!("  approval {} at {:.0}: {}", id.short(), decided.time, decided.reason))?;
        }
        Some(Ruling::Rejected(Rejection { decided, .. })) => {
            say(format!("  rejected at {:.0}: {}", decided.time, decided.reason))?;
        }
        None => {}
    }
    match case.state {
        CaseState::Pending => Ok(()),
        state => say(format!("  state: {}", state.as_str())),
    }
}
