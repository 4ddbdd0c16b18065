//! Which requests carry data out, harmless or not. An update that gains one is held.

use super::super::ir::Place;
use super::super::strings::{HOLES, host, is_this_machine};
use super::super::value::{Shape, Value};
use super::Interpreter;
use super::calls::Arguments;
use crate::worker::inspect::reach;
use crate::worker::standing::Address;
use crate::worker::tables::{TABLES, among};

/// The letters of curl that take no value, and so may come before another in one word.
const CURL_SWITCHES: &str = "sSfLkvi";

fn is_sending_verb(value: &Value) -> bool {
    let verb = value.text().trim_start_matches("-X");
    ["post", "put", "patch"].iter().any(|known| known.eq_ignore_ascii_case(verb))
}

fn destination(address: &Value) -> Option<String> {
    let host = host(address.text()).filter(|host| !is_this_machine(host))?;
    match Address::parse(address.text()).filter(|_| !host.contains(HOLES)) {
        Some(address) => reach::destination(&address),
        None => Some(host.replace(HOLES, "*")),
    }
}

impl Interpreter<'_> {
    pub(super) fn note_upload(&mut self, addresses: &[Value]) {
        if addresses.iter().all(|it| host(it.text()).is_none()) {
            self.results.uploads.entry(None).or_insert(self.here);
        }
        addresses
            .iter()
            .filter_map(|it| Address::parse(it.text()))
            .for_each(|it| self.check_upload(it.party()));
        for to in addresses.iter().filter_map(destination) {
            self.results.uploads.entry(Some(to)).or_insert(self.here);
        }
    }

    /// A request with no body carries data too, if some of its query is known only when it runs.
    pub(super) fn note_request(&mut self, address: &Value, place: Place) {
        let Some(to) = destination(address) else { return };
        if address.text().split_once('?').is_some_and(|(_, query)| query.contains(HOLES)) {
            self.results.uploads.entry(Some(to)).or_insert(place);
        } else if Address::parse(address.text()).is_none_or(|it| !it.standing().is_trusted()) {
            self.results.strangers.entry(to).or_insert(place);
        }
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
