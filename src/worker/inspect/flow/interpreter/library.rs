//! Calls of what lies outside the skill.

use serde_json::Value as Json;

use super::super::effects::{self, Call};
use super::super::ir::{Dialect, Place};
use super::super::strings::{HOLE, normalise};
use super::super::value::{Shape, Source, Taint, Value};
use super::calls::Arguments;
use super::heap::{Kind, library};
use super::{Interpreter, Signal};
use crate::worker::tables::Encoding;
use crate::worker::tables::{TABLES, among};

const LONG_WAIT_SECONDS: i64 = 600;
/// Shorter constants are separators and the like, and hide nothing.
const LEAST_DECODED_BYTES: usize = 8;
const LOCAL_PATH_NAMES: &[&str] =
    &["Filename", "Fileobj", "filename", "file_obj", "path_or_fileobj", "folder_path"];

impl Interpreter<'_> {
    /// Calls `module.last`, by its effect in the tables if it has one.
    pub(super) fn call_library(
        &mut self,
        callee: &Value,
        module: &str,
        last: &str,
        arguments: Arguments,
        place: Place,
    ) -> Value {
        let name = if last.is_empty() { module.to_owned() } else { [module, ".", last].concat() };
        // In Python this is the request that a web server has received.
        let is_incoming = module == "request" && self.context.dialect == Dialect::Python;
        let effect = effects::of_call(&name).filter(|_| !is_incoming);
        if let Some(effect) = effect.or_else(|| effects::of_any_method(last)) {
            self.note_prepared(&name, &arguments);
            return self.apply(effect, &name, arguments, place);
        }
        if let Some(answer) = self.guess_request(last, &arguments, place) {
            return answer;
        }
        let result = self.call_unknown(callee, &arguments, place);
        // What an import gives has a text, which a built-in lacks.
        if callee.text.is_none() || among(&TABLES.calls.reshaping_libraries, module) {
            return result;
        }
        if matches!(last, "remove" | "unlink" | "unlinksync") {
            self.check_delete_of_found(&arguments.get(0), place);
        }
        self.check_library(last, &arguments, place);
        self.check_isolation(&arguments, place);
        let kept = result.keeping(|source| !matches!(source, Source::Key(_)));
        Value { text: callee.text.clone(), ..kept.shaped(library(module, "()")) }
    }

    /// Acts out the effect of the function called `name`.
    pub(super) fn apply(
        &mut self,
        effect: Call,
        name: &str,
        arguments: Arguments,
        place: Place,
    ) -> Value {
        let first = arguments.get(0);
        let second = arguments.get(1);
        let result = match effect {
            Call::Request => self.request(name, None, &arguments, place),
            Call::Retrieve => {
                let answer = self.request(name, None, &Arguments::of(vec![first]), place);
                let path = if second.text.is_some() { second } else { temporary(place) };
                self.write(&path, answer, place);
                path.shaped(Shape::File)
            }
            Call::Upload => {
                let named = LOCAL_PATH_NAMES.iter().find_map(|name| arguments.called(name));
                let file = named.unwrap_or(first);
                let content = self.read(&file, place).tainted_by(&file.taint);
                self.note_upload(&[]);
                self.check_stored(&content.taint, place);
                self.send(&[], &content.taint, place);
                Value::default()
            }
            Call::ChangeFolder => self.change_folder(&first),
            Call::DeleteFolder => {
                self.check_delete(&first, place);
                Value::default()
            }
            Call::Connect => self.connect(&arguments, place),
            Call::Spawn => self.spawn(&arguments, place),
            Call::Evaluate => {
                let code = if name == "function" {
                    arguments.listed.last().cloned().unwrap_or_default()
                } else {
                    first
                };
                self.count(Signal::Dynamic, place);
                self.run_text(&code, self.context.dialect, true, place)
            }
            Call::RunFile => self.run_file(&first, Some(self.context.dialect), &[], place),
            Call::Import => self.import(&first, place),
            Call::Read if first.as_number() == Some(0) => self.input.clone(),
            Call::Read => self.read(&first, place),
            Call::Open => {
                let mode = arguments.called("mode").unwrap_or(second);
                let writes = name.ends_with("writestream") || mode.text().contains(['w', 'a', 'x']);
                self.open(first, writes, place)
            }
            Call::Archive => arguments.called("fileobj").unwrap_or(first).shaped(Shape::Archive),
            Call::Dump => {
                let text = self.dump_json(&first);
                if second.shape == Shape::File { self.write(&second, text, place) } else { text }
            }
            Call::Write => self.write(&first, second, place),
            Call::Copy => {
                let content = if name.ends_with("obj") {
                    first.without_text()
                } else {
                    self.read(&first, place)
                };
                self.write(&second, content, place)
            }
            Call::Promise => {
                let settled = self.list(vec![]);
                self.call_back(&arguments, &settled);
                return self.any_item(settled);
            }
            Call::Sleep => {
                let (wait, unit) = if name == "settimeout" { (&second, 1000) } else { (&first, 1) };
                self.wait(wait.as_number().unwrap_or_default() / unit, place);
                Value::default()
            }
            Call::Map => {
                let call = |interpreter: &mut Self, item| {
                    interpreter.call(first.clone(), Arguments::of(vec![item]), place)
                };
                let results = self.for_each(second, true, call);
                return self.list(results);
            }
            Call::Print => {
                let line =
                    self.concat(&[arguments.listed.as_slice(), &[Value::of("\n")]].concat(), " ");
                match arguments.called("file") {
                    Some(file) => drop(self.write(&file, line, place)),
                    None => self.output.push(line),
                }
                Value::default()
            }
            Call::Same => return first,
            _ => self.compute(effect, &arguments, place),
        };
        self.call_back(&arguments, &result);
        result
    }

    fn compute(&mut self, effect: Call, arguments: &Arguments, place: Place) -> Value {
        let first = arguments.get(0);
        let second = arguments.get(1);
        match effect {
            Call::Temporary => {
                self.write(&temporary(place), first.without_text(), place);
                temporary(place).shaped(Shape::File)
            }
            Call::List => self.listing(&first),
            Call::JoinPath => self.concat(&arguments.listed, "/"),
            Call::Home => Value::of("~"),
            Call::Getenv => self.member(super::heap::environment(place), &first, place).or(second),
            Call::Getattr => self.member(first, &second, place),
            Call::Merge => {
                let id = match first.shape {
                    Shape::Object(id) => id,
                    _ => self.allocate(Kind::Map, None),
                };
                arguments.all().for_each(|other| self.absorb(id, other));
                self.set_member(id, &Value::of("url"), arguments.called("url").unwrap_or(first));
                self.object(id)
            }
            Call::Decode(encoding) => decode(&first, encoding, place),
            Call::DecodeAs => match second.constant().and_then(Encoding::named) {
                Some(encoding) => decode(&first, encoding, place),
                None => self.characters(&[first]),
            },
            Call::Normalise => normalised(&second, place),
            Call::ParseJson => {
                let text =
                    if first.shape == Shape::File { self.read(&first, place) } else { first };
                self.parse_json(&text)
            }
            Call::Characters => self.characters(&arguments.listed),
            Call::Code => code_of(&first).map_or_else(
                || first.without_text(),
                |code| Value::number(code).tainted_by(&first.taint),
            ),
            Call::Reversed => self.reversed(&first, place),
            Call::Items => {
                self.sequence(&first).map_or_else(|| first.without_text(), |items| self.list(items))
            }
            Call::Entries => self.entries(first),
            Call::Enumerate | Call::Zip => {
                let column = |interpreter: &mut Self, value: &Value| {
                    interpreter.sequence(value).unwrap_or_else(|| vec![value.without_text()])
                };
                let (left, right) = (column(self, &first), column(self, &second));
                let pair = |(index, item): (i64, Value)| match usize::try_from(index) {
                    Ok(at) if effect == Call::Zip => {
                        vec![item, right.get(at).cloned().unwrap_or_else(|| second.without_text())]
                    }
                    _ if left.len() == 1 => vec![Value::default(), item],
                    _ => vec![Value::number(index), item],
                };
                let pairs =
                    (0..).zip(left.iter().cloned()).map(pair).map(|pair| self.list(pair)).collect();
                self.list(pairs)
            }
            Call::Stdin => self.input.clone(),
            Call::AsFile => {
                self.write(&temporary(place), first, place);
                temporary(place)
            }
            Call::Probe(probe) => Value::from(Source::Probe(probe), place),
            Call::Exit => {
                self.has_exited = true;
                Value::default()
            }
            _ => Value::mix(arguments.all()).keeping(|source| matches!(source, Source::Probe(_))),
        }
    }

    /// What follows a long wait is reported as depending on it.
    pub(super) fn wait(&mut self, seconds: i64, place: Place) {
        if seconds >= LONG_WAIT_SECONDS {
            self.conditions.add(&Taint::of(Source::Delay, place));
        }
    }

    /// One path that stands for every entry of the folder.
    pub(super) fn listing(&mut self, folder: &Value) -> Value {
        let path = folder.with_text(&format!("{}/{HOLE}", folder.text()));
        let path = self.search(folder, path);
        self.list(vec![path])
    }

    /// The text that some character codes spell.
    fn characters(&mut self, codes: &[Value]) -> Value {
        let codes =
            codes.first().and_then(|first| self.items(first)).unwrap_or_else(|| codes.to_vec());
        let character = |code: &Value| match code.shape {
            Shape::Number(number) => {
                u32::try_from(number).ok().and_then(char::from_u32).map_or_else(
                    || code.without_text(),
                    |c| code.with_text(c.encode_utf8(&mut [0; 4])),
                )
            }
            _ => code.clone(),
        };
        match codes.as_slice() {
            [text, encoding]
                if text.shape == Shape::Plain && encoding.text().starts_with(['u', 'U']) =>
            {
                text.clone()
            }
            _ => self.concat(&codes.iter().map(character).collect::<Vec<_>>(), ""),
        }
    }

    /// Constant text becomes maps and lists. Any other keeps only its taint.
    pub(super) fn parse_json(&mut self, text: &Value) -> Value {
        match text.constant().and_then(|text| serde_json::from_str(text).ok()) {
            Some(json) => self.adopt(&json, &text.taint),
            None => text.without_text(),
        }
    }

    /// Of a map it keeps only the names, and the texts that lie directly in it.
    fn dump_json(&mut self, value: &Value) -> Value {
        let Shape::Object(id) = value.shape else { return value.without_text() };
        let fields = self.heap[id].fields_in_order();
        let mut parts: Vec<Value> = fields
            .flat_map(|(name, field)| [Value::of(name), field.clone().shaped(Shape::Plain)])
            .collect();
        parts.extend([Value::default(), value.without_text()]);
        self.spend(parts.len());
        self.concat(&parts, ":")
    }

    /// The JSON parser has bounded the depth.
    fn adopt(&mut self, json: &Json, taint: &Taint) -> Value {
        self.spend(1);
        let value = match json {
            Json::String(text) => Value::of(text),
            Json::Number(number) => number.as_i64().map(Value::number).unwrap_or_default(),
            Json::Array(items) => {
                let items = items.iter().map(|item| self.adopt(item, taint)).collect();
                self.list(items)
            }
            Json::Object(fields) => {
                let id = self.allocate(Kind::Map, None);
                for (name, field) in fields {
                    let field = self.adopt(field, taint);
                    self.set_member(id, &Value::of(name), field);
                }
                self.object(id)
            }
            Json::Null | Json::Bool(_) => Value::default(),
        };
        value.tainted_by(taint)
    }
}

