//! The model client's cache, budgets and settings, against a scripted server.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::common::rewording::RewordingSetup;
use crate::common::rewording::scripted::{MODEL, answering, honest, honest_reply};
use crate::common::server::{Server, respond};

const CERTIFY: &str = "certify notes --vault vault";
const ANSWERS: &str = "vault/state/models/answers-v1.sqlite";
const SPENDING: &str = "vault/state/models/spending-v1.sqlite";

/// Three calls, each of 300 tokens and costing 0.5.
fn setup(server: &Server) -> RewordingSetup {
    let setup = RewordingSetup::new(MODEL, &server.url).by_words();
    setup.with("VAULT_SKILLS_INPUT_PRICE", "1000").with("VAULT_SKILLS_OUTPUT_PRICE", "11000")
}

#[test]
fn tokens_and_cost_are_totalled_for_the_skill_and_the_day() {
    for format in ["ollama", "openai"] {
        let setup = setup(&honest()).with("CDR_API_FORMAT", format);
        let used = "calls 3, cached 0, tokens 840 in 60 out, cost 1.5000";
        setup.run(CERTIFY).expect(0).says(used);
        setup.resave().run(CERTIFY).expect(0).says("calls 0, cached 3, tokens 0 in 0 out");
        setup.run("doctor --vault vault").says(&format!("model use today: {used}"));
    }
}

#[test]
fn a_skill_that_spends_its_tokens_or_its_money_is_held() {
    for (variable, amount, cause) in [
        ("VAULT_SKILLS_BUDGET_SKILL_TOKENS", "600", "skill_tokens = 600"),
        ("VAULT_SKILLS_BUDGET_SKILL_COST", "0.9", "skill_cost = 0.9"),
    ] {
        let server = honest();
        let setup = setup(&server).with(variable, amount);
        setup.run(CERTIFY).expect(1).says("held").says(cause);
        assert_eq!(server.requests().len(), 2);
        assert!(setup.scratch.published().is_empty());
    }
}

#[test]
fn a_spent_day_defers_skills_in_every_later_process_and_loses_no_answer() {
    for (variable, amount, cause) in [
        ("VAULT_SKILLS_BUDGET_DAY_TOKENS", "600", "day_tokens = 600"),
        ("VAULT_SKILLS_BUDGET_DAY_COST", "0.9", "day_cost = 0.9"),
    ] {
        let server = honest();
        let setup = setup(&server).with(variable, amount);
        for _ in 0..2 {
            setup.assert_deferred(cause);
            assert_eq!(server.requests().len(), 2);
        }
        assert_eq!(setup.with(variable, "9000").assert_certified(MODEL).1, 3);
        assert_eq!(server.requests().len(), 3);
    }
}

#[test]
fn a_refused_request_is_free_and_a_useless_reply_is_not() {
    let budget = |server: &Server| setup(server).with("VAULT_SKILLS_BUDGET_DAY_TOKENS", "1");
    let refused = budget(&answering("404 Not Found", |_| json!({})));
    refused.assert_deferred("404");
    refused.assert_deferred("404");

    let useless = budget(&answering("200 OK", |_| json!({})));
    useless.assert_deferred("not a reply");
    useless.assert_deferred("day_tokens = 1");
}

#[test]
fn damaged_files_stop_nothing_but_a_budget_that_cannot_be_checked() {
    let server = honest();
    let setup = setup(&server);
    setup.assert_certified(MODEL);
    setup.scratch.write(ANSWERS, [7; 5000]);
    setup.scratch.write(SPENDING, [7; 5000]);
    setup
        .resave()
        .run(CERTIFY)
        .expect(0)
        .says("passing over the model cache")
        .says("is not recorded");
    setup.resave().run(CERTIFY).expect(0);
    assert_eq!(server.requests().len(), 6);

    let setup = setup.with("VAULT_SKILLS_BUDGET_DAY_TOKENS", "9000");
    setup.scratch.skill("other", "Check the date before you begin.");
    setup.run("certify other --vault vault").expect(1).says("deferred").says("cannot be checked");
    assert_eq!(server.requests().len(), 6);
}

