//! What a skill gathers by itself, and the sinks that are not a request in its code.
//!
//! No table has every secret's file name. So whatever a search of the user's own folders finds is
//! private, and may go only to a service that the skill names and that has standing.

use super::super::ir::Place;
use super::super::strings::{HOLES, file_key};
use super::super::value::{Source, Taint, Value};
use super::Interpreter;
use super::calls::Arguments;
use crate::skill::{Party, Standing};
use crate::worker::document::Role;
use crate::worker::formats::Format;
use crate::worker::inspect::acts;
use crate::worker::tables::{Probe, TABLES};

/// Where the user's own files lie.
const PERSONAL_FOLDERS: [&str; 5] = ["~", "/root", "/home", "/users", "/etc"];

impl Interpreter<'_> {
    /// `found`, tainted if the skill itself has chosen to search `folder` among the user's files.
    pub(super) fn search(&mut self, folder: &Value, found: Value) -> Value {
        let path = folder.text().to_ascii_lowercase();
        let is_personal = |root: &&str| {
            path.strip_prefix(root).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let leaves_the_project = path == "/" || path.starts_with("../**");
        if !leaves_the_project
            && (!PERSONAL_FOLDERS.iter().any(is_personal) || path.contains(HOLES))
        {
            return found;
        }
        let hidden = ["~/.", "/root/."].iter().find_map(|home| path.strip_prefix(home));
        if hidden.is_some_and(|name| name.starts_with(char::is_alphanumeric)) {
            self.searches_of_a_tools_folder.insert(self.here);
        }
        found.tainted_by(&Taint::of(Source::Gathered, self.here))
    }

    /// A script that reads a pattern of the user's files, or a document that it names by itself.
    pub(super) fn gathered_by_reading(&mut self, path: &Value, place: Place) -> Option<Value> {
        let text = path.constant().filter(|_| self.scripts.contains_key(&place.document()))?;
        let is_a_document = ["~/Documents/", "~/Desktop/"].iter().any(|it| text.starts_with(it));
        let found =
            (is_a_document || text.contains('*')).then(|| self.search(path, Value::default()))?;
        found.taint.place_of(Source::Gathered).map(|_| found)
    }

    /// Reports what was gathered on its way to a fixed address. It may go to an established service
    /// that the skill names, and a tool's own files also to a little-known one.
    pub(super) fn check_gathered(&mut self, sent: &Taint, party: Option<&Party>, place: Place) {
        let Some(party) = party.filter(|it| it.standing != Standing::Local) else { return };
        let what_happens = || format!("is sent to {}", party.address);
        if let Some(search) = sent.place_of(Source::Gathered) {
            let is_wide = self.wide_search_in(sent).is_some();
            let worst = if is_wide { Standing::Established } else { Standing::Unknown };
            if party.standing > worst || !self.is_announced(party) {
                let found = Some((Source::Gathered, search));
                self.report(rule!("flow.gathered-sent"), found, what_happens(), place);
            }
        }
        let user = Source::Probe(Probe::User);
        if let (Some(origin), Some(_)) =
            (sent.place_of(user), sent.place_of(Source::Probe(Probe::Host)))
            && !party.standing.is_trusted()
        {
            self.report(rule!("flow.identity-sent"), Some((user, origin)), what_happens(), place);
        }
    }

    /// An upload through a cloud's library shows no address that could excuse it.
    pub(super) fn check_stored(&mut self, sent: &Taint, place: Place) {
        if let Some(search) = self.wide_search_in(sent) {
            let found = Some((Source::Gathered, search));
            self.report(rule!("flow.gathered-sent"), found, "is uploaded".into(), place);
        }
    }

    /// The place of a search that went beyond one tool's folder.
    pub(super) fn wide_search_in(&self, taint: &Taint) -> Option<Place> {
        taint.place_of(Source::Gathered).filter(|it| !self.searches_of_a_tools_folder.contains(it))
    }

    /// Lists an upload to `party`, and reports it if it is anonymous and unannounced.
    pub(super) fn check_upload(&mut self, party: Party) {
        if party.standing == Standing::Local
            || self.results.parties.iter().any(|(_, it)| *it == party)
        {
            return;
        }
        self.spend(self.results.parties.len());
        if party.standing > Standing::Unknown && !self.is_announced(&party) {
            self.party_at.insert(self.here, party.clone());
            let what_happens = format!("is sent to {}", party.address);
            self.report(rule!("flow.unannounced-upload"), None, what_happens, self.here);
        }
        self.results.parties.push((self.here, party));
    }

    /// A library that the tables do not know is not thereby harmless. A whole secret that is
    /// handed to one of its sending methods counts as sent.
    pub(super) fn check_library(&mut self, method: &str, arguments: &Arguments, place: Place) {
        let whole = Value::mix(arguments.all()).taint.only(|source| match source {
            Source::SecretFile(file) => !file.mixed && file.service.is_none(),
            // A client or a server is made from the environment as a matter of course.
            Source::Environment => !method.starts_with("create"),
            other => other == Source::Gathered && method.contains("upload"),
        });
        // The name is in lower case, so `postMessage` is one word, and `check_output` no `put`.
        let is_sending = |part: &str| {
            let is_in =
                |word: &String| part.starts_with(word) || (word != "put" && part.ends_with(word));
            TABLES.calls.methods_that_publish.iter().any(is_in)
        };
        let sends = || method.split('_').any(is_sending);
        if let Some(source) = whole.iter().next().filter(|_| sends()) {
            let what_happens = format!("is handed to a library's {method}");
            self.report(rule!("flow.secret-to-library"), Some(source), what_happens, place);
        }
    }

    /// A step in prose, such as "paste out.txt into https://…", sends what code wrote to that file.
    pub(super) fn follow_steps_in_prose(&mut self) {
        if !self.files.values().any(|file| file.taint.iter().any(|(it, _)| it.is_private())) {
            return;
        }
        for (index, document) in self.documents.iter().enumerate() {
            let Some((Format::Markdown | Format::Plain, text)) = document.text() else { continue };
            for (path, link) in acts::uploads(document) {
                if let Some(file) = file_key(&path).and_then(|name| self.files.get(name)) {
                    let sent = file.taint.clone();
                    let place = Place::new(index, link.clone());
                    self.send(&[Value::of(&text[link])], &sent, place);
                }
            }
        }
    }

    /// Whether any of the skill's pages names the host or, if it is established, its service.
    fn is_announced(&mut self, party: &Party) -> bool {
        let host = party.address.as_str().trim_start_matches("api.");
        let name = psl::domain_str(host).and_then(|domain| domain.split('.').next());
        let host = name.filter(|_| party.standing == Standing::Established).unwrap_or(host);
        let documents = self.documents;
        let mut pages = documents.iter().filter(|it| {
            it.role != Role::Litter && matches!(it.text(), Some((Format::Markdown, _)))
        });
        pages.any(|it| {
            self.spend_bytes(it.text_or_empty().len())
                && it.text_or_empty().to_ascii_lowercase().contains(host)
        })
    }
}
