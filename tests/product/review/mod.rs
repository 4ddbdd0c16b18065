//! Model review through the real binary, against scripted servers.

mod clearing;
mod commands;
#[cfg(feature = "fast-path")]
mod fast_path;
mod faults;
mod hostile;
mod protocol;
mod reworded;
mod services;
#[cfg(not(feature = "fast-path"))]
mod without_fast_path;
