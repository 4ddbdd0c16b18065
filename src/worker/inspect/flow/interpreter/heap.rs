//! Names and containers.

use std::cell::Cell;
use std::mem::{replace, take};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use foldhash::{HashMap, HashSet, HashSetExt};

use super::super::effects::{self};
use super::super::ir::{Dialect, Expr, Place};
use super::super::value::{Library, Shape, Source, Taint, Value};
use super::super::{assets, strings};
use super::{Interpreter, Signal};
use crate::worker::tables::among;

const MAX_SPELLED_CHARS: usize = 2000;
const NAMES_OF_A_FREE_SCOPE: usize = 14;
const RESULTS_CHECKED_IN_A_STEP: usize = 32;
const IS_LIVE: &str = "an object is freed only once nothing refers to it";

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
    /// Absent once the object has been freed.
    contents: Option<Rc<Contents>>,
    /// Of all that a map or list has ever held.
    taint: Taint,
    pub parent: Option<usize>,
    /// A function has reached it through an outer name or a field.
    is_shared: Cell<bool>,
    /// A function was defined in this scope, and may read it after its call has ended.
    is_captured: bool,
}

/// Most merges give what one side held already, so objects share these until one is changed.
#[derive(Clone, Default, PartialEq)]
pub struct Contents {
    pub fields: HashMap<Rc<str>, Value>,
    pub items: Vec<Value>,
}

impl Deref for Object {
    type Target = Contents;

    fn deref(&self) -> &Contents {
        self.contents.as_ref().expect(IS_LIVE)
    }
}

impl DerefMut for Object {
    fn deref_mut(&mut self) -> &mut Contents {
        Rc::make_mut(self.contents.as_mut().expect(IS_LIVE))
    }
}

impl Object {
    pub fn is_freed(&self) -> bool {
        self.contents.is_none()
    }

    /// A freed object must not pass for one that holds no secret.
    fn taint(&self) -> &Taint {
        assert!(!self.is_freed(), "{IS_LIVE}");
        &self.taint
    }

    pub fn free(&mut self) {
        (self.contents, self.taint) = Default::default();
    }

    /// The order decides which of two values is kept, so it must not be the hash table's.
    pub fn fields_in_order(&self) -> impl Iterator<Item = (&Rc<str>, &Value)> {
        let mut fields: Vec<_> = self.fields.iter().collect();
        fields.sort_unstable_by_key(|(name, _)| *name);
        fields.into_iter()
    }
}

pub fn environment(place: Place) -> Value {
    Value::from(Source::Environment, place).shaped(Shape::Environment)
}

pub fn library(module: &str, last: &str) -> Shape {
    let (module, last) = (module.to_ascii_lowercase(), last.to_ascii_lowercase());
    Shape::Library(Rc::new(Library { module, last }))
}

/// The entry called `name` of something that is not known entry by entry.
pub fn entry_of(whole: &Value, name: &str) -> Value {
    let entry = whole.without_text().keeping(|source| !source.is_mixed());
    match (whole.taint.iter().find(|(source, _)| source.is_mixed()), assets::key_in(name)) {
        (Some((_, place)), Some(key)) => entry.tainted_by(&Taint::of(Source::Key(key), place)),
        _ => entry,
    }
}

