//! What library functions and programs do, by name and in lower case.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::worker::tables::TABLES;
pub use crate::worker::tables::{Call, Encoding, Probe, Program};

pub fn of_call(name: &str) -> Option<Call> {
    static INDEX: LazyLock<HashMap<String, Call>> = LazyLock::new(|| {
        let rows = TABLES.calls.functions.iter();
        let names = rows.flat_map(|row| row.names.iter().map(|name| (name, row.effect)));
        names
            .flat_map(|(name, effect)| expand(name).into_iter().map(move |it| (it, effect)))
            .collect()
    });
    INDEX.get(name).copied()
}

/// What a method of this name does, whatever it is asked of.
pub fn of_any_method(name: &str) -> Option<Call> {
    of_call(&["*.", name].concat())
}

pub fn of_program(name: &str) -> Option<Program> {
    TABLES.programs.named(name)?.effect
}

pub fn of_variable(name: &str) -> Option<Probe> {
    match name {
        "HOSTNAME" | "HOST" | "COMPUTERNAME" | "USERDOMAIN" | "CI" | "GITHUB_ACTIONS" => {
            Some(Probe::Host)
        }
        "USER" | "USERNAME" | "LOGNAME" | "UID" | "EUID" => Some(Probe::User),
        "EPOCHSECONDS" => Some(Probe::Date),
        _ => None,
    }
}

/// `{a,b}.c` as `a.c` and `b.c`.
fn expand(name: &str) -> Vec<String> {
    let parts = name.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    let Some((head, (choices, tail))) = parts else { return vec![name.to_owned()] };
    choices.split(',').flat_map(|choice| expand(&[head, choice, tail].concat())).collect()
}
