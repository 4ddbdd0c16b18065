//! The commands that inspect a skill, and the rules and reports that they share.

mod commands;
mod eval;
mod publishers;
mod rules;
mod standing;
mod triage;
