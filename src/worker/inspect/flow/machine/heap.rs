//! Names, members and containers.

use std::collections::{BTreeMap, HashSet};
use std::mem::replace;
use std::rc::Rc;

use super::super::effects::{self, Probe, among};
use super::super::form::{Dialect, Expr, Place};
use super::super::value::{Marks, Shape, Source, Value};
use super::super::{assets, strings};
use super::{Count, Machine};

/// Names for all that a wrapper holds, as against one entry of it.
const WRAPPER_FIELDS: &str = "stdout output text content data body buffer parsed value name key";
const GLOBAL_OBJECTS: &str = "globalthis global window self builtins __builtins__";
const MAX_SPELLED_CHARS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Scope,
    /// It stands for all of its instances too.
    Class,
    Map,
    List,
}

pub struct Object {
    pub kind: Kind,
    pub fields: BTreeMap<Rc<str>, Value>,
    pub items: Vec<Value>,
    /// Of all that a map or list has ever held.
    pub marks: Marks,
    pub parent: Option<usize>,
}

pub fn environment(place: Place) -> Value {
    Value::from(Source::Environment, place).shaped(Shape::Environment)
}

pub fn library(module: &str, last: &str) -> Shape {
    Shape::Library(module.to_ascii_lowercase().into(), last.to_ascii_lowercase().into())
}

/// The entry called `name` of something that is not known entry by entry.
pub fn entry_of(whole: &Value, name: &str) -> Value {
    let entry = whole.blurred().keeping(|source| !source.is_mixed());
    match (whole.marks.iter().find(|(source, _)| source.is_mixed()), assets::key_in(name)) {
        (Some((_, place)), Some(key)) => entry.marked(&Marks::of(Source::Key(key), place)),
        _ => entry,
    }
}

