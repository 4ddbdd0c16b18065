//! Lines about what agents load.

use std::path::Path;

use super::{colour, text};
use crate::agents::setup::{Fate, Stopped};
use crate::agents::{Item, Kind, Surroundings};
use crate::scanner::policy::Verdict;
use crate::skill::Escaped;

/// From the home folder, where that is shorter.
pub fn path(path: &Path, here: &Surroundings) -> Escaped {
    Escaped::path(
        &path.strip_prefix(&here.home).map_or(path.into(), |rest| Path::new("~").join(rest)),
    )
}

pub fn headline(verdict: Verdict, item: &Item, here: &Surroundings) -> String {
    let kind = if item.kind == Kind::Skill {
        String::new()
    } else {
        format!("{}, ", <&str>::from(item.kind))
    };
    let verdict = colour::by_meaning(format!("{:<9}", verdict.as_str()));
    format!("{verdict}  {}  ({kind}{})", Escaped::new(&item.name), path(&item.path, here))
}

pub fn describe_stopped(
    Stopped { item, verdict, rules, fate }: &Stopped,
    here: &Surroundings,
) -> String {
    let fate = match fate {
        Fate::SwitchedOff { .. } => "switched off",
        Fate::MovedAside => "moved to quarantine",
        Fate::StillThere => "STILL IN REACH",
    };
    format!("{}  {fate}: {}", headline(*verdict, item, here), text::list(rules))
}
