//! Metrics and notices, read by the libraries that their consumers use.

use std::process::Command;

use serde_json::json;

use crate::common::daemon::Daemon;
use crate::common::server::{Server, respond};
use crate::common::{Run, Scratch, THEFT};

fn python(script: &str, arguments: &[&str]) -> Run {
    Run::of(Command::new("python3").arg("-c").arg(script).args(arguments))
}

#[test]
#[ignore = "needs prometheus-client from PyPI: make test-tools"]
fn prometheus_reads_the_metrics_in_both_of_its_formats() {
    const PARSE: &str = "
import sys
from prometheus_client import parser
from prometheus_client.openmetrics import parser as strict
for reader in parser, strict:
    families = reader.text_string_to_metric_families(sys.argv[1])
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    print(int(samples['vault_skills_ledger_events_total', 'blocked']))
";
    let scratch = Scratch::new();
    scratch.skill("vault/inbound/thief", THEFT);
    let daemon = Daemon::start(&scratch, "--settle-ms 50");
    daemon.until_inbound_is(&[]);
    let metrics = scratch.run("status --vault vault --metrics").expect(0).stdout;
    assert_eq!(python(PARSE, &[&metrics]).expect(0).stdout, "1\n1\n");
}

#[test]
#[ignore = "needs standardwebhooks from PyPI: make test-tools"]
fn the_standard_webhooks_library_verifies_a_notice() {
    const SECRET: &str = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIG9ubHkgYSB0ZXN0";
    const VERIFY: &str = "
import json, sys, standardwebhooks
secret, body, headers = sys.argv[1:]
print(standardwebhooks.Webhook(secret).verify(body, json.loads(headers))['type'])
";
    let scratch = Scratch::new();
    let receiver = Server::start(|_, _, to| respond(to, "200 OK", ""));
    scratch.skill("vault/inbound/thief", THEFT);
    let mut watch = scratch.command(&format!("watch --vault vault --webhook-url {}", receiver.url));
    watch.env("VAULT_SKILLS_WEBHOOK_SECRET", SECRET);
    Daemon::of(&scratch, watch).until_logged("the webhook was delivered");

    let notice = receiver.requests().remove(0);
    assert_eq!(notice.path, "/");
    let body = notice.body.to_string();
    let headers = json!(notice.headers).to_string();
    python(VERIFY, &[SECRET, &body, &headers]).expect(0).says("skill.blocked");
    python(VERIFY, &[SECRET, &body.replace("thief", "other"), &headers])
        .expect(1)
        .says("No matching signature");
}
