//! One running agent, and whether it may still list something that has been switched off.
//!
//! What it has yet to take notice of is a file each in `setup/sessions/<session>/`. While there is
//! one, no prompt goes to the model.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::journal::{Journal, folder_of};
use super::protect::{Fate, before_start};
use crate::agents::gate::Reply;
use crate::agents::{Agent, Judge, Surroundings};
use crate::durable;
use crate::skill::Digest;

const RESTART: &str = "restart";
/// An agent reads a changed file of settings after about a second, and tells a hook just before.
const LONGEST_WAIT: Duration = Duration::from_secs(15);
const TIME_TO_READ: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(25);
const REVIEW: &str = "Run `vault-skills quarantine review` to see the evidence and decide.";

pub struct Session<'a> {
    agent: &'a Agent,
    here: &'a Surroundings,
    judge: &'a Judge<'a>,
    /// Absent without `setup`.
    folder: Option<PathBuf>,
}

impl<'a> Session<'a> {
    pub fn new(agent: &'a Agent, here: &'a Surroundings, judge: &'a Judge, id: &str) -> Self {
        let vault = judge.vault.as_ref().filter(|vault| Journal::exists(vault));
        let name = Digest::of_parts([agent.name, id]).short();
        Self {
            agent,
            here,
            judge,
            folder: vault.map(|it| folder_of(it).join("sessions").join(name)),
        }
    }

    /// `source` is the hook's word for why it begins. A new process has read its settings afresh.
    pub fn begin(&self, source: Option<&str>) -> Result<()> {
        let is_new = matches!(source, Some("startup" | "resume"));
        let stale = self.folder.as_ref().filter(|folder| is_new && folder.exists());
        Ok(stale.map(|folder| durable::remove(folder)).transpose().map(drop)?)
    }

    /// Waits until the agent has taken notice. Gives a notice for the user, if anything was new.
    pub fn switch_off_what_is_stopped(&self) -> Result<Option<String>> {
        let (count, _) = self.protect()?;
        self.wait();
        Ok((count > 0).then(|| format!("vault-skills has switched off {count} of this agent's skills, commands or plugins. {REVIEW}")))
    }

    pub fn before_a_prompt(&self) -> Result<Reply> {
        let (count, is_any_still_there) = self.protect()?;
        let what = "a skill, command or plugin that it stopped";
        Ok(if is_any_still_there {
            let next = "Run `vault-skills scan` here to see which; then remove it, or approve it with `vault-skills quarantine review`.";
            Reply::block(&format!("held this prompt back: the agent would list {what}. {next}"))
        } else if !self.wait() {
            Reply::block(&format!(
                "has switched off {what}. Start the agent again to go on without it. {REVIEW}"
            ))
        } else if count > 0 {
            Reply::block(&format!("has switched off {what}. Send your prompt again. {REVIEW}"))
        } else {
            Reply::pass()
        })
    }

    /// For a file beside which the agent will find more skills.
    pub fn before_a_file(&self) -> Result<Reply> {
        let (_, is_any_still_there) = self.protect()?;
        Ok(if is_any_still_there || !self.wait() {
            Reply::block(
                "blocked this, since it would bring in a stopped skill of a folder above that file. The user can run `vault-skills scan` there.",
            )
        } else {
            Reply::pass()
        })
    }

    pub fn has_noticed(&self, file: &Path) {
        if let Some(folder) = &self.folder {
            let _if_it_was_awaited =
                fs::remove_file(folder.join(mark_of(file))).and_then(|()| fs::remove_dir(folder));
        }
    }

    /// How many items were newly put out of reach, and whether any could not be.
    fn protect(&self) -> Result<(usize, bool)> {
        let (mut count, mut is_any_still_there) = (0, false);
        for stopped in before_start(self.agent, self.here, self.judge)? {
            let marks = match stopped.fate {
                Fate::SwitchedOff { files, needs_restart: false } => {
                    files.iter().map(|it| mark_of(it)).collect()
                }
                Fate::SwitchedOff { .. } | Fate::MovedAside => vec![RESTART.to_owned()],
                Fate::StillThere => {
                    is_any_still_there = true;
                    continue;
                }
            };
            count += 1;
            if let Some(folder) = &self.folder {
                fs::create_dir_all(folder)?;
                marks.iter().try_for_each(|mark| fs::write(folder.join(mark), ""))?;
            }
        }
        Ok((count, is_any_still_there))
    }

    /// False if it has not taken notice, or cannot.
    fn wait(&self) -> bool {
        let is_behind = || {
            self.folder
                .as_ref()
                .is_some_and(|it| fs::read_dir(it).is_ok_and(|mut it| it.next().is_some()))
        };
        let needs_restart = self.folder.as_ref().is_some_and(|it| it.join(RESTART).exists());
        let start = Instant::now();
        if !is_behind() || needs_restart {
            return !needs_restart;
        }
        while is_behind() && start.elapsed() < LONGEST_WAIT {
            thread::sleep(POLL);
        }
        thread::sleep(TIME_TO_READ);
        !is_behind()
    }
}

fn mark_of(file: &Path) -> String {
    let real = file.canonicalize().unwrap_or_else(|_| file.into());
    Digest::of(real.as_os_str().as_encoded_bytes()).short()
}
