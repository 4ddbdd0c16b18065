//! How far a long batch has come, on a terminal.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const TEMPLATE: &str = "[{bar:30}] {pos}/{len}, {eta} left";
/// A shorter run is over before a bar would help.
const DELAY: Duration = Duration::from_millis(500);

/// It draws nothing unless standard error is a terminal, and is cleared when it is dropped.
pub struct BatchProgress {
    bar: ProgressBar,
    done: u64,
    shares_the_screen: bool,
}

impl BatchProgress {
    pub fn of(total: usize) -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is fixed");
        let bar = ProgressBar::new(total as u64).with_style(style.progress_chars("=> "));
        let bar = bar.with_finish(ProgressFinish::AndClear);
        Self { bar, done: 0, shares_the_screen: io::stdout().is_terminal() }
    }

    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), done: 0, shares_the_screen: false }
    }

    /// Counts one item, with the bar out of the way of what `print` prints.
    pub fn step<T>(&mut self, print: impl FnOnce() -> T) -> T {
        self.done += 1;
        if self.bar.elapsed() < DELAY {
            return print();
        }
        self.bar.set_position(self.done);
        if self.shares_the_screen { self.bar.suspend(print) } else { print() }
    }
}
