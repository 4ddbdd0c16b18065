//! Hermes.

use std::fs;
use std::path::Path;

use super::items::Base::Own;
use super::items::{ANY_DEPTH, Folder, Holds};
use super::{Agent, Surroundings};

pub const AGENT: Agent = Agent {
    name: "hermes",
    program: "hermes",
    own_folder: ".hermes",
    moved_by: Some(("HERMES_HOME", "")),
    folders: &[
        Folder(Own, "skills", Holds::Skills(ANY_DEPTH)),
        Folder(Own, "plugins", Holds::Plugins),
    ],
    is_built_in,
    ..Agent::PLAIN
};

/// It copies its own skills in among the user's, and lists each as `NAME:HASH`. It loads nothing
/// from `.hub`.
fn is_built_in(here: &Surroundings, path: &Path) -> bool {
    let skills = here.own_folder(&AGENT).join("skills");
    let bundled = || fs::read_to_string(skills.join(".bundled_manifest")).unwrap_or_default();
    let is_listed =
        |line: &str| line.split(':').next().is_some_and(|it| !it.is_empty() && path.ends_with(it));
    path.starts_with(skills.join(".hub"))
        || (path.starts_with(&skills) && bundled().lines().any(is_listed))
}
