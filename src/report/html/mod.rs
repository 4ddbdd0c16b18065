//! One self-contained page about a vault or a scan.

mod history;
pub mod of_scan;
pub mod of_vault;
mod page;
mod row;
mod source;
mod timeline;
