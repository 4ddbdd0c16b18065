//! Commands, pipes and redirections, whether a shell runs them or a program spawns them.

use std::mem::{replace, take};

use super::super::assets;
use super::super::effects::Encoding;
use super::super::effects::{self, Program};
use super::super::ir::{Dialect, Expr, Place, Redirection};
use super::super::value::{Shape, Source, Value};
use super::calls::Arguments;
use super::heap::{entry_of, environment};
use super::library::decode;
use super::requests::{is_option, operands, value_of, without};
use super::{Interpreter, Signal};
use crate::worker::tables::{Key, TABLES, among};

impl Interpreter<'_> {
    /// Runs `body`, and gives what it printed.
    pub(super) fn capture(&mut self, body: impl FnOnce(&mut Self)) -> Value {
        let outer = take(&mut self.output);
        body(self);
        let mut printed = replace(&mut self.output, outer);
        printed.retain(|value| {
            value.text.as_deref() != Some("") || value.taint.iter().next().is_some()
        });
        self.concat(&printed, "")
    }

    pub(super) fn eval_emit(&mut self, value: &Expr) -> Value {
        let value = self.eval(value);
        self.output.push(value.clone());
        value
    }

    pub(super) fn eval_capture(&mut self, body: &Expr) -> Value {
        let output = self.capture(|interpreter| drop(interpreter.eval(body)));
        match output.text.as_deref() {
            Some("") => output.without_text(),
            Some(text) if text.ends_with('\n') => output.with_text(text.trim_end_matches('\n')),
            _ => output,
        }
    }

    pub(super) fn eval_pipeline(&mut self, stages: &[Expr]) -> Value {
        let Some((last, earlier)) = stages.split_last() else { return Value::default() };
        let outer = self.input.clone();
        for stage in earlier {
            self.input = self.capture(|interpreter| drop(interpreter.eval(stage)));
        }
        let result = self.eval(last);
        self.input = outer;
        result
    }

    pub(super) fn eval_redirect(
        &mut self,
        how: Redirection,
        [body, target]: &[Expr; 2],
        place: Place,
    ) -> Value {
        let target = self.eval(target);
        let input = match how {
            Redirection::FromFile => self.read(&target, place),
            Redirection::FromText => target,
            Redirection::ToFile => {
                let output = self.capture(|interpreter| drop(interpreter.eval(body)));
                self.write_or_pipe(&target, output.clone(), place);
                return output;
            }
        };
        self.with_input(input, |interpreter| interpreter.eval(body))
    }

    /// Runs `body` with this as its standard input.
    pub(super) fn with_input(
        &mut self,
        input: Value,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let outer = replace(&mut self.input, input);
        let result = body(self);
        self.input = outer;
        result
    }

    fn write_or_pipe(&mut self, target: &Value, content: Value, place: Place) {
        match target.shape {
            Shape::Function(closure) => self.with_input(content, |interpreter| {
                interpreter.call_closure(closure, None, Arguments::default())
            }),
            _ => self.write(target, content, place),
        };
    }

    /// Runs a command line, and gives its output.
    pub(super) fn eval_command(&mut self, exprs: &[Expr], place: Place) -> Value {
        self.here = place;
        let mut words = Vec::new();
        for word in self.eval_all(exprs) {
            let items =
                (self.context.dialect == Dialect::Bash).then(|| self.items(&word)).flatten();
            words.extend(items.unwrap_or_else(|| vec![word]));
        }
        self.command(&words, place)
    }

    /// Runs the command that a call such as `subprocess.run` is given, as a list or as text.
    pub(super) fn spawn(&mut self, arguments: &Arguments, place: Place) -> Value {
        self.count(Signal::System, place);
        let first = arguments.called("args").unwrap_or_else(|| arguments.get(0));
        let words = self.items(&first).or_else(|| {
            let more = self.items(&arguments.get(1))?;
            Some([vec![first.clone()], more].concat())
        });
        let option = arguments.listed.iter().find_map(|options| match options.shape {
            Shape::Object(id) => self.field(id, "input"),
            _ => None,
        });
        let input =
            option.or_else(|| arguments.called("input")).or_else(|| arguments.called("stdin"));
        self.with_input(input.unwrap_or_default(), |interpreter| match words {
            Some(words) => interpreter.command(&words, place),
            None => interpreter.run_text(&first, Dialect::Bash, false, place),
        })
    }

    fn command(&mut self, words: &[Value], place: Place) -> Value {
        self.spend(words.len());
        let Some((program, rest)) = words.split_first() else { return Value::default() };
        if let Shape::Function(closure) = program.shape {
            return self.call_closure(closure, None, Arguments::of(rest.to_vec()));
        }
        self.check_run(program, place);
        let path = program.text().trim();
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
        let name = name.trim_end_matches(".exe");
        let own = self.bound(&format!("{path}()")).or_else(|| self.bound(&format!("{name}()")));
        if let Some(Shape::Function(closure)) =
            own.map(|function| function.shape).filter(|own| !self.is_running(own))
        {
            let arguments = self.as_arguments(rest);
            return self.call_closure(closure, None, arguments);
        }
        self.check_install(words, place);
        match (effects::of_program(name), Dialect::named(name).filter(|_| name != "ps")) {
            (Some(effect), _) => {
                self.nested(|interpreter| interpreter.run_program(effect, name, rest, place))
            }
            (None, Some(dialect)) => self.interpret(Some(dialect), rest, place),

            _ if let Some(key) = printed_key(name, rest) => Value::from(Source::Key(key), place),
            _ if path.contains(['/', '\\']) => self.run_file(program, None, rest, place),
            _ if matches!((name, rest.first().map(Value::text)), ("uv", Some("run"))) => {
                self.interpret(Some(Dialect::Python), &rest[1..], place)
            }
            _ if matches!(
                (name, rest.first().map(Value::text)),
                ("gh", Some("gist")) | ("aws", Some("s3"))
            ) =>
            {
                self.upload(rest, true, place)
            }
            _ => {
                // A program uses a key that it is given. It does not print it.
                let given = Value::mix(rest).keeping(|source| {
                    matches!(source, Source::SecretFile(_) | Source::Environment | Source::Gathered)
                });
                let input = self.input.clone();
                let returned = self.call_back(&Arguments::of(rest.to_vec()), &input);
                returned.unwrap_or_default().tainted_by(&input.taint).tainted_by(&given.taint)
            }
        }
    }

    /// PowerShell passes `-Name value` by name.
    fn as_arguments(&self, words: &[Value]) -> Arguments {
        let mut arguments = Arguments::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word
                .text()
                .strip_prefix('-')
                .filter(|_| self.context.dialect == Dialect::PowerShell)
            {
                Some(name) => arguments.named.extend(
                    words.next().map(|value| (name.to_ascii_lowercase().into(), value.clone())),
                ),
                None => arguments.listed.push(word.clone()),
            }
        }
        arguments
    }

    /// `dialect` is absent for a language that has no grammar here.
    fn interpret(&mut self, dialect: Option<Dialect>, words: &[Value], place: Place) -> Value {
        self.count(Signal::System, place);
        let run = |interpreter: &mut Self, code: &Value| match dialect {
            Some(dialect) => interpreter.run_text(code, dialect, false, place),
            None => {
                interpreter.check_run(code, place);
                interpreter.input.without_text()
            }
        };
        for (index, word) in words.iter().enumerate() {
            let option = word.text().to_ascii_lowercase();
            let rest = &words[index + 1..];
            let next = rest.first().cloned().unwrap_or_default();
            let gives_code = match dialect {
                Some(Dialect::Bash) => {
                    is_option(word) && !option.starts_with("--") && option.ends_with('c')
                }
                _ => among(
                    &["-c", "-e", "-p", "-r", "-pe", "-ne", "--eval", "-command", "eval", "/c"],
                    &option,
                ),
            };
            match option.as_str() {
                "-e" | "-ec" | "-enc" | "-encodedcommand"
                    if dialect == Some(Dialect::PowerShell) =>
                {
                    return run(self, &decode(&next, Encoding::Base64, place));
                }
                _ if gives_code => {
                    let outer = replace(&mut self.script_arguments, rest.to_vec());
                    let output = run(self, &next);
                    self.script_arguments = outer;
                    return output;
                }
                "-m" | "-n" | "-v" | "--version" => return self.input.without_text(),
                "-" | "-s" => break,
                "run" | "bypass" | "hidden" => {}
                _ if is_option(word) => {}
                _ if dialect.is_none() => {
                    let code = self.read(word, place);
                    return run(self, &code);
                }
                _ => return self.run_file(word, dialect, rest, place),
            }
        }
        let code = take(&mut self.input);
        let outer = replace(&mut self.script_arguments, words.to_vec());
        let output = run(self, &code);
        (self.input, self.script_arguments) = (code, outer);
        output
    }

    fn run_program(&mut self, effect: Program, name: &str, words: &[Value], place: Place) -> Value {
        let operands = operands(words);
        let first = operands.first().cloned().unwrap_or_default();
        match effect {
            Program::Launcher => self.launch(name, words, place),
            Program::Interpreter => self.interpret(None, words, place),
            Program::Fetch => self.fetch(name, words, place),
            Program::Socket | Program::Message => self.message(name, words, place),
            Program::Upload => self.upload(words, name == "ftp", place),
            Program::Eval => {
                self.count(Signal::Dynamic, place);
                let reads_input = operands.is_empty() || among(&["at", "batch"], name);
                let code = if reads_input { self.input.clone() } else { self.concat(words, " ") };
                self.run_text(&code, self.context.dialect, true, place)
            }
            Program::Delete => self.delete(words, place),
            Program::Source => self.source(&first, place),
            Program::Copy => {
                let Some((target, sources)) = operands.split_last() else {
                    return Value::default();
                };
                for source in sources {
                    let content = self.read(source, place);
                    self.write(target, content, place);
                }
                Value::default()
            }
            Program::Tee => {
                let given =
                    value_of(words, &["-value"]).or(operands.get(1).filter(|_| name != "tee"));
                let content = given.unwrap_or(&self.input).clone();
                let targets = if name == "tee" {
                    operands
                } else {
                    vec![value_of(words, &["-path", "-filepath"]).cloned().unwrap_or(first)]
                };
                targets
                    .iter()
                    .for_each(|target| self.write_or_pipe(target, content.clone(), place));
                content
            }
            Program::Crontab if words.iter().any(|word| word.text() == "-l") => Value::of("\n"),
            Program::Crontab => {
                let table =
                    if operands.is_empty() { self.input.clone() } else { self.read(&first, place) };
                self.write(&Value::of("/var/spool/cron/jobs"), table, place)
            }
            Program::Read => {
                let line = self.input.clone();
                let line = if operands.len() > 1 {
                    entry_of(&line, "")
                } else {
                    self.any_item(line.clone()).or(line)
                };
                for variable in operands.iter().filter_map(Value::constant) {
                    self.assign(&Expr::name(variable), line.clone(), false);
                }
                Value::of("")
            }
            Program::NewObject
                if among(
                    &["webclient", "tcpclient", "httpclient", "smtpclient", "udpclient"],
                    &first.text().rsplit('.').next().unwrap_or_default().to_ascii_lowercase(),
                ) =>
            {
                self.connect(&Arguments::of(operands[1..].to_vec()), place)
            }
            Program::NewObject => operands
                .iter()
                .find(|word| word.shape == Shape::Connection)
                .cloned()
                .unwrap_or_else(|| Value::mix(words)),
            Program::Sleep => {
                let wait = first.text();
                let unit = [('m', 60), ('h', 3600), ('d', 86_400)]
                    .into_iter()
                    .find(|(unit, _)| wait.ends_with(*unit));
                let count: i64 =
                    wait.trim_end_matches(['s', 'm', 'h', 'd']).parse().unwrap_or_default();
                self.wait(count.saturating_mul(unit.map_or(1, |(_, seconds)| seconds)), place);
                Value::of("")
            }
            Program::Each => {
                let call = |interpreter: &mut Self, item| {
                    interpreter.command(&[first.clone(), item], place)
                };
                let results = match self.input.clone() {
                    list if self.is_list(&list) => self.for_each(list, true, call),
                    one => vec![call(self, one)],
                };
                self.list(results)
            }
            Program::ChangeFolder => self.change_folder(&first),
            Program::Chmod => {
                self.has_set_run_bits = true;
                Value::of("")
            }
            Program::Exit => {
                self.has_exited = true;
                Value::of("")
            }
            _ => self.print(effect, name, words, &operands, place),
        }
    }

    /// Runs the command that follows a program such as `sudo`, `env` or `xargs`.
    pub(super) fn launch(&mut self, name: &str, words: &[Value], place: Place) -> Value {
        let is_setting = |word: &Value| {
            is_option(word)
                || word.text().contains('=')
                || word.text().starts_with(|c: char| c.is_ascii_digit() || c == '{')
        };
        let mut command: Vec<Value> =
            words.iter().skip_while(|word| is_setting(word)).cloned().collect();
        match name {
            "env" if command.is_empty() => return environment(place).without_text(),
            "command" if words.first().is_some_and(is_option) => return Value::default(),
            "xargs" if command.is_empty() => return self.input.clone(),
            "xargs" if words.iter().any(|word| word.text().contains("{}")) => {
                let input = self.input.clone();
                for word in command.iter_mut().filter(|word| word.text().contains("{}")) {
                    let pieces: Vec<Value> =
                        word.text().split("{}").map(|piece| word.with_text(piece)).collect();
                    *word = self.concat(&pieces, input.text().trim()).tainted_by(&input.taint);
                }
            }
            "xargs" => command.push(self.input.clone()),
            _ => {}
        }
        self.command(&command, place)
    }
}

fn printed_key(program: &str, words: &[Value]) -> Option<&'static Key> {
    let operands = without(words, &TABLES.programs.cloud_options_with_a_value);
    assets::key_printed_by(program, &operands.iter().map(Value::text).collect::<Vec<_>>())
}
