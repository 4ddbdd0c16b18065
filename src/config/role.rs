//! The settings of one model: the rebuild's, the reviewer's or a juror's.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};

use super::variables::{choice, read, value};
use crate::scanner::model::{self, ApiFormat, Prices};
use crate::skill::Context;

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;

/// One role's keys in the config file. The rebuild's stand at the top, and the others' in tables.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleSettings {
    pub model: Option<String>,
    pub endpoint: Option<String>,
    pub api_format: Option<ApiFormat>,
    pub api_key: Option<String>,
    pub api_key_file: Option<PathBuf>,
    pub model_timeout: Option<u32>,
    pub model_context: Option<u32>,
    pub model_concurrency: Option<usize>,
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
}

impl RoleSettings {
    /// No flag gives a key: other users can read a command line.
    pub(super) fn from_variables(prefix: &str) -> Result<Self> {
        let name = |name: &str| format!("VAULT_SKILLS_{prefix}{name}");
        Ok(Self {
            model: read(&name("MODEL"), value)?,
            endpoint: read(&name("ENDPOINT"), value)?,
            api_format: read(&name("API_FORMAT"), choice)?,
            api_key: read(&name("API_KEY"), value)?,
            api_key_file: read(&name("API_KEY_FILE"), value)?,
            model_timeout: read(&name("MODEL_TIMEOUT"), value)?,
            model_context: read(&name("MODEL_CONTEXT"), value)?,
            model_concurrency: read(&name("MODEL_CONCURRENCY"), value)?,
            input_price: read(&name("INPUT_PRICE"), value)?,
            output_price: read(&name("OUTPUT_PRICE"), value)?,
        })
    }

    /// OpenTrApp's names for the rebuild's variables.
    pub(super) fn from_cdr_variables() -> Result<Self> {
        Ok(Self {
            model: read("CDR_MODEL", value)?,
            endpoint: read("CDR_ENDPOINT", value)?,
            api_format: read("CDR_API_FORMAT", choice)?,
            api_key: read("CDR_API_KEY", value)?,
            model_timeout: read("CDR_TIMEOUT", value)?,
            ..Self::default()
        })
    }

    pub(super) fn or(self, weaker: Self) -> Self {
        // A key and a key file are one setting.
        let has_key = self.api_key.is_some() || self.api_key_file.is_some();
        Self {
            model: self.model.or(weaker.model),
            endpoint: self.endpoint.or(weaker.endpoint),
            api_format: self.api_format.or(weaker.api_format),
            api_key: if has_key { self.api_key } else { weaker.api_key },
            api_key_file: if has_key { self.api_key_file } else { weaker.api_key_file },
            model_timeout: self.model_timeout.or(weaker.model_timeout),
            model_context: self.model_context.or(weaker.model_context),
            model_concurrency: self.model_concurrency.or(weaker.model_concurrency),
            input_price: self.input_price.or(weaker.input_price),
            output_price: self.output_price.or(weaker.output_price),
        }
    }

    /// With these defaults for what is not set.
    pub(super) fn complete(
        &self,
        model: String,
        context: Context,
        concurrency: usize,
    ) -> Result<model::Settings> {
        let input = amount("input_price", self.input_price)?;
        let output = amount("output_price", self.output_price)?;
        ensure!(input.is_some() == output.is_some(), "give both input_price and output_price");
        let timeout = self.model_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        ensure!(timeout > 0, "the model timeout must be at least one second");
        Ok(model::Settings {
            model,
            endpoint: self.endpoint.as_deref().unwrap_or(model::DEFAULT_ENDPOINT).into(),
            format: self.api_format,
            api_key: self.key()?,
            timeout: Duration::from_secs(timeout.into()),
            context: self.model_context.map_or(context, |tokens| Context { tokens }),
            concurrency: self.model_concurrency.unwrap_or(concurrency),
            prices: input.zip(output).map(|(input, output)| Prices { input, output }),
        })
    }

    fn key(&self) -> Result<Option<String>> {
        let Some(path) = &self.api_key_file else { return Ok(self.api_key.clone()) };
        ensure!(self.api_key.is_none(), "give api_key or api_key_file, not both");
        // The working folder may be a skill.
        ensure!(path.is_absolute(), "api_key_file must be an absolute path");
        // The file's name is not shown, in case it is the key itself.
        let folder = path.with_file_name("");
        let cannot = || format!("cannot read the api_key_file in {}", folder.display());
        let key = fs::read_to_string(path).with_context(cannot)?;
        ensure!(!key.trim().is_empty(), "there is no key in {}", path.display());
        Ok(Some(key))
    }
}

pub(super) fn amount(name: &str, value: Option<f64>) -> Result<Option<f64>> {
    ensure!(value.is_none_or(|it| it.is_finite() && it >= 0.0), "{name} must be 0 or more");
    Ok(value)
}
