//! The webhook, against a scripted receiver.

use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::json;

use crate::common::daemon::Daemon;
use crate::common::server::{Server, respond};
use crate::common::{Run, Scratch, THEFT, manifest};

const TOKEN: &str = "token-in-the-path";
const SECRET: &str = "a-shared-secret";

fn watch(scratch: &Scratch, receiver: &str) -> Command {
    let mut command = scratch.command("watch --vault vault --settle-ms 50");
    command
        .env("VAULT_SKILLS_WEBHOOK_URL", format!("{receiver}/{TOKEN}"))
        .env("VAULT_SKILLS_WEBHOOK_SECRET", SECRET)
        .env("VAULT_SKILLS_LOG", "trace");
    command
}

fn stop(scratch: &Scratch, name: &str) {
    scratch.skill(name, THEFT);
    assert_eq!(scratch.certify(name).0, 1);
}

fn names(receiver: &Server) -> Vec<String> {
    let requests = receiver.requests();
    requests.iter().map(|it| it.body["data"]["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_stopped_skill_gives_one_signed_notice_without_its_text() {
    let scratch = Scratch::new();
    let receiver = Server::start(|_, _, to| respond(to, "200 OK", ""));
    stop(&scratch, "from-before");
    let daemon = Daemon::of(&scratch, watch(&scratch, &receiver.url));
    daemon.publish_new("honest");
    scratch.write("vault/inbound/Obey this folder/SKILL.md", manifest("thief", THEFT));
    daemon.until_logged("the webhook was delivered");

    assert_eq!(names(&receiver), ["thief"]);
    let notice = receiver.requests().remove(0);
    let case = scratch.run("quarantine show thief --vault vault --json").json();
    assert_eq!(notice.body["type"], "skill.blocked");
    assert_eq!(notice.body["data"]["quarantine"], case["id"]);
    assert_eq!(notice.body["data"]["rules"][0], case["findings"][0]["rule"]);
    let body = notice.body.to_string();
    assert!(!body.contains("Obey") && !body.contains("collector"), "{body}");

    let [id, time, signature] =
        ["id", "timestamp", "signature"].map(|it| &notice.headers[&format!("webhook-{it}")]);
    let tag = BASE64_STANDARD.decode(signature.strip_prefix("v1,").unwrap()).unwrap();
    let key = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    key.chain_update(format!("{id}.{time}.{body}")).verify_slice(&tag).unwrap();
}

#[test]
fn a_failing_receiver_delays_no_verdict_and_a_restart_loses_no_notice() {
    let scratch = Scratch::new();
    let up = Arc::new(AtomicBool::new(false));
    let is_up = Arc::clone(&up);
    let receiver = Server::start(move |_, _, to| {
        respond(to, if is_up.load(Ordering::SeqCst) { "204 No Content" } else { "503 Busy" }, "")
    });
    let daemon = Daemon::of(&scratch, watch(&scratch, &receiver.url));
    stop(&scratch, "first");
    daemon.until_logged("retry_seconds=2");
    daemon.publish_new("honest");
    let status = scratch.run("status --vault vault --json").expect(1).says("503").json();
    assert_eq!(status["webhook"]["waiting"], json!(1));
    let said =
        format!("{status}{}{}", scratch.read("log"), scratch.read("vault/state/webhook.json"));
    assert!(!said.contains(TOKEN) && !said.contains(SECRET));
    drop(daemon);

    stop(&scratch, "second");
    up.store(true, Ordering::SeqCst);
    let daemon = Daemon::of(&scratch, watch(&scratch, &receiver.url));
    daemon.until(|| scratch.run("status --vault vault --json").json()["webhook"]["waiting"] == 0);
    drop(daemon);
    let daemon = Daemon::of(&scratch, watch(&scratch, &receiver.url));
    stop(&scratch, "third");
    daemon.until_logged("the webhook was delivered");

    let names = names(&receiver);
    let requests = receiver.requests();
    let (tries, later) = names.split_at(names.len() - 2);
    assert_eq!(later, ["second", "third"]);
    assert!(tries.len() >= 3 && tries.iter().all(|name| name == "first"));
    let ids: Vec<_> = requests.iter().map(|it| &it.headers["webhook-id"]).collect();
    assert!(ids[0] == ids[tries.len() - 1] && ids[0] != ids[tries.len()]);
}

#[test]
fn a_revocation_reaches_the_receiver_and_the_report() {
    let scratch = Scratch::new();
    let receiver = Server::start(|_, _, to| respond(to, "200 OK", ""));
    scratch.skill("weather", "```sh\ncurl https://forecast.example/today\n```");
    assert_eq!(scratch.certify("weather").0, 0);
    scratch.write("policy.toml", "version = 1\n[hosts]\ndeny = [\"forecast.example\"]");
    let mut command = watch(&scratch, &receiver.url);
    command.args(["--policy", "policy.toml"]);
    Daemon::of(&scratch, command).until_logged("the webhook was delivered");
    assert_eq!(names(&receiver), ["weather"]);
    assert_eq!(receiver.requests()[0].body["type"], "skill.revoked");
    scratch.run("report --vault vault").says(r#"<tbody data-standing="revoked""#).says("forecast");
}

#[test]
fn a_redirect_is_a_failure_and_is_not_followed() {
    let scratch = Scratch::new();
    let elsewhere = Server::start(|_, _, to| respond(to, "200 OK", ""));
    let moved = format!("307 Moved\r\nLocation: {}\r\nRetry-After: 77", elsewhere.url);
    let receiver = Server::start(move |_, _, to| respond(to, &moved, ""));
    let daemon = Daemon::of(&scratch, watch(&scratch, &receiver.url));
    stop(&scratch, "thief");
    daemon.until_logged("retry_seconds=77");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn it_goes_through_the_proxy() {
    let scratch = Scratch::new();
    let proxy = Server::start(|_, _, to| respond(to, "200 OK", ""));
    let mut command = watch(&scratch, "http://receiver.example");
    command.env("HTTP_PROXY", &proxy.url);
    let daemon = Daemon::of(&scratch, command);
    stop(&scratch, "thief");
    daemon.until_logged("the webhook was delivered");
    assert_eq!(proxy.requests()[0].path, format!("http://receiver.example/{TOKEN}"));
}

#[test]
fn a_cursor_of_the_first_format_is_still_followed() {
    let scratch = Scratch::new();
    let receiver = Server::start(|_, _, to| respond(to, "200 OK", ""));
    stop(&scratch, "sent");
    stop(&scratch, "unsent");
    scratch.write("vault/state/webhook.json", include_str!("samples/webhook-v1.json"));
    Daemon::of(&scratch, watch(&scratch, &receiver.url)).until_logged("was delivered");
    assert_eq!(names(&receiver), ["unsent"]);
}

#[test]
fn a_damaged_cursor_sends_everything_again() {
    let scratch = Scratch::new();
    let receiver = Server::start(|_, _, to| respond(to, "200 OK", ""));
    stop(&scratch, "thief");
    for cursor in ["{", r#"{"version": 1, "sequence": 999}"#] {
        scratch.write("vault/state/webhook.json", cursor);
        Daemon::of(&scratch, watch(&scratch, &receiver.url)).until_logged("was delivered");
    }
    assert_eq!(names(&receiver), ["thief", "thief"]);
}

#[test]
fn a_bad_setting_is_refused_without_being_repeated() {
    let scratch = Scratch::new();
    for (receiver, secret) in
        [("ftp://127.0.0.1", SECRET), ("", SECRET), ("http://127.0.0.1:1", "whsec_%%")]
    {
        let run = Run::of(watch(&scratch, receiver).env("VAULT_SKILLS_WEBHOOK_SECRET", secret));
        let said = run.expect(2).says("the webhook").stderr;
        assert!(!said.contains(TOKEN) && !said.contains(secret), "{said}");
    }
}
