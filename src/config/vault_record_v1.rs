//! `state/settings.json`, in which 0.1.0 noted what a vault is run with. It is read below the
//! vault's config file until the next save moves it there.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use confique::Layer as _;
use serde::Deserialize;

use super::limits::GivenLimits;
use super::role::RoleSettings;
use super::settings::Layer;
use crate::firewall::vault::{Layout, read_record};
use crate::scanner::review;
use crate::skill::Role;

#[derive(Deserialize)]
struct Record {
    policy: Option<PathBuf>,
    rules: Vec<PathBuf>,
    limits: GivenLimits,
    /// By role. No endpoint was recorded.
    models: BTreeMap<String, String>,
}

pub fn path(layout: &Layout) -> PathBuf {
    layout.state().join("settings.json")
}

pub fn read(layout: &Layout) -> Result<Layer> {
    let mut layer = Layer::empty();
    let Some(record) = read_record::<Record>(&path(layout))? else { return Ok(layer) };
    let model = |role: Role| record.models.get(&role.to_string()).cloned();
    let mut roles =
        review::roles().map(|it| RoleSettings { model: model(it), ..Default::default() });
    layer.review.reviewer = roles.next();
    layer.review.jury = Some(roles.collect());
    // Not the rebuild's model: one `certify --model` was enough to record that.
    layer.policy = record.policy;
    layer.rules = Some(record.rules).filter(|folders| !folders.is_empty());
    layer.limits = Some(record.limits);
    Ok(layer)
}
