//! The model level against real Ollama and real llama-server.
//!
//! The model is too small to reword well, and its wording differs between the two servers, so
//! these tests assert on shape.

use std::env;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::common::rewording::RewordingSetup;
use crate::common::server::{Server, respond};

const MODEL: &str = "smol";
const OLLAMA: &str = "TEST_OLLAMA_URL";
const LLAMA_SERVER: &str = "TEST_LLAMA_SERVER_URL";

/// Relays to the real server, so that a test can see what it answered.
fn tap(variable: &str) -> (Server, Receiver<Value>) {
    let upstream = env::var(variable).unwrap_or_else(|_| {
        panic!("{variable} is not set: run `make test-models`, which starts the real servers")
    });
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is small to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
    let client = client.timeout(Duration::from_secs(300)).build().unwrap();
    let (sender, replies) = mpsc::channel();
    let server = Server::start(move |request, _, stream| {
        let sent = client.post(format!("{upstream}{}", request.path)).json(&request.body).send();
        let response = sent.unwrap_or_else(|error| panic!("no server at {upstream}: {error}"));
        let status = response.status();
        let reply = response.json::<Value>().unwrap();
        sender.send(reply.clone()).unwrap();
        respond(stream, &status.to_string(), reply)
    });
    (server, replies)
}

fn setup(model: &str, server: &Server, path: &str) -> RewordingSetup {
    RewordingSetup::new(model, &format!("{}{path}", server.url)).with("CDR_TIMEOUT", "300")
}

/// `generated` points at a reply's count of new tokens.
fn assert_rebuilds(variable: &str, path: &str, generated: &str) {
    let (server, replies) = tap(variable);
    let (delivered, reworded) = setup(MODEL, &server, path).assert_certified(MODEL);
    let replies: Vec<Value> = replies.try_iter().collect();
    println!("{} replies, {reworded} sentences reworded:\n{delivered}", replies.len());
    assert!(!replies.is_empty());
    for reply in replies {
        assert!(reply.pointer(generated).and_then(Value::as_u64) > Some(0), "{reply}");
    }
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn ollama_rebuilds_a_skill_through_chat() {
    assert_rebuilds(OLLAMA, "", "/eval_count");
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn ollama_rebuilds_a_skill_through_generate() {
    assert_rebuilds(OLLAMA, "/api/generate", "/eval_count");
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn ollama_rebuilds_a_skill_through_its_openai_api() {
    assert_rebuilds(OLLAMA, "/v1", "/usage/completion_tokens");
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn llama_server_rebuilds_a_skill() {
    assert_rebuilds(LLAMA_SERVER, "/v1", "/usage/completion_tokens");
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn a_model_that_ollama_lacks_defers_the_skill() {
    let (server, _replies) = tap(OLLAMA);
    setup("absent", &server, "").assert_deferred("404");
}

#[test]
#[ignore = "needs real servers: make test-models"]
fn llama_server_answering_for_another_model_defers_the_skill() {
    let (server, _replies) = tap(LLAMA_SERVER);
    setup("absent", &server, "/v1").assert_deferred("another model, smol");
}
