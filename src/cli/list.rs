//! `add`, `sync` and `outdated`: the commands on a list of skills.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{GlobalArgs, ListArgs, ModelArgs, RegistryArgs, VaultArgs, skill_name};
use crate::config::Config;
use crate::firewall::Firewall;
use crate::list::{self, Addition, List, Outcome, Syncer, Updates};
use crate::report::list::ListPrinter;
use crate::skill::SkillName;

#[derive(clap::Args)]
pub struct AddArgs {
    /// What `fetch` takes; the https URL of an archive, or of a site with a well-known index; or a path
    #[arg(required_unless_present = "from")]
    source: Option<String>,
    /// Take only this skill or plugin. May be given more than once [default: all that it has today]
    #[arg(long, value_name = "NAME", value_parser = skill_name)]
    skill: Vec<SkillName>,
    /// Keep the skill under this name, beside another of its own
    #[arg(long, value_name = "NAME", value_parser = skill_name)]
    alias: Option<SkillName>,
    /// Add what `npx skills` has installed: its skills-lock.json or .skill-lock.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["source", "skill", "alias"])]
    from: Option<PathBuf>,
    #[command(flatten)]
    certifying: Certifying,
}

#[derive(clap::Args)]
pub struct SyncArgs {
    /// Install exactly what the lock has, or fail. It takes no update, and leaves the lock as it is
    #[arg(long, conflicts_with = "now")]
    locked: bool,
    #[command(flatten)]
    certifying: Certifying,
}

#[derive(clap::Args)]
struct Certifying {
    /// Take an update without the wait
    #[arg(long)]
    now: bool,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct Common {
    #[command(flatten)]
    list: ListArgs,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    registries: RegistryArgs,
}

pub fn add(args: &AddArgs, global: &GlobalArgs) -> Result<bool> {
    let config = args.certifying.load(global)?;
    let list = List::read_or_start(&args.certifying.common.list.list)?;
    let typed = args.source.iter().map(|source| Addition {
        source: source.clone(),
        skills: args.skill.clone(),
        alias: args.alias.clone(),
    });
    let (additions, refused) = match &args.from {
        Some(file) => list::read_installers_lock(file)?,
        None => (typed.collect(), Vec::new()),
    };
    let add_all = |mut sync: Syncer| additions.iter().try_for_each(|it| sync.add(it));
    args.certifying.run(&config, &list, args.certifying.updates(), refused, add_all)
}

pub fn sync(args: &SyncArgs, global: &GlobalArgs) -> Result<bool> {
    let config = args.certifying.load(global)?;
    let list = List::read(&args.certifying.common.list.list)?;
    let updates = if args.locked { Updates::None } else { args.certifying.updates() };
    args.certifying.run(&config, &list, updates, Vec::new(), |sync| sync.run())
}

pub fn outdated(args: &Common, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[&args.vault, &args.registries])?;
    let list = List::read(&args.list.list)?;
    let scanner = config.scanner_for_unpacking()?;
    // The vault only tells when an update is due, and a checkout in CI has none.
    let vault = config.existing_layout().ok().map(|_| config.reader()).transpose()?;
    let mut printer = ListPrinter::new(args.json);
    list::outdated(&list, &config.upstream(&scanner), vault.as_ref(), &mut |it| printer.print(it))?;
    printer.finish()
}

impl Certifying {
    fn load(&self, global: &GlobalArgs) -> Result<Config> {
        global.load(&[&self.common.vault, &self.model, &self.common.registries])
    }

    fn updates(&self) -> Updates {
        if self.now { Updates::Now } else { Updates::AfterTheWait }
    }

    fn run(
        &self,
        config: &Config,
        list: &List,
        updates: Updates,
        so_far: Vec<Outcome>,
        work: impl FnOnce(Syncer) -> Result<()>,
    ) -> Result<bool> {
        let layout = config.layout()?;
        let firewall = Firewall::open(config.scanner_for_certifying(&layout)?, layout)?;
        config.save_unless_a_daemon_runs(firewall.vault())?;
        let upstream = config.upstream(firewall.scanner());
        let mut printer = ListPrinter::new(self.common.json);
        so_far.into_iter().try_for_each(|it| printer.print(it))?;
        work(Syncer::new(&firewall, &upstream, list, updates, &mut |it| printer.print(it))?)?;
        printer.finish()
    }
}