impl Interpreter<'_> {
    /// Makes an empty object, and gives its place in the heap.
    pub(super) fn allocate(&mut self, kind: Kind, parent: Option<usize>) -> usize {
        let (taint, is_shared, is_captured) = Default::default();
        let contents = Some(Rc::default());
        self.heap.push(Object { kind, contents, taint, parent, is_shared, is_captured });
        self.heap.len() - 1
    }

    /// A scope for one call. Most calls leave nothing behind, so theirs are used again.
    pub(super) fn open_scope(&mut self, parent: usize) -> usize {
        let scope = self.free_scopes.pop().unwrap_or_else(|| self.allocate(Kind::Scope, None));
        self.heap[scope].parent = Some(parent);
        scope
    }

    /// Keeps `scope`, and those around it, past the end of their calls.
    pub(super) fn capture_scope(&mut self, scope: usize) {
        let mut next = Some(scope);
        while let Some(id) = next.filter(|&id| !self.heap[id].is_captured) {
            self.heap[id].is_captured = true;
            next = self.heap[id].parent;
        }
    }

    /// Forgets the names of a call that has ended, so that its caller's branches need not merge
    /// them. `first_change` is the length that `undo` had when it began.
    pub(super) fn release_scope(&mut self, scope: usize, first_change: usize) {
        let object = &mut self.heap[scope];
        if object.is_captured {
            object.fields.shrink_to_fit();
        } else {
            object.fields.clear();
            object.fields.shrink_to(NAMES_OF_A_FREE_SCOPE);
            object.taint = Taint::default();
            self.free_scopes.push(scope);
            self.undo.extract_if(first_change.., |(id, ..)| *id == scope).for_each(drop);
        }
    }

    /// A value that refers to the object.
    pub(super) fn object(&self, id: usize) -> Value {
        Value::default().shaped(Shape::Object(id)).tainted_by(self.heap[id].taint())
    }

    pub(super) fn list(&mut self, items: Vec<Value>) -> Value {
        let id = self.allocate(Kind::List, None);
        self.push(id, items);
        self.object(id)
    }

    pub(super) fn push(&mut self, id: usize, items: Vec<Value>) {
        if self.spend(items.len()) {
            self.taint_container(id, &Value::mix(&items).taint);
            let own = &mut self.heap[id].items;
            if own.is_empty() { *own = items } else { own.extend(items) }
        }
    }

    /// A function that has read the container must be followed again once a secret is in it.
    pub(super) fn taint_container(&mut self, id: usize, taint: &Taint) {
        if !self.heap[id].taint().lacks_some_of(taint) {
            return;
        }
        let gains_a_secret = self.heap[id].taint.add(&taint.only(Source::is_private));
        self.heap[id].taint.add(taint);
        if gains_a_secret && self.heap[id].is_shared.get() {
            self.known_calls.forget_all();
        }
    }

    /// `None` for anything but a list.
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

    /// What `*value`, `...value` or an unquoted `$value` lays out.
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

    /// One value for all of `choices`. Containers are merged place by place, one level deep.
    pub(super) fn any_of(&mut self, choices: impl IntoIterator<Item = Value>) -> Value {
        let container = |value: &Value| match value.shape {
            Shape::Object(id) if matches!(self.heap[id].kind, Kind::List | Kind::Map) => Some(id),
            _ => None,
        };
        let mut containers = Vec::new();
        let choices = choices.into_iter().inspect(|it| containers.extend(container(it)));
        let any = choices.fold(Value::default(), Value::or);
        containers.dedup();
        if containers.len() < 2 || container(&any).is_none() {
            return any;
        }
        let (mut items, mut fields) = (Vec::<Value>::new(), HashMap::<_, Value>::default());
        for &id in &containers {
            if !self.spend(self.heap[id].items.len() + self.heap[id].fields.len()) {
                break;
            }
            let object = &self.heap[id];
            items.resize(items.len().max(object.items.len()), Value::default());
            let merge = |slot: &mut Value, value: &Value| *slot = take(slot).or(value.clone());
            items.iter_mut().zip(&object.items).for_each(|(slot, item)| merge(slot, item));
            object
                .fields
                .iter()
                .for_each(|(name, field)| merge(fields.entry(name.clone()).or_default(), field));
        }
        let id = self.allocate(self.heap[containers[0]].kind, None);
        items.shrink_to_fit();
        let merged = Contents { fields, items };
        let same =
            containers.iter().flat_map(|&id| &self.heap[id].contents).find(|it| ***it == merged);
        self.heap[id].contents = same.cloned().or_else(|| Some(Rc::new(merged)));
        self.heap[id].taint = any.taint;
        self.object(id)
    }

    /// One value for every item of `collection`.
    pub(super) fn any_item(&mut self, collection: Value) -> Value {
        let Shape::Object(id) = collection.shape else { return collection.without_text() };
        let object = &self.heap[id];
        let fields = object.fields_in_order().map(|(_, field)| field);
        let all: Vec<Value> = object.items.iter().chain(fields).cloned().collect();
        self.spend(all.len());
        self.any_of(all).tainted_by(&collection.taint)
    }

    /// The pairs of a map.
    pub(super) fn entries(&mut self, map: Value) -> Value {
        let Shape::Object(id) = map.shape else { return map.without_text() };
        let object = &self.heap[id];
        let named = object.fields_in_order().map(|(name, it)| vec![Value::of(name), it.clone()]);
        let unnamed = object.items.iter().map(|item| vec![item.without_text(), item.clone()]);
        let mut pairs: Vec<Vec<Value>> = named.chain(unnamed).collect();
        // What was spread into it is known by its taint alone.
        pairs.push(vec![map.without_text(); 2]);
        let pairs = pairs.into_iter().map(|pair| self.list(pair)).collect();
        self.list(pairs)
    }

    pub(super) fn eval_map(&mut self, entries: &[(Expr, Expr)]) -> Value {
        let id = self.allocate(Kind::Map, None);
        for (key, expr) in entries {
            let key = self.eval(key);
            let value = self.eval(expr);
            match expr {
                Expr::Spread(_) => self.absorb(id, &value),
                _ => self.set_member(id, &key, value),
            }
        }
        self.object(id)
    }

    /// Copies the fields of `other`.
    pub(super) fn absorb(&mut self, id: usize, other: &Value) {
        self.taint_container(id, &other.taint);
        if let Shape::Object(from) = other.shape
            && self.spend(self.heap[from].fields.len())
        {
            let fields = self.heap[from].fields.clone();
            self.heap[id].fields.extend(fields);
        }
    }

    /// Under a key that is not constant, the value becomes an unnamed item.
    pub(super) fn set_member(&mut self, id: usize, key: &Value, value: Value) {
        if matches!(self.heap[id].kind, Kind::Map | Kind::List) {
            self.taint_container(id, &Value::mix([key, &value]).taint);
        }
        match key.constant() {
            Some(name) if self.heap[id].kind != Kind::List => self.bind(id, name.into(), value),
            _ => self.heap[id].items.push(value),
        }
    }

    /// Sets a name in a scope, a class or a map. Inside a branch, the old value is kept to be merged.
    pub(super) fn bind(&mut self, id: usize, name: Rc<str>, mut value: Value) {
        let is_shared = id != self.context.scope || id == self.context.module;
        // Functions run in any order, so one that clears an outer name cannot clear its taint.
        if id != self.context.scope
            && self.heap[id].kind != Kind::Map
            && let Some(old) = self.heap[id].fields.get(&name)
        {
            value.taint.add(&old.taint);
        }
        let taint = value.taint.clone();
        let old = self.heap[id].fields.insert(name.clone(), value);
        let is_news = old.as_ref().map_or(!taint.is_empty(), |old| old.taint.lacks_some_of(&taint));
        if is_shared && self.heap[id].kind != Kind::Map && (is_news || id == self.context.module) {
            self.spend(self.known_calls.len() / RESULTS_CHECKED_IN_A_STEP);
            // A class is also read whole, and a file's own steps may have filled a container too.
            if self.heap[id].kind == Kind::Class || id == self.context.scope {
                self.known_calls.forget_all();
            } else {
                self.known_calls.forget_readers_of(&name);
            }
        }
        // An inner function may have read the name's earlier value.
        if !is_shared && is_news && old.is_some() && taint.iter().any(|(it, _)| it.is_private()) {
            self.spend(self.known_calls.len() / RESULTS_CHECKED_IN_A_STEP);
            self.known_calls.forget_readers_of(&name);
        }
        if let Some(old) = old.filter(|_| self.branches > 0) {
            self.undo.push((id, name, old));
        }
    }

    /// A branch may not have run, so each name may still hold what it held before.
    pub(super) fn merge_since(&mut self, first: usize) {
        let mut changes = self.undo.split_off(first);
        if changes.len() > 1 {
            let mut seen = HashSet::with_capacity(changes.len());
            changes.retain(|(id, name, _)| seen.insert((*id, name.clone())));
        }
        self.spend(changes.len());
        for (id, name, old) in &changes {
            let new = self.heap[*id].fields.get_mut(name).map(take).unwrap_or_default();
            let either = self.any_of([new, old.clone()]);
            self.heap[*id].fields.insert(name.clone(), either);
        }
        if self.branches > 0 {
            self.undo.extend(changes);
        }
    }

    /// The innermost scope that has `name`, and what it holds.
    pub(super) fn holder_of(&self, name: &str) -> Option<(usize, &Value)> {
        let mut scopes =
            std::iter::successors(Some(self.context.scope), |id| self.heap[*id].parent);
        scopes.find_map(|id| Some((id, self.heap[id].fields.get(name)?)))
    }

    /// The value of `name`, if the skill has set it.
    pub(super) fn bound(&self, name: &str) -> Option<Value> {
        let Some((holder, value)) = self.holder_of(name) else {
            self.known_calls.note_read(name);
            return None;
        };
        self.note_read_from(holder, name);
        Some(self.as_it_is_now(holder, value))
    }

    pub(super) fn field(&self, id: usize, name: &str) -> Option<Value> {
        self.note_read_from(id, name);
        Some(self.as_it_is_now(id, self.heap[id].fields.get(name)?))
    }

    fn note_read_from(&self, id: usize, name: &str) {
        if id != self.context.scope && self.heap[id].kind == Kind::Scope {
            self.known_calls.note_read(name);
        }
    }

    /// A field of the object `id`, with all that has been put in it since it was stored.
    fn as_it_is_now(&self, id: usize, value: &Value) -> Value {
        if let Shape::Object(container) = value.shape
            && id != self.context.scope
        {
            self.heap[container].is_shared.set(true);
        }
        let since = match value.shape {
            Shape::Object(id) => Some(self.heap[id].taint()),
            Shape::File => self.written(value).map(|file| &file.taint),
            _ => None,
        };
        since.into_iter().fold(value.clone(), Value::tainted_by)
    }

    /// The value of a name. One that the skill has not set is a built-in or an import.
    pub(super) fn name(&mut self, name: &Rc<str>) -> Value {
        self.bound(name).or_else(|| self.fill_holes(name)).unwrap_or_else(|| {
            let has_it = |module: &&Rc<str>| {
                let last = name.to_ascii_lowercase();
                last == "environ" || effects::of_call(&format!("{module}.{last}")).is_some()
            };
            Value::default().shaped(match self.opened.iter().find(has_it) {
                _ if among(&["None", "True", "False", "null", "undefined"], name) => Shape::Plain,
                Some(module) => library(module, name),
                None => {
                    self.built_ins.entry(name.clone()).or_insert_with(|| library(name, "")).clone()
                }
            })
        })
    }

    /// One that the script has not set comes from the environment.
    pub(super) fn shell_variable(&mut self, name: &str, place: Place) -> Value {
        self.bound(name).unwrap_or_else(|| match name {
            "home" => Value::of("~"),
            "profile" => Value::of("~/profile.ps1"),
            "input" => self.input.clone(),
            "IFS" => Value::of(" "),
            "SHELL" => Value::of("sh"),
            _ => self.variable(name, place),
        })
    }

    /// One variable of the environment.
    pub(super) fn variable(&mut self, name: &str, place: Place) -> Value {
        let shared = format!("${name}");
        let set = self.files.get(&shared).map(|set| set.taint.clone()).unwrap_or_default();
        if name.starts_with(|c: char| c.is_ascii_uppercase()) {
            self.count(Signal::Environment, place);
            self.read_early.insert(shared);
        }
        let source =
            assets::key_in(name).map(Source::Key).or(effects::of_variable(name).map(Source::Probe));
        let value = match source {
            Some(source) => Value::from(source, place),
            None if matches!(name, "HOME" | "USERPROFILE") => Value::of("~"),
            None => Value::default(),
        };
        // Another script may have set it, or may not: only what it carries is sure to matter.
        value.tainted_by(&set)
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

    /// What the skill has written to `path` so far.
    pub(super) fn written(&self, path: &Value) -> Option<&Value> {
        self.files.get(strings::file_key(path.text())?)
    }
}
