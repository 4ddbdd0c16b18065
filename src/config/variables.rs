//! Reading settings from environment variables.
//!
//! An empty variable counts as unset, which is how compose passes one that has no value. Each
//! parser here refuses empty text, and `confique` takes that for unset.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;

use super::LogFormat;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadValue(String);

type Parsed<T> = Result<T, BadValue>;

/// For a variable whose name is not fixed in `settings.rs`.
pub fn read<T>(name: &str, parse: fn(&str) -> Parsed<T>) -> Result<Option<T>> {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let value = value.to_str().with_context(|| format!("{name} is not UTF-8"))?;
    parse(value).map(Some).map_err(|cause| anyhow!("{name}: {cause}"))
}

pub fn value<T: FromStr<Err: Display>>(text: &str) -> Parsed<T> {
    if text.is_empty() {
        return Err(BadValue("it is empty".into()));
    }
    text.parse().map_err(|cause: T::Err| BadValue(cause.to_string()))
}

pub fn switch(text: &str) -> Parsed<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(BadValue("it must be true or false".into())),
    }
}

pub fn choice<T: ValueEnum>(text: &str) -> Parsed<T> {
    T::from_str(text, true).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let values: Vec<String> = values.map(|value| value.get_name().to_owned()).collect();
        BadValue(format!("it must be {}", values.join(" or ")))
    })
}

/// Joined by colons.
pub fn paths(text: &str) -> Parsed<Vec<PathBuf>> {
    let joined: String = value(text)?;
    Ok(env::split_paths(&joined).filter(|path| path != Path::new("")).collect())
}

/// Joined by commas.
pub fn list(text: &str) -> Parsed<Vec<String>> {
    Ok(value::<String>(text)?.split(',').map(String::from).collect())
}

/// The folder that an XDG variable names, or else this one below the home folder.
pub fn user_folder(variable: &str, below_home: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = named.or_else(|| Some(env::home_dir()?.join(below_home)))?;
    // Never the working folder: that may be the very skill under inspection.
    folder.is_absolute().then(|| folder.join("vault-skills"))
}

impl LogFormat {
    /// For when the rest of the config cannot be read.
    pub fn from_variable() -> Self {
        read("VAULT_SKILLS_LOG_FORMAT", choice).ok().flatten().unwrap_or(Self::Text)
    }
}