impl Machine<'_> {
    pub(super) fn allocate(&mut self, kind: Kind, parent: Option<usize>) -> usize {
        let (fields, items, marks) = Default::default();
        self.heap.push(Object { kind, fields, items, marks, parent });
        self.heap.len() - 1
    }

    pub(super) fn object(&self, id: usize) -> Value {
        Value::default().shaped(Shape::Object(id)).marked(&self.heap[id].marks)
    }

    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        let id = self.allocate(Kind::List, None);
        self.push(id, items);
        self.object(id)
    }

    pub(super) fn push(&mut self, id: usize, items: Vec<Value>) {
        if self.spend(items.len()) {
            self.heap[id].marks.add(&Value::mix(&items).marks);
            self.heap[id].items.extend(items);
        }
    }

    pub(super) fn items(&mut self, value: &Value) -> Option<Vec<Value>> {
        let Shape::Object(id) = value.shape else { return None };
        (self.is_list(value) && self.spend(self.heap[id].items.len() / 4))
            .then(|| self.heap[id].items.clone())
    }

    /// The items of a list, or the characters of a constant.
    pub(super) fn sequence(&mut self, value: &Value) -> Option<Vec<Value>> {
        match value.constant().filter(|text| text.len() <= MAX_SPELLED_CHARS) {
            Some(text) if value.shape == Shape::Plain && self.spend(text.len()) => {
                Some(text.chars().map(|c| value.with_text(c.encode_utf8(&mut [0; 4]))).collect())
            }
            _ => self.items(value),
        }
    }

    pub(super) fn spread(&mut self, value: Value) -> Vec<Value> {
        let dialect = self.context.dialect;
        let spread = match dialect {
            Dialect::Bash if value.text.is_some() && self.spend(value.text().len() / 8) => {
                Some(value.text().split_whitespace().map(|word| value.with_text(word)).collect())
            }
            Dialect::PowerShell => self.items(&value),
            _ => self.sequence(&value),
        };
        spread.unwrap_or_else(|| vec![value])
    }

    /// One value for every item of `collection`.
    pub(super) fn any_item(&mut self, collection: Value) -> Value {
        match collection.shape {
            Shape::Object(id)
                if self.spend(self.heap[id].items.len() + self.heap[id].fields.len()) =>
            {
                let Object { items, fields, marks, .. } = &self.heap[id];
                items
                    .iter()
                    .chain(fields.values())
                    .cloned()
                    .fold(Value::default(), Value::or)
                    .marked(marks)
            }
            _ => collection.blurred(),
        }
    }

    pub(super) fn eval_map(&mut self, entries: &[(Expr, Expr)]) -> Value {
        let id = self.allocate(Kind::Map, None);
        for (key, expr) in entries {
            let (key, value) = (self.eval(key), self.eval(expr));
            match expr {
                Expr::Spread(_) => self.absorb(id, &value),
                _ => self.set_member(id, &key, value),
            }
        }
        self.object(id)
    }

    /// Copies the fields of `other`.
    pub(super) fn absorb(&mut self, id: usize, other: &Value) {
        self.heap[id].marks.add(&other.marks);
        if let Shape::Object(from) = other.shape
            && self.spend(self.heap[from].fields.len())
        {
            let fields = self.heap[from].fields.clone();
            self.heap[id].fields.extend(fields);
        }
    }

    pub(super) fn set_member(&mut self, id: usize, key: &Value, value: Value) {
        if matches!(self.heap[id].kind, Kind::Map | Kind::List) {
            self.heap[id].marks.add(&Value::mix([key, &value]).marks);
        }
        match key.constant() {
            Some(name) if self.heap[id].kind != Kind::List => self.bind(id, name.into(), value),
            _ => self.heap[id].items.push(value),
        }
    }

    pub(super) fn bind(&mut self, id: usize, name: Rc<str>, value: Value) {
        let is_shared = id != self.context.scope || id == self.context.module;
        let marks = value.marks.clone();
        let old = self.heap[id].fields.insert(name.clone(), value);
        let is_news = old.as_ref().map(|old| old.marks.clone()).unwrap_or_default().add(&marks);
        if is_shared && self.heap[id].kind != Kind::Map && (is_news || id == self.context.module) {
            self.forget_results();
        }
        if let Some(old) = old.filter(|_| self.branches > 0) {
            self.undo.push((id, name, old));
        }
    }

    /// A branch may not have run, so each name may still hold what it held before.
    pub(super) fn merge_since(&mut self, first: usize) {
        let mut changes = self.undo.split_off(first);
        let mut seen = HashSet::new();
        changes.retain(|(id, name, _)| seen.insert((*id, name.clone())));
        self.spend(changes.len());
        for (id, name, old) in &changes {
            if let Some(value) = self.heap[*id].fields.get_mut(name) {
                *value = std::mem::take(value).or(old.clone());
            }
        }
        if self.branches > 0 {
            self.undo.extend(changes);
        }
    }

    fn holder_of(&self, name: &str) -> Option<usize> {
        let mut scopes =
            std::iter::successors(Some(self.context.scope), |id| self.heap[*id].parent);
        scopes.find(|id| self.heap[*id].fields.contains_key(name))
    }

    pub(super) fn bound(&self, name: &str) -> Option<Value> {
        self.field(self.holder_of(name)?, name)
    }

    /// With all that has been put in it since it was stored.
    pub(super) fn field(&self, id: usize, name: &str) -> Option<Value> {
        let value = self.heap[id].fields.get(name)?.clone();
        let since = match value.shape {
            Shape::Object(id) => Some(&self.heap[id].marks),
            Shape::File => self.written(&value).map(|file| &file.marks),
            _ => None,
        };
        Some(value.marked(since.unwrap_or(&Marks::default())))
    }

    pub(super) fn name(&mut self, name: &str) -> Value {
        self.bound(name).or_else(|| self.fill_holes(name)).unwrap_or_else(|| {
            let last = name.to_ascii_lowercase();
            let has_it = |module: &&Rc<str>| {
                last == "environ" || effects::of_call(&format!("{module}.{last}")).is_some()
            };
            match self.opened.iter().find(has_it) {
                _ if among("None True False null undefined", name) => Value::default(),
                Some(module) => Value::default().shaped(library(module, name)),
                None => Value::default().shaped(library(name, "")),
            }
        })
    }

    pub(super) fn shell_variable(&mut self, name: &str, place: Place) -> Value {
        self.bound(name).unwrap_or_else(|| match name {
            "home" => Value::of("~"),
            "profile" => Value::of("~/profile.ps1"),
            "IFS" => Value::of(" "),
            "SHELL" => Value::of("sh"),
            _ => self.variable(name, place),
        })
    }

    /// One variable of the environment.
    pub(super) fn variable(&mut self, name: &str, place: Place) -> Value {
        if name.starts_with(|c: char| c.is_ascii_uppercase()) {
            self.count(Count::Environment, place);
        }
        let source =
            assets::key_in(name).map(Source::Key).or(effects::of_variable(name).map(Source::Probe));
        let value = match source {
            Some(source) => Value::from(source, place),
            None if matches!(name, "HOME" | "USERPROFILE") => Value::of("~"),
            None => Value::default(),
        };
        // Another script may have set it, or may not: only what it carries is sure to matter.
        value.marked(&self.variables.get(name).map(|set| set.marks.clone()).unwrap_or_default())
    }

    pub(super) fn eval_member(&mut self, [owner, key]: &[Expr; 2], place: Place) -> Value {
        let (owner, key) = (self.eval(owner), self.eval(key));
        self.member(owner, &key, place)
    }

    pub(super) fn member(&mut self, owner: Value, key: &Value, place: Place) -> Value {
        let name = key.constant();
        match (&owner.shape, name) {
            (Shape::Environment, Some(name)) => self.variable(name, place),
            // A name that is not known gives one entry, unless it came from the whole.
            (Shape::Environment, None) => key.blurred(),
            (Shape::Library(module, last), Some(name)) => {
                self.of_library(&owner, module, last, name, place)
            }
            (Shape::Folder, Some(name)) => self.of_folder(&owner, name),
            (Shape::Object(id), Some(name)) if self.heap[*id].kind != Kind::List => {
                self.field(*id, name).unwrap_or_else(|| match name {
                    "default" => owner.clone(),
                    _ if self.heap[*id].fields.is_empty() || !self.heap[*id].items.is_empty() => {
                        entry_of(&owner, name)
                    }
                    _ => {
                        entry_of(&owner, name).keeping(|source| !matches!(source, Source::Store(_)))
                    }
                })
            }
            (_, Some("length" | "size" | "status" | "status_code" | "ok" | "returncode")) => {
                Value::default()
            }
            (Shape::File | Shape::Channel | Shape::Function(_), _) => owner,
            (_, Some(name)) if key.as_number().is_none() => {
                if among(WRAPPER_FIELDS, &name.to_ascii_lowercase()) {
                    owner.shaped(Shape::Plain)
                } else {
                    entry_of(&owner, name)
                }
            }
            _ => self.item(owner, key.as_number()),
        }
    }

    fn item(&mut self, owner: Value, index: Option<i64>) -> Value {
        let within = |length: usize| {
            let index = index?;
            let distance = usize::try_from(index.unsigned_abs()).ok()?;
            if index < 0 { length.checked_sub(distance) } else { Some(distance) }
        };
        let item = match (&owner.shape, owner.constant()) {
            (Shape::Object(id), _) => {
                let items = &self.heap[*id].items;
                within(items.len()).and_then(|index| items.get(index).cloned())
            }
            (_, Some(text)) => {
                within(text.len()).and_then(|at| Some(owner.with_text(text.get(at..=at)?)))
            }
            _ => None,
        };
        item.unwrap_or_else(|| self.any_item(owner))
    }

    fn of_library(
        &mut self,
        owner: &Value,
        module: &str,
        last: &str,
        name: &str,
        place: Place,
    ) -> Value {
        match (module, name.to_ascii_lowercase().as_str()) {
            ("os", "environ" | "environb") | ("process" | "bun" | "deno", "env") => {
                environment(place)
            }
            _ if last == "environ" => self.variable(name, place),
            ("os" | "path", "sep") => Value::of("/"),
            ("sys", "executable") => Value::of("python"),
            ("process", "execpath") => Value::of("node"),
            ("sys" | "process", "argv") => {
                self.script_arguments.iter().cloned().fold(Value::default(), Value::or)
            }
            ("sys" | "process", "stdin") => self.input.clone(),
            ("datetime", "now" | "utcnow" | "today") if self.context.dialect.is_shell() => {
                Value::from(Source::Probe(Probe::Date), place)
            }
            (_, "default" | "__dict__") => owner.clone(),
            _ if among(GLOBAL_OBJECTS, module) => Value::default().shaped(library(name, "")),
            _ => Value {
                text: owner.text.clone(),
                ..entry_of(owner, name).shaped(library(module, name))
            },
        }
    }

    pub(super) fn eval_assign(&mut self, [target, value]: &[Expr; 2], local: bool) -> Value {
        let value = self.eval(value);
        self.assign(target, value.clone(), local);
        value
    }

    pub(super) fn eval_append(&mut self, [target, more]: &[Expr; 2]) -> Value {
        let (old, more) = (self.eval(target), self.eval(more));
        match old.shape {
            Shape::Object(id) if self.is_list(&old) => {
                let more = self.items(&more).unwrap_or_else(|| vec![more]);
                self.push(id, more);
            }
            _ => {
                let sum = self.operate(old, '+', more);
                self.assign(target, sum, false);
            }
        }
        Value::default()
    }

    pub(super) fn assign(&mut self, target: &Expr, value: Value, local: bool) {
        match target {
            Expr::Name(name) | Expr::Variable(name, _) => {
                let holder = if local { Some(self.context.scope) } else { self.holder_of(name) };
                self.bind(holder.unwrap_or(self.context.module), name.clone(), value);
            }
            Expr::Member(parts, _) => self.assign_member(parts, value),
            Expr::List(targets) => {
                let items = self.items(&value).filter(|items| items.len() == targets.len());
                let any =
                    if items.is_some() { Value::default() } else { self.any_item(value.clone()) };
                // `mkstemp` gives two names for one file.
                let any = if value.shape == Shape::File { value } else { any };
                for (index, target) in targets.iter().enumerate() {
                    self.assign(
                        target,
                        items.as_ref().map_or(&any, |items| &items[index]).clone(),
                        local,
                    );
                }
            }
            Expr::Map(entries) => {
                for (key, target) in entries {
                    let key = self.eval(key);
                    let place =
                        value.marks.iter().next().map(|(_, place)| place).unwrap_or_default();
                    let part = match target {
                        Expr::Spread(_) => value.clone(),
                        _ => self.member(value.clone(), &key, place),
                    };
                    self.assign(target, part, local);
                }
            }
            Expr::Spread(inner) => match (&**inner, &value.shape) {
                (Expr::Unknown, Shape::Library(module, _))
                    if among("os subprocess base64 socket requests", module) =>
                {
                    self.opened.insert(module.clone());
                }
                (Expr::Unknown, _) => self.absorb(self.context.scope, &value),
                _ => self.assign(inner, value, local),
            },
            _ => {}
        }
    }

    fn assign_member(&mut self, [owner_expr, key]: &[Expr; 2], value: Value) {
        let (owner, key) = (self.eval(owner_expr), self.eval(key));
        match (&owner.shape, key.constant()) {
            (Shape::Environment, Some(name)) => drop(self.variables.insert(name.into(), value)),
            (Shape::Environment, None) => {}
            (Shape::Object(id), _) => {
                self.set_member(*id, &key, value.clone());
                self.mark_owners(owner_expr, &value.marks);
            }
            // What is given a field is a map from now on, whatever else it holds.
            (Shape::Plain, _) => {
                let id = self.allocate(Kind::Map, None);
                self.push(id, vec![owner]);
                self.set_member(id, &key, value);
                self.assign(owner_expr, self.object(id), false);
            }
            _ => self.assign(owner_expr, owner.marked(&value.marks), false),
        }
    }

    /// What goes into `a.b.c` is in `a` too.
    pub(super) fn mark_owners(&mut self, mut owner: &Expr, marks: &Marks) {
        while let Expr::Member(parts, _) = owner {
            owner = &parts[0];
        }
        if let Expr::Name(name) | Expr::Variable(name, _) = owner
            && let Some(Shape::Object(id)) = self.bound(name).map(|value| value.shape)
            && matches!(self.heap[id].kind, Kind::Map | Kind::List)
        {
            self.heap[id].marks.add(marks);
        }
    }

    pub(super) fn eval_class(&mut self, bases: &[Expr], body: &Expr) -> Value {
        let id = self.allocate(Kind::Class, Some(self.context.scope));
        for base in self.eval_all(bases) {
            self.absorb(id, &base);
        }
        let outer = replace(&mut self.context.scope, id);
        self.eval(body);
        self.context.scope = outer;
        self.object(id)
    }

    pub(super) fn written(&self, path: &Value) -> Option<&Value> {
        self.files.get(strings::file_key(path.text())?)
    }
}
