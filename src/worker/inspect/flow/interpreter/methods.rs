//! Methods and operators of strings, containers, files and connections.

use super::super::assets;
use super::super::effects::{self};
use super::super::ir::{Dialect, Expr, Place};
use super::super::strings::{EVERY_LETTER, host};
use super::super::value::{Shape, Source, Taint, Value};
use super::Interpreter;
use super::calls::Arguments;
use super::heap::{Kind, entry_of};
use super::library::{code_of, decode, disguised, normalised};
use crate::worker::tables::Encoding;
use crate::worker::tables::{TABLES, among};

const USUAL_TEXT_BYTES: usize = 128;

impl Interpreter<'_> {
    /// Calls `receiver.key(…)`.
    pub(super) fn call_method(
        &mut self,
        owner: &Expr,
        receiver: Value,
        key: &Value,
        arguments: Arguments,
        place: Place,
    ) -> Value {
        let name = key.text().to_ascii_lowercase();
        match receiver.shape {
            Shape::Object(id) if let Some(method) = self.field(id, key.text()) => {
                match method.shape {
                    Shape::Function(closure) => {
                        let this = Some(id).filter(|id| self.heap[*id].kind != Kind::Scope);
                        self.call_closure(closure, this, arguments)
                    }
                    _ => self.call(method, arguments, place),
                }
            }
            Shape::Function(_) | Shape::Library(..) if name == "bind" => receiver,
            Shape::Function(_) | Shape::Library(..)
                if among(&["call", "apply"], &name) && self.context.dialect != Dialect::Python =>
            {
                let listed = self.items(&arguments.get(1)).filter(|_| name == "apply");
                let listed =
                    listed.unwrap_or_else(|| arguments.listed.into_iter().skip(1).collect());
                self.call(receiver, Arguments::of(listed), place)
            }
            Shape::Library(ref it) if assets::is_public_half(&it.module, &name) => Value::default(),
            Shape::Library(..) | Shape::Folder => {
                let method = self.member(receiver.clone(), key, place);
                // A method is asked of the whole, where a field is one entry of it.
                self.call(method.tainted_by(&receiver.taint), arguments, place)
            }
            Shape::Connection => self.use_channel(owner, receiver, &name, &arguments, place),
            _ => self.call_builtin(owner, receiver, &name, arguments, place),
        }
    }

    fn call_builtin(
        &mut self,
        owner: &Expr,
        receiver: Value,
        name: &str,
        arguments: Arguments,
        place: Place,
    ) -> Value {
        if let Some(result) = (self.guess_request(name, &arguments, place))
            .or_else(|| self.of_file(&receiver, name, &arguments, place))
            .or_else(|| self.of_container(&receiver, name, &arguments, place))
            .or_else(|| self.of_text(&receiver, name, &arguments))
        {
            return result;
        }
        if let Some(effect) = effects::of_any_method(name) {
            let asked = receiver.taint.only(|source| matches!(source, Source::Probe(_)));
            return self.apply(effect, name, arguments, place).tainted_by(&asked);
        }
        if among(&TABLES.calls.methods_that_keep_the_text, name) {
            self.call_back(&arguments, &receiver.without_text());
            return receiver;
        }
        if among(&TABLES.calls.methods_that_add, name) {
            let added = Value::mix(arguments.all()).taint;
            self.mark_owners(owner, &added);
            match receiver.shape {
                Shape::Object(id) if matches!(name, "extend" | "update") => {
                    let items = self.items(&arguments.get(0)).unwrap_or_default();
                    self.push(id, items);
                    arguments.all().for_each(|other| self.absorb(id, other));
                }
                Shape::Object(id) => self.push(id, arguments.listed),
                Shape::Environment => {}
                _ if !added.is_empty() => self.assign(owner, receiver.tainted_by(&added), false),
                _ => {}
            }
            return Value::default();
        }
        let result = self.call_unknown(&receiver, &arguments, place);
        if among(&TABLES.calls.methods_that_find_one_entry, name) {
            entry_of(&result, "")
        } else {
            result
        }
    }

    fn of_file(
        &mut self,
        file: &Value,
        name: &str,
        arguments: &Arguments,
        place: Place,
    ) -> Option<Value> {
        let first = arguments.get(0);
        Some(match (name, &file.shape) {
            ("read_text" | "read_bytes", _) => self.read(file, place),
            ("read" | "readlines" | "getvalue", Shape::File) => {
                self.read(file, place).tainted_by(&file.taint)
            }
            ("write_text" | "write_bytes", _)
            | ("write" | "writelines" | "end" | "writefile", Shape::File) => {
                self.write(file, first, place)
            }
            ("add" | "write" | "writestr", Shape::Archive) => {
                let content =
                    self.read(&first, place).tainted_by(&Value::mix(arguments.all()).taint);
                self.write(file, content.without_text(), place)
            }
            ("open", _) => self.open(file.clone(), first.text().contains(['w', 'a', 'x']), place),
            ("iterdir", _) => self.listing(file),
            ("unlink", _) => {
                self.check_delete_of_found(file, place);
                Value::default()
            }
            ("glob" | "rglob", _) => {
                let path = self.concat(&[file.clone(), first], "/");
                let path = self.search(file, path);
                self.list(vec![path])
            }
            ("joinpath", _) => {
                self.concat(&[std::slice::from_ref(file), &arguments.listed].concat(), "/")
            }
            ("pipe", _) => self.pour(file.without_text(), &first, place),
            _ => return None,
        })
    }

    /// Into a file or a connection.
    pub(super) fn pour(&mut self, content: Value, into: &Value, place: Place) -> Value {
        match into.shape {
            Shape::Connection => {
                self.request("write", Some(into), &Arguments::of(vec![content]), place)
            }
            Shape::File => self.write(into, content, place),
            _ => content,
        }
    }

    fn of_container(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &Arguments,
        place: Place,
    ) -> Option<Value> {
        let first = arguments.get(0);
        Some(match name {
            "get" | "pop" | "getenv" if !arguments.listed.is_empty() => {
                let entry = self.member(receiver.clone(), &first, place);
                let entry = if first.constant().is_some() {
                    entry
                } else {
                    entry_of(&entry, "").tainted_by(&first.taint)
                };
                entry.or(arguments.get(1))
            }
            "substitute" | "safe_substitute" | "format_map"
                if first.shape == Shape::Environment =>
            {
                let mut filled = receiver.clone();
                self.spend(receiver.text().len() / 8);
                for slot in receiver.text().split(['$', '{']).skip(1) {
                    let name = slot.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
                    filled = filled.tainted_by(&self.variable(name, place).taint);
                }
                filled
            }
            "then" => self
                .call_back(arguments, receiver)
                .unwrap_or_else(|| self.call(first, Arguments::of(vec![receiver.clone()]), place)),
            "map" | "foreach" | "flatmap" => {
                let spells = self
                    .items(receiver)
                    .is_some_and(|items| items.iter().all(|item| item.text.is_some()));
                let call = |interpreter: &mut Self, item| {
                    interpreter.call(first.clone(), Arguments::of(vec![item]), place)
                };
                let results = self.for_each(receiver.clone(), spells, call);
                self.list(results)
            }
            "items" | "entries" => self.entries(receiver.clone()),
            "values" if matches!(receiver.shape, Shape::Object(_)) => {
                let item = self.any_item(receiver.clone());
                self.list(vec![item])
            }
            "reverse" | "toreversed" => self.reversed(receiver, place),
            "join" => {
                // Python asks the separator, and JavaScript the list.
                let is_of_list = receiver.text.is_none() || self.context.dialect.is_shell();
                let (list, separator) =
                    if is_of_list { (receiver, &first) } else { (&first, receiver) };
                let items = self.items(list).unwrap_or_else(|| vec![list.clone()]);
                self.concat(&items, separator.constant().unwrap_or(",")).tainted_by(&list.taint)
            }
            "concat" => arguments
                .listed
                .iter()
                .fold(receiver.clone(), |sum, more| self.operate(sum, '+', more.clone())),
            _ => return None,
        })
    }

    fn of_text(&mut self, receiver: &Value, name: &str, arguments: &Arguments) -> Option<Value> {
        let first = arguments.get(0);
        let second = arguments.get(1);
        if name == "split" && first.constant() == Some("=") && receiver.constant().is_none() {
            return Some(entry_of(receiver, ""));
        }
        let text = receiver.text.as_deref()?;
        Some(match name {
            "strip" | "trim" | "rstrip" | "lstrip" | "trimend" => receiver.with_text(text.trim()),
            "lower" | "tolowercase" | "tolower" => receiver.with_text(&text.to_lowercase()),
            "upper" | "touppercase" | "toupper" => receiver.with_text(&text.to_uppercase()),
            "normalize" => normalised(receiver, self.here),
            "translate" => decode(receiver, Encoding::Other, self.here),
            "replace" | "replaceall"
                if first.text() == EVERY_LETTER && matches!(second.shape, Shape::Function(_)) =>
            {
                decode(receiver, Encoding::Other, self.here)
            }
            "format" => self.format(receiver, arguments, '{'),
            "charcodeat" => Value::number(code_of(receiver)?).tainted_by(&receiver.taint),
            "replace" | "replaceall" => match first.constant().filter(|old| !old.is_empty()) {
                Some(old) if self.spend_bytes(text.matches(old).count() * second.text().len()) => {
                    receiver.with_text(&text.replace(old, second.text())).tainted_by(&second.taint)
                }
                _ => {
                    let replaced =
                        self.call_back(arguments, &receiver.without_text()).unwrap_or(second);
                    receiver.clone().tainted_by(&replaced.taint)
                }
            },
            "split" | "splitlines" if self.spend(text.len() / 8) => {
                let pieces: Vec<&str> = match first.constant() {
                    Some("") => return self.sequence(receiver).map(|chars| self.list(chars)),
                    Some(separator) => text.split(separator).collect(),
                    None if name == "split" => text.split_whitespace().collect(),
                    None => text.lines().collect(),
                };
                self.list(pieces.into_iter().map(|piece| receiver.with_text(piece)).collect())
            }
            "slice" | "substring" | "substr" => {
                let length = i64::try_from(receiver.constant()?.len()).ok()?;
                let from = first.as_number()?;
                let to = if arguments.listed.len() < 2 { length } else { second.as_number()? };
                let to = if name == "substr" { from.saturating_add(to) } else { to };
                let at =
                    |n: i64| usize::try_from(if n < 0 { n + length } else { n.min(length) }).ok();
                receiver.with_text(text.get(at(from)?..at(to)?)?)
            }
            _ => return None,
        })
    }

    pub(super) fn reversed(&mut self, value: &Value, place: Place) -> Value {
        if let Some(mut items) = self.items(value) {
            items.reverse();
            return self.list(items);
        }
        match value.constant() {
            Some(text) => disguised(
                value.with_text(&text.trim_end_matches('\n').chars().rev().collect::<String>()),
                text,
                place,
            ),
            None => value.without_text(),
        }
    }

    /// Joins the texts, with a placeholder for each unknown part, and gathers their taint.
    pub(super) fn concat(&mut self, parts: &[Value], separator: &str) -> Value {
        if let [only] = parts {
            return only.clone();
        }
        let mut text = String::with_capacity(USUAL_TEXT_BYTES);
        for (index, part) in parts.iter().enumerate() {
            let words = self.items(part).filter(|words| !words.is_empty());
            for (position, word) in
                words.as_deref().unwrap_or(std::slice::from_ref(part)).iter().enumerate()
            {
                let gap = if position > 0 {
                    " "
                } else if index > 0 {
                    separator
                } else {
                    ""
                };
                if !self.spend_bytes(gap.len() + word.text().len()) {
                    return Value::default();
                }
                text.extend([gap, word.text()]);
            }
        }
        Value::mix(parts).with_text(&text)
    }

    /// Applies a binary operator, as far as its operands are known.
    pub(super) fn operate(&mut self, left: Value, operator: char, right: Value) -> Value {
        let mut mixed = Value::mix([&left, &right]);
        // XOR of constants is how a string is most often hidden.
        if operator == '^' && left.text.is_some() {
            mixed.taint.add(&Taint::of(Source::Decoded, self.here));
        }
        let is_number = |value: &Value| matches!(value.shape, Shape::Number(_));
        let is_sum = (is_number(&left) && is_number(&right)) || matches!(operator, '^' | '-');
        match (operator, code_of(&left).zip(code_of(&right)).filter(|_| is_sum)) {
            (_, Some((a, b))) => {
                let result = match operator {
                    '+' => a.checked_add(b),
                    '-' => a.checked_sub(b),
                    '*' => a.checked_mul(b),
                    '%' => a.checked_rem(b),
                    '^' => Some(a ^ b),
                    _ => a.checked_div(b),
                };
                result.map(Value::number).unwrap_or_default().tainted_by(&mixed.taint)
            }
            ('+', _) if let Some(mut items) = self.items(&left) => {
                items.extend(self.items(&right).unwrap_or_else(|| vec![right]));
                self.list(items)
            }
            ('+', _) => self.concat(&[left, right], ""),
            ('/', _) if !is_number(&right) => self.concat(&[left, right], "/"),
            ('%', _) if left.text.is_some() => {
                let values = self.items(&right).unwrap_or_else(|| vec![right]);
                self.format(&left, &Arguments::of(values), '%')
            }
            _ => mixed,
        }
    }

    /// Fills the slots that `sign` opens: `%s`, or `{}`, `{0}` and `{name}`.
    pub(super) fn format(&mut self, template: &Value, arguments: &Arguments, sign: char) -> Value {
        let mut pieces = template.text().split(sign);
        let mut parts = vec![template.with_text(pieces.next().unwrap_or_default())];
        for (index, piece) in pieces.enumerate() {
            let ends_slot = |c: char| if sign == '%' { c.is_ascii_alphabetic() } else { c == '}' };
            let (slot, rest) = piece.split_once(ends_slot).unwrap_or(("", piece));
            let position = slot.parse().ok().filter(|_| sign == '{').unwrap_or(index);
            self.spend(1 + arguments.named.len() / 16);
            parts.extend([
                arguments.called(slot).unwrap_or_else(|| arguments.get(position)),
                Value::of(rest),
            ]);
        }
        self.concat(&parts, "").tainted_by(&Value::mix(arguments.all()).taint)
    }

    fn use_channel(
        &mut self,
        owner: &Expr,
        channel: Value,
        name: &str,
        arguments: &Arguments,
        place: Place,
    ) -> Value {
        if among(
            &[
                "on",
                "once",
                "addeventlistener",
                "read",
                "recv",
                "text",
                "json",
                "getresponse",
                "fileno",
                "close",
                "tostring",
            ],
            name,
        ) {
            self.call_back(arguments, &channel.without_text());
            return if name == "on" { channel } else { channel.without_text() };
        }
        if name == "pipe" {
            return self.pour(channel.without_text(), &arguments.get(0), place);
        }
        let answer = self.request(name, Some(&channel), arguments, place);
        self.call_back(arguments, &answer);
        if among(&["connect", "open"], name) && host(channel.text()).is_none() {
            let address = self.addresses(arguments).pop().unwrap_or_default();
            self.assign(owner, channel.with_text(address.text()).shaped(Shape::Connection), false);
        }
        if among(&["getstream", "wrap_socket", "makefile"], name) { channel } else { answer }
    }
}
