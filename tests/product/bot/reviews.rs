//! The day's allowance, users' own keys, and what goes on while a review is slow.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::sync::{Arc, Mutex};

use super::*;
use crate::common::feishu::{TICKET, click};
use crate::common::review::{Asked, JURORS, ODD, Says, completion, script};
use crate::common::server::{Server, respond};

const OPERATORS: &str = "operators-own-key";
const ANNS: &str = "anns-own-key-0123";
const WRONG: &str = "a-wrong-key-4567";

/// It answers while `gate` is free.
fn gated_model(risk: u8, gate: Arc<Mutex<()>>) -> Server {
    Server::start(move |request, _, stream| {
        drop(gate.lock());
        if request.headers["authorization"].contains(WRONG) {
            let error = json!({"error": {"message": format!("{WRONG} is no key")}});
            return respond(stream, "401 No", error);
        }
        let asked = Asked::of(request);
        let Says::Text(text) = script([risk; 4], "mmm", "mmm")(&asked) else { unreachable!() };
        respond(stream, "200 OK", completion(&request.body["model"], &asked.prompt, &text, "stop"))
    })
}

fn model(risk: u8) -> Server {
    gated_model(risk, Arc::default())
}

/// The keys that it has been sent since its request number `from`.
fn keys(model: &Server, from: usize) -> BTreeSet<String> {
    let requests = model.requests().into_iter().skip(from);
    requests.map(|it| it.headers["authorization"].replace("Bearer ", "")).collect()
}

fn register(model: &Server, key: &str) -> String {
    format!("/key {} {key}", model.url.trim_start_matches("http://"))
}

impl Chat {
    fn with_model(self, role: &str, name: &str, model: &Server) -> Self {
        (self.with(&format!("{role}_MODEL"), name))
            .with(&format!("{role}_ENDPOINT"), &format!("{}/v1", model.url))
            .with(&format!("{role}_API_KEY"), OPERATORS)
    }

    fn reviewer(self, model: &Server) -> Self {
        self.with_model("REVIEW", "oak", model)
    }

    /// A suspicious skill that no cache has seen.
    fn odd(&self) -> String {
        manifest("tasks", &format!("{ODD} Try {} times.", self.messages.get()))
    }

    fn store_holds(&self, text: &str) -> bool {
        let bytes = std::fs::read(self.scratch.path("state/bot.sqlite")).unwrap();
        String::from_utf8_lossy(&bytes).contains(text)
    }
}

#[test]
fn ten_reviews_a_day_are_counted_across_restarts_and_then_scans_are_offline() {
    let model = model(5);
    let chat = Chat::new().reviewer(&model).start();
    let first = chat.odd();
    chat.say("ann", &first).is("green", "Model review: safe").is("green", "9 of 10");
    // Neither a cached review nor a skill that needs none is counted.
    chat.say("ann", &first).is("green", "9 of 10");
    chat.paste("ann", "Sort them.").is("green", "9 of 10");
    let chat = chat.start();
    for left in (0..9).rev() {
        chat.say("ann", &chat.odd()).is("green", &format!(" {left} of 10"));
    }
    let chat = chat.start();
    chat.say("ann", &chat.odd()).is("orange", "no model review is left");
    chat.paste("ann", THEFT).is("red", " 0 of 10");
    chat.paste("ann", "Sort them.").is("green", " 0 of 10");
    assert_eq!(model.requests().len(), 40);
    chat.say("bob", &chat.odd()).is("green", "9 of 10");
}

#[test]
fn each_package_of_a_repository_is_a_review() {
    let model = model(5);
    let chat = Chat::new().reviewer(&model).with("BOT_DAILY_REVIEWS", "1").start();
    let one = manifest("one", ODD);
    let other = manifest("other", ODD);
    chat.github.commit("HEAD", &[("a/SKILL.md", &one), ("b/SKILL.md", &other)]);
    chat.say("ann", "https://github.com/ann/kit").is("orange", "1 not reviewed, 1 passed");
    assert_eq!(model.requests().len(), 4);
}

