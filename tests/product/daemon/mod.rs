//! The daemon and its workers in ordinary operation. `faults` has the rest.

mod fork_server;
mod watch;
