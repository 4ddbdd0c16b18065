//! The sources of settings, each as a `Layer`, and how one layer goes over another.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use confique::Layer as _;

use super::role::RoleSettings;
use super::settings::Layer;
use super::{limits, variables};
use crate::skill::review::JURORS;
use crate::skill::saved_text;

const FILE_NAME: &str = "config.toml";

/// The rebuild's role in `Settings` or in a `Layer`, where its keys stand at the top.
macro_rules! rebuild_role {
    ($settings:expr) => {
        $crate::config::role::RoleSettings {
            model: $settings.model.clone(),
            endpoint: $settings.endpoint.clone(),
            api_format: $settings.api_format,
            api_key: $settings.api_key.clone(),
            api_key_file: $settings.api_key_file.clone(),
            model_timeout: $settings.model_timeout,
            model_context: $settings.model_context,
            model_concurrency: $settings.model_concurrency,
            input_price: $settings.input_price,
            output_price: $settings.output_price,
        }
    };
}
pub(super) use rebuild_role;

pub(super) fn set_rebuild_role(layer: &mut Layer, role: RoleSettings) {
    RoleSettings {
        model: layer.model,
        endpoint: layer.endpoint,
        api_format: layer.api_format,
        api_key: layer.api_key,
        api_key_file: layer.api_key_file,
        model_timeout: layer.model_timeout,
        model_context: layer.model_context,
        model_concurrency: layer.model_concurrency,
        input_price: layer.input_price,
        output_price: layer.output_price,
    } = role;
}

/// Limits and models are merged key by key. Any other value, a list too, is taken whole.
pub fn merge(stronger: Layer, weaker: Layer) -> Layer {
    let rebuild = rebuild_role!(stronger).or(rebuild_role!(weaker));
    let reviewer = |layer: &Layer| layer.review.reviewer.clone().unwrap_or_default();
    let reviewer = reviewer(&stronger).or(reviewer(&weaker));
    let jurors = |layer: &Layer| layer.review.jury.clone().unwrap_or_default();
    let jury = merge_juries(jurors(&stronger), jurors(&weaker));
    let limits = [&weaker, &stronger].into_iter().flat_map(|it| it.limits.clone()).flatten();
    let limits = limits.collect();

    let mut merged = stronger.with_fallback(weaker);
    set_rebuild_role(&mut merged, rebuild);
    merged.review.reviewer = Some(reviewer);
    merged.review.jury = Some(jury);
    merged.limits = Some(limits);
    merged
}

fn merge_juries(stronger: Vec<RoleSettings>, weaker: Vec<RoleSettings>) -> Vec<RoleSettings> {
    let juror = |jury: &[RoleSettings], seat: usize| jury.get(seat).cloned().unwrap_or_default();
    let seats = 0..stronger.len().max(weaker.len());
    let mut jury: Vec<_> =
        seats.map(|seat| juror(&stronger, seat).or(juror(&weaker, seat))).collect();
    while jury.pop_if(|last| *last == RoleSettings::default()).is_some() {}
    jury
}

pub fn from_variables() -> Result<Layer> {
    let mut layer = Layer::from_env()?;
    let rebuild = RoleSettings::from_variables("")?.or(RoleSettings::from_cdr_variables()?);
    set_rebuild_role(&mut layer, rebuild);
    layer.review.reviewer = Some(RoleSettings::from_variables("REVIEW_")?);
    let jury = (1..=JURORS).map(|seat| RoleSettings::from_variables(&format!("JUROR{seat}_")));
    layer.review.jury = Some(jury.collect::<Result<_>>()?);
    layer.limits = Some(limits::from_variables()?);
    Ok(layer)
}

/// The file that the flag or the variable names, or else the user's own, if there is one.
pub fn from_users_file(flag: Option<PathBuf>) -> Result<Layer> {
    let named = flag.or(variables::read("VAULT_SKILLS_CONFIG", variables::value)?);
    let usual = || config_in(&variables::user_folder("XDG_CONFIG_HOME", ".config")?);
    named.or_else(usual).map_or(Ok(Layer::empty()), |path| from_file(&path))
}

/// `config.toml`, or else that name in another letter case.
fn config_in(folder: &Path) -> Option<PathBuf> {
    let is_named = |entry: &fs::DirEntry| entry.file_name().eq_ignore_ascii_case(FILE_NAME);
    let respelt =
        || fs::read_dir(folder).ok()?.flatten().filter(is_named).map(|it| it.path()).max();
    Some(folder.join(FILE_NAME)).filter(|path| path.exists()).or_else(respelt)
}

/// A relative path in a file starts at that file's folder.
pub fn from_file(file: &Path) -> Result<Layer> {
    let read = || {
        let mut layer: Layer = saved_text::read_toml(&fs::read(file)?)?;
        let version = layer.version.unwrap_or(1);
        anyhow::ensure!(version == 1, "this release reads only version 1");
        let folder = path::absolute(file)?.with_file_name("");
        paths_in(&mut layer).for_each(|path| *path = folder.join(&*path));
        Ok(layer)
    };
    read().with_context(|| format!("cannot use {}", file.display()))
}

/// Every setting that is a path.
pub fn paths_in(layer: &mut Layer) -> impl Iterator<Item = &mut PathBuf> {
    let roles = layer.review.reviewer.iter_mut().chain(layer.review.jury.iter_mut().flatten());
    let single = [
        &mut layer.vault,
        &mut layer.key_file,
        &mut layer.public_key_file,
        &mut layer.policy,
        &mut layer.api_key_file,
        &mut layer.model_store,
        &mut layer.review.fast_path,
        &mut layer.fetcher_socket,
        &mut layer.bot.state,
    ];
    let key_files = roles.map(|role| &mut role.api_key_file);
    single.into_iter().chain(key_files).flatten().chain(layer.rules.iter_mut().flatten())
}
