//! The programs that only give an output: those that print, read, convert and search.

use super::super::effects::Program;
use super::super::ir::{Expr, Place};
use super::super::strings::{self, HOLES};
use super::super::value::{Source, Value};
use super::Interpreter;
use super::calls::Arguments;
use super::heap::{entry_of, environment};
use super::library::{decode, disguised, normalised, temporary};
use super::requests::value_of;
use crate::worker::tables::Encoding;
use crate::worker::tables::{TABLES, among};

const ARCHIVE_ENDINGS: &[&str] = &[".tar", ".tgz", ".gz", ".zip", ".7z", ".bz2", ".xz"];

impl Interpreter<'_> {
    /// The output of a program that changes nothing, such as `echo`, `cat` or `base64`.
    pub(super) fn print(
        &mut self,
        effect: Program,
        name: &str,
        words: &[Value],
        operands: &[Value],
        place: Place,
    ) -> Value {
        let first = operands.first().cloned().unwrap_or_default();
        let has = |options: &[&str]| words.iter().any(|word| among(options, word.text()));
        match effect {
            Program::Echo => {
                let shown: Vec<Value> = words
                    .iter()
                    .skip_while(|word| among(&["-n", "-e", "-ne", "-en"], word.text()))
                    .cloned()
                    .collect();
                let line = self.concat(&shown, " ");
                let line = if has(&["-e", "-ne", "-en"]) {
                    line.with_text(&strings::unescape(line.text()))
                } else {
                    line
                };
                self.concat(
                    &[line, Value::of(if has(&["-n", "-ne", "-en"]) { "" } else { "\n" })],
                    "",
                )
            }
            Program::Printf => {
                let target = value_of(words, &["-v"]);
                let [template, values @ ..] = &words[if target.is_some() { 2 } else { 0 }..] else {
                    return first;
                };
                let (used, spare) =
                    values.split_at(template.text().matches('%').count().min(values.len()));
                let text = self.format(template, &Arguments::of(used.to_vec()), '%');
                let text = self.concat(&[&[text], spare].concat(), "");
                let text = text.with_text(&strings::unescape(text.text()));
                if let Some(variable) = target {
                    self.assign(&Expr::name(variable.text()), text.clone(), false);
                }
                text
            }
            Program::Cat => self.contents(operands, place),
            Program::Convert => self.convert(name, words, operands, place),
            Program::Pick => self.pick(name, words, operands, place),
            Program::Reverse => {
                let content = self.contents(operands, place);
                self.reversed(&content, place)
            }
            Program::Translate => match self.input.constant() {
                Some(text) => {
                    let to = operands.get(1).map_or("", Value::text);
                    let plain = self.input.with_text(&strings::translate(
                        text,
                        &strings::unescape(first.text()),
                        to,
                    ));
                    if to.contains('-') && !to.eq_ignore_ascii_case(first.text()) {
                        disguised(plain, text, place)
                    } else {
                        plain
                    }
                }
                None => self.input.without_text(),
            },
            Program::Pack => {
                let kept: Vec<Value> =
                    words.iter().take_while(|word| word.text() != "-x").cloned().collect();
                let (archives, members): (Vec<Value>, Vec<Value>) =
                    super::requests::operands(&kept).into_iter().partition(|word| {
                        word.text().starts_with("/tmp/")
                            || ARCHIVE_ENDINGS.iter().any(|ending| word.text().ends_with(ending))
                    });
                let content = self.contents(&members, place).without_text();
                let content = content
                    .tainted_by(&self.contents(archives.get(1..).unwrap_or_default(), place).taint);
                archives
                    .first()
                    .map_or(content.clone(), |archive| self.write(archive, content, place))
            }
            Program::Find if first.text().eq_ignore_ascii_case("env:") => {
                environment(place).without_text()
            }
            Program::Find => {
                let found = operands.iter().cloned().fold(Value::default(), Value::or);
                let found = found.with_text(&format!("{}/{}", found.text(), HOLES[0]));
                let found = self.search(&first, found);
                if words.iter().any(|word| word.text() == "-delete") {
                    self.check_delete_of_found(&found, place);
                }
                match words.iter().position(|word| word.text() == "-exec") {
                    Some(at) => self.with_input(found, |interpreter| {
                        interpreter.launch("xargs", &words[at + 1..], place)
                    }),
                    None => found,
                }
            }
            Program::Environment if words.is_empty() => environment(place).without_text(),
            Program::Environment if name == "printenv" => self.variable(first.text(), place),
            Program::Environment => Value::of(""),
            Program::Temporary => temporary(place),
            Program::JoinPath => self.concat(operands, "/"),
            Program::Probe(probe) => Value::from(Source::Probe(probe), place),
            _ => Value::mix(words).keeping(|source| matches!(source, Source::Probe(_))),
        }
    }

    fn pick(&mut self, name: &str, words: &[Value], operands: &[Value], place: Place) -> Value {
        let has = |options: &[&str]| words.iter().any(|word| among(options, word.text()));
        let files: Vec<Value> = operands
            .iter()
            .skip(usize::from(name != "cut"))
            .filter(|word| word.text().contains(['/', '.']))
            .cloned()
            .collect();
        let content = self.contents(&files, place).tainted_by(&Value::mix(words).taint);
        let pattern =
            operands.iter().find(|word| word.as_number().is_none()).map_or("", Value::text);
        let named = pattern.trim_matches(|c: char| !c.is_alphanumeric() && !HOLES.contains(&c));
        let picks = match name {
            "jq" | "yq" => !has(&["-n", "-R", "-Rs", "-sR", "--arg", "."]),
            "cut" => content.taint.place_of(Source::Environment).is_none(),
            "sed" | "awk" => pattern.contains('_'),
            _ => {
                !has(&["-v"])
                    && !pattern.contains('|')
                    && words.iter().filter(|word| word.text() == "-e").count() < 2
                    && named.len() > 2
                    && !among(&TABLES.keys.kinds_of_secret, &named.to_ascii_lowercase())
            }
        };
        if picks { entry_of(&content, named) } else { content.without_text() }
    }

    fn contents(&mut self, paths: &[Value], place: Place) -> Value {
        if paths.is_empty() {
            return self.input.clone();
        }
        let contents: Vec<Value> = paths.iter().map(|path| self.read(path, place)).collect();
        self.concat(&contents, "")
    }

    fn convert(&mut self, name: &str, words: &[Value], operands: &[Value], place: Place) -> Value {
        let has = |options: &[&str]| words.iter().any(|word| among(options, word.text()));
        if has(&["s_client"]) {
            return self.message(name, words, place);
        }
        if has(&["dgst", "pkeyutl", "req", "x509", "rand", "--verify"]) {
            return Value::default();
        }
        let output = value_of(words, &["-out", "-o", "--output"]);
        let is_file = |word: &&Value| {
            word.text().contains(['/', '.']) && output.is_none_or(|out| out.text != word.text)
        };
        let files: Vec<Value> = operands.iter().filter(is_file).cloned().collect();
        let content = self.contents(&files, place);
        let decodes = has(&["-d", "-D", "--decode", "-r", "-rp", "-di", "-dc"])
            || among(&["gunzip", "zcat"], name);
        let result = match name {
            "head" | "tail" => content,
            "iconv" | "uconv" => normalised(&content, place),
            "base64" | "basenc" | "openssl" if decodes => decode(&content, Encoding::Base64, place),
            "xxd" if decodes => decode(&content, Encoding::Hex, place),
            _ if decodes && name != "sort" => decode(&content, Encoding::Other, place),
            _ => content.without_text(),
        };
        output.map_or(result.clone(), |path| self.write(path, result, place))
    }
}
