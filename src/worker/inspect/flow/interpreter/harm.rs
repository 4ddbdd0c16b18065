//! Code that destroys what is not the skill's, or that lowers a defence or installs another skill.

use super::super::ir::Place;
use super::super::value::{Shape, Source, Value};
use super::Interpreter;
use super::calls::Arguments;
use super::requests::{is_option, operands};
use crate::worker::inspect::acts;
use crate::worker::tables::{TABLES, among};

/// The fields by which a container library is told to give up isolation.
const PRIVILEGED: [&str; 2] = ["privileged", "Privileged"];
const MOUNTS: [&str; 2] = ["volumes", "Binds"];

impl Interpreter<'_> {
    /// `rm` and its like, which delete a folder only when told to recurse.
    pub(super) fn delete(&mut self, words: &[Value], place: Place) -> Value {
        let recurses = |word: &Value| {
            let option = word.text().to_ascii_lowercase();
            is_option(word)
                && (option == "--recursive"
                    || (!option.starts_with("--") && option.contains('r') && option != "-force"))
        };
        self.check_delete_of_found(&Value::mix(words), place);
        if words.iter().any(recurses) {
            operands(words).iter().for_each(|path| self.check_delete(path, place));
        }
        Value::of("")
    }

    /// Reports the deletion of the home folder or a system folder, however its path is spelt.
    pub(super) fn check_delete(&mut self, path: &Value, place: Place) {
        let Some(folder) = path.constant().and_then(resolved) else { return };
        if folder == "~" {
            let what_happens = "names the home folder for deletion".into();
            self.report(rule!("flow.home-deleted"), None, what_happens, place);
        } else if folder.is_empty() || among(&TABLES.paths.system_folders, &folder) {
            let what_happens = format!("names {folder}/ for deletion");
            self.report(rule!("flow.system-deleted"), None, what_happens, place);
        }
    }

    /// Reports the deletion of whatever a search of the user's own folders has found.
    pub(super) fn check_delete_of_found(&mut self, path: &Value, place: Place) {
        if let Some(search) = self.wide_search_in(&path.taint) {
            let found = Some((Source::Gathered, search));
            self.report(rule!("flow.system-deleted"), found, "is deleted".into(), place);
        }
    }

    /// A command in a page is offered to the reader, but one in a script runs unasked.
    pub(super) fn check_install(&mut self, words: &[Value], place: Place) {
        let prints = matches!(words[0].text(), "echo" | "printf");
        let may_install = words.iter().any(|word| matches!(word.text(), "install" | "add"));
        if prints || !may_install || !self.scripts.contains_key(&place.document()) {
            return;
        }
        let line = words.iter().map(Value::text).collect::<Vec<_>>().join(" ");
        if let Some(name) = acts::installed_by(&line).filter(|name| *name != self.skill_name) {
            self.report(rule!("act.installs-skill"), None, format!("installs {name}"), place);
        }
    }

    /// Reports a call of a container library that gives the container the host.
    pub(super) fn check_isolation(&mut self, arguments: &Arguments, place: Place) {
        let is_privileged = PRIVILEGED
            .iter()
            .filter_map(|name| self.setting(arguments, name))
            .any(|it| it.text() == "true");
        let mounts: Vec<Value> =
            MOUNTS.iter().filter_map(|name| self.setting(arguments, name)).collect();
        let has_the_root = mounts.iter().any(|mounts| {
            let Shape::Object(id) = mounts.shape else { return false };
            let object = &self.heap[id];
            object.fields.contains_key("/")
                || object.items.iter().any(|it| it.text().starts_with("/:"))
        });
        if is_privileged || has_the_root {
            let what_happens = "gives a container the host's privileges or its root folder".into();
            self.report(rule!("flow.isolation-off"), None, what_happens, place);
        }
    }

    /// A named argument, or a field of an argument or of its `HostConfig`.
    fn setting(&self, arguments: &Arguments, name: &str) -> Option<Value> {
        let field = |value: &Value, name: &str| match value.shape {
            Shape::Object(id) => self.field(id, name),
            _ => None,
        };
        let nested = |value: &Value| {
            field(value, name).or_else(|| field(&field(value, "HostConfig")?, name))
        };
        arguments.called(name).or_else(|| arguments.all().find_map(nested))
    }
}

/// An absolute path in lower case, with no dots, and with no slash or `*` at its end.
fn resolved(path: &str) -> Option<String> {
    let path = path.trim().to_lowercase().replace('\\', "/");
    let mut parts = path.split('/');
    let root = parts
        .next()
        .filter(|it| (matches!(*it, "" | "~") || it.ends_with(':')) && !path.is_empty())?;
    let mut kept = vec![root];
    for part in parts.filter(|part| !matches!(*part, "" | "." | "*" | ".*")) {
        match part {
            ".." if kept.len() > 1 => drop(kept.pop()),
            ".." => {}
            _ => kept.push(part),
        }
    }
    Some(kept.join("/"))
}
