//! Reading a member, and assigning to a name, a member or a pattern.

use super::super::assets;
use super::super::effects::Probe;
use super::super::ir::{Expr, Place};
use super::super::value::{Shape, Source, Taint, Value};
use super::Interpreter;
use super::heap::{Kind, entry_of, environment, library};
use crate::worker::tables::{TABLES, among};

impl Interpreter<'_> {
    pub(super) fn eval_member(&mut self, [owner, key]: &[Expr; 2], place: Place) -> Value {
        let owner = self.eval(owner);
        let key = self.eval(key);
        self.member(owner, &key, place)
    }

    /// The value of `owner[key]` or `owner.key`.
    pub(super) fn member(&mut self, owner: Value, key: &Value, place: Place) -> Value {
        let name = key.constant();
        match (&owner.shape, name) {
            (Shape::Environment, Some(name)) => self.variable(name, place),
            // A name that is not known gives one entry, unless it came from the whole.
            (Shape::Environment, None) => key.without_text(),
            (Shape::Library(it), Some(name)) => {
                self.of_library(&owner, &it.module, &it.last, name, place)
            }
            (Shape::Folder, Some(name)) => self.of_folder(&owner, name),
            (Shape::Object(id), Some(name)) if self.heap[*id].kind != Kind::List => {
                self.field(*id, name).unwrap_or_else(|| match name {
                    "default" => owner.clone(),
                    _ if self.heap[*id].fields.is_empty() || !self.heap[*id].items.is_empty() => {
                        entry_of(&owner, name)
                    }
                    _ => entry_of(&owner, name)
                        .keeping(|source| !matches!(source, Source::SecretFile(_))),
                })
            }
            (_, Some("length" | "size" | "status" | "status_code" | "ok" | "returncode")) => {
                Value::default()
            }
            (Shape::File | Shape::Connection | Shape::Function(_), _) => owner,
            (_, Some(name)) if key.as_number().is_none() => {
                if TABLES.calls.wrapper_fields.iter().any(|it| it.eq_ignore_ascii_case(name)) {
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
            _ if assets::is_public_half(module, name) => Value::default(),
            (_, "default" | "__dict__") => owner.clone(),
            _ if among(&TABLES.calls.global_objects, module) => {
                Value::default().shaped(library(name, ""))
            }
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
        let old = self.eval(target);
        let more = self.eval(more);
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

    /// `target` is a name, a member, or a pattern that takes `value` apart.
    pub(super) fn assign(&mut self, target: &Expr, value: Value, local: bool) {
        match target {
            Expr::Name(name) | Expr::Variable(name, _) => {
                let outer = || self.holder_of(name).map(|(holder, _)| holder);
                let holder = if local { Some(self.context.scope) } else { outer() };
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
                        value.taint.iter().next().map(|(_, place)| place).unwrap_or_default();
                    let part = match target {
                        Expr::Spread(_) => value.clone(),
                        _ => self.member(value.clone(), &key, place),
                    };
                    self.assign(target, part, local);
                }
            }
            Expr::Spread(inner) => match (&**inner, &value.shape) {
                (Expr::Unknown, Shape::Library(it))
                    if among(&["os", "subprocess", "base64", "socket", "requests"], &it.module) =>
                {
                    self.opened.insert(it.module.as_str().into());
                }
                (Expr::Unknown, _) => self.absorb(self.context.scope, &value),
                _ => self.assign(inner, value, local),
            },
            _ => {}
        }
    }

    fn assign_member(&mut self, [owner_expr, key]: &[Expr; 2], value: Value) {
        let owner = self.eval(owner_expr);
        let key = self.eval(key);
        match (&owner.shape, key.constant()) {
            (Shape::Environment, Some(name)) => drop(self.files.insert(format!("${name}"), value)),
            (Shape::Environment, None) => {}
            (Shape::Object(id), _) => {
                self.set_member(*id, &key, value.clone());
                self.mark_owners(owner_expr, &value.taint);
            }
            // What is given a field is a map from now on, whatever else it holds.
            (Shape::Plain, _) => {
                let id = self.allocate(Kind::Map, None);
                self.push(id, vec![owner]);
                self.set_member(id, &key, value);
                self.assign(owner_expr, self.object(id), false);
            }
            _ => self.assign(owner_expr, owner.tainted_by(&value.taint), false),
        }
    }

    /// What goes into `a.b.c` is in `a` too.
    pub(super) fn mark_owners(&mut self, mut owner: &Expr, taint: &Taint) {
        while let Expr::Member(parts, _) = owner {
            owner = &parts[0];
        }
        if let Expr::Name(name) | Expr::Variable(name, _) = owner
            && let Some(Shape::Object(id)) = self.bound(name).map(|value| value.shape)
            && matches!(self.heap[id].kind, Kind::Map | Kind::List)
        {
            self.taint_container(id, taint);
        }
    }
}
