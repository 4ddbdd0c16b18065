//! Taking the skills that a list names out of a source that may have many more.

use super::Package;
use super::mend::Additions;
use super::split::{Contents, Rest, split};
use crate::sandbox::tasks::{Chosen, Wanted};
use crate::skill::{
    Delivery, Finding, LeftOut, LeftOutCause, Limits, SafePath, Scope, SkillName, Snapshot,
    is_a_plugin, is_manifest_folder,
};
use crate::worker::path::{file_name, folders_above};

pub fn choose(drop: Snapshot, wanted: &[Wanted], limits: &Limits) -> Result<Chosen, Finding> {
    let mut chosen = Chosen::default();
    let mut plugins = Vec::new();
    for unit in units(drop, limits, 0, &mut chosen.left_out)? {
        let name = name_of(&unit, limits);
        if chosen.offered.contains(&name) {
            chosen.left_out.push(LeftOut { path: unit.name, cause: LeftOutCause::Namesake });
            continue;
        }
        take(&unit, &name, wanted, &mut chosen);
        chosen.offered.push(name);
        let paths = unit.entries.iter().filter_map(|it| SafePath::from_bytes(&it.path).ok());
        if is_a_plugin(Vec::from_iter(paths).iter()) {
            plugins.push(unit);
        }
    }
    // A skill can also be had without the plugin around it.
    for mut plugin in plugins {
        if chosen.units.len() == wanted.len() {
            break;
        }
        plugin
            .entries
            .retain(|it| !folders_above(&it.name()).any(|it| is_manifest_folder(file_name(it))));
        for skill in units(plugin, limits, 0, &mut Vec::new()).unwrap_or_default() {
            take(&skill, &name_of(&skill, limits), wanted, &mut chosen);
        }
    }
    Ok(chosen)
}

/// One that does not open is among them, so that it gets its verdict if it is wanted.
fn units(
    drop: Snapshot,
    limits: &Limits,
    depth: usize,
    left_out: &mut Vec<LeftOut>,
) -> Result<Vec<Snapshot>, Finding> {
    let (contents, Rest { left_out: apart, .. }) = split(drop, limits, Scope::Units)?;
    left_out.extend(apart);
    let members = match contents {
        Contents::Skill(unit) | Contents::Other(unit) => return Ok(vec![unit]),
        Contents::Collection(members) => members,
    };
    let open = |member: Snapshot| match member.is_folder || depth + 1 >= limits.archive_depth {
        true => vec![member],
        false => {
            units(member.clone(), limits, depth + 1, left_out).unwrap_or_else(|_| vec![member])
        }
    };
    Ok(members.into_iter().flat_map(open).collect())
}

fn name_of(unit: &Snapshot, limits: &Limits) -> SkillName {
    let opened = split(unit.clone(), limits, Scope::OneUnit)
        .and_then(|(contents, _)| Package::open_mended(contents, limits, Delivery::Rebuilt));
    opened.map(|package| package.name).unwrap_or_else(|_| {
        let stem = file_name(unit.name.as_str()).split('.').next().unwrap_or_default();
        [stem, "skill"].into_iter().find_map(SkillName::slug).expect("the second is a name")
    })
}

fn take(unit: &Snapshot, own_name: &SkillName, wanted: &[Wanted], chosen: &mut Chosen) {
    for Wanted { name, .. } in wanted.iter().filter(|it| it.skill == *own_name) {
        if chosen.units.iter().all(|(taken, _)| taken != name) {
            let mut unit = unit.clone();
            if name != own_name && unit.is_folder {
                Additions::note_alias(&mut unit.entries, name);
            }
            chosen.units.push((name.clone(), unit));
        }
    }
}
