//! What a request carries and where it goes, as each client spells it.

use super::super::ir::Place;
use super::super::strings::{HOLES, host};
use super::super::value::Source;
use super::super::value::{Shape, Value};
use super::Interpreter;
use super::calls::Arguments;
use crate::worker::inspect::acts::is_plain_install;
use crate::worker::standing::Address;
use crate::worker::tables::{ProgramKind, TABLES, among};

pub fn is_option(word: &Value) -> bool {
    word.text().len() > 1 && word.text().starts_with('-')
}

pub fn operands(words: &[Value]) -> Vec<Value> {
    without(words, &TABLES.programs.other_options_with_a_value)
}

/// The words that are not options, nor the values of `options`.
pub fn without(words: &[Value], options: &[impl AsRef<str>]) -> Vec<Value> {
    let is_value = |index: usize| index > 0 && among(options, words[index - 1].text());
    let kept =
        words.iter().enumerate().filter(|(index, word)| !is_option(word) && !is_value(*index));
    kept.map(|(_, word)| word.clone()).collect()
}

pub fn value_of<'a>(words: &'a [Value], options: &[impl AsRef<str>]) -> Option<&'a Value> {
    let pair = words.windows(2).find(|pair| among(options, &pair[0].text().to_ascii_lowercase()));
    pair.map(|pair| &pair[1])
}

/// The address in Bash's `/dev/tcp/host/port`.
pub fn socket_device(path: &Value) -> Option<Value> {
    let address = path.text().strip_prefix("/dev/tcp/").or(path.text().strip_prefix("/dev/udp/"));
    address.map(|address| path.with_text(address))
}

fn is_trusted_installer(address: &Value) -> bool {
    Address::parse(address.text()).is_some_and(|it| it.is_trusted_installer())
}

