//! One scan, from the download to the review, and who pays for that. No skill is written to disk.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::providers::Providers;
use super::request::Target;
use super::scanners;
use super::store::{Store, today};
use super::summary::ScanSummary;
use crate::config::Config;
use crate::scanner::{Arrival, Inspection, ScanOptions, Scanner};
use crate::skill::{Entry, Escaped, MANIFEST_FILE, Node, Origin, Role, Scope, Snapshot};
use crate::sources::Sources;

/// After this, no further package is started.
const MAX_TIME: Duration = Duration::from_secs(15 * 60);
/// So that one repository cannot run up a user's bill.
const MAX_OWN_REVIEWS: usize = 25;

pub struct Service {
    /// Reviews on the operator's keys.
    pub scanner: Scanner,
    /// Makes one that reviews on a user's keys. It lives for one scan.
    config: Config,
    pub sources: Sources,
    pub providers: Providers,
    pub daily_reviews: u32,
    pub store: Store,
}

impl Service {
    pub fn new(config: Config) -> Result<Self> {
        let models = config.review_models()?;
        let state = scanners::state_folder(&config)?;
        Ok(Self {
            scanner: scanners::on_operators_keys(&config)?,
            sources: config.sources()?,
            providers: Providers::new(
                models.iter().map(|(role, it)| (*role, it.endpoint.as_str())),
            ),
            daily_reviews: config.settings.bot.daily_reviews,
            store: Store::open(state)?,
            config,
        })
    }

    pub fn scan(&self, user: &str, target: Target) -> ScanSummary {
        let mut summary = ScanSummary::default();
        if let Err(error) = self.scan_into(&mut summary, user, target) {
            summary.fault = Some(format!("{error:#}").into());
        }
        summary
    }

    /// How many of the day's reviews the user has left, in words.
    pub fn allowance(&self, user: &str) -> Result<String> {
        if !self.providers.has_reviewer() {
            return Ok("Offline checks only: this bot has no model.".into());
        }
        let left = self.reviews_left(user)?;
        let daily = self.daily_reviews;
        Ok(format!("Model reviews left today (UTC): {left} of {daily}."))
    }

    fn reviews_left(&self, user: &str) -> Result<u32> {
        Ok(self.daily_reviews.saturating_sub(self.store.reviews(user, today())?))
    }

    fn scan_into(&self, summary: &mut ScanSummary, user: &str, target: Target) -> Result<()> {
        let deadline = Instant::now() + MAX_TIME;
        let (origin, folders) = self.obtain(target)?;
        if let Origin::Fetched(listing) = &origin {
            summary.source = Some(listing.to_string().into());
        }
        let own = self.own_scanner(user)?;
        let mut own_reviews = 0..MAX_OWN_REVIEWS;
        let scanned = folders.into_iter().try_for_each(|folder| {
            let drop = Arrival { source: folder.name.clone(), snapshot: Ok(folder) };
            own.as_ref().unwrap_or(&self.scanner).scan(
                drop,
                origin.clone().into(),
                ScanOptions::of(Scope::Packages),
                |mut it| {
                    let is_settled = match own {
                        _ if !it.needs_review() => true,
                        Some(_) => own_reviews.next().map(|_| it.review()).transpose()?.is_some(),
                        None => self.review_from_allowance(user, &mut it)?,
                    };
                    summary.add(&it.report(), is_settled);
                    ensure!(
                        Instant::now() < deadline,
                        "it took too long; send the URL of one folder"
                    );
                    Ok(())
                },
            )
        });
        summary.footer = match own {
            Some(_) => "Model reviews run on your own key.".into(),
            None => self.allowance(user)?,
        };
        scanned
    }

    /// The files, and for a repository whose archive differs from its clone, both.
    fn obtain(&self, target: Target) -> Result<(Origin, Vec<Snapshot>)> {
        match target {
            Target::Pasted(text) => {
                let node = Node::File { bytes: text.into_bytes(), executable: false };
                let entries = vec![Entry { path: MANIFEST_FILE.into(), node }];
                let name = Escaped::new("pasted");
                Ok((Origin::Local, vec![Snapshot { name, is_folder: true, entries }]))
            }
            Target::GitHub(url) => {
                let found =
                    self.sources.fetch(url.as_str(), &self.scanner.unpacker(Scope::Packages))?;
                let archived = found.as_archived();
                let folders = [found.folder].into_iter().chain(archived).collect();
                Ok((Origin::Fetched(Box::new(found.listing)), folders))
            }
        }
    }

    /// Keys that leave out a juror get no jury, so they wait until the allowance is spent.
    fn own_scanner(&self, user: &str) -> Result<Option<Scanner>> {
        let keys = self.providers.assign(&self.store.keys(user)?);
        let is_used = self.providers.are_all_in(&keys)
            || (keys.contains_key(&Role::Reviewer) && self.reviews_left(user)? == 0);
        is_used.then(|| scanners::on_users_keys(&self.config, &keys)).transpose()
    }

    /// False if the user has no review left. One that costs the operator nothing is not counted.
    fn review_from_allowance(&self, user: &str, package: &mut Inspection) -> Result<bool> {
        let day = today();
        if !self.store.take_review(user, day, self.daily_reviews)? {
            return Ok(false);
        }
        package.review()?;
        if package.report().review.is_none_or(|review| review.usage.tokens() == 0) {
            self.store.return_review(user, day)?;
        }
        Ok(true)
    }
}