#[test]
fn cdr_keeps_a_private_cache_for_each_server_and_model() {
    let server = honest();
    let another = honest();
    let mut setup = setup(&server);
    setup.run("cdr notes").expect(0);
    let store = setup.scratch.path(".cache/vault-skills/model-store");
    assert_eq!(fs::metadata(store).unwrap().permissions().mode() & 0o077, 0);

    let [elsewhere, unusable] = ["elsewhere", "notes/SKILL.md/store"]
        .map(|folder| setup.scratch.path(folder).display().to_string());
    let asked = || server.requests().len() + another.requests().len();
    for (variable, value, calls) in [
        ("VAULT_SKILLS_REWORD_BATCH", "1", 0),
        ("CDR_ENDPOINT", &another.url, 3),
        ("CDR_MODEL", &MODEL.to_uppercase(), 3),
        ("VAULT_SKILLS_MODEL_STORE", &elsewhere, 3),
        ("VAULT_SKILLS_MODEL_CACHE_BYTES", "0", 3),
        ("VAULT_SKILLS_MODEL_CACHE_BYTES", "100000", 0),
        ("VAULT_SKILLS_MODEL_STORE", &unusable, 3),
    ] {
        let before = asked();
        setup = setup.with(variable, value);
        setup.run("cdr notes").expect(0);
        assert_eq!(asked() - before, calls, "{variable}={value}");
    }
}

#[test]
fn requests_go_in_parallel_up_to_the_cap() {
    // Requests in flight, and the most that there were.
    let gauge = Arc::new((Mutex::new((0, 0)), Condvar::new()));
    let shared = Arc::clone(&gauge);
    let server = Server::start(move |request, _, stream| {
        let reply = honest_reply(request);
        let mut stream = stream.try_clone()?;
        let shared = Arc::clone(&shared);
        thread::spawn(move || {
            let (counts, changed) = &*shared;
            let mut seen = counts.lock().unwrap();
            *seen = (seen.0 + 1, seen.1.max(seen.0 + 1));
            changed.notify_all();
            drop(changed.wait_timeout_while(seen, Duration::from_secs(20), |seen| seen.1 < 2));
            // Room for a third request, if the client would send one.
            thread::sleep(Duration::from_millis(100));
            counts.lock().unwrap().0 -= 1;
            respond(&mut stream, "200 OK", reply)
        });
        Ok(())
    });
    let setup = setup(&server).with("VAULT_SKILLS_MODEL_CONCURRENCY", "2");
    assert_eq!(setup.assert_certified(MODEL).1, 3);
    assert_eq!(*gauge.0.lock().unwrap(), (0, 2));
}

#[test]
fn the_config_file_gives_a_key_file_a_context_and_a_budget() {
    let server = honest();
    let setup = setup(&server);
    setup.scratch.write("key", "key-from-a-file\n");
    let key = setup.scratch.path("key");
    let config = format!("api_key_file = {key:?}\nmodel_context = 16384\n[budget]\nday_tokens = 1");
    setup.scratch.write(".config/vault-skills/config.toml", config);
    setup.assert_deferred("day_tokens = 1");
    setup.with("CDR_API_KEY", "key-from-a-variable").run("cdr notes").expect(1);

    let requests = server.requests();
    let keys = requests.iter().map(|request| &request.headers["authorization"]);
    assert!(keys.eq(["Bearer key-from-a-file", "Bearer key-from-a-variable"]));
    assert_eq!(requests[0].body["options"]["num_ctx"], 16384);
}

#[test]
fn a_wrong_setting_is_named_before_anything_is_sent() {
    let server = honest();
    for (variable, value, cause) in [
        ("VAULT_SKILLS_MODEL_CONTEXT", "100", "model_context must be at least"),
        ("VAULT_SKILLS_MODEL_CONCURRENCY", "0", "model_concurrency must be"),
        ("VAULT_SKILLS_REWORD_BATCH", "0", "reword_batch must be"),
        ("VAULT_SKILLS_REWORD_SECONDS", "0", "REWORD_SECONDS"),
        ("VAULT_SKILLS_REWORD_GATE", "none", "REWORD_GATE"),
        ("VAULT_SKILLS_INPUT_PRICE", "1", "give both"),
        ("VAULT_SKILLS_OUTPUT_PRICE", "-1", "0 or more"),
        ("VAULT_SKILLS_BUDGET_DAY_COST", "NaN", "0 or more"),
        ("VAULT_SKILLS_BUDGET_DAY_COST", "5", "needs the rebuild model's input_price"),
        ("VAULT_SKILLS_API_KEY_FILE", "notes/SKILL.md", "absolute path"),
        ("VAULT_SKILLS_API_KEY_FILE", "/dev/null", "there is no key"),
        ("VAULT_SKILLS_MODEL_STORE", "store", "absolute path"),
    ] {
        RewordingSetup::new(MODEL, &server.url)
            .with(variable, value)
            .run("cdr notes")
            .expect(2)
            .says(cause);
    }
    assert!(server.requests().is_empty());
}
