//! The vault that 0.1.0 made. `tests/samples/release-0.1.0/make` says what is in it.

use ed25519_dalek::SigningKey;
use ed25519_dalek::pkcs8::EncodePrivateKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;

use super::Scratch;

impl Scratch {
    /// With its private key, and the modes that git does not keep.
    pub fn of_released_vault() -> Self {
        let scratch = Self::of_sample("release-0.1.0");
        let key = SigningKey::from_bytes(&[7; 32]).to_pkcs8_pem(LineEnding::LF).unwrap();
        scratch.write("vault/state/private.pem", key.as_bytes());
        scratch.shell(&[], "chmod -R u=rwX,go=rX vault/certified").expect(0);
        scratch
    }

    /// Each command in `said/` must print what 0.1.0 printed. The ledger may have grown since.
    #[track_caller]
    pub fn assert_reads_as_released(&self) {
        for file in self.list("said").iter().filter(|file| *file != "audit_checkpoint") {
            let command = format!("{} --vault vault", file.replace('_', " "));
            let now = self.run(&command).expect(0).stdout;
            let then = self.read(&format!("said/{file}"));
            if file.starts_with("audit_log") {
                // The checkpoint moves on to the last entry.
                let (then, _) = then.rsplit_once(",\"checkpoint\"").unwrap();
                assert!(now.starts_with(then), "{now}");
                self.write("export", now);
            } else {
                assert_eq!(now, then, "{command}");
            }
        }
        let verify = "audit verify-log export --key retired.pem --earlier said/audit_checkpoint";
        self.run(verify).expect(0);
        self.run("audit verify vault/certified --key retired.pem").expect(0).says("4 verified");
        for (case, reason) in [("approved", "our own installer"), ("rejected", "not ours")] {
            let shown = self.run(&format!("quarantine show {case} --vault vault --json"));
            assert_eq!(shown.expect(0).json()["ruling"]["reason"], reason);
        }
    }

    /// The first column of the first row that `query` finds in the ledger's file.
    pub fn in_ledger<T: rusqlite::types::FromSql>(&self, query: &str) -> T {
        let ledger = rusqlite::Connection::open(self.path("vault/state/ledger.sqlite")).unwrap();
        ledger.query_row(query, [], |row| row.get(0)).unwrap()
    }

    /// The ledger is in format 3, has every row, and none of format 2's files is left beside it.
    #[track_caller]
    pub fn assert_upgraded(&self) {
        assert_eq!(self.in_ledger::<u32>("PRAGMA user_version"), 3);
        let count = |table| self.in_ledger::<u32>(&format!("SELECT count(*) FROM {table}"));
        assert_eq!(["endings", "rulings", "labels", "rechecks"].map(count), [3, 2, 8, 4]);
        let find = "find vault/state -name rulings -o -name labels -o -name '*.ended' \
                    -o -name rechecked.json -o -name format.json -o -name versions";
        assert_eq!(self.shell(&[], find).expect(0).stdout, "");
    }
}
