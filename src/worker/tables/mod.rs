//! What the checks know by name: secret paths, keys, programs, library calls and self-running keys.
//!
//! Each kind of knowledge is one file in `patterns/tables/`, from which every stage is fed. The
//! build script parses them, and they are part of the `rules` digest of a certificate.

mod effects;
mod schema;
#[cfg(test)]
mod tests;

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;

pub use self::effects::{Call, Encoding, Probe, Program};
pub use self::schema::{Key, KeyPlace, Persistence, ProgramKind, SecretFile, SelfRunningKey};
use self::schema::{KnownProgram, Paths, Programs, SelfRunning, Tables};

/// The entries of a file in `patterns/lists/`.
macro_rules! list {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/patterns/lists/", $name, ".txt"))
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
    };
}
pub(super) use list;

pub static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let parsed = include_bytes!(concat!(env!("OUT_DIR"), "/tables.bin"));
    postcard::from_bytes(parsed).expect("the build script wrote the same types")
});

pub fn among(words: &[impl AsRef<str>], word: &str) -> bool {
    words.iter().any(|known| known.as_ref() == word)
}

impl Paths {
    /// The names under which policies and certificates know a path, whatever lies below it.
    pub fn capabilities(&self) -> impl Iterator<Item = &str> {
        let secrets = self.secrets.iter().flat_map(|file| &file.capabilities);
        let persistent = self.persistent.iter().flat_map(|file| &file.capabilities);
        secrets.chain(persistent).chain(&self.other_capabilities).map(String::as_str)
    }
}

impl Programs {
    /// Every word of a skill is looked up here.
    pub fn named(&'static self, name: &str) -> Option<&'static KnownProgram> {
        static HASHED: OnceLock<HashMap<&str, &KnownProgram>> = OnceLock::new();
        let hash = || self.by_name.iter().map(|(name, it)| (name.as_str(), it)).collect();
        HASHED.get_or_init(hash).get(name).copied()
    }

    pub fn is(&'static self, name: &str, kind: ProgramKind) -> bool {
        self.named(name).is_some_and(|program| program.is.contains(&kind))
    }
}

impl SelfRunning {
    pub fn keys_in(&self, place: KeyPlace) -> impl Iterator<Item = &SelfRunningKey> {
        self.keys.iter().filter(move |key| key.found_in.contains(&place))
    }

    /// The keys whose value is a command line.
    pub fn keys_of_commands(&self) -> impl Iterator<Item = &str> {
        self.keys.iter().filter(|key| key.is_command).map(|key| key.name.as_str())
    }

    /// What makes an agent run a command, or stop asking, once it is in the agent's settings.
    pub fn acting_settings(&self) -> impl Iterator<Item = &str> {
        let keys = self.keys.iter().filter(|key| key.guarded).map(|key| &key.name);
        keys.chain(&self.loosening_settings).map(String::as_str)
    }

    /// The key whose value is all that the file holds. `path` is in lower case.
    pub fn key_of_file(&self, path: &str) -> Option<&SelfRunningKey> {
        let is_this_file = |pattern: &String| {
            let mut parts = path.rsplit('/');
            pattern.rsplit('/').all(|wanted| {
                parts
                    .next()
                    .is_some_and(|it| it == wanted || (wanted == ".*" && it.starts_with('.')))
            })
        };
        self.keys.iter().find(|key| key.files.iter().any(is_this_file))
    }
}
