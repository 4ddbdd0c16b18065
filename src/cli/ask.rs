//! Questions for the person at the keyboard.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::report::colour;

/// The answer without its spaces. `None` once the input has ended.
pub fn line(question: &str) -> Result<Option<String>> {
    write!(io::stdout(), "{} ", colour::bold(question)).and_then(|()| io::stdout().flush())?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer).context("cannot read the answer")? == 0 {
        return writeln!(io::stdout()).map(|()| None).map_err(Into::into);
    }
    Ok(Some(answer.trim().into()))
}

/// Anything but a yes is a no.
pub fn yes_or_no(question: &str) -> Result<bool> {
    let answer = line(&format!("{question} [y/N]"))?.unwrap_or_default().to_lowercase();
    Ok(answer == "y" || answer == "yes")
}
