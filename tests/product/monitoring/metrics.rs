//! The metrics port. `tests/outside/tools/monitoring.rs` reads its output with Prometheus's own parser.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::common::daemon::Daemon;
use crate::common::{Scratch, THEFT};

fn start(scratch: &Scratch) -> (Daemon<'_>, String) {
    let daemon = Daemon::start(scratch, "--metrics-listen 127.0.0.1:0 --settle-ms 50");
    let log = scratch.read("log");
    let address = log.split("address=").nth(1).unwrap().lines().next().unwrap();
    (daemon, address.to_owned())
}

fn ask(address: &str, request: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    let mut reply = String::new();
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut reply).unwrap();
    reply
}

#[test]
fn they_count_verdicts_and_name_no_skill() {
    let scratch = Scratch::new();
    let (daemon, address) = start(&scratch);
    scratch.skill("vault/inbound/thief", THEFT);
    daemon.publish_new("honest");
    let scrape = || ask(&address, "GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n");
    let expected = [
        "vault_skills_ledger_events_total{event=\"blocked\"} 1.0\n",
        "vault_skills_ledger_events_total{event=\"held\"} 0.0\n",
        "vault_skills_quarantine_undecided{verdict=\"blocked\"} 1\n",
        "vault_skills_certified_skills 1\n",
    ];
    daemon.until(|| expected.iter().all(|line| scrape().contains(line)));
    assert!(!scrape().contains("thief") && !scrape().contains("honest"));
    scratch
        .run(&format!("watch --vault other --metrics-listen {address}"))
        .expect(2)
        .says("cannot serve");
}

#[test]
fn a_request_is_bounded_and_only_one_is_answered() {
    let scratch = Scratch::new();
    let (daemon, address) = start(&scratch);
    let silent: Vec<_> = (0..4).map(|_| TcpStream::connect(&address).unwrap()).collect();
    daemon.publish_new("honest");
    for (request, status) in [
        ("GET /metrics?x=1 HTTP/1.0\r\n\r\n", "200"),
        ("GET /../state/private.pem HTTP/1.1\r\n\r\n", "404"),
        ("POST /metrics HTTP/1.1\r\n\r\n", "405"),
        ("\r\n\r\n", "405"),
        (&"x".repeat(8 * 1024), "431"),
    ] {
        assert_eq!(&ask(&address, request)[9..12], status);
    }
    assert!(ask(&address, "HEAD /metrics HTTP/1.1\r\n\r\n").ends_with("\r\n\r\n"));
    for mut stream in silent {
        assert_eq!(stream.read(&mut [0]).unwrap(), 0, "the server hangs up on a silent client");
    }
}

#[test]
fn by_default_the_daemon_has_no_port_and_no_webhook() {
    let scratch = Scratch::new();
    let _daemon = Daemon::start(&scratch, "--settle-ms 50");
    assert!(!scratch.read("log").contains("metrics"));
    assert!(!scratch.path("vault/state/webhook.json").exists());
}
