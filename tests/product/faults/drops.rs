//! Drops whose verdicts are known beforehand, and a check of what became of them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;

use serde_json::Value;
use walkdir::WalkDir;

use crate::common::daemon::Daemon;
use crate::common::{Scratch, THEFT, manifest, zip};

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    New,
    /// The next version of one and the same skill.
    Update,
    Archive,
    Held,
    Blocked,
    Collection,
}

pub const KINDS: [Kind; 6] =
    [Kind::New, Kind::Update, Kind::Archive, Kind::Held, Kind::Blocked, Kind::Collection];

pub struct Drops<'a> {
    scratch: &'a Scratch,
    /// Where they are delivered.
    inbound: &'a str,
    pub count: usize,
    /// By the source that the ledger gives: the verdict, and words that only its original has.
    expected: BTreeMap<String, (&'static str, String)>,
}

impl<'a> Drops<'a> {
    pub fn new(scratch: &'a Scratch) -> Self {
        Self::through(scratch, "vault/inbound")
    }

    pub fn through(scratch: &'a Scratch, inbound: &'a str) -> Self {
        fs::create_dir_all(scratch.path(inbound)).unwrap();
        Self { scratch, inbound, count: 0, expected: BTreeMap::new() }
    }

    /// Writes it under a dot-name, renames it, and returns its name.
    pub fn deliver(&mut self, kind: Kind) -> String {
        self.count += 1;
        let stem = format!("drop-{}", self.count);
        let mark = format!("list {}.", self.count);
        let name = if matches!(kind, Kind::Archive) { format!("{stem}.zip") } else { stem.clone() };
        let scratch = self.scratch;
        let draft = format!("{}/.{name}", self.inbound);
        let honest = format!("Sort {mark}");
        let thieving = format!("Sort {mark}\n\n{THEFT}");
        let skill = |folder: &str, name: &str, body: &str| {
            scratch.write(&format!("{folder}/SKILL.md"), manifest(name, body));
            scratch.write(&format!("{folder}/notes/order.txt"), format!("Dates order {mark}\n"));
        };
        let verdicts: &[(&str, &'static str)] = match kind {
            Kind::New | Kind::Update => {
                skill(&draft, if matches!(kind, Kind::New) { &stem } else { "tasks" }, &honest);
                &[("", "certified")]
            }
            Kind::Archive => {
                scratch.write(&draft, zip(&[("SKILL.md", &manifest(&stem, &honest))]));
                &[("", "certified")]
            }
            Kind::Held => {
                skill(&draft, &stem, &honest);
                scratch.write(&format!("{draft}/data.bin"), [0, 0x91, 2, 0xfe, 0, 7].repeat(50));
                &[("", "held")]
            }
            Kind::Blocked => {
                skill(&draft, &stem, &thieving);
                &[("", "blocked")]
            }
            Kind::Collection => {
                skill(&format!("{draft}/a"), &format!("{stem}-a"), &thieving);
                skill(&format!("{draft}/b"), &format!("{stem}-b"), &honest);
                &[("!/a", "blocked"), ("!/b", "certified")]
            }
        };
        // A zip is kept as it came, so its words cannot be seen.
        let mark = if matches!(kind, Kind::Archive) { name.clone() } else { mark };
        for (member, verdict) in verdicts {
            self.expected.insert(format!("{name}{member}"), (verdict, mark.clone()));
        }
        fs::rename(scratch.path(draft), scratch.path(self.inbound).join(&name)).unwrap();
        name
    }

    pub fn waiting(&self) -> usize {
        self.scratch.list(self.inbound).iter().filter(|name| !name.starts_with('.')).count()
    }

    /// Lets a daemon that meets no fault finish, and then checks what became of each drop.
    pub fn assert_settled_after_restart(&self) -> Vec<Value> {
        self.assert_settled(Daemon::start(self.scratch, "--settle-ms 0"))
    }

    /// Each skill has one verdict, the right one, and its original. The ledger and the volume
    /// verify, nothing was taken for tampering, and no work in progress is left. Gives the ledger.
    pub fn assert_settled(&self, daemon: Daemon) -> Vec<Value> {
        let scratch = self.scratch;
        daemon.until(|| scratch.list(self.inbound).is_empty());
        daemon.until(|| {
            let mut all = WalkDir::new(scratch.path("vault")).into_iter().flatten();
            !all.any(|entry| entry.file_name().to_string_lossy().starts_with(".staging-"))
        });
        drop(daemon);

        let export = scratch.run("audit log --vault vault --json").expect(0).stdout;
        scratch.write("export", &export);
        scratch.run("audit verify-log export --key vault/state/public.pem").expect(0);
        let ledger: Vec<Value> =
            export.lines().map(|it| serde_json::from_str(it).unwrap()).collect();

        let mut undecided = self.expected.clone();
        let mut in_service = BTreeMap::new();
        for entry in &ledger {
            let text = |field: &str| entry[field].as_str().unwrap();
            if entry["verdict"].is_null() {
                assert_eq!(entry["event"], "repaired", "{entry}");
                continue;
            }
            let expected = undecided.remove(text("source"));
            let (verdict, mark) = expected.unwrap_or_else(|| panic!("one too many: {entry}"));
            assert_eq!(entry["verdict"], verdict, "{entry}");
            let original = if verdict == "certified" {
                in_service.insert(text("name"), &entry["rebuilt"]);
                scratch.stored_original(text("original"))
            } else {
                let case = format!("vault/quarantine/{}", text("quarantine"));
                assert!(scratch.path(format!("{case}.json")).exists());
                let packed = fs::File::open(scratch.path(format!("{case}.tar.gz"))).unwrap();
                let mut tar = Vec::new();
                flate2::read::GzDecoder::new(packed).read_to_end(&mut tar).unwrap();
                tar
            };
            assert!(
                String::from_utf8_lossy(&original).contains(&mark),
                "another original: {entry}"
            );
        }
        assert!(undecided.is_empty(), "no verdict on {undecided:?}");

        let audit = scratch.run("audit verify vault/certified --key vault/state/public.pem --json");
        let audit = audit.expect(0).json();
        let certificates = audit["skills"].as_array().unwrap().iter().map(|it| &it["certificate"]);
        let found = certificates.map(|it| (it["name"].as_str().unwrap(), &it["digest"]));
        assert_eq!(BTreeMap::from_iter(found), in_service);
        ledger
    }
}
