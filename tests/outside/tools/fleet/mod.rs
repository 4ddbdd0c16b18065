//! `push` and `pull` through a real registry, with `oras` as a second client.

mod daemon;
mod delivery;
mod refusals;
mod registry;

use serde_json::Value;

use self::registry::OciRegistry;
use crate::common::Run;
use crate::common::team::Team;

const FIRST: &str = "Sort the tasks.";
const SECOND: &str = "Sort the tasks by their date.";
const KEY: &str = "--key vault/state/public.pem";

struct Fleet {
    team: Team,
    registry: OciRegistry,
}

impl Fleet {
    /// The vault has `notes` and `tasks` from its list, and has pushed nothing.
    fn new(registry: OciRegistry) -> Self {
        let fleet = Self { team: Team::new(), registry };
        fleet.team.publish(&[("notes", "Tidy the notes."), ("tasks", FIRST)]);
        fleet.team.run("add ann/kit").expect(0);
        fleet
    }

    fn update_tasks(&self) {
        self.team.publish(&[("notes", "Tidy the notes."), ("tasks", SECOND)]);
        self.team.run("sync --now").expect(0);
    }

    /// `to` is a tag, with any flags after it.
    fn push(&self, to: &str) -> Run {
        self.team.run(&format!("push {}", self.registry.reference(to)))
    }

    /// Into the folder `host`.
    fn pull(&self, tag: &str, host: &str) -> Run {
        self.team.run(&format!("pull {} {KEY} --out {host} --json", self.registry.reference(tag)))
    }

    #[track_caller]
    fn pulled(&self, tag: &str, host: &str) -> Value {
        let pulled = self.pull(tag, host).expect(0).json()["pulled"].take();
        self.verify(host).expect(0);
        pulled
    }

    fn verify(&self, host: &str) -> Run {
        self.team.run(&format!("audit verify {host} {KEY}"))
    }

    fn skills_on(&self, host: &str) -> Vec<String> {
        let mut names = self.team.scratch.list(host);
        names.retain(|name| !name.starts_with('.'));
        names
    }

    /// `REPO` stands for the repository.
    fn oras(&self, arguments: &str) -> Run {
        let repository = format!("{}/team/skills", self.registry.host);
        let script = format!("oras {} --plain-http", arguments.replace("REPO", &repository));
        self.team.scratch.shell(&[], &script).expect(0)
    }
}
