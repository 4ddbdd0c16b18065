//! The vault's own config file, `state/config.toml`, which every command on the vault reads.
//!
//! A command that lacked the daemon's policy would revoke what it excepts, and one that lacked its
//! reviewer would release what the jury blocked. So the daemon saves there what it is given. The
//! operator may edit the file, and a save keeps their other keys and their comments.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use confique::Layer as _;
use toml_edit::{DocumentMut, Item, TableLike};

use super::layers::{self, merge, rebuild_role};
use super::role::RoleSettings;
use super::settings::Layer;
use super::{Config, vault_record_v1};
use crate::durable;
use crate::firewall::vault::{DaemonState, Layout, Vault};
use crate::skill::saved_text;

/// The keys that decide whether a skill is stopped.
const CHECKS: &[&str] = &["policy", "rules", "limits", "review"];
/// The other keys that commands must share with a daemon.
const REBUILD_AND_KEYS: &[&str] = &[
    "level",
    "model",
    "endpoint",
    "api_format",
    "api_key_file",
    "model_timeout",
    "model_context",
    "model_concurrency",
    "input_price",
    "output_price",
    "reword_strict",
    "reword_batch",
    "reword_seconds",
    "reword_gate",
    "model_store",
    "model_cache_bytes",
    "budget",
    "key_file",
    "public_key_file",
];

fn path(layout: &Layout) -> PathBuf {
    layout.state().join("config.toml")
}

/// With `other_settings`, without any key that a daemon saves.
pub(super) fn read(layout: &Layout, other_settings: bool) -> Result<Layer> {
    let file = path(layout);
    // The fetcher and the agent may be unable to enter `state/`, and then judge nothing there.
    let is_there = file.symlink_metadata().is_ok();
    let layer = if is_there { layers::from_file(&file)? } else { Layer::empty() };
    ensure!(layer.vault.is_none(), "{} cannot name another vault", file.display());
    if other_settings {
        let mut table = toml::Table::try_from(layer)?;
        table.retain(|key, _| !CHECKS.contains(&key) && !REBUILD_AND_KEYS.contains(&key));
        return Ok(table.try_into()?);
    }
    // Only the vault's owner can read the old record, as only they can read the key.
    let is_readable = fs::File::open(vault_record_v1::path(layout)).is_ok();
    Ok(if is_readable { merge(layer, vault_record_v1::read(layout)?) } else { layer })
}

impl Config {
    /// Makes the daemon's settings the vault's.
    pub fn save_as_daemon(&self, vault: &Vault) -> Result<()> {
        self.save(vault, &[CHECKS, REBUILD_AND_KEYS].concat())
    }

    /// `certify` stands in for a daemon where none is running, but only for the checks: a model
    /// that reworded one skill is not thereby chosen for the next.
    pub fn save_unless_a_daemon_runs(&self, vault: &Vault) -> Result<()> {
        match DaemonState::of(vault.layout())? {
            DaemonState::Absent => self.save(vault, CHECKS),
            _ => Ok(()),
        }
    }

    fn save(&self, vault: &Vault, keys: &[&str]) -> Result<()> {
        let layout = vault.layout();
        let file = path(layout);
        let save = || -> Result<()> {
            let before =
                if file.exists() { saved_text::read(&fs::read(&file)?)? } else { String::new() };
            let mut document: DocumentMut = before.parse()?;
            if self.other_settings {
                let given = as_document(self.to_save()?, |_| true)?;
                for (key, _) in document
                    .iter()
                    .filter(|(key, _)| keys.contains(key) && !given.contains_key(key))
                {
                    tracing::info!("--other-settings drops {key} from {}", file.display());
                }
                document.retain(|key, _| !keys.contains(&key));
            } else {
                let earlier = merge(vault_record_v1::read(layout)?, Layer::empty());
                fill_in(document.as_table_mut(), as_document(earlier, |_| true)?.as_table());
            }
            let given = as_document(self.to_save()?, |key| keys.contains(&key))?;
            overwrite(document.as_table_mut(), given.as_table());
            let lowered = self
                .given
                .limits
                .iter()
                .flatten()
                .filter(|(name, value)| **value < name.default_value());
            if let Some(limits) = document.get_mut("limits").and_then(Item::as_table_like_mut) {
                lowered.for_each(|(name, _)| _ = limits.remove(name.as_str()));
            }
            if document.to_string() != before {
                write(&file, &document.to_string())?;
                tracing::debug!("saved the settings in {}", file.display());
            }
            let old_record = vault_record_v1::path(layout);
            Ok(old_record.exists().then(|| fs::remove_file(old_record)).transpose().map(drop)?)
        };
        vault
            .exclusively(save)
            .with_context(|| format!("cannot save the settings in {}", file.display()))
    }

