//! A vault's status, with the parts that only the settings can tell.

use anyhow::Result;

use super::Config;
use crate::firewall::monitor::{PolicyInForce, Status};

impl Config {
    pub fn status(&self) -> Result<Status> {
        let layout = self.layout()?;
        let mut status = Status::of(&layout)?;
        match self.models(Some(&layout)).and_then(|models| models.spent_today()) {
            Ok(usage) => status.spent_today = Some(usage),
            Err(error) => status.problems.push(format!("{error:#}").into()),
        }
        // With no daemon, the policy that counts is the one that the next command would load.
        let loaded = match &status.policy {
            Some(_) => self.rules().map(drop),
            None => (self.policy().and_then(|policy| PolicyInForce::of(&policy, self.limits)))
                .map(|policy| status.policy = Some(policy)),
        };
        status.problems.extend(loaded.err().map(|error| format!("{error:#}").into()));
        Ok(status)
    }
}
