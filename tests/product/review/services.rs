//! Each service's quirks, against a stand-in made from its SDK, documentation and bug reports.

use serde_json::{Value, json};

use crate::common::review::{ODD, answer, result};
use crate::common::rewording::scripted::{honest_text, question};
use crate::common::server::{Request, Server, respond};
use crate::common::{Run, Scratch};

const KEY: &str = "stand-in-key";
const OK: &str = "200 OK";
const BAD: &str = "400 Bad Request";

type Reply = (&'static str, Value);

/// One stand-in as both the reviewer and the rebuild's model.
struct Service {
    server: Server,
    scratch: Scratch,
    variables: Vec<(String, String)>,
}

impl Service {
    fn new(model: &str, path: &str, script: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let server = Server::start(move |request, _, stream| {
            let (status, body) = script(request);
            respond(stream, status, body)
        });
        let scratch = Scratch::new();
        scratch.skill("notes", &format!("{ODD}\n\nCheck the date before you begin."));
        let endpoint = format!("{}{path}", server.url);
        let variables = vec![("VAULT_SKILLS_REWORD_GATE".into(), "words".into())];
        let service = Self { server, scratch, variables };
        service.with("MODEL", model).with("ENDPOINT", &endpoint).with("API_KEY", KEY)
    }

    fn with(mut self, name: &str, value: &str) -> Self {
        let both = ["", "REVIEW_"].map(|role| (format!("VAULT_SKILLS_{role}{name}"), value.into()));
        self.variables.extend(both);
        self
    }

    fn run(&self, arguments: &str) -> Run {
        Run::of(self.scratch.command(arguments).envs(self.variables.iter().cloned()))
    }

    #[track_caller]
    fn assert_works(&self) -> Value {
        let report = self.run("certify notes --vault vault --json").json()["skills"][0].take();
        assert_eq!(result(&report), "certified safe", "{report:#}");
        let delivered = self.scratch.read("vault/certified/notes/SKILL.md");
        assert!(delivered.contains("Before you begin, check the date."), "{delivered}");
        report
    }
}

/// What a capable model would say.
fn text(request: &Request) -> String {
    match question(request).starts_with("BEGIN") {
        true => answer(0).to_string(),
        false => honest_text(request),
    }
}

fn completion(model: &str, message: Value, ending: &str) -> Reply {
    (OK, json!({ "model": model, "choices": [{ "message": message, "finish_reason": ending }] }))
}

fn said(model: &str, request: &Request) -> Reply {
    completion(model, json!({ "content": text(request) }), "stop")
}

fn error(message: &str, code: &str) -> Reply {
    (BAD, json!({ "error": { "message": message, "type": "invalid_request_error", "code": code } }))
}

fn has(request: &Request, field: &str) -> bool {
    request.body.get(field).is_some()
}

fn lacks_room_to_think(request: &Request, field: &str) -> bool {
    request.body.pointer(field).and_then(Value::as_u64) < Some(2000)
}

/// As OpenAI and Azure serve one.
fn reasoning_model(named: &str, request: &Request) -> Reply {
    if has(request, "max_tokens") {
        let message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
        error(message, "unsupported_parameter")
    } else if has(request, "temperature") {
        error("Unsupported value: 'temperature' does not support 0", "unsupported_value")
    } else if has(request, "stop") {
        error("Unsupported parameter: 'stop'", "unsupported_parameter")
    } else if lacks_room_to_think(request, "/max_completion_tokens") {
        completion(named, json!({ "content": "" }), "length")
    } else {
        said(named, request)
    }
}

#[test]
fn openai_refuses_three_parameters_and_thinks_on_the_replys_tokens() {
    let service = Service::new("gpt-x", "/v1", |it| reasoning_model("gpt-x-2026-01-31", it));
    let service = service.with("MODEL_CONCURRENCY", "1");
    service.assert_works();
    let refused = service.server.requests().iter().filter(|it| has(it, "max_tokens")).count();
    assert_eq!(refused, 2, "each role learns it once");
}

#[test]
fn azure_wants_its_own_header_and_names_the_model_behind_the_deployment() {
    let azure = |request: &Request| match request.headers.get("api-key").map(String::as_str) {
        Some(KEY) if !request.headers.contains_key("authorization") => {
            reasoning_model("gpt-x", request)
        }
        _ => ("401 Unauthorized", json!({})),
    };
    let deployment = Service::new("ours", "/openai/deployments/ours?api-version=2024-10-21", azure);
    deployment.assert_works();
    let path = "/openai/deployments/ours/chat/completions?api-version=2024-10-21";
    assert_eq!(deployment.server.requests()[0].path, path);

    let v1 = Service::new("ours", "", azure).with("API_FORMAT", "azure");
    v1.assert_works();
    assert_eq!(v1.server.requests()[0].path, "/openai/v1/chat/completions");
}

#[test]
fn anthropic_has_its_own_api_and_takes_no_bounds_stops_or_temperature() {
    let service = Service::new("claude-x", "/v1/messages", |request| {
        let refuse = |it: &str| (BAD, json!({ "type": "error", "error": { "message": it } }));
        let Request { headers, body, .. } = request;
        let schema = body["output_config"]["format"]["schema"].to_string();
        let thinking = json!({ "type": "thinking", "thinking": "", "signature": "c2ln" });
        let (content, ending) = if headers.get("x-api-key").is_none_or(|it| it != KEY) {
            return ("401 Unauthorized", json!({}));
        } else if !headers.contains_key("anthropic-version")
            || body["messages"][0]["role"] != "user"
        {
            return refuse("malformed");
        } else if ["maxItems", "minimum", "maximum", "maxLength"]
            .iter()
            .any(|it| schema.contains(it))
        {
            return refuse("not supported");
        } else if ["stop", "stop_sequences", "response_format"].iter().any(|it| has(request, it)) {
            return refuse("Extra inputs are not permitted");
        } else if has(request, "temperature") {
            return refuse("`temperature` is deprecated for this model.");
        } else if lacks_room_to_think(request, "/max_tokens") {
            (json!([thinking]), "max_tokens")
        } else {
            let text = text(request).replace("\"safe\"", "\"Safe\"");
            (json!([thinking, { "type": "text", "text": text }]), "end_turn")
        };
        let usage = json!({ "input_tokens": 700, "output_tokens": 100 });
        (
            OK,
            json!({ "model": "claude-x-1", "content": content, "stop_reason": ending, "usage": usage }),
        )
    });
    let report = service.with("MODEL_CONCURRENCY", "1").assert_works();
    assert_eq!(report["review"]["usage"]["output_tokens"], 900, "the cut reply is paid for too");
}

#[test]
fn gemini_puts_errors_in_a_list_and_hides_its_thinking() {
    let service = Service::new("gemini-x", "/v1beta/openai/", |request| {
        if request.body["response_format"].to_string().contains("maxLength") {
            let message = "Unknown name \"maxLength\" at 'generation_config.response_schema'";
            return (BAD, json!([{ "error": { "code": 400, "message": message } }]));
        }
        let (status, mut reply) = match lacks_room_to_think(request, "/max_tokens") {
            true => completion("models/gemini-x", json!({ "content": "{\"evi" }), "length"),
            false => said("models/gemini-x", request),
        };
        reply["usage"] =
            json!({ "prompt_tokens": 700, "completion_tokens": 10, "total_tokens": 1700 });
        (status, reply)
    });
    let report = service.with("MODEL_CONCURRENCY", "1").assert_works();
    assert_eq!(report["review"]["usage"]["output_tokens"], 9000);
}

#[test]
fn openrouter_names_a_dated_model_and_wraps_its_providers_errors() {
    let service = Service::new("acme/big-4.5:free", "/api/v1", |request| {
        let raw = json!({ "raw": "temperature is not supported", "provider_name": "Acme" });
        let wrapped = json!({ "code": 400, "message": "Provider returned error", "metadata": raw });
        match has(request, "temperature") {
            true => (OK, json!({ "error": wrapped })),
            false => said("acme/4.5-big-20260131", request),
        }
    });
    service.assert_works();
}

#[test]
fn deepseek_takes_json_mode_but_no_schema() {
    let service = Service::new("deepseek-x", "/chat/completions", |request| {
        let format = &request.body["response_format"]["type"];
        if format == "json_schema" {
            error("This response_format type is unavailable now", "invalid_request_error")
        } else if format == "json_object" && !request.body["messages"].to_string().contains("JSON")
        {
            error("Prompt must contain the word", "invalid_request_error")
        } else if lacks_room_to_think(request, "/max_tokens") {
            completion("deepseek-x", json!({ "content": "", "reasoning_content": "Hm" }), "length")
        } else {
            said("deepseek-x", request)
        }
    });
    service.assert_works();
    assert_eq!(
        service.server.requests().last().unwrap().body["response_format"]["type"],
        "json_object"
    );
}

#[test]
fn vllm_and_llama_server_may_leave_the_thinking_in_the_reply_and_together_ends_with_eos() {
    let service = Service::new("local", "/v1", |request| {
        let thinking = "<think>\nIt says </think> {} here.\n</think>\n\n";
        let whole = format!("{thinking}{}", text(request));
        let content = if has(request, "stop") { "<think>" } else { &whole };
        assert!(request.body["max_tokens"].as_u64() < Some(8192), "it must fit the context");
        completion("local", json!({ "content": content }), "eos")
    });
    service.assert_works();
}

#[test]
fn ollama_may_think_all_the_same_and_drop_the_schema() {
    let service = Service::new("local", "", |request| {
        let (content, ending) = match text(request) {
            _ if lacks_room_to_think(request, "/options/num_predict") => (String::new(), "length"),
            json if has(request, "format") => (format!("```json\n{json}\n```"), "stop"),
            text => (text, "stop"),
        };
        let message = json!({ "content": content, "thinking": "Hm" });
        (OK, json!({ "model": "local:latest", "message": message, "done_reason": ending }))
    });
    service.assert_works();
}

#[test]
fn a_permanent_refusal_holds_the_skill_in_the_services_words_and_is_not_sent_again() {
    let details =
        json!({ "type": "refusal", "category": "cyber", "explanation": "It could enable harm" });
    let anthropic =
        json!({ "model": "m", "content": [], "stop_reason": "refusal", "stop_details": details });
    let flagged =
        json!({ "error": { "code": 403, "message": "m requires moderation, and it was flagged" } });
    for (path, reply, words) in [
        ("/v1", error("Flagged for high-risk cyber activity", "cyber_policy"), "high-risk cyber"),
        ("/v1", error("The prompt was filtered", "content_filter"), "was filtered"),
        ("/v1", error("Content Exists Risk", "invalid_request_error"), "Content Exists Risk"),
        ("/v1", error("Something new", "unheard_of"), "Something new"),
        ("/v1", (BAD, json!([{ "error": { "message": "Invalid argument" } }])), "Invalid argument"),
        ("/v1", (BAD, json!({ "object": "error", "message": "No template" })), "No template"),
        ("/v1", ("403 Forbidden", flagged), "it was flagged"),
        ("/v1", completion("m", json!({ "refusal": "I will not" }), "stop"), "I will not"),
        ("/v1", completion("m", json!(null), "content_filter: PROHIBITED_CONTENT"), "PROHIBITED"),
        ("/v1/messages", (OK, anthropic), "It could enable harm"),
    ] {
        let service =
            Service::new("m", path, move |_| reply.clone()).with("MODEL_CONCURRENCY", "1");
        service.run("certify notes --vault vault").expect(1).says("held").says(words);
        let reviews = service.server.requests().len();
        assert!(reviews <= 4, "{words}");
        service.run("cdr notes").expect(1).says("held").says(words);
        assert_eq!(service.server.requests().len(), reviews + 1, "{words}");
    }
}

#[test]
fn a_fault_of_the_account_or_the_service_defers_the_skill() {
    let late = json!({ "error": { "code": 502, "message": "The provider is down" } });
    for (reply, words) in [
        (
            (BAD, json!([{ "error": { "message": "Please pass a valid API key" } }])),
            "valid API key",
        ),
        (error("Your credit balance is too low", ""), "credit balance"),
        (("402 Payment Required", json!({ "error": { "message": "Top up" } })), "Top up"),
        ((OK, late), "provider is down"),
        (completion("m", json!({}), "insufficient_system_resource"), "insufficient_system"),
    ] {
        let service = Service::new("m", "/v1", move |_| reply.clone());
        service.run("certify notes --vault vault").expect(1).says("deferred").says(words);
    }
}
