//! `add`, `sync` and `outdated`, against a stand-in for every source.

mod adding;
mod aliases;
mod approving;
mod importing;
mod sites;
mod syncing;
mod waiting;

use crate::common::team::Team;

const FIRST: &str = "Sort the tasks.";
const SECOND: &str = "Sort the tasks by their date.";
const THIRD: &str = "Sort the tasks by their owner.";

/// A team that has added `tasks` and `notes` from `ann/kit`.
fn following() -> Team {
    let team = Team::new();
    team.publish(&[("notes", "Tidy the notes."), ("tasks", FIRST)]);
    team.run("add ann/kit").expect(0);
    team
}

fn update_tasks(team: &Team, body: &str) -> String {
    team.publish(&[("notes", "Tidy the notes."), ("tasks", body)])
}
