//! What the firewall takes in: kinds of drop, encodings and limits.

mod drops;
mod limits;
mod saved_files;
