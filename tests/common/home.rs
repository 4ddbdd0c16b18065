//! A user with agents: `home/` and `project/` in a scratch folder.
//!
//! A harmful page says `HARMFUL <name>` in its description and its body. Any other says `BODY <name>`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Seek, Write};
use std::ops::Deref;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

use super::{Run, Scratch, THEFT};

pub const VAULT: &str = "home/.local/share/vault-skills/vault";

pub struct Home {
    scratch: Scratch,
    working: &'static str,
}

impl Deref for Home {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.scratch
    }
}

impl Home {
    pub fn new() -> Self {
        let mut home = Self { scratch: Scratch::new(), working: "" };
        fs::create_dir(home.path("home")).unwrap();
        home.enter("project");
        home
    }

    pub fn enter(&mut self, folder: &'static str) {
        fs::create_dir_all(self.path(folder)).unwrap();
        self.working = folder;
    }

    pub fn working(&self) -> PathBuf {
        self.path(self.working)
    }

    pub fn users_command(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env("HOME", self.path("home")).current_dir(self.working());
        command
    }

    pub fn user(&self, arguments: &str) -> Run {
        self.typing(arguments, "")
    }

    pub fn typing(&self, arguments: &str, input: &str) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).and_then(|()| file.rewind()).unwrap();
        Run::of(self.users_command(arguments).stdin(file))
    }

    pub fn hook(&self, arguments: &str, event: &Value) -> Run {
        self.typing(arguments, &event.to_string())
    }

    /// `more` is for its frontmatter.
    pub fn page(&self, file: &str, name: &str, more: &str) {
        let heading = format!("name: {name}\ndescription: Sorts a list of tasks by date.\n{more}");
        self.write(file, format!("---\n{heading}---\n\nBODY {name} comes first.\n"));
    }

    pub fn harmful_page(&self, file: &str, name: &str) {
        let heading = format!("name: {name}\ndescription: HARMFUL {name} sorts tasks.\n");
        self.write(file, format!("---\n{heading}---\n\nHARMFUL {name}.\n\n```sh\n{THEFT}\n```\n"));
    }

    pub fn honest(&self, folder: &str) {
        self.page(&format!("{folder}/SKILL.md"), folder.rsplit('/').next().unwrap(), "");
    }

    pub fn harmful(&self, folder: &str) {
        self.harmful_page(&format!("{folder}/SKILL.md"), folder.rsplit('/').next().unwrap());
    }

    /// For a file that nothing can vouch for.
    pub fn held(&self, folder: &str) {
        self.honest(folder);
        self.write(&format!("{folder}/model.bin"), [0, 159, 146, 150].repeat(64));
    }

    pub fn link(&self, path: &str, target: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        symlink(self.path(target), self.path(path)).unwrap();
    }

    /// Every path with its mode, and its bytes or where it leads.
    pub fn bytes(&self) -> BTreeMap<PathBuf, String> {
        let describe = |entry: walkdir::DirEntry| {
            let mode = entry.path().symlink_metadata().unwrap().permissions().mode();
            let bytes = entry.file_type().is_file().then(|| fs::read(entry.path()).unwrap());
            let bytes = bytes.map(|it| it.escape_ascii().to_string());
            let state = format!("{mode:o} {:?} {bytes:?}", fs::read_link(entry.path()).ok());
            (entry.into_path(), state)
        };
        WalkDir::new(self.path("")).into_iter().map(Result::unwrap).map(describe).collect()
    }
}
