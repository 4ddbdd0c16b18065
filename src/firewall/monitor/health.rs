//! Whether the daemon can do its job, and if not, why. `status`, `health` and `doctor` all ask here.

use std::fs;

use anyhow::Result;

use super::shown;
use super::status_file::DaemonStatus;
use crate::firewall::daemon::{self, Trouble};
use crate::firewall::vault::{DaemonState, Layout};
use crate::skill::Escaped;

pub struct Health {
    pub state: DaemonState,
    pub troubles: Vec<Trouble>,
}

impl Health {
    pub fn of(layout: &Layout) -> Result<Self> {
        let state = DaemonState::of(layout)?;
        let mut troubles: Vec<Trouble> =
            layout.obstacles().iter().map(|error| Trouble::stopping(shown(error))).collect();
        match state {
            DaemonState::Absent => troubles.extend(last_death(layout)),
            DaemonState::Stalled => troubles.push(Trouble::stopping(state.describe())),
            DaemonState::Watching => {}
        }
        if state != DaemonState::Absent {
            let reported = DaemonStatus::read(layout).ok().flatten();
            troubles.extend(reported.into_iter().flat_map(|status| status.troubles));
        }
        let inbound = fs::read_dir(layout.inbound()).into_iter().flatten().flatten();
        troubles.extend(inbound.filter(daemon::is_undeleted).take(1).map(|entry| {
            let path = Escaped::path(&entry.path());
            Trouble::lesser(format!("{path} is what is left of another user's drop; delete it"))
        }));
        troubles.dedup();
        Ok(Self { state, troubles })
    }

    /// A daemon is running, and drops get through.
    pub fn is_working(&self) -> bool {
        self.state == DaemonState::Watching && !self.troubles.iter().any(|it| it.stops_work)
    }
}

/// A daemon that is restarted again and again is mostly found absent.
fn last_death(layout: &Layout) -> Option<Trouble> {
    let has_work = daemon::drops_in(&layout.inbound()).is_ok_and(|drops| !drops.is_empty());
    (has_work && !daemon::marks(layout).is_empty()).then(|| {
        Trouble::stopping("the last daemon died with a drop in hand, perhaps for lack of memory")
    })
}
