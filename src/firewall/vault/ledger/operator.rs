//! Who is behind a command, which is often not the account that it runs as.

use std::sync::OnceLock;
use std::{env, fmt, fs};

use nix::unistd::{Uid, User, geteuid};
use serde::{Deserialize, Serialize};

use crate::skill::Escaped;

/// Like the user id, it holds for the whole process.
static CLAIM: OnceLock<Escaped> = OnceLock::new();

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Operator {
    /// The person, as well as can be told. Absent for what the daemon did by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<Escaped>,
    /// What the command ran as, if that is another name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<Escaped>,
    /// The name given with `--as`, which nothing has checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claimed: Option<Escaped>,
}

pub fn claim_to_be(name: &str) {
    CLAIM.get_or_init(|| name.into());
}

pub(in crate::firewall::vault) fn user_name(user: Uid) -> String {
    User::from_uid(user).ok().flatten().map_or_else(|| format!("uid {user}"), |user| user.name)
}

impl Operator {
    /// A claim never hides what the system can tell.
    pub(super) fn of_this_process() -> Self {
        let account = Escaped::from(user_name(geteuid()));
        let known = logged_in().or_else(elevated).map(Escaped::from).filter(|it| *it != account);
        let claimed = CLAIM.get().filter(|claim| Some(*claim) != known.as_ref()).cloned();
        let operator = known.or(claimed.clone()).unwrap_or(account.clone());
        Self {
            account: (account != operator).then_some(account),
            operator: Some(operator),
            claimed,
        }
    }
}

/// The kernel remembers who logged in, through any number of `sudo` and `su`.
fn logged_in() -> Option<String> {
    let uid: u32 = fs::read_to_string("/proc/self/loginuid").ok()?.trim().parse().ok()?;
    let is_another = ![0, u32::MAX, geteuid().as_raw()].contains(&uid);
    is_another.then(|| user_name(Uid::from_raw(uid)))
}

fn elevated() -> Option<String> {
    ["SUDO_USER", "DOAS_USER"]
        .iter()
        .find_map(|name| env::var(name).ok().filter(|it| !it.is_empty()))
}

/// Empty for the daemon.
impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(operator) = &self.operator else { return Ok(()) };
        let claim = self.claimed.as_ref().map(|claimed| match claimed == operator {
            true => "claimed".to_owned(),
            false => format!("claiming to be {claimed}"),
        });
        let account = self.account.as_ref().map(|account| format!("as {account}"));
        match claim.into_iter().chain(account).collect::<Vec<_>>().as_slice() {
            [] => write!(f, "{operator}"),
            notes => write!(f, "{operator} ({})", notes.join(", ")),
        }
    }
}
