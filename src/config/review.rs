//! Who reviews suspicious skills, and by what rules.

use std::collections::HashSet;

use anyhow::{Context as _, Result, bail, ensure};

use super::Config;
use crate::scanner::Scanner;
use crate::scanner::model::{self, Models};
use crate::scanner::review::fast::FastPath;
use crate::scanner::review::{self, Panel};
use crate::skill::review::JURORS;
use crate::skill::{Context, Escaped, Role};

impl Config {
    /// For commands that only report. Unless `reviews`, it has no model to contact.
    pub fn scanner_for_reporting(&self, reviews: bool) -> Result<Scanner> {
        if !reviews {
            return self.scanner();
        }
        let mut models = self.models(None)?;
        let panel = self.panel(&mut models)?.context(
            "--review needs a reviewer: set VAULT_SKILLS_REVIEW_MODEL and \
             VAULT_SKILLS_REVIEW_ENDPOINT, or [review.reviewer] in the config file",
        )?;
        Ok(self.scanner()?.with_models(models, None, Some(panel)))
    }

    /// The reviewer and the jurors that are configured.
    pub fn review_models(&self) -> Result<Vec<(Role, model::Settings)>> {
        let settings = &self.settings.review;
        let jury = settings.jury.as_deref().unwrap_or_default();
        ensure!(jury.len() <= JURORS, "a jury is three models, and the config file has more");
        let reviewer = settings.reviewer.clone().unwrap_or_default();
        let mut configured = Vec::new();
        for (role, given) in review::roles().zip([&reviewer].into_iter().chain(jury)) {
            let Some(model) = given.model.clone() else {
                // An incomplete setting must not turn a check off unnoticed.
                let variable = model_variable(role);
                ensure!(given.endpoint.is_none(), "the {role} has an endpoint: set {variable}");
                continue;
            };
            let complete = given.complete(model, Context { tokens: 8192 }, 4);
            configured.push((role, complete.with_context(|| format!("the {role} model"))?));
        }
        Ok(configured)
    }

    /// Adds the reviewer and the jurors to `models`. `None` if no reviewer is configured.
    pub fn panel(&self, models: &mut Models) -> Result<Option<Panel>> {
        let settings = &self.settings.review;
        let mut reviewer = None;
        let mut jurors = Vec::new();
        for (role, model) in self.review_models()? {
            let name = Escaped::new(&model.model);
            let granted = model.context.reply_tokens(settings.reply_tokens);
            if granted < settings.reply_tokens {
                tracing::warn!(
                    "the {role} gets {granted} reply_tokens, which is half of its model_context"
                );
            }
            models.add(role, model)?;
            match role {
                Role::Juror(_) => jurors.push(name),
                _ => reviewer = Some(name),
            }
        }
        let jury = jury(jurors)?;
        let Some(reviewer) = reviewer else {
            let cure = "set VAULT_SKILLS_REVIEW_MODEL";
            ensure!(settings.fast_path.is_none(), "the fast path needs a reviewer: {cure}");
            ensure!(jury.is_none(), "a jury needs a reviewer: {cure}");
            return Ok(None);
        };
        Ok(Some(Panel {
            reviewer,
            jury,
            every_skill: settings.all,
            rule: settings.rule,
            threshold: settings.threshold,
            clears_holds: settings.clears_holds,
            reply_tokens: settings.reply_tokens,
            fast_path: settings.fast_path.as_deref().map(FastPath::read).transpose()?,
        }))
    }
}

fn model_variable(role: Role) -> String {
    match role {
        Role::Juror(seat) => format!("VAULT_SKILLS_JUROR{}_MODEL", seat + 1),
        _ => "VAULT_SKILLS_REVIEW_MODEL".into(),
    }
}

fn jury(names: Vec<Escaped>) -> Result<Option<[Escaped; JURORS]>> {
    let plain = |name: &Escaped| name.as_str().trim().trim_end_matches(":latest").to_lowercase();
    let different: HashSet<String> = names.iter().map(plain).collect();
    match different.len() {
        0 => Ok(None),
        JURORS => Ok(names.try_into().ok()),
        count => bail!("a jury is three different models, and this one has {count}"),
    }
}
