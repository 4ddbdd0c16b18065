//! Everything that would stop a daemon with these settings from working, and the remedy for each.

use anyhow::{Result, bail};

use super::Config;
use crate::firewall::checks;
use crate::scanner::{Scanner, model, review};
use crate::skill::{Answer, Field, Prompt, Shape, Value};

pub struct Check<'a> {
    pub subject: &'a str,
    /// What was found, or why the check failed.
    pub result: Result<String>,
    pub remedy: &'a str,
}

impl Config {
    /// Hands over each check as it ends, and says whether all of them passed.
    pub fn diagnose(&self, mut report: impl FnMut(Check) -> Result<()>) -> Result<bool> {
        let layout = self.layout()?;
        let mut healthy = true;
        let mut check = |subject: &str, result: Result<String>, remedy: &str| {
            healthy &= result.is_ok();
            report(Check { subject, result, remedy })
        };

        // Another user's trials would say nothing of the daemon's, and would leave it their files.
        if let Err(error) = layout.require_owner() {
            check("user", Err(error), "run `doctor` as the vault's user")?;
            check(
                "daemon",
                checks::daemon(&layout),
                "give each file that is named to the vault's user",
            )?;
            return Ok(false);
        }
        let sandboxed = Scanner::new(true, self.limits);
        let (kernel, trial) = match sandboxed {
            Ok(scanner) => (
                Ok("Landlock and seccomp confine a worker".into()),
                Some(checks::stages(scanner, &layout)),
            ),
            Err(error) => (Err(error), None),
        };
        check(
            "kernel",
            kernel,
            "give this machine Landlock, or use the container on one that has it",
        )?;
        if let Some(trial) = trial {
            check(
                "stages",
                trial,
                "raise the limit or mend the volume that is named; if the filter killed a worker, use \
             the container, and report this system's C library and kernel as a bug",
            )?;
        }
        let remedy = format!(
            "mount it for writing from a local file system, and give it to user {}",
            nix::unistd::geteuid()
        );
        for (folder, _) in layout.folders() {
            check("volume", checks::volume(&layout, &folder), &remedy)?;
        }
        check("permissions", checks::permissions(&layout), "run the chmod shown")?;
        check(
            "key",
            checks::key(&layout),
            "give this user the vault's Ed25519 key, in PKCS#8 PEM, at that path or in VAULT_SKILLS_KEY_FILE",
        )?;
        check(
            "ledger",
            checks::ledger(&layout),
            "stop the daemon and run `restore FILE` with a backup; or move it aside as evidence, and run `recover`",
        )?;
        check(
            "certified skills",
            checks::certified(&layout, &self.limits),
            "`audit verify` names them, and `skills recheck` repairs or withdraws them",
        )?;
        if let Ok(scanner) = Scanner::new(true, self.limits) {
            check(
                "store",
                checks::store(&layout, &scanner),
                "`restore FILE` with a backup, or drop the skill again; `skills recheck` mends a kept copy",
            )?;
        }
        check("rules", rules(self), "correct the file; `rules test` tries each rule's examples")?;
        check("policy", policy(self), "correct the file; `policy check` tries it")?;
        check(
            "model",
            self.rebuild_model().and_then(answers),
            "start the server and pull the model, correct VAULT_SKILLS_ENDPOINT, _MODEL and _API_KEY, \
         or set VAULT_SKILLS_LEVEL=structural",
        )?;
        check(
            "review",
            reviewers(self),
            "start the servers, or correct the VAULT_SKILLS_REVIEW_ and VAULT_SKILLS_JUROR settings",
        )?;
        check(
            "model use today",
            self.models(Some(&layout)).and_then(|models| Ok(models.spent_today()?.to_string())),
            "correct the setting, or delete the file to start the day's count again",
        )?;
        check(
            "daemon",
            checks::daemon(&layout),
            "remove the cause that is named; if there is none, read its log and restart it",
        )?;
        Ok(healthy)
    }
}

fn rules(config: &Config) -> Result<String> {
    let rules = config.rules()?;
    let all = rules.all().len();
    let own = rules.added().len();
    Ok(format!("{} built in, and {own} of your own", all - own))
}

fn policy(config: &Config) -> Result<String> {
    Ok(match config.policy()?.path() {
        Some(file) => format!("{} can be used", file.display()),
        None => "none is set, so the rules' own severities decide".into(),
    })
}

fn answers(settings: Option<model::Settings>) -> Result<String> {
    let Some(settings) = settings else {
        return Ok("none is needed at the structural level".into());
    };
    let client = model::Client::new(settings)?;
    // A reply that is cut short still shows that the model is there.
    match client.ask(&probe("Answer in one word.", 8, Shape::Line))? {
        Answer::Refused(cause) => bail!("{cause}"),
        _ => Ok(format!("{} answers", client.model())),
    }
}

fn reviewers(config: &Config) -> Result<String> {
    let mut models = model::Models::default();
    if config.panel(&mut models)?.is_none() {
        return Ok("no reviewer is configured".into());
    }
    let clients = review::roles().filter_map(|role| models.client(role));
    Ok(clients.map(answers_in_json).collect::<Result<Vec<_>>>()?.join(", "))
}

/// With each kind of field that a review asks for.
fn answers_in_json(client: &model::Client) -> Result<String> {
    let fields = vec![
        Field::list("words", Value::Text { max_chars: 20 }, 2),
        Field::one("ready", Value::choice(["yes", "no"])),
        Field::one("sure", Value::Integer { max: 100 }),
    ];
    let system =
        r#"Reply with one JSON object, such as {"words": [], "ready": "yes", "sure": 90}."#;
    let model = client.model();
    match client.ask(&probe(system, 128, Shape::Json(fields)))? {
        Answer::Text(reply) if reply.starts_with(['{', '`']) => Ok(format!("{model} answers")),
        Answer::Refused(cause) => bail!("{cause}"),
        Answer::Unusable(cause) => bail!("{model} would fail every review: {cause}"),
        _ => bail!("{model} would fail every review: it does not reply in JSON"),
    }
}

fn probe(system: &str, max_tokens: u32, shape: Shape) -> Prompt {
    Prompt { system: system.into(), examples: Vec::new(), user: "Ready?".into(), max_tokens, shape }
}
