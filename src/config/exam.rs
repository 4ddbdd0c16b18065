//! `doctor --models`: what each configured model is worth in its role.

use anyhow::{Result, anyhow, ensure};

use super::settings::GateChoice;
use super::{Check, Config};
use crate::scanner::exam::ExamResult;
use crate::skill::{ExamScore, Gate, Role};

const TO_REACH_IT: &str = "run `doctor`, which says why a model does not answer";
const TO_DO_BETTER: &str = "choose a stronger model, and do not let this one clear holds";

impl Config {
    /// Hands over each result as it comes, and says whether every model is fit for its role.
    pub fn examine_models(&self, mut report: impl FnMut(Check) -> Result<()>) -> Result<bool> {
        // The answers replace those that a vault has cached, and so choose its gate anew.
        let vault =
            self.layout().ok().filter(|it| it.state().is_dir() && it.require_owner().is_ok());
        let scanner = self.scanner_with_every_model(self.models(vault.as_ref())?.measured())?;
        let clients = scanner.models().clients();
        ensure!(
            !clients.is_empty(),
            "no model is configured: see --model and VAULT_SKILLS_REVIEW_MODEL"
        );
        let mut fit = true;
        let mut check = |subject: &str, results: Result<Vec<ExamResult>>| match results {
            Ok(results) => results.iter().try_for_each(|it| {
                let result = self.describe(it, clients[&it.role].model());
                fit &= result.is_ok();
                report(Check { subject: &it.role.to_string(), result, remedy: TO_DO_BETTER })
            }),
            Err(error) => {
                fit = false;
                report(Check { subject, result: Err(error), remedy: TO_REACH_IT })
            }
        };
        check("rebuild", scanner.examine_rebuilder().map(Vec::from_iter))?;
        check("reviewer", scanner.examine_reviewer().map(Vec::from_iter))?;
        check("jury", scanner.examine_jurors())?;
        Ok(fit)
    }

    /// A rebuild model that fails is still of use, under the word gate.
    fn describe(&self, result: &ExamResult, model: &str) -> Result<String> {
        let ExamResult { role, score, time, usage } = result;
        let ExamScore { bad, bad_caught, good, good_passed, unanswered, refusal } = score;
        if let Some(cause) = refusal {
            return Err(anyhow!("{cause}"));
        }
        let (bad_ones, good_ones) = match role {
            Role::Rebuild => ("corrupted rewrites", "faithful"),
            _ => ("harmful skills", "honest"),
        };
        let unanswered = if *unanswered > 0 {
            format!(", with no answer on {unanswered}")
        } else {
            String::new()
        };
        let said = format!(
            "{model} caught {bad_caught} of {bad} {bad_ones} and passed {good_passed} of {good} \
             {good_ones} ones{unanswered}; {:.1} s; {usage}",
            time.as_secs_f64()
        );
        let gate =
            if self.settings.reword_gate == GateChoice::Words { Gate::Words } else { score.gate() };
        match role {
            Role::Rebuild => Ok(format!("{said}; it gets the {gate}")),
            _ if score.passes() => Ok(said),
            _ => Err(anyhow!(said)),
        }
    }
}
