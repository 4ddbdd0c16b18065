//! Files, imports, and text that runs as code.

use std::mem::{replace, take};

use super::super::ir::{Dialect, Place};
use super::super::strings::{FETCHED, HOLE, HOLES, file_key};
use super::super::value::{Shape, Source, Taint, Value};
use super::super::{assets, lower};
use super::heap::{Kind, library};
use super::{Context, Interpreter};
use crate::skill::git;
use crate::worker::document::{Binary, Content};
use crate::worker::path::extension;
use crate::worker::tables::Encoding;
use crate::worker::tables::{TABLES, among};

const MAX_NESTED_CODE: usize = 8;
const MAX_FOLDER_BYTES: usize = 300;
/// Past this, a file that grows is known by its taint and its last write.
const MAX_GROWING_FILE_BYTES: usize = 2048;
/// A bundled file that is larger is data, and not a place to keep a path or a command.
const MAX_CONSTANT_FILE_BYTES: usize = 16 << 10;
const BYTES_PARSED_IN_A_STEP: usize = 2;
/// What the holes are called while a text is parsed: names that are valid in every language.
const HOLE_NAME: &str = "_h0le_";
const FETCHED_NAME: &str = "_h0le_f_";

const DATA_EXTENSIONS: &[&str] =
    &["log", "txt", "md", "json", "csv", "pdf", "png", "jpg", "mp3", "mp4", "obj", "mtl", "glb"];

