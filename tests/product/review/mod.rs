//! Model review through the real binary, against scripted servers.

mod clearing;
mod commands;
mod fast_path;
mod faults;
mod hostile;
mod protocol;
