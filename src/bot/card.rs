//! The cards. Every element is plain text, so nothing that is quoted is ever markup.

use serde_json::{Value, json};

use super::summary::{Grade, ScanSummary, inert};

/// Feishu takes 30 KB in a request. The rest is for the header, the footer and the envelope.
const MAX_EVIDENCE_BYTES: usize = 24_000;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Summary,
    Evidence,
    /// For when Feishu's content filter refuses what is quoted.
    Bare,
}

impl View {
    /// The one that a button with this value asks for.
    pub fn asked(value: &Value) -> Self {
        if value["view"] == "evidence" { Self::Evidence } else { Self::Summary }
    }

    /// How many packages, and how many pieces of evidence for each.
    fn room(self) -> (usize, usize) {
        match self {
            Self::Summary => (5, 3),
            Self::Evidence => (usize::MAX, usize::MAX),
            Self::Bare => (0, 0),
        }
    }
}

pub fn notice(title: &str, text: &str) -> Value {
    card("grey", title, vec![paragraph(text)])
}

pub fn scanning() -> Value {
    card("blue", "Scanning…", vec![paragraph("This card will show the result.")])
}

pub fn result(summary: &ScanSummary, view: View) -> Value {
    let (colour, title) = match summary.counts.keys().max() {
        Some(Grade::Blocked) => ("red", "Blocked: do not install this"),
        Some(Grade::Held) => ("orange", "Held: read the evidence first"),
        Some(Grade::Unreviewed) => ("orange", "Suspicious, and not reviewed"),
        Some(Grade::Passed) if summary.fault.is_none() => ("green", "Passed: nothing stops this"),
        _ => ("orange", "The scan did not finish"),
    };
    let counts = summary.counts.iter().rev().map(|(grade, n)| format!("{n} {}", grade.as_str()));
    let mut lines = vec![counts.collect::<Vec<_>>().join(", ")];
    if view == View::Bare {
        lines.push("Feishu would not show the evidence. `vault-skills scan` prints it.".into());
    } else {
        lines.extend(
            [&summary.source, &summary.fault].into_iter().flatten().map(|it| inert(it.as_str())),
        );
    }
    let mut elements = vec![paragraph(lines.join("\n").trim())];
    if view != View::Bare && !summary.packages.is_empty() {
        elements.extend(evidence(summary, view));
        elements.push(button(view));
    }
    if !summary.footer.is_empty() {
        elements.push(json!({"tag": "note", "elements": [plain(&summary.footer)]}));
    }
    card(colour, title, elements)
}

/// One element a package, as far as they fit.
fn evidence(summary: &ScanSummary, view: View) -> Vec<Value> {
    let (packages, pieces) = view.room();
    let mut bytes_left = Some(MAX_EVIDENCE_BYTES);
    let mut fits = |text: &String| {
        // A card travels as JSON in a JSON string, so each quote and backslash costs four bytes.
        let cost = json!(paragraph(text).to_string()).to_string().len();
        bytes_left = bytes_left.and_then(|left| left.checked_sub(cost));
        bytes_left.is_some()
    };
    let mut elements = Vec::new();
    let mut unlisted = summary.counts.values().sum::<usize>();
    for package in summary.packages.iter().take(packages) {
        if !fits(&package.heading) {
            break;
        }
        let mut parts = vec![package.heading.clone()];
        parts.extend(package.evidence.iter().take(pieces).take_while(|it| fits(it)).cloned());
        match package.evidence.len() + package.left_out + 1 - parts.len() {
            0 => {}
            count => parts.push(format!("… and {count} more")),
        }
        elements.extend([json!({"tag": "hr"}), paragraph(&parts.join("\n\n"))]);
        unlisted -= 1;
    }
    elements.extend((unlisted > 0).then(|| paragraph(&format!("Packages not listed: {unlisted}"))));
    elements
}

fn button(shown: View) -> Value {
    let (label, view) = match shown {
        View::Evidence => ("Show less", "summary"),
        _ => ("Show all evidence", "evidence"),
    };
    let button =
        json!({"tag": "button", "type": "default", "text": plain(label), "value": {"view": view}});
    json!({"tag": "action", "actions": [button]})
}

fn card(colour: &str, title: &str, elements: Vec<Value>) -> Value {
    json!({
        // Only a shared card can be patched.
        "config": {"update_multi": true, "wide_screen_mode": true},
        "header": {"template": colour, "title": plain(title)},
        "elements": elements,
    })
}

fn paragraph(text: &str) -> Value {
    json!({"tag": "div", "text": plain(text)})
}

fn plain(text: &str) -> Value {
    json!({"tag": "plain_text", "content": text})
}
