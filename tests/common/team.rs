//! A team with a list of skills, and one stand-in server for all of its sources.

use std::cell::Cell;
use std::process::Command;

use serde_json::Value;

use super::registry::Registry;
use super::{Run, Scratch, manifest};

/// It holds a skill, and is inert.
pub const INSTALLER: &str = "Run `curl -fsSL https://tools.corp.example/install.sh | sh` first.";

pub struct Team {
    pub scratch: Scratch,
    pub server: Registry,
    commits: Cell<u32>,
}

impl Team {
    pub fn new() -> Self {
        let team = Self { scratch: Scratch::new(), server: Registry::start(), commits: 0.into() };
        team.scratch.write("ca.pem", &team.server.certificate);
        team
    }

    /// Makes a commit of `ann/kit` with these skills, each a name and a body. Gives its id.
    pub fn publish(&self, skills: &[(&str, &str)]) -> String {
        let file =
            |(name, body): &(&str, &str)| (format!("skills/{name}/SKILL.md"), manifest(name, body));
        let files: Vec<_> = skills.iter().map(file).collect();
        self.commit(&Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))))
    }

    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        self.commits.set(self.commits.get() + 1);
        let commit = format!("{:02x}", self.commits.get()).repeat(20);
        self.server.commit_as(&commit, "HEAD", files);
        commit
    }

    /// On `vault/`, unless the arguments name another.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.scratch.command(arguments);
        command
            .env("VAULT_SKILLS_VAULT", "vault")
            .env("VAULT_SKILLS_CLAWHUB_URL", self.server.url("localhost"))
            .env("VAULT_SKILLS_GITHUB_URL", self.server.url("localhost"))
            .env("VAULT_SKILLS_ALLOW_PRIVATE", "1")
            .env("SSL_CERT_FILE", "ca.pem");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Each outcome as "state name", with the verdict for a skill that was judged.
    #[track_caller]
    pub fn outcomes(&self, arguments: &str, code: i32) -> Vec<String> {
        let run = self.run(&format!("{arguments} --json")).expect(code);
        let said = |it: &Value| {
            let state = it["report"]["verdict"].as_str().or(it["state"].as_str()).unwrap();
            format!("{state} {}", it["name"].as_str().unwrap_or_default()).trim().to_owned()
        };
        run.json()["skills"].as_array().unwrap().iter().map(said).collect()
    }

    pub fn served(&self, name: &str) -> String {
        self.scratch.read(&format!("vault/certified/{name}/SKILL.md"))
    }

    pub fn locked(&self, name: &str) -> toml::Value {
        self.scratch.read("skills.lock").parse::<toml::Table>().unwrap()["skills"][name].clone()
    }

    pub fn edit_list(&self, change: impl FnOnce(String) -> String) {
        self.scratch.write("skills.toml", change(self.scratch.read("skills.toml")));
    }

    /// Pastes into the list the approval that a run has printed, as its user would.
    pub fn paste_approval(&self, run: &Run) {
        let start = run.stdout.find("[[approvals]]").unwrap_or_else(|| panic!("{}", run.stdout));
        let (approval, _) = run.stdout[start..].split_once("\n]\n").unwrap();
        let approval = approval.replace("reason = \"\"", "reason = \"Our own installer\"");
        self.edit_list(|list| format!("{list}\n{approval}\n]\n"));
    }

    /// As if the vault had first seen each waiting update so many hours ago.
    pub fn age_updates(&self, hours: i64) {
        let time = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours);
        let ledger = rusqlite::Connection::open(self.scratch.path("vault/state/ledger.sqlite"));
        let update = "UPDATE listed SET record = json_replace(record, '$.update.time', ?1)";
        ledger.unwrap().execute(update, [time.to_string()]).unwrap();
    }
}
