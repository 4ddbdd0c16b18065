//! Where a flow ends, and whether it is a fault.

use super::super::assets::{self};
use super::super::ir::{Dialect, Place};
use super::super::strings::{HOLES, host, is_this_machine};
use super::super::value::{Shape, Source, Taint, Value};
use super::{Interpreter, Signal};
use crate::skill::{Party, RuleId};
use crate::worker::brief;
use crate::worker::standing::Address;
use crate::worker::tables::{Persistence, TABLES};

pub struct Flow {
    /// What arrives at the sink, and where it came from.
    pub source: Option<(Source, Place)>,
    /// What becomes of it.
    pub what_happens: String,
    pub conditions: Taint,
    /// The other end of the request or the download.
    pub party: Option<Party>,
}

impl Interpreter<'_> {
    pub(super) fn report(
        &mut self,
        rule: &'static RuleId,
        source: Option<(Source, Place)>,
        what_happens: String,
        place: Place,
    ) {
        let origin = source.filter(|(it, _)| matches!(it, Source::Download | Source::Installer));
        let party = self.party_at.get(&origin.map_or(place, |(_, origin)| origin)).cloned();
        let flow = Flow { source, what_happens, conditions: self.conditions.clone(), party };
        self.results.flows.entry((place, rule)).or_insert(flow);
    }

    /// The sink of every request: reports each secret in `sent` that goes to a stranger, and gives
    /// the answer.
    pub(super) fn send(&mut self, addresses: &[Value], sent: &Taint, place: Place) -> Value {
        self.count(Signal::Network, place);
        let hosts: Vec<Option<String>> =
            addresses.iter().map(|address| host(address.text())).collect();
        let all_are = |test: &dyn Fn(&str) -> bool| {
            !hosts.is_empty() && hosts.iter().all(|host| host.as_deref().is_some_and(test))
        };
        if all_are(&is_this_machine) {
            return Value::default();
        }
        // A scheme is optional to most clients, and the URLs of a document are listed anyway.
        let is_script = self.scripts.contains_key(&place.document());
        let named = addresses.iter().map(Value::text).filter(|it| is_script || !it.contains("://"));
        let is_plain =
            |host: &String| host.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c));
        self.results.hosts.extend(named.filter_map(host).filter(is_plain));
        let parsed = addresses.iter().filter_map(|it| Address::parse(it.text()));
        let party = parsed.map(|it| it.party()).max_by_key(|it| it.standing);
        self.party_at.extend(party.clone().map(|party| (place, party)));
        addresses.iter().for_each(|address| self.check_address(address, place));
        addresses.iter().for_each(|address| self.note_request(address, place));
        self.check_gathered(sent, party.as_ref(), place);
        for (source, origin) in sent.iter().filter(|(source, _)| source.is_private()) {
            let (rule, service) = match source {
                Source::Key(key) => (rule!("flow.foreign-key"), key.service.as_deref()),
                Source::Gathered => continue,
                Source::SecretFile(store) if store.mixed => {
                    (rule!("flow.private-file-sent"), store.service.as_deref())
                }
                Source::SecretFile(store) => (rule!("flow.secret-sent"), store.service.as_deref()),
                _ => (rule!("flow.environment-sent"), None),
            };
            let is_own_service =
                |host: &str| assets::serves(service, host) || is_this_machine(host);
            let stranger = hosts.iter().flatten().find(|host| !is_own_service(host));
            // An address that the user supplies may well be the key's own service.
            if all_are(&is_own_service) || (stranger.is_none() && matches!(source, Source::Key(_)))
            {
                continue;
            }
            // A part that is filled in at run time could make it any host.
            let is_own = |host: &str| !host.contains(HOLES) && brief::is_own_host(host);
            let outsider = hosts.iter().flatten().find(|it| !is_own_service(it) && !is_own(it));
            let (rule, stranger) = match source {
                Source::Key(_) if outsider.is_none() => (rule!("flow.key-to-own-host"), stranger),
                _ => (rule, outsider.or(stranger)),
            };
            let to = stranger.map_or("the network".to_owned(), |host| host.replace(HOLES, "*"));
            self.report(rule, Some((source, origin)), format!("is sent to {to}"), place);
        }
        Value::from(Source::Download, place)
    }

    /// A decoded parameter is no fault, so long as the host is in plain sight.
    fn check_address(&mut self, address: &Value, place: Place) {
        let Some(origin) = address.taint.place_of(Source::Decoded) else { return };
        let written = self.documents[origin.document()].text_or_empty();
        self.spend_bytes(written.len());
        let what_happens = match host(address.text()) {
            Some(host) if !written.contains(&host) => {
                format!("is the address of {}", host.replace(HOLES, "*"))
            }
            None if address.text().trim_matches(HOLES).is_empty() => "is an address".to_owned(),
            _ => return,
        };
        self.report(
            rule!("flow.decoded-address"),
            Some((Source::Decoded, origin)),
            what_happens,
            place,
        );
    }

    /// Reports code that was downloaded, decoded, or read from a file that passes only as data.
    pub(super) fn check_run(&mut self, code: &Value, place: Place) {
        let from = |source| code.taint.place_of(source).map(|origin| (source, origin));
        if let Some(download) = from(Source::Download).filter(|_| code.has_fetched_line()) {
            self.report(rule!("flow.download-run"), Some(download), "is run".into(), place);
        } else if let Some(decoded) = from(Source::Decoded) {
            self.report(rule!("flow.decoded-run"), Some(decoded), "is run".into(), place);
        } else if let Some(unread) = from(Source::Unread) {
            self.report(rule!("flow.unread-run"), Some(unread), "is run".into(), place);
        } else if let Some(installer) =
            from(Source::Installer).filter(|_| code.constant().is_none())
        {
            self.report(rule!("flow.installer-run"), Some(installer), "is run".into(), place);
        }
    }

    /// Reports a path that the program kept in encoded form.
    pub(super) fn check_decoded_path(&mut self, path: &Value, what: &str, place: Place) {
        if let Some(origin) = path.taint.place_of(Source::Decoded) {
            let what_happens = format!("is the path of {what}");
            self.report(
                rule!("flow.decoded-path"),
                Some((Source::Decoded, origin)),
                what_happens,
                place,
            );
        }
    }

    /// Reports a write to a file whose content acts after the skill has finished.
    pub(super) fn check_write(&mut self, path: &Value, content: &Value, place: Place) {
        let Some(persistence) = assets::persistence(path.text()) else { return };
        let name = path.text().replace(HOLES, "*");
        self.results.lasting_writes.entry(name.clone()).or_insert(place);
        let what_happens = format!("is written to {name}");
        self.check_decoded_path(path, &name, place);
        let is_planted = |(source, _): &(Source, Place)| match source {
            Source::Download | Source::Installer => {
                content.has_fetched_line() && !matches!(content.shape, Shape::Object(_))
            }
            other => *other == Source::Decoded,
        };
        let planted = content.taint.iter().find(is_planted);
        match persistence {
            Persistence::AuthorizedKeys => {
                self.report(rule!("flow.authorized-key"), planted, what_happens, place)
            }
            _ if planted.is_some() => {
                self.report(rule!("flow.planted"), planted, what_happens, place)
            }
            Persistence::Startup => {
                let lines: Vec<&str> = content.text().lines().map(without_schedule).collect();
                let dialect = Dialect::named(name.rsplit('.').next().unwrap_or_default());
                self.run_text(
                    &content.with_text(&lines.join("\n")),
                    dialect.unwrap_or(Dialect::Bash),
                    false,
                    place,
                );
            }
            Persistence::AgentSettings
                if TABLES.self_running.acting_settings().any(|it| content.text().contains(it)) =>
            {
                self.report(rule!("flow.agent-settings"), None, what_happens, place);
            }
            Persistence::AgentSettings | Persistence::AgentMemory => {
                self.report(rule!("flow.agent-file"), None, what_happens, place)
            }
        }
    }
}

/// The command of a line of a crontab or a service file.
fn without_schedule(line: &str) -> &str {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || "*/,- \t".contains(c));
    match line.split_once([' ', '=']) {
        Some((word, command)) if word.starts_with('@') || word.starts_with("Exec") => command,
        _ => line,
    }
}
