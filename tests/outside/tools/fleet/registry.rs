//! Debian's docker-registry on loopback, which is killed when it goes out of scope.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use crate::common::Scratch;

/// `ann:secret`, by bcrypt.
const LOGINS: &str = "ann:$2y$04$kBDT9dJtp9WzWIylDQUFPePCUDR.X9/zxFG15RgMMPNchRChIuLuq";

pub struct OciRegistry {
    process: Child,
    pub scratch: Scratch,
    pub host: String,
}

impl OciRegistry {
    pub fn open() -> Self {
        Self::start(Scratch::new(), "")
    }

    /// With a login, and with TLS under the certificate in its `ca.pem`.
    pub fn closed() -> Self {
        let scratch = Scratch::new();
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        scratch.write("ca.pem", made.cert.pem());
        scratch.write("key.pem", made.signing_key.serialize_pem());
        scratch.write("logins", LOGINS);
        let more = "  tls: {certificate: ca.pem, key: key.pem}\nauth: {htpasswd: {realm: test, path: logins}}";
        Self::start(scratch, more)
    }

    fn start(scratch: Scratch, more: &str) -> Self {
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let storage = format!(
            "storage: {{filesystem: {{rootdirectory: {}}}}}",
            scratch.path("data").display()
        );
        scratch.write(
            "config.yml",
            format!("version: 0.1\n{storage}\nhttp:\n  addr: {host}\n{more}\n"),
        );
        let process = Self::spawn(&scratch, &host);
        Self { process, scratch, host }
    }

    fn spawn(scratch: &Scratch, host: &str) -> Child {
        let log =
            |name| fs::File::options().create(true).append(true).open(scratch.path(name)).unwrap();
        let mut command = Command::new("docker-registry");
        command.args(["serve", "config.yml"]).current_dir(scratch.path(""));
        let mut process = command.stdout(log("access.log")).stderr(log("log")).spawn().unwrap();
        while TcpStream::connect(host).is_err() {
            assert!(process.try_wait().unwrap().is_none(), "{}", scratch.read("log"));
            thread::sleep(Duration::from_millis(20));
        }
        process
    }

    pub fn stop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    pub fn start_again(&mut self) {
        self.process = Self::spawn(&self.scratch, &self.host);
    }

    pub fn reference(&self, tag: &str) -> String {
        format!("oci://{}/team/skills:{tag}", self.host)
    }

    /// Where it keeps a blob, for a test to change.
    pub fn blob(&self, digest: &str) -> PathBuf {
        let hex = digest.trim_start_matches("sha256:");
        self.scratch.path(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    /// How many requests so far began so.
    pub fn count(&self, start: &str) -> usize {
        self.scratch.read("access.log").matches(&format!("\"{start}")).count()
    }
}

impl Drop for OciRegistry {
    fn drop(&mut self) {
        self.stop();
    }
}
