//! Fills the templates. Every value is escaped for HTML, but for our own style, script and rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::Timestamp;
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::row::{Row, SkillState};
use super::timeline;
use crate::skill::Escaped;

const PAGE: &str = include_str!("../../../templates/report/page.html");
const SKILL: &str = include_str!("../../../templates/report/skill.html");
const STYLE: &str = include_str!("../../../templates/report/page.css");
const SCRIPT: &str = include_str!("../../../templates/report/page.js");

/// Once the table is this long, further rows quote nothing; and at the second, it ends.
const FULL_ROWS_BYTES: usize = 6 << 20;
const TABLE_BYTES: usize = 12 << 20;
const MAX_CAUSES: usize = 5;
const MAX_WARNINGS: usize = 20;

#[derive(Clone, Copy)]
pub enum Subject {
    Scan,
    Vault,
}

pub struct Page {
    pub subject: Subject,
    /// The vault's folder, or the paths that were scanned.
    pub place: Escaped,
    /// The worst first.
    pub rows: Vec<Row>,
    pub events: Vec<(Timestamp, SkillState)>,
    /// Each has a `title`, `columns`, `rows` of text, and how many `more` there are.
    pub tables: Json,
    /// What could not be read, and so is missing from the page.
    pub warnings: Vec<Escaped>,
}

impl Page {
    pub fn render(&self) -> Result<String> {
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        let page = templates.template_from_str(PAGE)?;
        let skill = templates.template_from_str(SKILL)?;

        let mut table = String::new();
        let mut listed = 0;
        while let Some(row) = self.rows.get(listed).filter(|_| table.len() < TABLE_BYTES) {
            let view = row.view(table.len() >= FULL_ROWS_BYTES);
            table += &skill.render(context! { skill => convert(view) })?;
            listed += 1;
        }

        let (title, timeline_title, time_title) = match self.subject {
            Subject::Scan => ("Scan report", "Skills by their last change", "Changed"),
            Subject::Vault => ("Vault report", "Decisions over time", "Decided"),
        };
        let capabilities = self.rows.iter().flat_map(|row| &row.capabilities);
        let kinds: BTreeSet<_> = capabilities.map(|it| it.kind.as_str()).collect();
        let hash =
            |text: &str| Value::from_safe_string(BASE64_STANDARD.encode(Sha256::digest(text)));
        let summary = json!({
            "title": title, "timeline_title": timeline_title, "time_title": time_title,
            "subject": self.place,
            "version": env!("CARGO_PKG_VERSION"),
            "made": Timestamp::now().strftime("%F %R").to_string(),
            "warnings": &self.warnings[..self.warnings.len().min(MAX_WARNINGS)],
            "more_warnings": self.warnings.len().saturating_sub(MAX_WARNINGS),
            "total": self.rows.len(), "listed": listed,
            "tiles": self.tiles(), "causes": self.causes(), "kinds": kinds,
            "tables": self.tables,
            "timeline": timeline::chart(&self.events),
        });
        Ok(page.render(context! {
            style => Value::from_safe_string(STYLE.into()), style_hash => hash(STYLE),
            script => Value::from_safe_string(SCRIPT.into()), script_hash => hash(SCRIPT),
            table => Value::from_safe_string(table),
            ..convert(summary)
        })?)
    }

    /// The three usual verdicts, and any other that a skill has.
    fn tiles(&self) -> Vec<Json> {
        let good = match self.subject {
            Subject::Scan => SkillState::Passed,
            Subject::Vault => SkillState::Certified,
        };
        let mut counts =
            BTreeMap::from([(good, 0), (SkillState::Held, 0), (SkillState::Blocked, 0)]);
        self.rows.iter().for_each(|row| *counts.entry(row.standing).or_default() += 1);
        let tile = |(&standing, count): (&SkillState, &usize)| {
            let meaning = match standing {
                SkillState::Passed => "nothing found stops them",
                SkillState::Certified => "rebuilt, signed and in service",
                SkillState::Deferred => "waiting for the model",
                SkillState::Rejected => "refused by the operator",
                SkillState::Revoked => "withdrawn from service",
                SkillState::Held => "for the operator to judge",
                SkillState::Blocked => "hostile or malformed",
                SkillState::Tampered => "in the volume, but not as signed",
            };
            json!({"standing": standing, "count": count, "meaning": meaning})
        };
        counts.iter().rev().map(tile).collect()
    }

    fn causes(&self) -> Vec<Json> {
        let mut counts = BTreeMap::<_, usize>::new();
        self.rows.iter().flat_map(Row::causes).for_each(|it| *counts.entry(it).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&((_, severity), count)| Reverse((count, severity)));
        let cause = |((rule, severity), n)| json!({"rule": rule, "severity": severity, "count": n});
        counts.into_iter().take(MAX_CAUSES).map(cause).collect()
    }
}

/// No string that comes this way is marked as safe.
fn convert(json: Json) -> Value {
    match json {
        Json::Null => Value::from(()),
        Json::Bool(value) => value.into(),
        Json::Number(number) => match number.as_u64() {
            Some(count) => count.into(),
            None => format!("{:.2}", number.as_f64().unwrap_or_default()).into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(convert).collect::<Vec<_>>().into(),
        Json::Object(fields) => {
            let fields = fields.into_iter().map(|(name, value)| (name, convert(value)));
            fields.collect::<BTreeMap<_, _>>().into()
        }
    }
}