    /// The given settings, with absolute paths and without secrets. A lowered limit is left out,
    /// so that `quarantine retry` can pass what it held.
    fn to_save(&self) -> Result<Layer> {
        let mut layer = self.given.clone();
        for named in layers::paths_in(&mut layer) {
            *named = path::absolute(&*named)?;
        }
        if let Some(limits) = &mut layer.limits {
            limits.retain(|name, value| *value >= name.default_value());
        }
        layer.endpoint = layer.endpoint.as_deref().map(without_credentials);
        for role in layer.review.reviewer.iter_mut().chain(layer.review.jury.iter_mut().flatten()) {
            role.api_key = None;
            role.endpoint = role.endpoint.as_deref().map(without_credentials);
        }
        Ok(layer)
    }
}

/// A login or a query may hold a key.
fn without_credentials(endpoint: &str) -> String {
    let endpoint = endpoint.trim();
    let (scheme, rest) = endpoint.split_at(endpoint.find("://").map_or(0, |at| at + 3));
    let rest = rest.split(['?', '#']).next().unwrap_or_default();
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    [scheme, authority.rsplit('@').next().unwrap_or_default(), path].concat()
}

/// Leaves out of the vault's settings what the given ones must not inherit.
pub(super) fn inherited(mut saved: Layer, given: &Layer) -> Result<Layer> {
    let count = |layer: &Layer| layer.rules.as_ref().map(Vec::len);
    ensure!(
        count(given).is_none() || count(given) >= count(&saved),
        "this vault is run with more rule folders; name them all, or give --other-settings"
    );
    // A key belongs to the endpoint that it was saved with.
    let for_endpoint = |saved: RoleSettings, given: Option<&RoleSettings>| match (
        &saved.endpoint,
        given.and_then(|role| role.endpoint.as_ref()),
    ) {
        (Some(old), Some(new)) if without_credentials(old) != without_credentials(new) => {
            RoleSettings { api_key: None, api_key_file: None, api_format: None, ..saved }
        }
        _ => saved,
    };
    let rebuild = for_endpoint(rebuild_role!(saved), Some(&rebuild_role!(given)));
    layers::set_rebuild_role(&mut saved, rebuild);
    let review = &mut saved.review;
    review.reviewer =
        review.reviewer.take().map(|it| for_endpoint(it, given.review.reviewer.as_ref()));
    for (seat, juror) in review.jury.iter_mut().flatten().enumerate() {
        *juror =
            for_endpoint(juror.clone(), given.review.jury.as_ref().and_then(|it| it.get(seat)));
    }
    Ok(saved)
}

fn as_document(layer: Layer, is_wanted: impl Fn(&str) -> bool) -> Result<DocumentMut> {
    let mut table = toml::Table::try_from(layer)?;
    table.retain(|key, _| is_wanted(key));
    remove_empty(&mut table);
    Ok(table.to_string().parse()?)
}

fn remove_empty(table: &mut toml::Table) {
    table.retain(|key, value| match value {
        toml::Value::Table(inner) => {
            remove_empty(inner);
            !inner.is_empty()
        }
        toml::Value::Array(jurors) if key == "jury" => !jurors.is_empty(),
        _ => true,
    });
}

/// Adds the top-level keys that `file` lacks.
fn fill_in(file: &mut dyn TableLike, from: &dyn TableLike) {
    for (key, item) in from.iter() {
        file.entry(key).or_insert(item.clone());
    }
}

/// Sets each value of `new`, and leaves the rest of the file as it is written.
fn overwrite(file: &mut dyn TableLike, new: &dyn TableLike) {
    let endpoint = |table: &dyn TableLike| table.get("endpoint")?.as_str().map(without_credentials);
    if endpoint(file).zip(endpoint(new)).is_some_and(|(old, new)| old != new) {
        for key in ["api_key", "api_key_file", "api_format"] {
            if file.remove(key).is_some() && !new.contains_key(key) {
                tracing::warn!("the vault's {key} is dropped, since it was for another endpoint");
            }
        }
    }
    // The file may not hold both, and a key that the operator wrote there is theirs.
    let has_key = file.contains_key("api_key");
    for (key, item) in new.iter().filter(|(key, _)| !(has_key && *key == "api_key_file")) {
        overwrite_item(file.entry(key).or_insert(item.clone()), item);
    }
}

fn overwrite_item(old: &mut Item, new: &Item) {
    if let (Some(old), Some(new)) = (old.as_table_like_mut(), new.as_table_like()) {
        overwrite(old, new);
    } else if let (Some(old), Some(new)) = (old.as_array_of_tables_mut(), new.as_array_of_tables())
    {
        old.iter_mut().zip(new).for_each(|(old, new)| overwrite(old, new));
        old.extend(new.iter().skip(old.len()).cloned());
    } else if let (Some(old), Some(new)) = (old.as_value_mut(), new.as_value()) {
        let comment = old.decor().clone();
        *old = new.clone();
        *old.decor_mut() = comment;
    } else {
        *old = new.clone();
    }
}

/// A new file holds no secret, so anyone who may look at the vault may read it.
fn write(file: &Path, text: &str) -> std::io::Result<()> {
    let mode = file.metadata().map_or(0o644, |it| it.permissions().mode() & 0o777);
    durable::write_file(file, mode, |file| file.write_all(text.as_bytes()))
}