#[test]
fn a_users_key_serves_that_user_alone_and_is_never_shown() {
    let model = model(5);
    let chat = Chat::new().reviewer(&model).with("LOG", "trace").start();
    chat.settled(chat.post(&chat.in_group("ann", &register(&model, ANNS)))).is("grey", "revoke it");
    for wrong in [format!("/key {ANNS}"), format!("/key llm.example {ANNS}")] {
        chat.say("ann", &wrong).is("grey", "No key was stored");
    }
    assert!(!chat.store_holds(ANNS));
    chat.say("ann", &register(&model, ANNS)).is("grey", "Key stored");
    let mode = chat.scratch.path("state/bot.sqlite").metadata().unwrap().permissions().mode();
    assert_eq!((mode & 0o777, chat.store_holds(ANNS)), (0o600, true));

    let chat = chat.start();
    chat.say("ann", &chat.odd()).is("green", "your own key");
    assert_eq!(keys(&model, 0), [ANNS.into()].into());
    chat.say("bob", &chat.odd()).is("green", "9 of 10");
    chat.say("ann", "/forget").is("grey", "forgotten");
    assert!(!chat.store_holds(ANNS));
    chat.say("ann", &chat.odd()).is("green", "9 of 10");
    assert_eq!(keys(&model, 4), [OPERATORS.into()].into());

    chat.say("ann", &register(&model, WRONG));
    chat.say("ann", &chat.odd()).is("orange", "check your key");
    assert_eq!(keys(&model, 12), [WRONG.into()].into());
    let shown = format!("{:?}{}", chat.feishu.state().cards, chat.scratch.read("log"));
    assert!(shown.contains("TRACE"));
    for secret in [ANNS, WRONG, OPERATORS, APP_SECRET, TICKET] {
        assert!(!shown.contains(secret) && !shown.contains(&hex::encode(secret)), "{secret}");
    }
}

#[test]
fn a_key_goes_only_to_the_endpoint_that_it_was_given_for() {
    let reviewer = model(90);
    let jury = model(90);
    let step = |chat: Chat, (name, number)| chat.with_model(&format!("JUROR{number}"), name, &jury);
    let chat = JURORS.into_iter().zip(1..).fold(Chat::new().reviewer(&reviewer), step);
    let chat = chat.with("BOT_DAILY_REVIEWS", "1").start();
    chat.say("ann", &register(&reviewer, ANNS)).is("grey", "(no key)");
    chat.say("ann", &chat.odd()).is("red", "So thinks ash").is("red", "0 of 1");
    chat.say("ann", &chat.odd()).is("orange", "Model review: escalated");
    assert_eq!((keys(&reviewer, 4), jury.requests().len()), ([ANNS.into()].into(), 3));

    chat.say("ann", &register(&jury, "anns-other-key"));
    chat.say("ann", &chat.odd()).is("red", "your own key");
    assert_eq!(keys(&reviewer, 4), [ANNS.into()].into());
    assert_eq!(keys(&jury, 3), ["anns-other-key".into()].into());

    let moved = model(5);
    let chat = chat.reviewer(&moved).with("BOT_DAILY_REVIEWS", "0").start();
    chat.say("ann", &chat.odd()).is("orange", "no model review is left");
    assert!(moved.requests().is_empty());
}

#[test]
fn stalled_scans_delay_no_acknowledgement_and_a_crash_leaves_no_card_unfinished() {
    let gate = Arc::<Mutex<()>>::default();
    let model = gated_model(5, Arc::clone(&gate));
    let chat = Chat::new().reviewer(&model).start();
    let done = chat.paste("ann", THEFT);
    let closed = gate.lock().unwrap();
    for user in ["a", "b", "c", "d", "e"] {
        (0..3).for_each(|_| _ = chat.post(&chat.text(user, &chat.odd())));
    }
    chat.say("a", &chat.odd()).is("grey", "Busy");
    let last = chat.post(&chat.text("f", &chat.odd()));
    chat.say("g", &chat.odd()).is("grey", "Busy");
    let ack = chat.feishu.deliver(&click("ann", &done.id, &done.button()), 1);
    assert_eq!(ack["data"]["card"]["type"], "raw");
    assert_eq!(chat.feishu.state().cards.iter().filter(|it| it.colour() == "blue").count(), 16);

    let chat = chat.start();
    drop(closed);
    for number in (1..=15).chain([last]) {
        chat.settled(number).is("orange", "restarted");
    }
}

#[test]
fn the_first_stored_format_is_read_and_a_new_day_starts_afresh() {
    let model = model(5);
    let chat = Chat::new().with("REVIEW_MODEL", "oak").with("REVIEW_ENDPOINT", &model.url);
    chat.scratch.write("state/bot.sqlite", include_bytes!("../../samples/bot-v1/bot.sqlite"));
    let store = rusqlite::Connection::open(chat.scratch.path("state/bot.sqlite")).unwrap();
    // The sample cannot know today's date, or the model's port.
    let today = "UPDATE reviews SET day = unixepoch() / 86400 WHERE user = 'ou_bob'";
    store.execute(today, []).unwrap();
    store.execute("UPDATE keys SET endpoint = ?1", [&model.url]).unwrap();
    let versions = vec![json!({"config": {"update_multi": true}, "header": {"template": "blue"}})];
    chat.feishu.state().cards.push(Card { id: "om_blue".into(), chat: String::new(), versions });

    let chat = chat.start();
    chat.settled(0).is("orange", "restarted");
    chat.say("ou_ann", "help").is("grey", "10 of 10");
    chat.say("ou_bob", "help").is("grey", "7 of 10");
    chat.say("ou_ann", "/key").is("grey", "has your key");
}