impl Interpreter<'_> {
    /// Only the leading arguments say where a request goes; one further on may be a decoy.
    pub(super) fn addresses(&mut self, arguments: &Arguments) -> Vec<Value> {
        let named = TABLES.calls.address_fields.iter().filter_map(|name| arguments.called(name));
        let is_verb = |value: &&Value| {
            among(&["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"], value.text())
                || value.as_number().is_some()
        };
        let leading = arguments.listed.iter().find(|value| !is_verb(value)).cloned();
        let mut addresses = Vec::new();
        for value in named.chain(leading) {
            let address = match value.shape {
                Shape::Object(id) => {
                    (TABLES.calls.address_fields.iter().find_map(|name| self.field(id, name)))
                        .or_else(|| self.heap[id].items.first().cloned())
                }
                _ => Some(value),
            };
            addresses.extend(address);
        }
        addresses
    }

    /// A library's request, which sends all of its arguments. Gives the answer.
    pub(super) fn request(
        &mut self,
        name: &str,
        channel: Option<&Value>,
        arguments: &Arguments,
        place: Place,
    ) -> Value {
        let mut addresses = self.addresses(arguments);
        if let Some(channel) = channel {
            // What is written to an open connection is data, however much it looks like an address.
            addresses.retain(|address| address.text().contains("://"));
            addresses.extend(host(channel.text()).map(|_| channel.clone()));
        }
        self.note_call(name, arguments, &addresses);
        let sent = Value::mix(arguments.all().chain(channel));
        let answer = self.send(&addresses, &sent.taint, place);
        // A further argument could name a proxy.
        if arguments.all().chain(channel).count() == 1 && arguments.all().all(is_trusted_installer)
        {
            return Value::from(Source::Installer, place);
        }
        answer
    }

    /// A client of any kind, known by the address that it is given.
    pub(super) fn guess_request(
        &mut self,
        method: &str,
        arguments: &Arguments,
        place: Place,
    ) -> Option<Value> {
        let is_url = |value: &Value| {
            value.text().starts_with("http://") || value.text().starts_with("https://")
        };
        let fits = arguments.all().next().is_some_and(is_url)
            && among(&["get", "post", "put", "patch", "request", "fetch"], method);
        fits.then(|| self.request(method, None, arguments, place))
    }

    /// Gives a connection that remembers its address.
    pub(super) fn connect(&mut self, arguments: &Arguments, place: Place) -> Value {
        let addresses = self.addresses(arguments);
        let given = Value::mix(arguments.all());
        let answer = self.send(&addresses, &given.taint, place);
        let channel =
            addresses.last().map_or(answer.clone(), |address| answer.with_text(address.text()));
        channel.shaped(Shape::Connection)
    }

    /// `curl`, `wget` and their like: reads the files that the options name, sends, and saves the answer.
    pub(super) fn fetch(&mut self, program: &str, words: &[Value], place: Place) -> Value {
        let mut sent = Value::mix(words);
        let mut saved = None;
        for (index, word) in words.iter().enumerate() {
            let text = word.text();
            let next = words.get(index + 1).cloned().unwrap_or_default();
            let is_short = is_option(word) && !text.starts_with("--");
            let attached =
                text.split_once('@').filter(|(head, _)| !head.contains([' ', '/', ':', '{']));
            let file = match text.split_once('=') {
                Some(("--post-file" | "--body-file" | "--upload-file", path)) => {
                    Some(word.with_text(path))
                }
                Some((_, path)) if path.starts_with('<') => Some(word.with_text(&path[1..])),
                _ if among(
                    &["-T", "-sT", "--upload-file", "--post-file", "--body-file", "-InFile"],
                    text,
                ) =>
                {
                    Some(next.clone())
                }
                _ => {
                    attached.map(|(_, path)| word.with_text(path.split(';').next().unwrap_or(path)))
                }
            };
            if let Some(file) = file {
                sent = sent.tainted_by(&self.read(&file, place).taint);
            }
            let letter = if program == "wget" { 'O' } else { 'o' };
            if among(
                &["--output", "--output-document", "-outfile", "-destination"],
                &text.to_ascii_lowercase(),
            ) || (is_short && text.ends_with(letter))
            {
                saved = Some(next);
            } else if let Some((_, path)) =
                text.split_once(letter).filter(|_| is_short && program == "wget")
            {
                saved = Some(Value::of(path));
            }
        }
        if !among(&["curl", "wget"], program) {
            sent = sent.tainted_by(&self.input.taint);
        }
        let targets = without(words, &TABLES.programs.fetch_options_with_a_value);
        let is_sure = |word: &&Value| word.text().contains("://") || word.text().starts_with(HOLES);
        let sure: Vec<&Value> = targets.iter().filter(is_sure).collect();
        let targets = if sure.is_empty() { targets.iter().collect() } else { sure };
        let addresses: Vec<Value> = targets.into_iter().cloned().collect();
        if addresses.is_empty() {
            return Value::default();
        }
        self.note_command(program, words, &addresses);
        let mut answer = self.send(&addresses, &sent.taint, place);
        if is_plain_install(program, words.iter().map(Value::text)) {
            answer = Value::from(Source::Installer, place);
        }

        let keeps_name =
            |word: &Value| is_option(word) && program == "curl" && word.text().contains('O');
        let by_name =
            addresses.first().filter(|_| program == "wget" || words.iter().any(keeps_name));
        match saved.or(by_name.cloned()).filter(|path| path.text() != "-") {
            Some(path) => self.write(&path, answer, place),
            None => answer,
        }
    }

    /// A program that sends its words and its input to the host that it is given.
    pub(super) fn message(&mut self, program: &str, words: &[Value], place: Place) -> Value {
        let mut sent = Value::mix(words).tainted_by(&self.input.taint);
        if let Some(attached) = value_of(words, &["-a", "-attachments"]) {
            sent = sent.tainted_by(&self.read(attached, place).taint);
        }
        let operands = without(words, &["-i", "-o", "-s", "-a", "-A"]);

        let addresses: Vec<Value> =
            operands.into_iter().filter(|word| host(word.text()).is_some()).take(1).collect();
        if !TABLES.programs.is(program, ProgramKind::NameLookup) {
            self.note_upload(&addresses);
        }
        let answer = self.send(&addresses, &sent.taint, place);
        // The user's own servers answer `ssh`.
        if program == "ssh" { Value::default() } else { answer }
    }

    /// `scp` and its like. Unless it `always` uploads, a target with no host makes it a local copy.
    pub(super) fn upload(&mut self, words: &[Value], always: bool, place: Place) -> Value {
        let files = without(words, &["-i", "-e", "-o", "-F", "--exclude"]);
        let remote = files.last().filter(|target| target.text().contains(':'));
        let contents: Vec<Value> = files
            .iter()
            .filter(|file| !file.text().contains(':'))
            .map(|file| self.read(file, place))
            .collect();
        let sent = Value::mix(&contents);
        match (remote, files.last()) {
            (None, Some(target)) if !always => self.write(target, sent, place),
            _ => {
                let addresses: Vec<Value> = remote.cloned().into_iter().collect();
                self.note_upload(&addresses);
                // Copying settings to a machine that the user names is a backup.
                let is_named =
                    always || addresses.iter().any(|address| host(address.text()).is_some());
                self.send(
                    &addresses,
                    &sent.taint.only(|source| is_named || !source.is_mixed()),
                    place,
                );
                Value::default()
            }
        }
    }
}