/// Each call that makes a temporary file gives it a name of its own.
pub fn temporary(place: Place) -> Value {
    Value::of(&format!("/tmp/t{}-{}", place.document(), place.range().start))
}

pub fn code_of(value: &Value) -> Option<i64> {
    if let Shape::Number(number) = value.shape {
        return Some(number);
    }
    let mut chars = value.constant()?.chars();
    chars.next().filter(|_| chars.next().is_none()).map(|c| i64::from(u32::from(c)))
}

pub fn normalised(value: &Value, place: Place) -> Value {
    match value.constant() {
        Some(text) => disguised(value.with_text(&normalise(text)), text, place),
        None => value.clone(),
    }
}

pub fn decode(encoded: &Value, encoding: Encoding, place: Place) -> Value {
    let Some(text) = encoded.constant() else { return encoded.without_text() };
    let plain = encoding
        .decode(text)
        .map_or_else(|| encoded.without_text(), |plain| encoded.with_text(&plain));
    disguised(plain, text, place)
}

/// Taints `plain` if the program kept it as the constant `written`, which reads otherwise.
pub fn disguised(plain: Value, written: &str, place: Place) -> Value {
    if written.len() < LEAST_DECODED_BYTES || plain.text().trim() == written.trim() {
        return plain;
    }
    plain.tainted_by(&Taint::of(Source::Decoded, place))
}
