//! Scans a path through the library: `cargo run --example scan -- PATH [POLICY]`.

use std::env;
use std::error::Error;
use std::process::ExitCode;

use vault_skills::{Scanner, Verdict};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut scanner = Scanner::start()?;
    let mut arguments = env::args_os().skip(1);
    let path = arguments.next().ok_or("give the path to scan")?;
    if let Some(policy) = arguments.next() {
        scanner = scanner.with_policy(policy)?;
    }

    let reports = scanner.scan(path)?;
    for report in &reports {
        println!("{:?}: {}", report.verdict, report.source);
        for finding in report.findings.iter().filter(|finding| finding.stops) {
            println!("  {} in {}: {}", finding.rule, finding.file, finding.title);
        }
    }
    let passed = reports.iter().all(|report| report.verdict == Verdict::Passed);
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
