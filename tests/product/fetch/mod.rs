//! `fetch` and `cdr --download` against a stand-in registry. No test uses the default hosts.

mod clawhub;
mod clones;
mod git;
mod github;
mod guards;
mod installs;
mod origins;
mod scanning;

use std::process::Command;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::registry::commit::{COMMIT, REPOSITORY};
use crate::common::registry::{Registry, Reply};
use crate::common::{Run, Scratch, manifest, zip};

const DETAIL: &str = "/api/v1/skills/tasks";
const DOWNLOAD: &str = "/api/v1/download";

/// A scratch folder, and one server that stands in for both registries.
struct FetchSetup {
    scratch: Scratch,
    registry: Registry,
}

impl FetchSetup {
    /// ClawHub has `@ann/tasks`, at version 1.2.0.
    fn new() -> Self {
        let setup = Self { scratch: Scratch::new(), registry: Registry::start() };
        setup.scratch.write("ca.pem", &setup.registry.certificate);
        setup.detail(json!({}));
        setup.list("1.2.0", &[("SKILL.md", &tasks())]);
        setup.registry.serve(DOWNLOAD, [hosted()]);
        setup
    }

    fn detail(&self, changes: Value) {
        let mut detail = json!({
            "skill": {"slug": "tasks"},
            "owner": {"handle": "ann"},
            "latestVersion": {"version": "1.2.0"},
            "moderation": null,
        });
        detail.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.registry.serve(DETAIL, [Reply::ok(detail.to_string())]);
    }

    fn list(&self, version: &str, files: &[(&str, &str)]) {
        let listed = |(path, text): &(&str, &str)| json!({"path": path, "size": text.len(), "sha256": hex::encode(Sha256::digest(text))});
        let list = json!({"version": {"files": files.iter().map(listed).collect::<Vec<_>>()}});
        self.registry.serve(&format!("{DETAIL}/versions/{version}"), [Reply::ok(list.to_string())]);
    }

    /// GitHub has `ann/kit`, with `reference` at `COMMIT`.
    fn repository(&self, reference: &str, files: &[(&str, &str)]) {
        self.registry.commit(reference, files);
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.scratch.command(arguments);
        command
            .env("VAULT_SKILLS_CLAWHUB_URL", self.registry.url("localhost"))
            .env("VAULT_SKILLS_GITHUB_URL", self.registry.url("localhost"))
            .env("VAULT_SKILLS_ALLOW_PRIVATE", "1")
            .env("SSL_CERT_FILE", "ca.pem");
        command
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    fn fetch(&self, source: &str) -> Run {
        self.fetch_with(source, &[])
    }

    fn fetch_with(&self, source: &str, variables: &[(&str, &str)]) -> Run {
        let mut command = self.command(&format!("fetch {source} --vault vault"));
        let before = self.scratch.list("vault/inbound");
        let run = Run::of(command.envs(variables.iter().copied()));
        if run.code != 0 {
            assert_eq!(self.scratch.list("vault/inbound"), before, "a failure left something");
        }
        run
    }

    fn only(&self, folder: &str) -> String {
        let names = self.scratch.list(folder);
        assert_eq!(names.len(), 1, "{names:?}");
        format!("{folder}/{}", names[0])
    }

    fn certify(&self) {
        self.scratch
            .run(&format!("certify {} --vault vault", self.only("vault/inbound")))
            .expect(0);
    }

    /// The origin in a certificate, less the two fields that every fetched one has.
    fn origin(&self, name: &str) -> Value {
        let mut origin = self.scratch.certificate(name)["origin"].take();
        let fields = origin.as_object_mut().unwrap();
        assert_eq!(fields.remove("kind").unwrap(), "fetched");
        assert_eq!(fields.remove("registry").unwrap(), format!("localhost:{}", self.registry.port));
        origin
    }
}

fn tasks() -> String {
    manifest("tasks", "Sort the tasks.")
}

fn hosted() -> Reply {
    Reply::ok(zip(&[("SKILL.md", &tasks()), ("_meta.json", r#"{"ownerId": "bob"}"#)]))
}
