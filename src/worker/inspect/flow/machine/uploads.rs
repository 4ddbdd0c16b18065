//! Which requests carry data out, harmless or not. An update that gains one is held.

use super::super::effects::among;
use super::super::strings::{HOLES, host, is_this_machine};
use super::super::value::{Shape, Value};
use super::Machine;
use super::calls::Arguments;

const SENDING_CALLS: &str = "post put patch send sendall sendto sendbeacon sendmail write \
    storbinary put_object uploadstring uploaddata uploadfile postasync putasync";
const BODY_FIELDS: &[&str] = &["data", "json", "files", "body", "content", "form", "formData"];
const SENDING_OPTIONS: &[&str] =
    &["--data", "--json", "--form", "--upload-file", "--post-", "--body-", "-body", "-infile"];
/// The letters of curl that take no value, and so may come before another in one word.
const CURL_SWITCHES: &str = "sSfLkvi";

fn is_sending_verb(value: &Value) -> bool {
    let verb = value.text().trim_start_matches("-X");
    ["post", "put", "patch"].iter().any(|known| known.eq_ignore_ascii_case(verb))
}

impl Machine<'_> {
    /// An address that cannot be worked out counts as `*`.
    pub(super) fn note_upload(&mut self, addresses: &[Value]) {
        let hosts: Vec<String> = addresses.iter().filter_map(|it| host(it.text())).collect();
        if hosts.is_empty() {
            self.outcome.uploads.insert("*".into());
        }
        let remote = hosts.iter().filter(|host| !is_this_machine(host));
        self.outcome.uploads.extend(remote.map(|host| host.replace(HOLES, "*")));
    }

    pub(super) fn note_call(&mut self, name: &str, arguments: &Arguments, addresses: &[Value]) {
        let name = name.rsplit('.').next().unwrap_or_default();
        let mut sends = among(SENDING_CALLS, name)
            || (name == "urlopen" && arguments.listed.len() > 1)
            || BODY_FIELDS.iter().any(|field| arguments.called(field).is_some())
            || arguments.all().any(is_sending_verb);
        for value in arguments.all() {
            if let Shape::Object(id) = value.shape {
                sends |= BODY_FIELDS.iter().any(|field| self.field(id, field).is_some())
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

    pub(super) fn note_command(&mut self, program: &str, words: &[Value], addresses: &[Value]) {
        let sends = |word: &Value| {
            let option = word.text().to_ascii_lowercase();
            let letters = word.text().strip_prefix('-').filter(|_| program == "curl");
            is_sending_verb(word)
                || SENDING_OPTIONS.iter().any(|known| option.starts_with(known))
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
