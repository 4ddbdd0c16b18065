//! What is going wrong in the daemon now, for `status`, `health` and `doctor`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::skill::Escaped;

/// A thousand drops that wait for one model have one trouble between them.
const MAX_LISTED: usize = 5;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Trouble {
    /// If not, it needs the operator, but other drops still get through.
    pub stops_work: bool,
    pub cause: Escaped,
}

/// The part of the daemon that has it. Each clears its own once it succeeds again.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Vault,
    Volume,
    Recheck,
    Drop(OsString),
    /// By its reference.
    Push(String),
}

#[derive(Default)]
pub struct Troubles(Mutex<BTreeMap<Part, Trouble>>);

impl Trouble {
    pub fn stopping(cause: impl Into<Escaped>) -> Self {
        Self { stops_work: true, cause: cause.into() }
    }

    pub fn lesser(cause: impl Into<Escaped>) -> Self {
        Self { stops_work: false, cause: cause.into() }
    }
}

impl Troubles {
    pub fn set(&self, part: Part, trouble: Option<Trouble>) {
        match trouble {
            Some(trouble) => self.all().insert(part, trouble),
            None => self.all().remove(&part),
        };
    }

    /// The worst first.
    pub fn list(&self) -> Vec<Trouble> {
        let all = self.all();
        let mut listed: Vec<Trouble> = Vec::new();
        for stops_work in [true, false] {
            for trouble in all.values().filter(|it| it.stops_work == stops_work) {
                if listed.len() < MAX_LISTED && !listed.contains(trouble) {
                    listed.push(trouble.clone());
                }
            }
        }
        listed
    }

    fn all(&self) -> MutexGuard<'_, BTreeMap<Part, Trouble>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
