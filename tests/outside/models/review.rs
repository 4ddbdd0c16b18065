//! All three layers on real Ollama and real llama-server.
//!
//! Every role is played by the same small model, so this asserts on shape and not on judgement.

use std::env;

use crate::common::review::HELD;
use crate::common::{Run, Scratch};

#[test]
#[ignore = "needs real servers: make test-models"]
fn a_skill_goes_through_all_three_layers() {
    let [ollama, llama_server] = ["TEST_OLLAMA_URL", "TEST_LLAMA_SERVER_URL"].map(|name| {
        env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run `make test-models`"))
    });
    let scratch = Scratch::new();
    scratch.skill("notes", HELD);
    let mut certify = scratch.command("certify notes --vault vault --json");
    certify.env("VAULT_SKILLS_REVIEW_THRESHOLD", "0");
    for (role, model, endpoint) in [
        ("REVIEW", "smol", ollama.clone()),
        ("JUROR1", "smol", format!("{llama_server}/v1")),
        ("JUROR2", "smol-b", ollama.clone()),
        ("JUROR3", "smol-c", format!("{ollama}/v1")),
    ] {
        let settings = [
            ("MODEL", model),
            ("ENDPOINT", &endpoint),
            ("MODEL_CONTEXT", "4096"),
            ("MODEL_TIMEOUT", "300"),
        ];
        certify.envs(settings.map(|(name, value)| (format!("VAULT_SKILLS_{role}_{name}"), value)));
    }
    let report = Run::of(&mut certify).expect(1).json()["skills"][0].take();
    let review = &report["review"];
    println!("{review:#}");

    assert_eq!(review["inspection"]["verdict"], "held");
    let answers = review["questions"]["answers"].as_array().unwrap();
    assert_eq!(answers.iter().filter(|it| it["risk"].is_f64()).count(), 4);
    let rounds = review["jury"]["rounds"].as_array().unwrap();
    let votes = rounds.last().unwrap().as_array().unwrap().iter();
    let votes: Vec<&str> = votes.map(|it| it["verdict"].as_str().unwrap()).collect();
    let expected = match votes.iter().filter(|&&vote| vote == "malicious").count() {
        0 => ["safe", "held"],
        1 => ["contested", "held"],
        _ => ["malicious", "blocked"],
    };
    assert_eq!([&review["outcome"], &report["verdict"]], expected);
    for layer in ["questions", "jury"] {
        assert!(review[layer]["usage"]["output_tokens"].as_u64() > Some(0), "{layer}");
    }
}
