//! Who reviews suspicious skills, and by what rules. `docs/review.md` lists the settings.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::model_settings::RoleFile;
use super::settings::{Settings, choice, choose};
use crate::model::Models;
use crate::pipeline::Pipeline;
use crate::policy::review::Aggregation;
use crate::review::Panel;
use crate::review::fast::FastPath;
use crate::skill::review::JURORS;
use crate::skill::{Escaped, Role};

const DEFAULT_THRESHOLD: f64 = 0.4;
/// The longest reply that the schema allows, with room to spare.
const DEFAULT_REPLY_TOKENS: u32 = 512;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Model review")]
pub struct ReviewArgs {
    /// Send suspicious skills to the configured reviewer and jury
    #[arg(long)]
    review: bool,
    /// Review every skill, also those that are not suspicious or are blocked already
    #[arg(long, requires = "review")]
    review_all: bool,
    /// How the reviewer's four risks become one [default: weighted]
    #[arg(long, requires = "review", value_name = "RULE")]
    review_rule: Option<Aggregation>,
    /// The risk, from 0 to 1, that sends a skill to the jury [default: 0.4]
    #[arg(long, requires = "review", value_name = "RISK")]
    review_threshold: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewFile {
    all: Option<bool>,
    rule: Option<Aggregation>,
    threshold: Option<f64>,
    clears_holds: Option<bool>,
    reply_tokens: Option<u32>,
    pub fast_path: Option<PathBuf>,
    reviewer: RoleFile,
    jury: Vec<RoleFile>,
}

impl Settings {
    /// For commands that only report. Without `--review` it has no model to contact.
    pub fn scanning_pipeline(&self, args: &ReviewArgs) -> Result<Pipeline> {
        if !args.review {
            return self.pipeline();
        }
        let mut models = self.models(None)?;
        let panel = self.panel(args, &mut models)?.context(
            "--review needs a reviewer: set VAULT_SKILLS_REVIEW_MODEL and \
             VAULT_SKILLS_REVIEW_ENDPOINT, or [review.reviewer] in the config file",
        )?;
        Ok(self.pipeline()?.asking(models).reviewing(Some(panel)))
    }

    /// The reviewer and the jurors, as they are configured.
    #[cfg(feature = "feishu")]
    pub fn seats(&self) -> Result<Vec<(Role, crate::model::Settings)>> {
        let file = &self.file.review;
        let mut seats = vec![(Role::Reviewer, file.reviewer.settings("REVIEW_")?)];
        for index in (0u8..).take(JURORS) {
            let juror = file.jury.get(usize::from(index)).cloned().unwrap_or_default();
            seats.push((Role::Juror(index), juror.settings(&format!("JUROR{}_", index + 1))?));
        }
        Ok(seats.into_iter().filter_map(|(role, seat)| Some((role, seat?))).collect())
    }

    /// Adds the reviewer and the jurors to `models`. `None` if no reviewer is configured.
    pub fn panel(&self, args: &ReviewArgs, models: &mut Models) -> Result<Option<Panel>> {
        let file = &self.file.review;
        let reviewer = seat(Role::Reviewer, "REVIEW_", &file.reviewer, models)?;
        let jury = jury(&file.jury, models)?;
        let fast_path = choose(None, "REVIEW_FAST_PATH", file.fast_path.clone())?;
        let Some(reviewer) = reviewer else {
            ensure!(
                fast_path.is_none(),
                "the fast path needs a reviewer: set VAULT_SKILLS_REVIEW_MODEL"
            );
            ensure!(jury.is_none(), "a jury needs a reviewer: set VAULT_SKILLS_REVIEW_MODEL");
            return Ok(None);
        };
        let threshold = choose(args.review_threshold, "REVIEW_THRESHOLD", file.threshold)?;
        let threshold = threshold.unwrap_or(DEFAULT_THRESHOLD);
        ensure!((0.0..=1.0).contains(&threshold), "the review threshold must be from 0 to 1");
        let reply_tokens = choose(None, "REVIEW_REPLY_TOKENS", file.reply_tokens)?;
        ensure!(reply_tokens != Some(0), "the review's reply_tokens must be at least 1");
        let rule = args.review_rule.or(choice("VAULT_SKILLS_REVIEW_RULE")?).or(file.rule);
        let all = choose(args.review_all.then_some(true), "REVIEW_ALL", file.all)?;
        let clears_holds = choose(None, "REVIEW_CLEARS_HOLDS", file.clears_holds)?;
        Ok(Some(Panel {
            reviewer,
            jury,
            every_skill: all.unwrap_or_default(),
            rule: rule.unwrap_or_default(),
            threshold,
            clears_holds: clears_holds.unwrap_or_default(),
            reply_tokens: reply_tokens.unwrap_or(DEFAULT_REPLY_TOKENS),
            fast_path: fast_path.as_deref().map(FastPath::read).transpose()?,
        }))
    }
}

/// The model's name, if the role has one.
fn seat(role: Role, prefix: &str, file: &RoleFile, models: &mut Models) -> Result<Option<Escaped>> {
    let Some(settings) = file.settings(prefix).with_context(|| format!("the {role} model"))? else {
        // Half a setting must not turn a check off unnoticed.
        let endpoint = choose(None, &format!("{prefix}ENDPOINT"), file.endpoint.clone())?;
        ensure!(endpoint.is_none(), "the {role} has an endpoint: set VAULT_SKILLS_{prefix}MODEL");
        return Ok(None);
    };
    let name = Escaped::new(&settings.model);
    models.add(role, settings)?;
    Ok(Some(name))
}

fn jury(files: &[RoleFile], models: &mut Models) -> Result<Option<[Escaped; JURORS]>> {
    ensure!(files.len() <= JURORS, "a jury is three models, and the config file has more");
    let mut names = Vec::new();
    for index in (0u8..).take(JURORS) {
        let file = files.get(usize::from(index)).cloned().unwrap_or_default();
        names.extend(seat(Role::Juror(index), &format!("JUROR{}_", index + 1), &file, models)?);
    }
    let plain = |name: &Escaped| name.as_str().trim().trim_end_matches(":latest").to_lowercase();
    let different: HashSet<String> = names.iter().map(plain).collect();
    match different.len() {
        0 => Ok(None),
        JURORS => Ok(names.try_into().ok()),
        count => bail!("a jury is three different models, and this one has {count}"),
    }
}
