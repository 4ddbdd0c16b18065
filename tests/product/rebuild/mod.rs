//! The rebuild through `cdr`: what it says, and what comes out.

mod shown;
mod working;
