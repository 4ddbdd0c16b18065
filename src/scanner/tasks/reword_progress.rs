//! How far the rewording of a skill has come: a bar on a terminal, and log lines elsewhere.

use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::skill::SkillName;

/// The log gets a line at the start, and one for each such part that is done.
const LOGGED_PARTS: u64 = 10;
const TEMPLATE: &str = "rewording {prefix} [{bar:24}] {pos}/{len} passages, {elapsed}";

/// The daemon works on several skills at once, each with its own line.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// The bar is cleared when this is dropped.
#[derive(Default)]
pub struct RewordProgress {
    bar: Option<ProgressBar>,
    logged_part: Option<u64>,
}

impl RewordProgress {
    pub fn show(&mut self, skill: &SkillName, done: u32, total: u32) {
        if total == 0 || !tracing::enabled!(tracing::Level::INFO) {
            return;
        }
        let done = u64::from(done.min(total));
        let total = u64::from(total);
        if BARS.is_hidden() {
            let part = Some(done * LOGGED_PARTS / total);
            if part > self.logged_part {
                self.logged_part = part;
                tracing::info!(%skill, done, total, "rewording");
            }
        } else {
            self.bar.get_or_insert_with(|| bar(skill, total)).set_position(done);
        }
    }
}

fn bar(skill: &SkillName, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is fixed");
    let bar = BARS.add(ProgressBar::new(total)).with_style(style.progress_chars("=> "));
    let bar = bar.with_prefix(skill.to_string()).with_finish(ProgressFinish::AndClear);
    // A slow model leaves minutes between two steps.
    bar.enable_steady_tick(std::time::Duration::from_secs(1));
    bar
}
