//! Running the commands that a page of the manual shows.

use std::path::Path;
use std::process::Command;

use super::{Run, Scratch};

/// The shell blocks under a heading of `docs/PAGE`, up to the next heading, as one script.
pub fn commands(page: &str, heading: &str) -> String {
    let text = std::fs::read_to_string(format!("{}/docs/{page}", env!("CARGO_MANIFEST_DIR")));
    let text = text.unwrap();
    let (_, section) = text.split_once(&format!("# {heading}\n")).expect("no such heading");
    let blocks = section.split("\n#").next().unwrap().split("```sh\n").skip(1);
    let script: String = blocks.map(|block| block.split("```").next().unwrap()).collect();
    assert!(!script.is_empty(), "{heading} shows no command");
    script
}

impl Scratch {
    /// Runs `script` with the binary on its path, behind `wrapper` if there is one. It stops at
    /// the first failure.
    pub fn shell(&self, wrapper: &[&str], script: &str) -> Run {
        let binary = Path::new(env!("CARGO_BIN_EXE_vault-skills")).parent().unwrap();
        let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
        let words = [wrapper, &["bash", "-euo", "pipefail", "-c", script]].concat();
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(self.path("")).env_clear();
        Run::of(command.env("PATH", path).env("HOME", self.path("")))
    }

    /// What an auditor is handed: a copy of the volume, with `meeting-summary`, and the public key.
    pub fn handed_to_an_auditor() -> Self {
        let scratch = Self::new();
        scratch.skill("meeting-summary", "Sum it up.");
        scratch.write("meeting-summary/notes/a b.txt", "Plain text.\n");
        assert_eq!(scratch.certify("meeting-summary").0, 0);
        scratch.shell(&[], "cp -a vault/certified vault/state/public.pem .").expect(0);
        scratch
    }

    /// Holds a recipe for checking a certificate to passing, and to failing where it should.
    pub fn try_recipe(&self, wrapper: &[&str], recipe: &str) {
        use base64::Engine;
        use base64::engine::general_purpose::STANDARD as BASE64;

        self.shell(wrapper, recipe).expect(0).says("SKILL.md: OK");
        let path = "certified/meeting-summary/.certificate.json";
        let mut envelope: serde_json::Value = serde_json::from_str(&self.read(path)).unwrap();
        let payload = BASE64.decode(envelope["payload"].as_str().unwrap()).unwrap();
        let payload = String::from_utf8(payload).unwrap().replace("structural", "model");
        envelope["payload"] = BASE64.encode(payload).into();
        let other_key = self.run("keys generate --out other.pem").expect(0).stdout;
        for (path, forged) in [
            (path, envelope.to_string()),
            ("public.pem", other_key),
            ("certified/meeting-summary/SKILL.md", "Changed.".into()),
        ] {
            let genuine = self.read(path);
            self.write(path, forged);
            self.shell(wrapper, recipe).expect(1);
            self.write(path, genuine);
        }
    }
}
