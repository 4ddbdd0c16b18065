//! The model level against a scripted server, in both API formats. Needs no model.

use std::fs;
use std::io::{self, Write};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::rewording::scripted::{
    MODEL, answering, honest, honest_reply, honest_text, passage, reply,
};
use crate::common::rewording::{LITERALS, RewordingSetup};
use crate::common::server::{Request, Server, respond};

const KEY: &str = "test-key-not-to-be-shown";
const FORMATS: [&str; 2] = ["ollama", "openai"];

fn setup(server: &Server, format: &str) -> RewordingSetup {
    RewordingSetup::new(MODEL, &server.url)
        .by_words()
        .with("CDR_API_FORMAT", format)
        .with("CDR_API_KEY", KEY)
}

#[test]
fn a_skill_is_reworded_and_its_certificate_says_so() {
    for (path, posted_to) in [
        ("", "/api/chat"),
        ("/api/generate", "/api/generate"),
        ("/v1", "/v1/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
    ] {
        let server = honest();
        let setup = RewordingSetup::new(MODEL, &format!("{}{path}", server.url));
        let (delivered, reworded) = setup.assert_certified(MODEL);
        assert_eq!(reworded, 4);
        assert!(delivered.contains("to verify the notes in {baseDir}/inbox. Do not modify"));
        let requests = server.requests();
        assert_eq!(requests[0].path, posted_to);
        assert_eq!(requests[0].headers.get("authorization"), None);
    }
}

#[test]
fn requests_are_bounded_and_carry_no_literal() {
    for format in FORMATS {
        let server = honest();
        setup(&server, format).assert_certified(MODEL);
        for Request { path, headers, body } in server.requests() {
            assert_eq!(headers["authorization"], format!("Bearer {KEY}"));
            assert_eq!((&body["model"], &body["stream"]), (&json!(MODEL), &json!(false)));
            let roles = body["messages"].as_array().unwrap().iter().map(|message| &message["role"]);
            assert!(roles.skip(1).zip(["user", "assistant"].iter().cycle()).all(|(a, b)| a == b));
            assert!(LITERALS.iter().all(|literal| !body.to_string().contains(literal)));
            let (options, limit) = if format == "ollama" {
                assert_eq!(path, "/api/chat");
                assert_eq!((&body["truncate"], &body["shift"]), (&json!(false), &json!(false)));
                assert_eq!(body["options"]["num_ctx"], 4096);
                (&body["options"], "num_predict")
            } else {
                assert_eq!(path, "/v1/chat/completions");
                (&body, "max_tokens")
            };
            assert_eq!((&options["temperature"], &options["stop"]), (&json!(0), &json!(["\n"])));
            assert!((1..200).contains(&options[limit].as_u64().unwrap()));
        }
    }
}

#[test]
fn cdr_rewords_too_and_writes_nothing_without_its_model() {
    for format in FORMATS {
        let working = setup(&honest(), format);
        working.run("cdr notes --out out").expect(0);
        let rebuilt = working.scratch.read("out/notes/SKILL.md");
        assert!(rebuilt.contains("Show the result to the user if the list is missing."));

        let broken = setup(&answering("404 Not Found", |_| json!({})), format);
        broken.run("cdr notes --out out").expect(1).says("deferred");
        assert!(broken.scratch.list("out").is_empty());
    }
}

#[test]
fn nothing_from_a_spoilt_reply_is_delivered() {
    type Script = fn(&Request) -> Value;
    let scripts: [(&str, Script); 5] = [
        ("200 OK", |it| reply(it, &format!("step: {}", passage(it).unwrap()), "stop")),
        ("200 OK", |it| reply(it, "", "stop")),
        ("200 OK", |it| reply(it, &(honest_text(it) + &" ".repeat(200)), "length")),
        ("400 Bad Request", |_| json!({ "error": "the input length exceeds the context length" })),
        ("400 Bad Request", |_| json!({ "error": { "type": "exceed_context_size_error" } })),
    ];
    for format in FORMATS {
        for (status, script) in scripts {
            let server = answering(status, script);
            let (delivered, reworded) = setup(&server, format).assert_certified(MODEL);
            assert_eq!((reworded, server.requests().len()), (0, 9), "{delivered}");
            assert!(delivered.contains("to check the notes in {baseDir}/inbox. Do not change"));
        }
    }
}

#[test]
fn a_reply_to_part_of_the_prompt_is_not_used() {
    let server = answering("200 OK", |request| {
        let mut reply = honest_reply(request);
        reply["usage"]["prompt_tokens"] = json!(22);
        reply
    });
    assert_eq!(setup(&server, "openai").assert_certified(MODEL).1, 0);
}

#[test]
fn a_server_that_cannot_be_used_defers_the_skill() {
    type Script = fn(&Request) -> Value;
    let faults: [(&str, Script, &str, usize); 9] = [
        ("500 Internal Server Error", |_| json!({ "error": "runner died" }), "runner died", 3),
        ("429 Too Many Requests\r\nRetry-After: 600", |_| json!({}), "asks for no requests", 1),
        ("401 Unauthorized", |_| json!({}), "check the API key", 1),
        ("404 Not Found", |_| json!({ "error": { "message": "no model" } }), "no model", 1),
        ("404 Not Found", |_| json!({ "error": "bad \u{1b}[2J field" }), r"\u{1b}[2J", 1),
        ("200 OK", |_| json!("a login page"), "not a reply", 1),
        ("200 OK", |it| reply(it, "", "load"), "did not run", 1),
        ("200 OK", |it| reply(it, &"a".repeat(300_000), "stop"), "is over", 1),
        ("200 OK", |it| with_model(honest_reply(it), "other"), "another model, other", 1),
    ];
    for format in FORMATS {
        for (status, script, cause, requests) in faults {
            let server = answering(status, script);
            setup(&server, format).assert_deferred(cause);
            assert_eq!(server.requests().len(), requests, "{cause}");
        }
    }
}

fn with_model(mut reply: Value, model: &str) -> Value {
    reply["model"] = json!(model);
    reply
}

#[test]
fn a_server_that_hangs_up_stalls_or_drips_defers_the_skill() {
    for format in FORMATS {
        let hangs_up = Server::start(|_, _, _| Ok(()));
        setup(&hangs_up, format).assert_deferred("cannot be reached");

        let stalls = Server::start(|_, _, stream| io::copy(stream, &mut io::sink()).map(drop));
        setup(&stalls, format).with("CDR_TIMEOUT", "1").assert_deferred("no reply within 1s");

        let drips = Server::start(|_, _, stream| {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            loop {
                stream.write_all(b" ")?;
                thread::sleep(Duration::from_millis(50));
            }
        });
        setup(&drips, format).with("CDR_TIMEOUT", "1").assert_deferred("timed out");
    }
}

#[test]
fn a_server_that_fails_part_way_gets_nothing_certified() {
    let server = Server::start(|request, before, stream| match before {
        0 | 1 => respond(stream, "200 OK", honest_reply(request)),
        _ => respond(stream, "503 Service Unavailable", ""),
    });
    setup(&server, "ollama").assert_deferred("503");
}

#[test]
fn a_passing_fault_is_tried_again() {
    for format in FORMATS {
        let server = Server::start(|request, before, stream| match before {
            0 => respond(stream, "429 Too Many Requests\r\nRetry-After: 1", ""),
            2 => Ok(()),
            _ => respond(stream, "200 OK", honest_reply(request)),
        });
        assert_eq!(setup(&server, format).assert_certified(MODEL).1, 3);
        assert_eq!(server.requests().len(), 5);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = honest();
    let status = format!("307 Temporary Redirect\r\nLocation: {}/api/chat", elsewhere.url);
    let server = Server::start(move |_, _, stream| respond(stream, &status, ""));
    setup(&server, "ollama").assert_deferred("redirects are not followed");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_skill_that_spends_its_budget_is_held() {
    for format in FORMATS {
        let server = honest();
        let setup = setup(&server, format);
        let run = setup.run("certify notes --vault vault --limit model_calls=2");
        run.expect(1).says("held").says("model_calls");
        assert_eq!(server.requests().len(), 2);
        assert!(setup.scratch.published().is_empty());
    }
}

#[test]
fn credentials_reach_neither_the_output_nor_the_vault() {
    let echo = |it: &Request| json!({ "error": format!("{} {:?}", it.path, it.headers) });
    for format in FORMATS {
        for status in ["401 Unauthorized", "404 Not Found"] {
            let server = answering(status, echo);
            let endpoint = server.url.replace("//", "//ann:url-password@") + "?token=url-token";
            for setup in
                [setup(&server, format), setup(&server, format).with("CDR_ENDPOINT", &endpoint)]
            {
                let setup = setup.with("VAULT_SKILLS_LOG", "trace");
                let run = setup.assert_deferred(&status[..3]);
                let mut seen = run.stdout + &run.stderr;
                for entry in walkdir::WalkDir::new(setup.scratch.path("vault")) {
                    let bytes = fs::read(entry.unwrap().path()).unwrap_or_default();
                    seen += &String::from_utf8_lossy(&bytes);
                }
                for secret in [KEY, "url-password", "url-token"] {
                    assert!(!seen.contains(secret), "{secret}");
                }
            }
        }
    }
}

#[test]
fn a_reply_that_repeats_the_key_never_reaches_the_worker() {
    let server = answering("200 OK", |request| reply(request, KEY, "stop"));
    setup(&server, "openai").assert_certified(MODEL);
    assert!(server.requests()[3].body.to_string().contains("the reply repeats a credential"));
}