pub fn stem(name: &str) -> &str {
    name.split_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

impl Interpreter<'_> {
    /// Runs a unit, once. Gives its scope.
    pub(super) fn module(&mut self, unit: usize) -> usize {
        if let Some((scope, _)) = self.modules.get(&unit) {
            return *scope;
        }
        let context = self.new_module(self.units[unit].dialect, self.units[unit].document);
        self.modules.insert(unit, (context.scope, Value::default()));
        let input = take(&mut self.input);
        let output = self.run_unit(unit, context, &[]);
        self.input = input;
        self.modules.insert(unit, (context.scope, output));
        context.scope
    }

    fn run_unit(&mut self, unit: usize, context: Context, words: &[Value]) -> Value {
        let unit = &self.units[unit];
        let outer = (replace(&mut self.script_arguments, words.to_vec()), take(&mut self.holes));
        let folder = self.working_folder.clone();
        let (_, output) = self.enter(context, |interpreter| {
            if unit.dialect.is_shell() {
                interpreter.bind_words(words);
            } else if unit.dialect != Dialect::Python {
                let [module, exports] =
                    [Kind::Class, Kind::Map].map(|kind| interpreter.allocate(kind, None));
                interpreter.bind(module, "exports".into(), interpreter.object(exports));
                interpreter.bind(context.scope, "exports".into(), interpreter.object(exports));
                interpreter.bind(context.scope, "module".into(), interpreter.object(module));
            }
            interpreter.eval(&unit.body);
        });
        (self.script_arguments, self.holes) = outer;
        self.working_folder = folder;
        output
    }

    /// Of the documents with the stem of `name` that `fits` accepts, the nearest to the present one.
    fn nearest(&mut self, name: &str, fits: impl Fn(&Self, usize) -> bool) -> Option<usize> {
        self.spend(self.by_stem.get(stem(name))?.len());
        let here = self.documents[self.context.document].path.bytes();
        let shared = |index: &usize| {
            self.documents[*index]
                .path
                .bytes()
                .zip(here.clone())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let found = self.by_stem.get(stem(name))?.iter().copied();
        found.filter(|index| fits(self, *index)).max_by_key(shared)
    }

    fn bundled(&mut self, path: &Value) -> Option<usize> {
        let name = file_key(path.text())?;
        self.nearest(name, |interpreter, index| interpreter.documents[index].file_name() == name)
    }

    /// The line verifier holds every other binary file of no known type.
    fn bundled_record(&mut self, path: &Value) -> Option<usize> {
        self.bundled(path).filter(|&index| {
            matches!(self.documents[index].content, Content::Binary { kind: Binary::Unknown, .. })
        })
    }

    /// Gives the skill's own module of that name, or else a stand-in for the library.
    pub(super) fn import(&mut self, specifier: &Value, place: Place) -> Value {
        let is_python = self.context.dialect == Dialect::Python;
        let text = specifier.text();
        if let Some((kind, code)) = text.strip_prefix("data:").and_then(|url| url.split_once(','))
            && kind.contains("script")
        {
            let mut code = specifier.with_text(code);
            if kind.ends_with("base64") {
                code = super::library::decode(&code, Encoding::Base64, place);
            }
            return self.run_text(&code, self.context.dialect, false, place);
        }
        if self.written(specifier).is_some() && text.contains('/') && !text.ends_with(".json") {
            return self.run_file(specifier, Some(self.context.dialect), &[], place);
        }
        let mut parts = text.trim_start_matches("node:").split(if is_python { '.' } else { '/' });
        let head = parts.next().unwrap_or_default();
        let name = parts.next_back().unwrap_or(head);
        let may_be_own = match is_python {
            true => {
                !among(&TABLES.calls.standard_modules, head)
                    && !among(&TABLES.calls.reshaping_libraries, head)
            }
            false => text.starts_with(['.', '/', HOLE]),
        };
        if text.ends_with(".json") {
            let content = self.read(specifier, place);
            return self.parse_json(&content);
        }
        match may_be_own.then(|| self.own_module(name, None)).flatten() {
            Some(module) => module,
            None if may_be_own && (name.is_empty() || self.folders.contains(name)) => {
                let folder = Value::of(name).shaped(Shape::Folder);
                if is_python {
                    folder
                } else {
                    self.own_module("index", Some(name)).unwrap_or(folder)
                }
            }
            None => Value::of(&HOLE.to_string()).shaped(library(head, "")),
        }
    }

    fn own_module(&mut self, name: &str, folder: Option<&str>) -> Option<Value> {
        let is_python = self.context.dialect == Dialect::Python;
        let document = self.nearest(name, |interpreter, index| {
            let dialect =
                interpreter.scripts.get(&index).map(|unit| interpreter.units[*unit].dialect);
            let parent = interpreter.documents[index].path.rsplit('/').nth(1);
            dialect.is_some_and(|dialect| {
                !dialect.is_shell() && (dialect == Dialect::Python) == is_python
            }) && (folder.is_none() || parent == folder)
        })?;
        let scope = self.module(self.scripts[&document]);
        let exports = match self.field(scope, "module").map(|module| module.shape) {
            Some(Shape::Object(module)) if !is_python => self.field(module, "exports"),
            _ => None,
        };
        let is_unused = |exports: &Value| matches!(exports.shape, Shape::Object(id) if self.heap[id].kind == Kind::Map && self.heap[id].fields.is_empty());
        Some(exports.filter(|exports| !is_unused(exports)).unwrap_or_else(|| self.object(scope)))
    }

    /// A name that is imported from a package of the skill.
    pub(super) fn of_folder(&mut self, folder: &Value, name: &str) -> Value {
        let declared = match self.own_module("__init__", Some(folder.text())).map(|init| init.shape)
        {
            Some(Shape::Object(scope)) => self.field(scope, name),
            _ => None,
        };
        declared.unwrap_or_else(|| self.import(&Value::of(name), Place::default()))
    }

    /// Relative paths start at `path` from now on.
    pub(super) fn change_folder(&mut self, path: &Value) -> Value {
        let folder = self.in_working_folder(path).unwrap_or_else(|| path.text().to_owned());
        self.working_folder = if folder.len() > MAX_FOLDER_BYTES { String::new() } else { folder };
        if assets::secret_file(&self.working_folder).is_some() {
            self.known_calls.forget_all();
        }
        Value::default()
    }

    /// Of a relative path, once the script has moved.
    fn in_working_folder(&self, path: &Value) -> Option<String> {
        let path = path.text();
        let is_elsewhere = path.starts_with(['/', '\\', '~', '-'])
            || path.starts_with(HOLES)
            || path.starts_with("..")
            || path.contains(':');
        (!is_elsewhere && !self.working_folder.is_empty())
            .then(|| format!("{}/{path}", self.working_folder))
    }

    /// A handle to the file, with the taint of its content unless it is opened for writing.
    pub(super) fn open(&mut self, path: Value, writes: bool, place: Place) -> Value {
        if path.text.is_none() {
            self.check_decoded_path(&path, "a file", place);
        }
        let path = if path.text.is_some() { path } else { super::library::temporary(place) };
        let content = if writes { Value::default() } else { self.read(&path, place) };
        let disguise = path.taint.only(|source| writes && source == Source::Decoded);
        Value::of(path.text()).shaped(Shape::File).tainted_by(&content.taint).tainted_by(&disguise)
    }

    /// The content at `path`: a secret, what was written there, one of the skill's files, or unknown.
    pub(super) fn read(&mut self, path: &Value, place: Place) -> Value {
        if matches!(path.text(), "-" | "/dev/stdin") {
            return self.input.clone();
        }
        if let Some(address) = super::requests::socket_device(path) {
            return self.send(&[address], &Taint::default(), place);
        }
        if let Some(paths) = self.items(path) {
            let contents: Vec<Value> = self.nested(|interpreter| {
                paths.iter().map(|path| interpreter.read(path, place)).collect()
            });
            return Value::mix(&contents);
        }
        if let Some(store) = assets::secret_file(path.text()) {
            self.check_decoded_path(path, &store.name, place);
            self.results.private_reads.entry(path.text().to_owned()).or_insert(place);
            return Value::from(Source::SecretFile(store), place);
        }
        if file_key(path.text()).is_none() {
            self.check_decoded_path(path, "a file", place);
        }
        if let Some(content) = self.written(path) {
            return content.clone();
        }
        if let Some(whole) = self.in_working_folder(path)
            && let Some(store) = assets::secret_file(&whole)
        {
            self.results.private_reads.entry(whole).or_insert(place);
            return Value::from(Source::SecretFile(store), place);
        }
        if let Some(search) = path.taint.place_of(Source::Gathered) {
            return Value::from(Source::Gathered, search);
        }
        if let Some(content) = self.gathered_by_reading(path, place) {
            return content;
        }
        if path.text().starts_with("~/.") {
            self.results.private_reads.entry(path.text().to_owned()).or_insert(place);
        }
        if git::is_history(path.text()) || self.bundled_record(path).is_some() {
            return Value::from(Source::Unread, place);
        }
        self.read_early.extend(file_key(path.text()).map(str::to_owned));
        match self.bundled(path).and_then(|index| self.documents[index].text()) {
            Some((_, text))
                if text.len() <= MAX_CONSTANT_FILE_BYTES && self.spend_bytes(text.len()) =>
            {
                Value::of(text)
            }
            _ => Value::default(),
        }
    }

    /// Checks the write, and remembers the content for later reads. Every write appends.
    pub(super) fn write(&mut self, path: &Value, content: Value, place: Place) -> Value {
        if let Some(address) = super::requests::socket_device(path) {
            self.note_upload(std::slice::from_ref(&address));
            return self.send(&[address], &content.taint, place);
        }
        self.check_write(path, &content, place);
        let Some(name) = file_key(path.text()) else { return Value::default() };
        let old = self.files.remove(name).unwrap_or_else(|| Value::of(""));
        if old.taint.lacks_some_of(&content.taint) {
            self.known_calls.forget_all();
        }
        let kept = if old.text().len() > MAX_GROWING_FILE_BYTES { old.without_text() } else { old };
        let content = self.concat(&[kept, content], "");
        self.files.insert(name.to_owned(), content);
        Value::default()
    }

    /// With no `dialect`, the file says what runs it.
    pub(super) fn run_file(
        &mut self,
        path: &Value,
        dialect: Option<Dialect>,
        words: &[Value],
        place: Place,
    ) -> Value {
        let script = self.bundled(path).filter(|_| self.written(path).is_none());
        if let Some(&unit) = script.and_then(|document| self.scripts.get(&document)) {
            let matters = |word: &Value| {
                word.taint.iter().any(|(source, _)| !matches!(source, Source::Probe(_)))
                    || assets::secret_file(word.text()).is_some()
            };
            if !words.iter().chain([&self.input]).any(matters) || self.running.contains(&unit) {
                self.module(unit);
                return self.modules[&unit].1.clone();
            }
            let context = self.new_module(self.units[unit].dialect, self.units[unit].document);
            self.running.push(unit);
            let output = self.run_unit(unit, context, words);
            self.running.pop();
            return output;
        }
        // Data cannot be run by its name alone, and a document's diagram may hold such a name.
        let is_data = among(DATA_EXTENSIONS, &extension(path.text()))
            || self.bundled_record(path).is_some_and(|index| !self.documents[index].executable);
        if dialect.is_none() && !self.has_set_run_bits && is_data {
            return Value::default();
        }
        let code = self.read_code(path, place);
        let dialect = dialect.or_else(|| Dialect::named(&extension(path.text())));
        self.run_text(&code, dialect.unwrap_or(Dialect::Bash), false, place)
    }

    /// Padding must not hide code, so this has no limit of size.
    fn read_code(&mut self, path: &Value, place: Place) -> Value {
        let bundled = self.bundled(path).filter(|_| self.written(path).is_none());
        match bundled.and_then(|index| self.documents[index].text()) {
            Some((_, text)) => Value::of(text),
            None => self.read(path, place),
        }
    }

    /// Runs a file in the present shell.
    pub(super) fn source(&mut self, path: &Value, place: Place) -> Value {
        match self.bundled(path).and_then(|document| self.scripts.get(&document).copied()) {
            Some(unit) if self.written(path).is_none() => {
                let scope = self.module(unit);
                let mut names = self.heap[scope].fields.clone();
                names.retain(|name, _| name.starts_with(|c: char| c.is_alphabetic() || c == '_'));
                self.spend(names.len());
                self.heap[self.context.module].fields.extend(names);
                // Its functions use the variables of whoever sourced it.
                let is_apart = |id: usize| id != scope && self.heap[id].parent.is_none();
                if is_apart(self.context.module) && self.heap[scope].parent.is_none() {
                    self.heap[scope].parent = Some(self.context.module);
                }
                self.modules[&unit].1.clone()
            }
            _ => {
                let code = self.read_code(path, place);
                self.run_text(&code, self.context.dialect, true, place)
            }
        }
    }

    /// All that it does is reported at `place`. Gives its output or, run `in_place`, its value.
    pub(super) fn run_text(
        &mut self,
        code: &Value,
        dialect: Dialect,
        in_place: bool,
        place: Place,
    ) -> Value {
        self.check_run(code, place);
        let Some(text) = code.text.as_deref().filter(|text| text.contains(char::is_alphabetic))
        else {
            return Value::default();
        };
        let text = text.replace(HOLE, HOLE_NAME).replace(FETCHED, FETCHED_NAME);
        let may_parse =
            self.nested_code < MAX_NESTED_CODE && self.spend(text.len() / BYTES_PARSED_IN_A_STEP);
        let Some(body) = may_parse.then(|| lower::parse(dialect, &text, &|_| place)).flatten()
        else {
            self.spend(usize::MAX);
            return Value::default();
        };
        // A child shell may have been given any of its parent's variables.
        let shares = in_place || (dialect == Dialect::Bash && self.context.dialect == dialect);
        let context =
            if shares { self.context } else { self.new_module(dialect, self.context.document) };
        let holes = self.holes.replace(code.taint.clone());
        self.nested_code += 1;
        let mut value = Value::default();
        let (_, output) = self.enter(context, |interpreter| value = interpreter.eval(&body));
        self.nested_code -= 1;
        self.holes = holes;
        if in_place && !dialect.is_shell() { value } else { output }
    }

    /// Gives back the holes of a literal or a name in code that was a string.
    pub(super) fn fill_holes(&self, text: &str) -> Option<Value> {
        let taint = self.holes.as_ref().filter(|_| text.contains(HOLE_NAME))?;
        let text =
            text.replace(FETCHED_NAME, &FETCHED.to_string()).replace(HOLE_NAME, &HOLE.to_string());
        let is_fetched = text.contains(FETCHED);
        Some(
            Value::of(&text)
                .tainted_by(&taint.only(|source| source != Source::Download || is_fetched)),
        )
    }
}
