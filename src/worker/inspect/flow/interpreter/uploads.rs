//! Which requests carry data out, harmless or not. An update that gains one is held.

use super::super::strings::{HOLES, host, is_this_machine};
use super::super::value::{Shape, Value};
use super::Interpreter;
use super::calls::Arguments;
use crate::worker::standing::Address;
use crate::worker::tables::{TABLES, among};

/// The letters of curl that take no value, and so may come before another in one word.
const CURL_SWITCHES: &str = "sSfLkvi";

fn is_sending_verb(value: &Value) -> bool {
    let verb = value.text().trim_start_matches("-X");
    ["post", "put", "patch"].iter().any(|known| known.eq_ignore_ascii_case(verb))
}

impl Interpreter<'_> {
    /// An address that cannot be worked out counts as `*`.
    pub(super) fn note_upload(&mut self, addresses: &[Value]) {
        let hosts: Vec<String> = addresses.iter().filter_map(|it| host(it.text())).collect();
        if hosts.is_empty() {
            self.results.uploads.insert("*".into());
        }
        addresses
            .iter()
            .filter_map(|it| Address::parse(it.text()))
            .for_each(|it| self.check_upload(it.party()));
        let remote = hosts.iter().filter(|host| !is_this_machine(host));
        self.results.uploads.extend(remote.map(|host| host.replace(HOLES, "*")));
    }

    /// Notes an upload if the call has a body or a sending method.
    pub(super) fn note_call(&mut self, name: &str, arguments: &Arguments, addresses: &[Value]) {
        let name = name.rsplit('.').next().unwrap_or_default();
        let mut sends = among(&TABLES.calls.methods_that_send, name)
            || (name == "urlopen" && arguments.listed.len() > 1)
            || TABLES.calls.body_fields.iter().any(|field| arguments.called(field).is_some())
            || arguments.all().any(is_sending_verb);
        for value in arguments.all() {
            if let Shape::Object(id) = value.shape {
                sends |=
                    TABLES.calls.body_fields.iter().any(|field| self.field(id, field).is_some())
                        || self.field(id, "method").is_some_and(|verb| is_sending_verb(&verb));
            }
        }
        if sends {
            self.note_upload(addresses);
        }
    }

    /// `urllib` takes the body when a request is made, and not when it is sent.
    pub(super) fn note_prepared(&mut self, name: &str, arguments: &Arguments) {
        if name == "urllib.request" {
            let addresses = self.addresses(arguments);
            self.note_call("urlopen", arguments, &addresses);
        }
    }

    /// Notes an upload if the command has a body or a sending method.
    pub(super) fn note_command(&mut self, program: &str, words: &[Value], addresses: &[Value]) {
        let sends = |word: &Value| {
            let option = word.text().to_ascii_lowercase();
            let letters = word.text().strip_prefix('-').filter(|_| program == "curl");
            is_sending_verb(word)
                || TABLES.programs.sending_options.iter().any(|known| option.starts_with(known))
                || letters.is_some_and(|letters| {
                    let valued = letters.trim_start_matches(|c| CURL_SWITCHES.contains(c));
                    valued.starts_with(['d', 'F', 'T'])
                })
        };
        if words.iter().any(sends) {
            self.note_upload(addresses);
        }
    }
}
