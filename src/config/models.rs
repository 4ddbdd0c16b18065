//! The rebuild's model, and the cache and budgets that all models share.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};

use super::layers::rebuild_role;
use super::role::amount;
use super::settings::{BudgetSettings, GateChoice, Layer};
use super::{Config, Level, variables};
use crate::firewall::vault::Layout;
use crate::scanner::Scanner;
use crate::scanner::model::{self, Budget, Budgets, Models};
use crate::skill::{Context, Gate, RewordPlan, Role};

/// Spells out what the given settings imply, so that the vault's file cannot overrule it: to name
/// a model is to choose the model level, and the structural level is never strict.
pub(super) fn settle_level(given: &mut Layer) {
    if given.model.is_some() || given.endpoint.is_some() {
        given.level.get_or_insert(Level::Model);
    }
    if given.level == Some(Level::Structural) {
        given.reword_strict.get_or_insert(false);
    }
}

impl Config {
    /// For a rebuild that is not signed, and so needs no review.
    pub fn scanner_for_rebuilding(&self) -> Result<Scanner> {
        let mut models = self.models(None)?;
        let reword = self.reword_plan(&mut models)?;
        Ok(self.scanner()?.with_models(models, reword, None))
    }

    /// With every model that is configured.
    pub fn scanner_for_certifying(&self, vault: &Layout) -> Result<Scanner> {
        self.scanner_with_every_model(self.models(Some(vault))?)
    }

    pub(super) fn scanner_with_every_model(&self, mut models: Models) -> Result<Scanner> {
        let reword = self.reword_plan(&mut models)?;
        let panel = self.panel(&mut models)?;
        Ok(self.scanner()?.with_models(models, reword, panel))
    }

    /// Has no client yet. Without a vault, the cache is the user's.
    pub fn models(&self, vault: Option<&Layout>) -> Result<Models> {
        let given = self.settings.model_store.clone();
        ensure!(given.iter().all(|it| it.is_absolute()), "model_store must be an absolute path");
        let users =
            || Some(variables::user_folder("XDG_CACHE_HOME", ".cache")?.join("model-store"));
        let folder = given.or(vault.map(Layout::model_store)).or_else(users);
        let BudgetSettings { skill_tokens, skill_cost, day_tokens, day_cost } =
            self.settings.budget;
        let budgets = Budgets {
            skill: Budget { tokens: skill_tokens, cost: amount("a budget", skill_cost)? },
            day: Budget { tokens: day_tokens, cost: amount("a budget", day_cost)? },
        };
        Ok(Models::new(folder.as_deref(), self.settings.model_cache_bytes, budgets))
    }

    /// `None` at the structural level, where no endpoint is ever contacted.
    pub fn rebuild_model(&self) -> Result<Option<model::Settings>> {
        let role = rebuild_role!(self.settings);
        let is_named = role.model.is_some() || role.endpoint.is_some();
        if !self.settings.level.map_or(is_named, |level| level == Level::Model) {
            return Ok(None);
        }
        let model = role.model.as_deref().unwrap_or(model::DEFAULT_MODEL).into();
        // A local server answers in turn, and the wait would count against the timeout.
        let is_hosted =
            role.endpoint.as_ref().is_some_and(|it| model::is_hosted(it, role.api_format));
        role.complete(model, Context { tokens: 4096 }, if is_hosted { 8 } else { 1 }).map(Some)
    }

    /// Adds the rebuild's model to `models`. `None` at the structural level.
    fn reword_plan(&self, models: &mut Models) -> Result<Option<RewordPlan>> {
        let strict = self.settings.reword_strict;
        let Some(model) = self.rebuild_model()? else {
            ensure!(!strict, "reword_strict needs the model level: name a model or an endpoint");
            return Ok(None);
        };
        models.add(Role::Rebuild, model)?;
        // Under `reword_strict`, whatever time cut short would hold the skill.
        let usual_seconds = (!strict).then_some(RewordPlan::DEFAULT_SECONDS);
        Ok(models.client(Role::Rebuild).map(|client| RewordPlan {
            gate: match self.settings.reword_gate {
                GateChoice::Exam => Gate::Meaning,
                GateChoice::Words => Gate::Words,
            },
            strict,
            batch: self.settings.reword_batch,
            concurrency: client.concurrency(),
            seconds: self.settings.reword_seconds.map(NonZeroU32::get).or(usual_seconds),
        }))
    }
}
